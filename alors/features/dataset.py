"""The built-in features "dataset", for a table of examples whose last column is the class."""

import warnings

import pandas as pd

from alors.errors import DataWarning
from alors.features.classification import dataset_features
from alors.tables.table import read_table


def read(path: str) -> tuple[pd.DataFrame, pd.Series]:
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        table = read_table(path)
        *attributes, target = filter(None, table.header)  # A column without a name numbers the rows.
        return table.features(attributes), table.features([target])[target]


def summary(examples: tuple[pd.DataFrame, pd.Series]) -> dict[str, float]:
    return dataset_features(*examples).to_dict()
