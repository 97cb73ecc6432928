"""All diagnostics of one scenario, and the files that they can be written to."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from alors import diagnostics
from alors.data.scenario import Scenario
from alors.diagnostics import Clusters, Diagnosis, Explanation, Portfolio
from alors.diagnostics._latent import Latent, has_features
from alors.errors import InputError, require_known, warn
from alors.evaluation.folds import with_runs
from alors.report import _feature_plots, _page, _run_plots
from alors.selectors import Alors
from alors.support.files import PathLike, atomic
from alors.support.text import write_table

SAMPLE = 5000
FORMATS = ("png", "pdf")


@dataclass(frozen=True, repr=False)
class Report:
    """The results of `alors.diagnostics` for one scenario. Those that need features are None without them.

    Attributes
    ----------
    scenario : Scenario
        The instances that were analysed.
    notes : list of str
        What was sampled, left out or filled in.
    """

    scenario: Scenario
    notes: list[str]
    diagnosis: Diagnosis
    portfolio: Portfolio
    relevance: pd.DataFrame | None = None
    steps: pd.DataFrame | None = None
    clusters: Clusters | None = None
    distortion: pd.DataFrame | None = None
    explanation: Explanation | None = None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by the name of its file."""
        portfolio, clusters, explanation = self.portfolio, self.clusters, self.explanation
        tables = {
            "evaluation": self.diagnosis.evaluation.table,
            "curves": self.diagnosis.curves,
            "algorithms": portfolio.algorithms.join(portfolio.positions),
            "subsets": portfolio.subsets,
            "cactus": portfolio.cactus,
            "relevance": self.relevance,
            "steps": self.steps,
            "distortion": self.distortion,
        }
        if clusters:
            scores = {name: getattr(clusters, name) for name in ("agreement", "overlap", "chance_overlap")}
            tables |= {"clusters": clusters.spaces.assign(**scores), "points": clusters.points}
        if explanation:
            tables |= {"pick-neighbours": explanation.neighbours, "pick-features": explanation.features}
        return {name: table for name, table in tables.items() if table is not None}

    def figures(self) -> dict[str, Figure]:
        """Draw every figure, by the name of its file."""
        plots: dict[str, tuple[Callable[[Any], Any], Any]] = {
            "diagnosis": (_run_plots.plot_diagnosis, self.diagnosis),
            "contributions": (_run_plots.plot_contributions, self.portfolio),
            "subsets": (_run_plots.plot_subsets, self.portfolio),
            "cactus": (_run_plots.plot_cactus, self.portfolio),
            "algorithms": (_run_plots.plot_algorithms, self.portfolio),
            "relevance": (_feature_plots.plot_relevance, self.relevance),
            "steps": (_feature_plots.plot_steps, self.steps),
            "clusters": (_feature_plots.plot_clusters, self.clusters),
            "distortion": (_feature_plots.plot_distortion, self.distortion),
            "pick": (_feature_plots.plot_explanation, self.explanation),
        }
        return {name: np.ravel(plot(data))[0].figure for name, (plot, data) in plots.items() if data is not None}

    def save(self, path: PathLike) -> None:
        """Write one HTML page that needs no other file and no network."""
        with atomic(path) as scratch:
            scratch.write_text(_page.render(self), encoding="utf-8")

    def save_tables(self, folder: PathLike) -> None:
        """Write each table as CSV. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, table in self.tables.items():
            flat = table.assign(algorithms=table["algorithms"].str.join(", ")) if name == "subsets" else table
            write_table(flat, Path(folder, f"{name}.csv"))

    def save_figures(self, folder: PathLike, format: str = "png") -> None:
        """Write each figure as "png" or "pdf"."""
        require_known([format], FORMATS, "format")
        Path(folder).mkdir(parents=True, exist_ok=True)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for name, figure in self.figures().items():
                with atomic(Path(folder, f"{name}.{format}")) as scratch:
                    figure.savefig(scratch, dpi=200)
        if caught:  # Matplotlib warns once for each letter that its font lacks.
            warn(f"some figures may be drawn badly: {caught[0].message}")


def make_report(
    scenario: Scenario,
    *,
    instance: str | None = None,
    sample: int = SAMPLE,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Report:
    """Run every diagnostic that the scenario allows.

    Parameters
    ----------
    instance : str, optional
        The instance whose pick to explain. By default a typical one of those on which selection matters.
    sample : int
        The most instances to analyse; of more, so many are drawn at random.
    """
    if sample < 2:
        raise InputError(f"the sample must have at least two instances, not {sample}")
    part = _sampled(with_runs(scenario), sample, random_state)
    if instance is not None:
        require_known([instance := str(instance)], scenario.instances, "instance")
        if not has_features(part):
            raise InputError("without features every instance gets the same pick, so there is none to explain")
    options: dict[str, Any] = {"random_state": random_state, "n_jobs": n_jobs}
    diagnosis, latent = diagnostics.diagnose(part, **options), Latent.of(part)
    common = part, _notes(scenario, part), diagnosis, diagnostics.portfolio(latent)
    if not has_features(part):
        return Report(*common)
    return Report(
        *common,
        diagnostics.feature_relevance(latent, **options),
        diagnostics.step_gains(latent, **options),
        diagnostics.compare_clusters(latent, random_state=random_state),
        diagnostics.distortion(pd.DataFrame(latent.factors, latent.scenario.instances), latent.features),
        _explained(part, scenario.features.loc[[_typical(diagnosis) if instance is None else instance]], random_state),
    )


def _sampled(scenario: Scenario, size: int, seed: int | None) -> Scenario:
    if len(scenario.instances) <= size:
        return scenario
    return scenario.subset(scenario.instances.sort_values().to_series().sample(size, random_state=seed).sort_values())


def _typical(diagnosis: Diagnosis) -> str:
    """The median instance by how much selection changed its result, each weighted by the size of that change."""
    picks = diagnosis.evaluation.picks.sort_index()
    changes = (picks["performance"] - picks["single_best"]).sort_values(kind="stable").abs().cumsum()
    return str((changes >= changes.iloc[-1] / 2).idxmax())


def _explained(scenario: Scenario, row: pd.DataFrame, seed: int | None) -> Explanation:
    model = Alors(random_state=seed).fit(scenario.subset(scenario.instances.difference(row.index)))
    return diagnostics.explain(model, row, random_state=seed)


def _notes(whole: Scenario, part: Scenario) -> list[str]:
    known, used = whole.performance.notna(), len(part.instances)
    tested, idle = known.any(axis=1).sum(), part.performance.isna().all().sum()
    notes = {
        f"Everything here rests on a random sample of {used:,} of the {tested:,} instances; "
        "a model that learns from them all may do better.": used < tested,
        f"Instances without any run are left out: {len(known) - tested:,}.": tested < len(known),
        f"Algorithms without any run are left out of the portfolio: {idle:,}.": idle,
        "Some runs were never made. Gaps are scored on known runs, so the virtual best is the best known run; "
        "contributions, subsets and step gains use the completed table.": part.performance.isna().any(axis=None),
        "No feature differs between instances, so the parts that need features are left out.": not has_features(part),
    }
    return [note for note, applies in notes.items() if applies]
