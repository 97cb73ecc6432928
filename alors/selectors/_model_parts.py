"""A fitted model as JSON and arrays of numbers, and back."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator

from alors.errors import InputError

# The only classes that a file can name. The names on the left never change; a class may move or be renamed.
_CLASSES = {
    "Alors": "alors.selectors.recommender:Alors",
    "Bayesian": "alors.completion:Bayesian",
    "Belief": "alors.inference.belief:Belief",
    "Encoder": "alors.coldstart.encoding:Encoder",
    "FeatureStep": "alors.data.scenario:FeatureStep",
    "Forest": "alors.coldstart:Forest",
    "Kernel": "alors.selectors._warm:Kernel",
    "LeastSquares": "alors.completion:LeastSquares",
    "Neighbours": "alors.completion:Neighbours",
    "NeuralNetwork": "alors.coldstart:NeuralNetwork",
    "Policy": "alors.scheduling.policy:Policy",
    "Predictor": "alors.selectors._predictor:Predictor",
    "Ranking": "alors.completion:Ranking",
    "Scale": "alors.inference.belief:Scale",
    "Scenario": "alors.data.scenario:Scenario",
    "Training": "alors.selectors._predictor:Training",
}
_NUMBERS = "biuf"

# From an object's stored name and attributes in one format to those in the next. Its parts are already up to date.
Migration = Callable[[str, dict[str, Any]], tuple[str, dict[str, Any]]]


@cache
def _classes() -> dict[str, Any]:
    return {name: resolve_name(place) for name, place in _CLASSES.items()}


class Writer:
    """Turns values into JSON, and collects the arrays that it refers to by number."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self._numbers: dict[int, int] = {}

    def encode(self, value: Any) -> Any:
        """Whatever is not a JSON scalar or a list becomes `{kind: content}`."""
        match value:
            case np.generic():
                return self.encode(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case np.random.RandomState():  # it has done its work in fitting
                return None
            case list():
                return self._each(value)
            case tuple():
                return {"tuple": self._each(value)}
            case dict() if all(isinstance(key, str) for key in value):
                return {"dict": self._named(value)}
            case np.ndarray() if value.dtype.kind in _NUMBERS:
                return {"array": self._number(value)}
            case np.ndarray():
                return {"text": [None if pd.isna(item) else str(item) for item in value]}
            case csr_array():
                return {"sparse": self._each([value.data, value.indices, value.indptr, value.shape])}
            case pd.Index():
                return {"index": self._each([value.to_numpy(), value.name])}
            case pd.Series():
                return {"series": self._each([value.to_numpy(), value.index, value.name])}
            case pd.DataFrame():
                return {"table": self._each([_cells(value), value.index, value.columns])}
        return {_stored_name(type(value)): self._named(vars(value))}

    def _each(self, values: Iterable[Any]) -> list[Any]:
        return [self.encode(value) for value in values]

    def _named(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.encode(value) for name, value in values.items()}

    def _number(self, array: np.ndarray) -> int:
        if id(array) not in self._numbers:
            self._numbers[id(array)] = len(self.arrays)
            self.arrays.append(array)
        return self._numbers[id(array)]


def _cells(table: pd.DataFrame) -> np.ndarray | list[np.ndarray]:
    """One matrix if the columns hold one type of number, or else the columns."""
    if table.dtypes.nunique() == 1 and table.dtypes.iloc[0].kind in _NUMBERS:
        return table.to_numpy()
    return [column.to_numpy() for _, column in table.items()]


def _stored_name(cls: type) -> str:
    for name, known in _classes().items():
        if cls is known:
            return name
    raise InputError(f"a model file holds only built-in parts, and {cls.__name__} is none: save this model with pickle")


@dataclass(frozen=True)
class Reader:
    """Undoes `Writer`, given the arrays by number and the migrations that the file's format still needs."""

    array: Callable[[int], np.ndarray]
    migrations: Sequence[Migration]

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        ((kind, content),) = value.items()
        if not isinstance(content, dict):
            return self._container(kind, self.decode(content))
        content = {name: self.decode(item) for name, item in content.items()}
        for migration in self.migrations if kind != "dict" else ():
            kind, content = migration(kind, content)
        return content if kind == "dict" else _built(kind, content)

    def _container(self, kind: str, content: Any) -> Any:
        match kind, content:
            case "float", str():
                return float(content)
            case "tuple", list():
                return tuple(content)
            case "array", int() if self.array(content).dtype.kind in _NUMBERS:
                return self.array(content)
            case "text", list():
                return np.array([np.nan if item is None else item for item in content], dtype=object)
            case "sparse", [data, indices, starts, shape]:
                return _sparse(data, indices, starts, shape)
            case "index", [labels, name]:
                return pd.Index(labels, name=name)
            case "series", [values, index, name]:
                return pd.Series(values, index, name=name)
            case "table", [cells, index, columns]:
                cells = dict(enumerate(cells)) if isinstance(cells, list) else cells
                return pd.DataFrame(cells, index).set_axis(columns, axis=1)
        raise ValueError(f"it holds a malformed {kind!r}")


def _built(kind: str, attributes: dict[str, Any]) -> Any:
    """Fields and parameters that are newer than the file take their defaults."""
    if (cls := _classes().get(kind)) is None:
        raise ValueError(f"it holds a part of the unknown kind {kind!r}")
    if is_dataclass(cls):
        return cls(**attributes)  # type: ignore[operator]
    if any(hasattr(cls, name) for name in attributes):
        raise ValueError(f"it redefines a method of {kind}")
    instance = cls() if issubclass(cls, BaseEstimator) else object.__new__(cls)
    vars(instance).update(attributes)
    if kind == "Forest" and "children_" in attributes:
        _check_trees(instance)
    return instance


# SciPy's compiled code trusts the indices of sparse matrices. These two make sure that a file gives it no wrong ones.


def _sparse(data: np.ndarray, indices: np.ndarray, starts: np.ndarray, shape: tuple[int, int]) -> csr_array:
    if (np.diff(starts) < 0).any():  # SciPy's own check skips this when the last start is zero
        raise ValueError("a sparse matrix has rows out of order")
    matrix = csr_array((data, indices, starts), shape=shape)
    matrix.check_format(full_check=True)
    return matrix


def _check_trees(forest: Any) -> None:
    """Every walk goes down to a leaf, and every leaf is a row of the members."""
    children, nodes = forest.children_, np.arange(len(forest.leaf_))[:, None]
    is_leaf, is_fork = (children == nodes).all(axis=1), ((children > nodes) & (children < len(nodes))).all(axis=1)
    leaves = forest.leaf_[is_leaf]
    if not ((is_leaf | is_fork).all() and leaves.min() >= 0 and leaves.max() < forest.members_.shape[0]):
        raise ValueError("its trees are malformed")
