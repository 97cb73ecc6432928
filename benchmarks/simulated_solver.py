"""A solver that only computes how long it would take, on instances of several families."""

import itertools
import math
import zlib
from typing import Any

import numpy as np
import pandas as pd

from alors import Scenario

CUTOFF = 10.0
START_UP = 0.005
CHAOS = 0.25  # Any change of parameters acts like a new seed, and changes log time by this deviation.


class SimulatedSolver:
    """Few parameters matter, a third of those to all families and the rest to some. Most changes do harm."""

    def __init__(self, parameters: int, families: int, seed: int, strength: float = 1.0) -> None:
        self._rng = rng = np.random.default_rng(seed)
        self._levels = rng.uniform(-1.5, 1.0, families)
        self._centres = rng.normal(size=(families, 6))
        self.space: dict[str, Any] = {f"p{number}": _parameter(number) for number in range(parameters)}
        self._matters = rng.choice(list(self.space), min(parameters // 2, 15), replace=False).tolist()
        shape = (families, len(self._matters), 4)
        is_common = np.arange(shape[1]) % 3 == 0
        effects = np.where(is_common[:, None], rng.normal(0.3, 0.45, shape[1:]), rng.normal(0.3, 0.7, shape))
        self._effects = strength * effects * (is_common | (rng.random(shape[:2]) < 0.5))[..., None]
        self._effects[..., 0] = 0
        self._pairs = strength * rng.normal(0.15, 0.3, shape[:2])
        self._instances: dict[str, tuple[int, float, np.ndarray]] = {}

    def instances(self, count: int) -> pd.DataFrame:
        """The features of new instances: six that show the family, the size, and ten that mean nothing."""
        rows = {}
        for number in range(count):
            family, size = number % len(self._levels), self._rng.normal()
            name = f"f{family}-{len(self._instances):04}"
            tastes = self._rng.normal(1, 0.3, len(self._matters))
            self._instances[name] = family, self._levels[family] + 0.7 * size + self._rng.normal(0, 0.4), tastes
            rows[name] = [*self._centres[family] + self._rng.normal(0, 0.2, 6), size, *self._rng.normal(size=10)]
        return pd.DataFrame.from_dict(rows, orient="index").add_prefix("x")

    def run(self, instance: str, configuration: dict[str, Any], limit: float = CUTOFF) -> float:
        family, level, tastes = self._instances[instance]
        places = np.array([_place(configuration[name]) for name in self._matters])
        low = places.astype(int).clip(max=2)
        below, above = (self._effects[family, np.arange(len(low)), low + step] for step in (0, 1))
        effects = below + (places - low) * (above - below)
        strong = np.minimum(np.abs(effects), 1)
        effect = tastes @ effects + self._pairs[family] @ (strong * np.roll(strong, 1))
        luck = np.random.default_rng(zlib.crc32(repr((instance, sorted(configuration.items()))).encode())).normal()
        seconds = START_UP + math.exp(level + max(effect, 0.5 * effect - 0.5) + CHAOS * luck)
        return seconds if seconds < limit else math.inf

    @property
    def default(self) -> dict[str, Any]:
        return {name: parameter["default"] for name, parameter in self.space.items()}


def simulated_table(instances: int = 625, families: int = 25, seed: int = 1) -> Scenario:
    """All 81 configurations of four parameters. The default is a good one, and times out on 7% of the instances."""
    rng = np.random.default_rng(seed)
    names = ["default", *(f"c{number}" for number in range(1, 81))]
    values = pd.DataFrame(itertools.product("abc", repeat=4), names, list("wxyz"))
    pairs = pd.concat([values[one] + values[other] for one, other in itertools.combinations(values, 2)], axis=1)
    terms = np.hstack([0.25 * pd.get_dummies(values), 0.1 * pd.get_dummies(pairs)])
    family, size = rng.integers(families, size=instances), rng.normal(size=(instances, 1))
    tastes = rng.normal(size=(families, 5))[family] + rng.normal(0, 0.15, (instances, 5))
    factors = terms @ rng.normal(size=(terms.shape[1], 6))
    effects = tastes @ factors[:, :5].T + 0.8 * factors[:, 5] + rng.normal(0, 0.5, (instances, len(names)))
    effects[:, 0] -= 0.6
    level = rng.normal(0, 2, (families, 1))[family] + size
    times = np.exp(level + 0.6 * effects * (1 + 0.35 * np.tanh(level)))
    times *= CUTOFF / np.quantile(times[:, 0], 0.93)
    features = np.hstack([tastes, size, np.zeros((instances, 10))]) + rng.normal(0, 0.2, (instances, 16))
    rows = [f"i{number}" for number in range(instances)]
    table = pd.DataFrame(np.where(times < CUTOFF, times, np.inf), rows, names)
    features = pd.DataFrame(features, rows).add_prefix("x")
    return Scenario(table, features, cutoff=CUTOFF, algorithm_features=values, name="simulated, 81 configurations")


def _parameter(number: int) -> dict[str, Any]:
    if number % 3 == 0:
        return {"range": [0.0, 3.0], "default": 0.0}
    return {"choices": list("ab" if number % 3 == 1 else "abcd"), "default": "a"}


def _place(value: Any) -> float:
    return float("abcd".index(value) if isinstance(value, str) else value)
