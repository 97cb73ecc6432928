"""Every source of data, read into one `alors.Scenario`."""

from typing import TYPE_CHECKING

from alors.support.lazy import lazy_members

if TYPE_CHECKING:
    from alors.features.classification import dataset_features as dataset_features
    from aslib_loaders.aslib.catalogue import aslib_names as aslib_names
    from aslib_loaders.aslib.reader import load_aslib as load_aslib
    from aslib_loaders.aslib.reader import load_example as load_example
    from aslib_loaders.aslib.writer import write_aslib as write_aslib
    from aslib_loaders.movielens.reader import load_movielens as load_movielens
    from aslib_loaders.new_instances import load_features as load_features
    from aslib_loaders.new_instances import load_runs as load_runs
    from aslib_loaders.openml.reader import load_openml as load_openml
    from aslib_loaders.openml.reader import load_openml_export as load_openml_export
    from aslib_loaders.portfolio import load_portfolio as load_portfolio
    from aslib_loaders.synthetic import make_artificial as make_artificial
    from aslib_loaders.tables.added_features import add_features as add_features
    from aslib_loaders.tables.hyperparameters import hyperparameter_features as hyperparameter_features
    from aslib_loaders.tables.ratings import load_errors as load_errors
    from aslib_loaders.tables.ratings import load_predictions as load_predictions
    from aslib_loaders.tables.ratings import load_ratings as load_ratings
    from aslib_loaders.tables.scenarios import load_tables as load_tables

_HOMES = {
    "add_features": "aslib_loaders.tables.added_features",
    "aslib_names": "aslib_loaders.aslib.catalogue",
    "dataset_features": "alors.features.classification",
    "hyperparameter_features": "aslib_loaders.tables.hyperparameters",
    "load_aslib": "aslib_loaders.aslib.reader",
    "load_errors": "aslib_loaders.tables.ratings",
    "load_example": "aslib_loaders.aslib.reader",
    "load_features": "aslib_loaders.new_instances",
    "load_movielens": "aslib_loaders.movielens.reader",
    "load_openml": "aslib_loaders.openml.reader",
    "load_openml_export": "aslib_loaders.openml.reader",
    "load_portfolio": "aslib_loaders.portfolio",
    "load_predictions": "aslib_loaders.tables.ratings",
    "load_ratings": "aslib_loaders.tables.ratings",
    "load_runs": "aslib_loaders.new_instances",
    "load_tables": "aslib_loaders.tables.scenarios",
    "make_artificial": "aslib_loaders.synthetic",
    "write_aslib": "aslib_loaders.aslib.writer",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_members(__name__, _HOMES)
