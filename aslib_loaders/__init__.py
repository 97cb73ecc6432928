"""Every source of data, read into one `alors.Scenario`."""

from aslib_loaders._aslib_writer import write_aslib
from aslib_loaders._catalogue import aslib_names
from aslib_loaders.aslib import load_aslib
from aslib_loaders.example import load_example
from aslib_loaders.hyperparameters import hyperparameter_features
from aslib_loaders.movielens import load_movielens
from aslib_loaders.new_instances import load_features, load_runs
from aslib_loaders.openml import load_openml, load_openml_export
from aslib_loaders.ratings import load_errors, load_predictions, load_ratings
from aslib_loaders.synthetic import make_artificial
from aslib_loaders.tables import load_tables

__all__ = [
    "aslib_names",
    "hyperparameter_features",
    "load_aslib",
    "load_errors",
    "load_example",
    "load_features",
    "load_movielens",
    "load_openml",
    "load_openml_export",
    "load_predictions",
    "load_ratings",
    "load_runs",
    "load_tables",
    "make_artificial",
    "write_aslib",
]
