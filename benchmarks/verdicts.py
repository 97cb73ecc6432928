"""How often verdicts say "beats" where there is nothing to learn, and where there is; and whether intervals hold.

Each generated scenario has 60 to 150 instances, 3 to 6 algorithms and 3 to 6 features, and is a runtime or a quality.
With nothing to learn, all algorithms are equally good and the features are noise. With a signal, each algorithm also
depends on one feature. Coverage is that of the model's 80% intervals on fresh instances, which are of new families.

Usage: python benchmarks/verdicts.py [--seeds SCENARIOS_OF_EACH_KIND]
"""

import warnings
from dataclasses import replace

import click
import numpy as np
import pandas as pd
from sweep import Sweep, show, sweep_options

from alors import Alors, DataWarning, Scenario, evaluate, evaluate_completion

KINDS = ["plain", "copies", "families", "runs missing by chance", "timeouts left blank"]
SIGNAL = 1.0  # the standard deviation that the features explain, in units of that of the noise
FOLDS = 5
CUTOFF = 100.0
FRESH_INSTANCES = 300
MISSING = 0.3


class Generator:
    """Draws scenarios of one kind. Odd and even seeds give the two variants of copies and of families."""

    def __init__(self, kind: str, signal: float, seed: int) -> None:
        self.kind = kind
        self.signal = signal
        self.rng = np.random.default_rng([KINDS.index(kind), seed])
        self.is_variant = seed % 2 == 1
        self.is_runtime = seed % 4 < 2 or kind == "timeouts left blank"
        self.family_spread = 0.3 if self.is_variant else 0.1
        self.algorithms = self.rng.integers(3, 7)
        self.features = self.rng.integers(3, 7)

    def training(self) -> Scenario:
        count = self.rng.integers(60, 151)
        if self.kind == "copies":  # exact, or reruns with slightly different features
            return self._scenario(np.arange(count) // 3, spread=0.005 * self.is_variant)
        if self.kind == "families":  # tight or loose, and declared as groups
            family = np.arange(count) // 5
            return self._scenario(family, self.family_spread, groups=pd.Series(family))
        scenario = self._scenario(np.arange(count), spread=0)
        if self.kind == "plain":
            return scenario
        if self.kind == "timeouts left blank":
            return scenario.hide(np.isinf(scenario.performance))
        return scenario.hide(MISSING, int(self.rng.integers(2**31)))

    def fresh(self) -> Scenario:
        spread = self.family_spread if self.kind == "families" else 0
        return self._scenario(np.arange(FRESH_INSTANCES), spread)

    def _scenario(self, original: np.ndarray, spread: float, groups: pd.Series | None = None) -> Scenario:
        features = self._draw(original, self.features, spread)
        drivers = features[:, np.arange(self.algorithms) % self.features]
        scores = self._draw(original, self.algorithms, spread) - self.signal * drivers
        if not self.is_runtime:
            return Scenario(pd.DataFrame(scores), pd.DataFrame(features), groups=groups)
        return Scenario(pd.DataFrame(np.exp(3 + 1.5 * scores)), pd.DataFrame(features), cutoff=CUTOFF, groups=groups)

    def _draw(self, original: np.ndarray, columns: int, spread: float) -> np.ndarray:
        """Gaussian rows, of which those with the same original differ by `spread`."""
        shared = self.rng.normal(size=(original.max() + 1, columns))[original]
        return shared + self.rng.normal(0, spread, shared.shape)


def coverage(training: Scenario, fresh: Scenario, seed: int) -> float:
    cells = Alors(random_state=seed).fit(training).uncertainty(fresh.features)
    loss = fresh.loss.to_numpy().ravel()
    return float(((cells["low"] <= loss) & (loss <= cells["high"])).mean())


def verdicts(signal: float, kind: str, seed: int) -> dict[str, float]:
    generator = Generator(kind, signal, seed)
    training = generator.training()
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        picks = evaluate(training, folds=FOLDS, random_state=seed)
        completion = evaluate_completion(training, shares=[0.8], repeats=1, random_state=seed)
        return {
            "picks: beats": float("beats" in picks.verdict),
            "completion: beats": float("beats" in completion.verdict),
            "80% intervals cover": coverage(training, generator.fresh(), seed),
        }


def summary(parts: pd.DataFrame) -> pd.DataFrame:
    figures = parts.drop(columns=["signal", "kind", "seed"])
    table = figures.groupby(parts["kind"], sort=False).mean()
    table.loc["all"] = figures.mean()
    return table.map("{:.1%}".format)


@click.command(help=__doc__, context_settings={"default_map": {"seeds": 40}})
@sweep_options
def main(sweep: Sweep) -> None:
    show(summary(sweep(verdicts, signal=[0.0], kind=KINDS)).rename_axis("nothing to learn"))
    fewer = replace(sweep, seeds=max(sweep.seeds // 4, 1))  # Power needs less precision than a rate near 5%.
    show(summary(fewer(verdicts, signal=[SIGNAL], kind=KINDS)).rename_axis("a real signal"))


if __name__ == "__main__":
    main()
