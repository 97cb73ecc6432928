"""All diagnostics of one scenario, and the files that they can be written to."""

import warnings
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import pandas as pd

from alors import diagnostics
from alors.data.configurations import as_words
from alors.data.scenario import Scenario
from alors.diagnostics import Diagnosis, configurations
from alors.diagnostics.diagnosis import diagnosis_of
from alors.diagnostics.distortions import RankDistortions
from alors.diagnostics.evidence import Excess
from alors.diagnostics.latent import Latent, has_features, single_best
from alors.diagnostics.parameters import parameter_importance
from alors.diagnostics.results import best_algorithms, best_runs, statuses
from alors.errors import DataWarning, InputError, listing, require_known, warn
from alors.evaluation import Evaluation
from alors.evaluation.folds import Split, trusted, with_runs
from alors.evaluation.protocols import evaluate_by_cores
from alors.evaluation.results import cores_table
from alors.report import page
from alors.report.contents import Contents
from alors.selectors import Alors
from alors.support.files import PathLike, atomic
from alors.support.text import write_table

_SAMPLE = 5000
_FORMATS = ("png", "pdf")
_CORES = (1, 2, 4)
_BEST_BANDS = 5
_WORST_BANDS = 3


@dataclass(frozen=True, repr=False)
class Report(Contents):
    """The results of `alors.diagnostics` for one scenario. Those that need features are None without them.

    Attributes
    ----------
    scenario : Scenario
        The instances that were analysed.
    notes : list of str
        What was sampled, left out or filled in.
    diagnosis, regrets, portfolio, relevance, steps, clusters, distortion, explanation
        The results of `diagnose`, `where_it_loses`, `portfolio`, `feature_relevance`, `step_gains`,
        `compare_clusters`, `distortion` and `explain`.
    results : DataFrame or None
        For the explained instance, each algorithm's `expected` performance, its real `result` and `status`, and whether
        that is the `best` known one.
    cores : DataFrame or None
        The table `Evaluation.by_cores` for 1, 2 and 4 cores. A row `helps` if it clearly beats the one before it; the
        first is compared with the single best. Its `plan` is "schedule", or else "one pick" if only that helps.
    speed_ups : DataFrame or None
        For a portfolio's runtimes: the speed-ups on one core of a "warm Solver" and of one "alors solve" for each
        instance, which both run a schedule, and of "one pick".
    configurations, parameters, progress : DataFrame or None
        After a search: what each configuration is `good_for`, each parameter's `importance`, and the search's own
        estimate of its `performance` by the time `spent`.
    source : str
        What stands for the data in the commands that the page suggests.
    """

    def save(self, path: PathLike) -> None:
        """Write one HTML page that needs no other file and no network."""
        with atomic(path) as scratch:
            scratch.write_text(page.render(self), encoding="utf-8")

    def save_tables(self, folder: PathLike) -> None:
        """Write each table as CSV. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        tables = self.tables
        tables["subsets"] = tables["subsets"].assign(algorithms=tables["subsets"]["algorithms"].str.join(", "))
        if (niches := self.configurations) is not None:
            tables["configurations"] = niches.assign(changes=niches["changes"].map(as_words))
        for name, table in tables.items():
            write_table(table, Path(folder, f"{name}.csv"))

    def save_figures(self, folder: PathLike, format: str = "png") -> None:
        """Write each figure as "png" or "pdf"."""
        require_known([format], _FORMATS, "format")
        Path(folder).mkdir(parents=True, exist_ok=True)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for name, figure in self.figures().items():
                with atomic(Path(folder, f"{name}.{format}")) as scratch:
                    figure.savefig(scratch, dpi=250)
        if caught:  # Matplotlib warns once for each letter that its font lacks.
            warn(f"some figures may be drawn badly: {caught[0].message}")


def make_report(
    scenario: Scenario,
    *,
    instance: str | None = None,
    sample: int = _SAMPLE,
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
        instance = str(instance)
        require_known([instance], scenario.instances, "instance")
        if not has_features(part):
            raise InputError("without features every instance gets the same pick, so there is none to explain")

    latent = Latent.of(part)
    portfolio = diagnostics.portfolio(latent)
    if not has_features(part):
        diagnosis = diagnostics.diagnose(part, random_state=random_state, n_jobs=n_jobs)
        return _with_gains(Report(part, _notes(scenario, part), diagnosis, portfolio), None, random_state)

    counts = sorted({min(count, len(portfolio.algorithms)) for count in _CORES})
    picks, *schedules = evaluate_by_cores(part, cores=counts, random_state=random_state, n_jobs=n_jobs).values()
    diagnosis = diagnosis_of(picks, random_state, n_jobs)
    report = Report(part, _notes(scenario, part), diagnosis, portfolio, cores=_by_cores(picks, schedules))
    report = _with_gains(report, schedules[0], random_state)

    # Unless the instances were sampled, this is the very model that `alors fit` writes.
    model = _fitted(part if len(scenario.instances) > sample else scenario, random_state)
    report = _with_features(report, replace(latent, source=model), random_state, n_jobs)
    report = replace(report, _instance_was_chosen=instance is not None, _features_read=len(model.model_.encoder.names))
    explained = trusted(scenario).subset([_typical(diagnosis) if instance is None else instance])
    return _with_instance(report, explained, max(counts), random_state)


def _by_cores(picks: Evaluation, schedules: list[Evaluation]) -> pd.DataFrame:
    """One core is spent on a schedule, unless that would throw away a single pick's win over the single best."""
    first = picks if picks.beats_single_best and not schedules[0].beats_single_best else schedules[0]
    rows = [first, *schedules[1:]]
    helps = [first.beats_single_best, *(Excess.of(fewer, more).is_clear for fewer, more in pairwise(rows))]
    return cores_table(rows).assign(helps=helps, plan=["one pick" if row is picks else "schedule" for row in rows])


def _with_gains(report: Report, schedule: Evaluation | None, seed: int | None) -> Report:
    """The report with where selection loses and, for a portfolio, with what it and its search have gained."""
    scenario = report.scenario
    picks = report.diagnosis.evaluation
    report = replace(report, regrets=diagnostics.where_it_loses(picks, schedule=schedule, need=report.diagnosis.need))
    if scenario.objective.is_runtime and (
        "portfolio" in scenario.source or scenario.overhead or scenario.configurations
    ):
        report = replace(report, speed_ups=configurations.speed_ups(picks, schedule))
    if not any(scenario.configurations.values()):
        return report
    return replace(
        report,
        configurations=configurations.niches(scenario).loc[report.portfolio.algorithms.index],
        parameters=parameter_importance(scenario, seed),
        progress=configurations.progress(scenario),
    )


def _sampled(scenario: Scenario, size: int, seed: int | None) -> Scenario:
    if len(scenario.instances) <= size:
        return scenario
    drawn = scenario.instances.sort_values().to_series().sample(size, random_state=seed)
    return scenario.subset(drawn.sort_values())


def _with_features(report: Report, latent: Latent, seed: int | None, n_jobs: int | None) -> Report:
    relevance = diagnostics.feature_relevance(latent, random_state=seed, n_jobs=n_jobs)
    by_agreement = relevance["rank_agreement"].dropna().sort_values(ascending=False, kind="stable").index
    extremes = by_agreement[:_BEST_BANDS].union(by_agreement[-_WORST_BANDS:], sort=False)
    return replace(
        report,
        relevance=relevance,
        steps=diagnostics.step_gains(latent, random_state=seed, n_jobs=n_jobs),
        clusters=diagnostics.compare_clusters(latent, random_state=seed),
        distortion=diagnostics.distortion(pd.DataFrame(latent.factors, latent.scenario.instances), latent.features),
        _bands=RankDistortions.of(latent.factors, latent.features[extremes], seed),
    )


def _typical(diagnosis: Diagnosis) -> str:
    """The median instance by how much selection changed its result, each weighted by the size of that change."""
    picks = diagnosis.evaluation.picks.sort_index()
    changes = (picks["performance"] - picks["single_best"]).sort_values(kind="stable")
    weight_so_far = changes.abs().cumsum()
    return str((weight_so_far >= weight_so_far.iloc[-1] / 2).idxmax())


def _fitted(scenario: Scenario, seed: int | None) -> Alors:
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # The evaluation has given the same ones.
        return Alors(random_state=seed).fit(scenario)


def _training_for(scenario: Scenario, instance: str, seed: int | None) -> Scenario:
    """The instances that trained for this one in the evaluation, so that the page gives it one pick."""
    if instance not in scenario.instances:
        return scenario
    split = Split.into_folds(scenario, None, None, seed)
    tested = next((fold for fold in split.tests if instance in fold), pd.Index([instance]))
    return scenario.subset(split.safe_instances(tested))


def _with_instance(report: Report, one: Scenario, cores: int, seed: int | None) -> Report:
    """The report with one instance's pick, real results and plan. If the pick lost much, its rival is the best run."""
    model = _fitted(_training_for(report.scenario, one.instances[0], seed), seed)
    lost_much = report.regrets is not None and one.instances[0] in report.regrets.worst.index
    rival = best_algorithms(one).iloc[0] if lost_much else single_best(report.scenario)
    explanation = diagnostics.explain(model, one.features, rival=rival, random_state=seed)
    real = {"result": one.performance, "status": statuses(one), "best": best_runs(one)}
    results = explanation.expected.to_frame().assign(**{name: table.iloc[0] for name, table in real.items()})
    report = replace(report, explanation=explanation, results=results.rename_axis("algorithm"))
    if not one.objective.is_runtime:
        return report
    ((instance, schedule),) = model.schedule(one.features, cores=cores).items()
    return replace(report, _plan=(schedule, one, instance))


def _notes(whole: Scenario, part: Scenario) -> list[str]:
    notes = []
    used = len(part.instances)
    tested = whole.performance.notna().any(axis=1).sum()
    if used < tested:
        notes.append(
            f"Everything here rests on a random sample of {used:,} of the {tested:,} instances; "
            "a model that learns from them all may do better."
        )
    if untested := len(whole.instances) - tested:
        notes.append(f"Instances without any run are left out: {untested:,}.")
    if idle := part.performance.isna().all().sum():
        notes.append(f"Algorithms without any run are left out of the portfolio: {idle:,}.")
    if len(wrong := whole.algorithms.difference(part.algorithms)):
        notes.append(f"Algorithms that gave wrong answers are left out, as they are in solving: {listing(wrong)}.")
    if part.objective.is_runtime and (speed_up := configurations.workload_speed_up(part)) > 0:
        notes.append(
            f"On the workload's own instances, solving is {speed_up:.2f} times as fast as the best default, since each "
            "gets its best confirmed run. All else on this page is about new instances."
        )
    if stopped := part.stopped.sum().sum():
        notes.append(f"Runs that were stopped before the cutoff count as unknown, not as failures: {stopped:,}.")
    if part.loss.isna().any(axis=None):
        cause = "were never made" if part.performance.isna().any(axis=None) else "did not end"
        notes.append(
            f"Some runs {cause}. Gaps are scored on known runs, so the virtual best is the best known run; "
            "contributions, subsets and step gains use the completed table."
        )
    if not has_features(part):
        notes.append("No feature differs between instances, so the parts that need features are left out.")
    return notes
