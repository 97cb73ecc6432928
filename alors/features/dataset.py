"""The built-in features "dataset", for a table of examples whose last column is the class."""

import warnings

import pandas as pd

from alors.errors import DataWarning
from alors.features.classification import dataset_features


def read(path: str) -> tuple[pd.DataFrame, pd.Series]:
    from aslib_loaders.tables.table import read_table

    with warnings.catch_warnings(action="ignore", category=DataWarning):
        table = read_table(path)
        *attributes, target = (
            name for name in table.cells.columns if name
        )  # A column without a name numbers the rows.
        return table.features(attributes), table.features([target])[target]


def summary(examples: tuple[pd.DataFrame, pd.Series]) -> dict[str, float]:
    return dataset_features(*examples).to_dict()
