"""What a report holds: its results, as tables and as figures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from alors.data.scenario import Scenario
from alors.diagnostics import Clusters, Diagnosis, Explanation, Portfolio, Regrets
from alors.diagnostics.distortions import RankDistortions
from alors.report import feature_plots, gain_plots, plan_plots, run_plots
from alors.report.next_steps import NextStep, next_steps
from alors.report.numbers import ScoreFormat
from alors.scheduling.plan import Schedule


@dataclass(frozen=True, repr=False)
class Contents:
    """The results that `Report` describes."""

    scenario: Scenario
    notes: list[str]
    diagnosis: Diagnosis
    portfolio: Portfolio
    relevance: pd.DataFrame | None = None
    steps: pd.DataFrame | None = None
    clusters: Clusters | None = None
    distortion: pd.DataFrame | None = None
    explanation: Explanation | None = None
    cores: pd.DataFrame | None = None
    source: str = "SOURCE"
    regrets: Regrets | None = None
    results: pd.DataFrame | None = None
    speed_ups: pd.DataFrame | None = None
    configurations: pd.DataFrame | None = None
    parameters: pd.DataFrame | None = None
    progress: pd.DataFrame | None = None
    _instance_was_chosen: bool = False
    _features_read: int = 0
    _bands: RankDistortions | None = None
    _plan: tuple[Schedule, Scenario, str] | None = None

    @property
    def next_steps(self) -> list[NextStep]:
        """What to do about the diagnosis, as pairs of a sentence and a command; the most useful first."""
        return next_steps(self.diagnosis, self.source)

    @property
    def real_result(self) -> str:
        """What the explained pick really gave, beside the best known run, in a sentence or two."""
        if self.results is None or self.explanation is None:
            return ""
        score = ScoreFormat.of(self.diagnosis.evaluation)
        results = self.results.apply(lambda row: score.result_in_words(row["result"], row["status"]), axis=1)
        pick = self.explanation.pick
        best = self.results.index[self.results["best"]]
        start = f"The pick's real result: {results[pick]}."
        if pick in best:
            return f"{start} No known run is better."
        if best.empty:
            return f"{start} No known run solves this instance."
        return f"{start} The best known run is that of {best.min()}: {results[best.min()]}."

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by the name of its file."""
        tables = {
            "evaluation": self.diagnosis.evaluation.table,
            "curves": self.diagnosis.curves,
            "cores": self.cores,
            "algorithms": self.portfolio.algorithms.join(self.portfolio.positions),
            "subsets": self.portfolio.subsets,
            "cactus": self.portfolio.cactus,
            "relevance": self.relevance,
            "steps": self.steps,
            "distortion": self.distortion,
            "pick-results": self.results,
            "speed-ups": self.speed_ups,
            "configurations": self.configurations,
            "parameters": self.parameters,
            "progress": self.progress,
        }
        if self.regrets:
            tables["instances"] = self.regrets.instances
            tables["families"] = self.regrets.families
        if self.clusters:
            scores = {name: getattr(self.clusters, name) for name in ("agreement", "overlap", "chance_overlap")}
            tables["clusters"] = self.clusters.spaces.assign(**scores)
            tables["points"] = self.clusters.points
        if self.explanation:
            tables["pick-neighbours"] = self.explanation.neighbours
            tables["pick-features"] = self.explanation.features
        return {name: table for name, table in tables.items() if table is not None}

    def figures(self) -> dict[str, Figure]:
        """Draw every figure, by the name of its file."""
        return {name: draw() for name, draw in self._drawers().items()}

    def _drawers(self) -> dict[str, Callable[[], Figure]]:
        """For each figure, a function that draws it. The page calls only those that it shows."""
        score = ScoreFormat.of(self.diagnosis.evaluation)
        plots: dict[str, tuple[Callable[[Any], Any], Any]] = {
            "diagnosis": (run_plots.plot_diagnosis, self.diagnosis),
            "regrets": (gain_plots.plot_regrets, self.regrets),
            "progress": (partial(gain_plots.plot_progress, label=score.title), self.progress),
            "parameters": (gain_plots.plot_parameters, self.parameters),
            "contributions": (run_plots.plot_contributions, self.portfolio),
            "subsets": (run_plots.plot_subsets, self.portfolio),
            "cactus": (run_plots.plot_cactus, self.portfolio),
            "algorithms": (run_plots.plot_algorithms, self.portfolio),
            "relevance": (feature_plots.plot_relevance, self.relevance),
            "steps": (partial(feature_plots.plot_steps, unit=score.unit), self.steps),
            "clusters": (feature_plots.plot_clusters, self.clusters),
            "distortion": (_plot_bands, self._bands),
            "pick": (partial(feature_plots.plot_explanation, unit=score.unit), self.explanation),
            "cores": (plan_plots.plot_cores, self.cores),
            "plan": (lambda plan: plan_plots.plot_plan(*plan), self._plan),
        }
        return {name: partial(_figure, plot, data) for name, (plot, data) in plots.items() if data is not None}


def _plot_bands(bands: RankDistortions) -> Axes:
    return feature_plots.plot_distortion(bands.own, shuffled=bands.shuffled)


def _figure(plot: Callable[[Any], Any], data: Any) -> Figure:
    return np.ravel(plot(data))[0].figure
