"""New configurations of one member, as small changes to good ones."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ConfigSpace import ConfigurationSpace
    from ConfigSpace.hyperparameters import Hyperparameter

_DIGITS = 3  # of a real parameter. More would make results harder to read, and no better.
_USUAL_CHANGES = (1, 2, 0.15)  # the mean numbers of changes that are tried; the last is a share of all parameters
_STEP = 0.15  # of a number's range
_SHARES = {"crossed": 0.3, "reset": 0.15, "stepped": 0.5}


class Variation:
    """A member's space. Configurations are rows of ConfigSpace's vectors, with NaN where a parameter is inactive.

    For the surrogate they have coordinates from 0 to 1, all zero for the default: one for each other choice of a
    categorical parameter, and one for each direction in which a number can leave its default.
    """

    def __init__(self, space: "ConfigurationSpace") -> None:
        self._space = space
        self._parameters = list(space.values())
        self._default = np.array([each.to_vector(each.default_value) for each in self._parameters], float)
        self._default_values = {each.name: _plain(each.default_value) for each in self._parameters}
        self._is_number = np.array([not hasattr(each, "choices") for each in self._parameters])
        self._conditions = [
            (place, condition) for place, name in enumerate(space) for condition in space.parent_conditions_of[name]
        ]
        ends = [
            (place, end)
            for place, each in enumerate(self._parameters)
            for end in _ends(each, self._is_number[place])
            if abs(end - self._default[place]) > 1e-9
        ]
        self._owners = np.array([place for place, _ in ends], int)
        self._ends = np.array([end for _, end in ends], float)

    @property
    def width(self) -> int:
        return len(self._ends)

    @property
    def size(self) -> int:
        return len(self._parameters)

    def default(self) -> np.ndarray:
        return self._activated(self._default[None].copy())[0]

    def vector(self, values: Mapping[str, Any]) -> np.ndarray | None:
        """None if the values do not lie in the space, which may have been edited since they were tried."""
        vector = self._default.copy()
        for name, value in values.items():
            if name in self._default_values and value == self._default_values[name]:
                continue
            place = self._space.index_of.get(name)
            if place is None or not self._parameters[place].legal_value(value):
                return None
            vector[place] = self._parameters[place].to_vector(value)
        vectors = self._allowed(self._activated(vector[None]))
        return vectors[0] if len(vectors) else None

    def values(self, vector: np.ndarray) -> dict[str, Any]:
        """The active parameters, as Python's own values."""
        values = dict(self._default_values)
        for place in np.flatnonzero(vector != self._default):
            parameter = self._parameters[place]
            if np.isnan(vector[place]):
                del values[parameter.name]
            else:
                values[parameter.name] = _rounded(parameter, _plain(parameter.to_value(vector[place])))
        return values

    def points(self, vectors: np.ndarray) -> np.ndarray:
        numbers, default = self._filled(vectors)[:, self._owners], self._default[self._owners]
        shares = ((numbers - default) / (self._ends - default)).clip(0)
        return np.where(self._is_number[self._owners], shares, numbers == self._ends)

    def children(self, parents: np.ndarray, relevance: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """About one valid child of each parent. Parameters with relevant coordinates change more often."""
        parents = self._filled(parents)
        count = len(parents)
        is_crossed = rng.random((count, 1)) < _SHARES["crossed"]
        mixed = np.where(is_crossed & (rng.random(parents.shape) < 0.5), rng.permutation(parents), parents)
        mixed = np.where(rng.random(parents.shape) < _SHARES["reset"] * rng.random((count, 1)), self._default, mixed)
        changes = self._changes(self._activated(mixed.copy()), relevance, rng) & ~is_crossed
        for place in np.flatnonzero(changes.any(axis=0)).tolist():
            rows = changes[:, place]
            mixed[rows, place] = self._changed(place, mixed[rows, place], rng)
        return self._allowed(self._activated(mixed))

    def _changes(self, vectors: np.ndarray, relevance: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Which parameters to change. Inactive ones change along with the others, in case that activates them."""
        weights = np.zeros(self.size)
        np.maximum.at(weights, self._owners, np.sqrt(relevance))
        means = rng.choice([*_USUAL_CHANGES[:-1], max(_USUAL_CHANGES[-1] * self.size, 3)], (len(vectors), 1))
        waits = rng.exponential(size=vectors.shape) / (weights * ~np.isnan(vectors) + 1e-12)
        is_first = waits.argsort(axis=1).argsort(axis=1) < rng.geometric(1 / means)
        return is_first | (np.isnan(vectors) & (rng.random(vectors.shape) < 0.3))

    def _changed(self, place: int, old: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        parameter = self._parameters[place]
        if not self._is_number[place]:
            return (old + rng.integers(1, max(int(parameter.size), 2), len(old))) % parameter.size
        low, high = parameter.lower_vectorized, parameter.upper_vectorized
        stepped = old + _STEP * (high - low) * rng.standard_normal(len(old))
        # Draws reach beyond the range, so that its ends, which often turn something off, are tried too.
        drawn = low + (high - low) * rng.uniform(-0.15, 1.15, len(old))
        new = np.where(rng.random(len(old)) < _SHARES["stepped"], stepped, drawn).clip(low, high)
        return parameter.to_vector(parameter.to_value(new if hasattr(parameter, "lower") else new.round()))

    def _filled(self, vectors: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(vectors), self._default, vectors)

    def _activated(self, vectors: np.ndarray) -> np.ndarray:
        """ConfigSpace lists parents before their children, so one pass settles which parameters are active."""
        for place, condition in self._conditions:
            vectors[~condition.satisfied_by_vector_array(vectors.T), place] = np.nan
        return vectors

    def _allowed(self, vectors: np.ndarray) -> np.ndarray:
        for clause in self._space.forbidden_clauses:
            vectors = vectors[~clause.is_forbidden_vector_array(vectors.T)]
        return vectors


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _ends(parameter: Any, is_number: bool) -> Iterable[float]:
    """The ends of a number's range, or all choices, as they stand in a vector."""
    return (parameter.lower_vectorized, parameter.upper_vectorized) if is_number else range(parameter.size)


def _rounded(parameter: "Hyperparameter", value: Any) -> Any:
    if not (isinstance(value, float) and hasattr(parameter, "lower")):
        return value
    low, high = parameter.lower, parameter.upper  # type: ignore[attr-defined]
    more_digits = max(int(np.log10(abs(value) / (high - low) + 1e-300)), 0)  # for a narrow range far from zero
    return min(max(float(f"{value:.{_DIGITS + more_digits}g}"), low), high)
