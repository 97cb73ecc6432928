"""Small generated scenarios whose right answers are known, and quick forms of every selector."""

import numpy as np
import pandas as pd

from alors import Alors, FeatureStep, Scenario
from alors.coldstart import Forest
from alors.selectors.names import SELECTORS

CUTOFF = 100.0


def table(values, rows="i", columns="a"):
    """A frame with names that sort as they are numbered."""
    n, m = np.shape(values)
    return pd.DataFrame(values, [f"{rows}{i:03}" for i in range(n)], [f"{columns}{j}" for j in range(m)], dtype=float)


def niches(n=60, m=3, seed=0):
    """Runs and features. Feature f0 tells which algorithm is quick; the others are slow or fail. f1 is noise."""
    rng = np.random.default_rng(seed)
    niche = np.arange(n) % m
    times = np.where(rng.random((n, m)) < 0.5, np.inf, rng.uniform(50, 99, (n, m)))
    times[np.arange(n), niche] = rng.uniform(1, 5, n)
    return table(times), table(np.column_stack([niche + rng.uniform(-0.1, 0.1, n), rng.random(n)]), columns="f")


def runtime(n=60, m=3, seed=0, **options):
    return Scenario(*niches(n, m, seed), cutoff=CUTOFF, **options)


def log_normal(n, m, seed=0, signal=0.5, lead=0.0):
    """Log-normal runs and four features. `signal` is the features' effect, and `lead` the first algorithm's."""
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(n, 4))
    effects = features @ rng.normal(size=(4, m)) * signal
    logs = 2.5 + 1.5 * rng.normal(size=(n, 1)) + effects + 0.8 * rng.normal(size=effects.shape)
    logs[:, 0] -= lead
    return table(np.where(logs < np.log(CUTOFF), np.exp(logs), np.inf)), table(features, columns="f")


def winners(scenario):
    return scenario.loss.idxmin(axis=1).tolist()


def latent(n=150, m=12, seed=0, noise=0.3):
    """Gaussian losses of rank two plus noise, and the instances' true factors."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(n, 2))
    return table(factors @ rng.normal(size=(2, m)) + rng.normal(0, noise, (n, m))), table(factors, columns="f")


def with_steps(runs, features, costs, presolved=None):
    """A runtime scenario in which step s0 gives f0, and step s1, which needs s0, gives the other features."""
    steps = {"s1": FeatureStep(tuple(features.columns[1:]), ("s0",)), "s0": FeatureStep(("f0",))}
    costs = pd.DataFrame(dict(zip(["s0", "s1"], costs, strict=True)), runs.index)
    return Scenario(runs, features, cutoff=CUTOFF, steps=steps, feature_costs=costs, presolved=presolved)


def quick(name="alors", **parameters):
    """A seeded selector by its name; Alors gets a small forest."""
    model = SELECTORS[name]().set_params(random_state=0)
    if isinstance(model, Alors):
        model.set_params(cold_start=(model.cold_start or Forest()).set_params(n_trees=25))
    return model.set_params(**parameters)


def noisy_quality():
    """A model of 12 algorithms whose features are noisy, and the features and losses of 30 new instances."""
    losses, factors = latent(180)
    features = factors + np.random.default_rng(1).normal(0, 1, factors.shape)
    return quick().fit(features[:150], losses[:150]), features[150:], losses[150:]


def regret(losses, picks):
    return np.mean([losses.loc[cell] for cell in picks.items()]) - losses.min(axis=1).mean()
