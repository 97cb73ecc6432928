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
from alors.diagnostics import Clusters, Diagnosis, Explanation, Portfolio
from alors.diagnostics.distortions import RankDistortions
from alors.report import feature_plots, plan_plots, run_plots
from alors.report.next_steps import NextStep, next_steps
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
    _instance_was_chosen: bool = False
    _bands: RankDistortions | None = None
    _plan: tuple[Schedule, Scenario, str] | None = None

    @property
    def next_steps(self) -> list[NextStep]:
        """What to do about the diagnosis, as pairs of a sentence and a command; the most useful first."""
        return next_steps(self.diagnosis, self.source)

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
        }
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
        plots: dict[str, tuple[Callable[[Any], Any], Any]] = {
            "diagnosis": (run_plots.plot_diagnosis, self.diagnosis),
            "contributions": (run_plots.plot_contributions, self.portfolio),
            "subsets": (run_plots.plot_subsets, self.portfolio),
            "cactus": (run_plots.plot_cactus, self.portfolio),
            "algorithms": (run_plots.plot_algorithms, self.portfolio),
            "relevance": (feature_plots.plot_relevance, self.relevance),
            "steps": (feature_plots.plot_steps, self.steps),
            "clusters": (feature_plots.plot_clusters, self.clusters),
            "distortion": (_plot_bands, self._bands),
            "pick": (feature_plots.plot_explanation, self.explanation),
            "cores": (plan_plots.plot_cores, self.cores),
            "plan": (lambda plan: plan_plots.plot_plan(*plan), self._plan),
        }
        return {name: partial(_figure, plot, data) for name, (plot, data) in plots.items() if data is not None}


def _plot_bands(bands: RankDistortions) -> Axes:
    return feature_plots.plot_distortion(bands.own, shuffled=bands.shuffled)


def _figure(plot: Callable[[Any], Any], data: Any) -> Figure:
    return np.ravel(plot(data))[0].figure
