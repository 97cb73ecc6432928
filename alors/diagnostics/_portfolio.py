"""What each algorithm brings to the portfolio."""

from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from alors.data.scenario import Scenario
from alors.diagnostics._latent import Latent, Source, plane
from alors.inference.belief import failures

_LARGEST_SUBSET = 5
_MOST_SEARCHED = 3e8  # cells that an exhaustive search may read
_MOST_CACTUS_POINTS = 200


@dataclass(frozen=True)
class Portfolio:
    """The algorithms, judged by a selector that is always right. One that was never run is left out.

    Attributes
    ----------
    algorithms : DataFrame
        A row per algorithm, by falling Shapley value. Of its known `runs`: the mean `performance`, the share `solved`,
        and its `wins`, with ties shared. On the completed table, in the measure's units: `marginal`, what the virtual
        best loses without it, and `shapley`, its fair share of the way from each instance's worst run to its best.
    subsets : DataFrame
        For each size, the best `algorithms`, their virtual best `performance`, and the `gap` that they leave. Where
        the search was not `exhaustive`, no exchange of one algorithm improves them.
    cactus : DataFrame
        For each share of the instances, the time in which each algorithm solves that share; for a quality measure,
        the distance from the best within which it stays. The first column is the virtual best.
    positions : DataFrame
        `x` and `y` of each algorithm, by classical MDS of the latent space.
    cutoff : float or None
        That of the scenario.
    """

    algorithms: pd.DataFrame
    subsets: pd.DataFrame
    cactus: pd.DataFrame
    positions: pd.DataFrame
    cutoff: float | None


def portfolio(source: Source) -> Portfolio:
    """Wins, marginal and Shapley contributions, and the best small subsets, for a scenario or a fitted `Alors`."""
    latent = Latent.of(source)
    scenario, run = latent.scenario, latent.scenario.performance.notna().any().to_numpy()
    loss, names = latent.belief.expected()[:, run], scenario.algorithms[run]
    table = _known_runs(scenario)[run].assign(marginal=_marginal(loss), shapley=_shapley(loss))
    table = table.sort_values("shapley", ascending=False, kind="stable")
    # Algorithms are as far apart as their columns of U Vᵀ, and R of U = QR keeps those distances.
    spread = np.linalg.qr(latent.factors - latent.factors.mean(axis=0)).R
    positions = pd.DataFrame(plane(latent.algorithm_factors[run] @ spread.T), names, ["x", "y"]).loc[table.index]
    subsets, cactus = _subsets(loss, names, scenario.sign), _cactus(scenario, table.index)
    return Portfolio(table, subsets, cactus, positions, scenario.cutoff)


def _known_runs(scenario: Scenario) -> pd.DataFrame:
    loss = scenario.loss
    solved = loss.notna() & ~failures(scenario)
    best = solved & loss.eq(loss.min(axis=1), axis=0)
    wins = best.div(best.sum(axis=1).clip(lower=1), axis=0).sum()
    columns = {"performance": scenario.sign * loss.mean(), "solved": solved.sum() / loss.count(), "wins": wins}
    return pd.DataFrame({"runs": loss.count(), **columns})


def _marginal(loss: np.ndarray) -> np.ndarray:
    best_two = np.sort(loss, axis=1)[:, :2]
    return np.bincount(loss.argmin(axis=1), np.ptp(best_two, axis=1), loss.shape[1]) / len(loss)


def _shapley(loss: np.ndarray) -> np.ndarray:
    """Exact (Fréchette et al. 2016): the step from an instance's j-th best run to the next is shared by the best j."""
    order = loss.argsort(axis=1)
    ranked = np.take_along_axis(loss, order, axis=1)
    shares = np.diff(ranked, axis=1, append=ranked[:, -1:]) / np.arange(1, loss.shape[1] + 1)
    return np.bincount(order.ravel(), shares[:, ::-1].cumsum(axis=1)[:, ::-1].ravel()) / len(loss)


def _subsets(loss: np.ndarray, names: pd.Index, sign: int) -> pd.DataFrame:
    rows, chosen, m = {}, tuple[int, ...](), len(names)
    best, single = _virtual_best(loss, tuple(range(m))), min(_virtual_best(loss, (j,)) for j in range(m))
    for size in range(1, min(_LARGEST_SUBSET, m) + 1):
        exhaustive = size == 1 or comb(m, size - 1) * loss.size <= _MOST_SEARCHED
        chosen = _best_extension(loss, list(combinations(range(m), size - 1))) if exhaustive else _grown(loss, chosen)
        mean = _virtual_best(loss, chosen)
        gap, members = (mean - best) / (single - best or np.nan), list(names[sorted(chosen)])
        rows[size] = {"algorithms": members, "performance": sign * mean, "gap": gap, "exhaustive": exhaustive}
    return pd.DataFrame.from_dict(rows, "index").rename_axis("size")


def _virtual_best(loss: np.ndarray, chosen: tuple[int, ...]) -> float:
    return float(loss[:, chosen].min(axis=1).mean())


def _best_extension(loss: np.ndarray, starts: list[tuple[int, ...]]) -> tuple[int, ...]:
    """The best set that one more algorithm makes of any of these."""
    means = np.empty((len(starts), loss.shape[1]))
    for row, start in enumerate(starts):
        means[row] = np.minimum(loss[:, start].min(axis=1, initial=np.inf, keepdims=True), loss).mean(axis=0)
        means[row, start] = np.inf
    row, added = divmod(int(means.argmin()), loss.shape[1])
    return (*starts[row], added)


def _grown(loss: np.ndarray, smaller: tuple[int, ...]) -> tuple[int, ...]:
    """Add the best algorithm, then exchange one at a time while that helps."""
    chosen = _best_extension(loss, [smaller])
    while True:
        exchanged = _best_extension(loss, list(combinations(chosen, len(smaller))))
        if _virtual_best(loss, exchanged) >= _virtual_best(loss, chosen):
            return chosen
        chosen = exchanged


def _cactus(scenario: Scenario, names: pd.Index) -> pd.DataFrame:
    loss = scenario.loss if scenario.cutoff else scenario.loss.sub(scenario.loss.min(axis=1), axis=0)
    values = loss.mask(failures(scenario), np.inf)[names]
    table = np.column_stack([values.min(axis=1), values])
    points = min(len(table), _MOST_CACTUS_POINTS)
    shares, known = np.arange(1, points + 1), (~np.isnan(table)).sum(axis=0)
    curves = np.take_along_axis(np.sort(table, axis=0), (shares[:, None] * known - 1) // points, axis=0)
    index = pd.Index(shares / points, name="share")
    return pd.DataFrame(np.where(np.isinf(curves), np.nan, curves), index, ["(virtual best)", *names])
