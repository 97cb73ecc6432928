"""What each algorithm brings to the portfolio."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from alors.data.scenario import Scenario
from alors.diagnostics.cactus import cactus
from alors.diagnostics.latent import Latent, Source, mean_loss, plane, single_best
from alors.diagnostics.results import best_runs, time_unit
from alors.diagnostics.subsets import best_subsets, suffices

_TWIN_DISTANCE = 0.05  # of the possible gain: the most that one twin can lose by standing in for the other
_FEWEST_SHARED_RUNS = 30  # On fewer instances, two algorithms are alike by chance too often.
_MOST_COMPARED = 200  # algorithms among which twins are sought, since the pairs grow with the square


@dataclass(frozen=True)
class Portfolio:
    """The algorithms, judged by a selector that is always right. One that was never run is left out.

    Attributes
    ----------
    algorithms : DataFrame
        A row per algorithm, by falling Shapley value. Its mean `performance` is the one by which the single best is
        chosen: a stopped run counts like the average run that outlasts its limit. Of its `runs` whose end is known:
        the share `solved`, and its `wins`, with ties shared; `stopped` counts the others. On the completed table, in
        the measure's units: `marginal`, what the virtual best loses without it, and `shapley`, its fair share of the
        way from each instance's worst run to its best. `twin` names an earlier algorithm that does nearly the same
        on every instance. Those that are not marked `keep` can be dropped together.
    subsets : DataFrame
        For each size, the best `algorithms`, their virtual best `performance`, and the `gap` that they leave. Size 1
        is the single best. Where the search was not `exhaustive`, no exchange of one algorithm improves them. The
        subset to keep is the first that leaves a gap of 0.02 or less and has no member without wins; if none of up to
        40 does, all are kept.
    cactus : DataFrame
        For each share of the instances, the time in which each algorithm solves that share; for a quality measure,
        the distance from the best within which it stays. The first column is the virtual best.
    positions : DataFrame
        `x` and `y` of each algorithm, by classical MDS of the latent space.
    cutoff : float or None
        That of the scenario.
    unit : str
        That of its times.
    """

    algorithms: pd.DataFrame
    subsets: pd.DataFrame
    cactus: pd.DataFrame
    positions: pd.DataFrame
    cutoff: float | None
    unit: str = "s"


def portfolio(source: Source) -> Portfolio:
    """Wins, marginal and Shapley contributions, twins and the best subsets, for a scenario or a fitted `Alors`."""
    latent = Latent.of(source)
    scenario = latent.scenario
    loss = latent.loss.loc[:, scenario.performance.notna().any()]
    table = _known_runs(scenario).loc[loss.columns]
    table["marginal"] = _marginal(loss.to_numpy())
    table["shapley"] = _shapley(loss.to_numpy())
    table = table.sort_values("shapley", ascending=False, kind="stable")

    names = table.index
    leader = single_best(scenario)
    subsets = best_subsets(loss[names], leader, table["wins"], scenario.objective)
    possible_gain = loss[leader].mean() - loss.min(axis=1).mean()
    table["stopped"] = scenario.stopped.sum()
    table["twin"] = _twins(scenario.loss[names], _TWIN_DISTANCE * possible_gain)
    table["keep"] = names.isin(_to_keep(subsets, table["wins"]))
    positions = _positions(latent, names)
    return Portfolio(table, subsets, cactus(scenario, names), positions, scenario.cutoff, time_unit(scenario))


def _known_runs(scenario: Scenario) -> pd.DataFrame:
    is_best = best_runs(scenario)
    wins = is_best.div(is_best.sum(axis=1).clip(lower=1), axis=0).sum()
    performance = scenario.objective.value(mean_loss(scenario))
    solved = scenario.solved
    return pd.DataFrame({"runs": solved.count(), "performance": performance, "solved": solved.mean(), "wins": wins})


def _marginal(loss: np.ndarray) -> np.ndarray:
    lead_of_the_best = np.ptp(np.sort(loss, axis=1)[:, :2], axis=1)
    return np.bincount(loss.argmin(axis=1), lead_of_the_best, loss.shape[1]) / len(loss)


def _shapley(loss: np.ndarray) -> np.ndarray:
    """Exact (Fréchette et al. 2016): the step from an instance's j-th best run to the next is shared by the best j."""
    order = loss.argsort(axis=1)
    ranked = np.take_along_axis(loss, order, axis=1)
    shares = np.diff(ranked, axis=1, append=ranked[:, -1:]) / np.arange(1, loss.shape[1] + 1)
    credits = shares[:, ::-1].cumsum(axis=1)[:, ::-1]
    return np.bincount(order.ravel(), credits.ravel()) / len(loss)


def _twins(loss: pd.DataFrame, tolerance: float) -> pd.Series:
    """For each algorithm, the first earlier one whose losses are within the tolerance of its own on average, or ""."""
    twins = pd.Series("", loss.columns)
    values = loss.to_numpy()[:, :_MOST_COMPARED]
    originals: list[int] = []
    for column in range(values.shape[1]):
        distances = np.abs(values[:, originals] - values[:, [column]])
        shared = np.isfinite(distances).sum(axis=0)
        alike = (shared >= min(_FEWEST_SHARED_RUNS, len(loss))) & (np.nansum(distances, axis=0) <= tolerance * shared)
        if alike.any():
            twins.iloc[column] = loss.columns[originals[alike.argmax()]]
        else:
            originals.append(column)
    return twins


def _to_keep(subsets: pd.DataFrame, wins: pd.Series) -> list[str]:
    for members, gap in zip(subsets["algorithms"], subsets["gap"], strict=True):
        if suffices(members, gap, wins):
            return members
    return list(wins.index)


def _positions(latent: Latent, names: pd.Index) -> pd.DataFrame:
    # Algorithms are as far apart as their columns of U Vᵀ, and R of U = QR keeps those distances.
    triangle = np.linalg.qr(latent.factors - latent.factors.mean(axis=0)).R
    points = latent.algorithm_factors[latent.scenario.algorithms.get_indexer(names)] @ triangle.T
    return pd.DataFrame(plane(points), names, ["x", "y"])
