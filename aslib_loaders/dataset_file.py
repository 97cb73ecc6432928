"""The built-in features "dataset" of a portfolio file. `alors.running.features` runs this as a program."""

import sys

import pandas as pd

from alors.errors import InputError
from alors.features.classification import dataset_features
from alors.support.files import PathLike
from aslib_loaders.tables.table import read_table


def dataset_file_features(path: PathLike) -> pd.Series:
    """The `dataset_features` of a table whose last column is the target."""
    table = read_table(path)
    *attributes, target = (name for name in table.cells.columns if name)  # A column without a name numbers the rows.
    return dataset_features(table.features(attributes), table.features([target])[target])


def main(path: str) -> None:
    try:
        sys.stdout.write(dataset_file_features(path).to_json(double_precision=15))
    except InputError as error:
        sys.exit(str(error))
