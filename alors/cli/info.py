"""alors info"""

import warnings
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click
import numpy as np
import pandas as pd

from alors.cli.model_info import or_model
from alors.cli.options import json_option
from alors.cli.output import echo_json
from alors.cli.reading_info import reading_paragraphs
from alors.cli.source import load_source, unread_source_options
from alors.data.objective import Objective
from alors.data.runs import Status
from alors.data.scenario import Scenario
from alors.errors import DataWarning, listing
from alors.tables.questions import AmbiguousTable, Question
from aslib_loaders import aslib_names

_SHOWN_ROWS = 40
_PROVISIONAL = "To answer, since the figures above are provisional, and every other command stops here:"
_ENOUGH_RUNS = 10  # Fewer may all be short by chance.


def _list_names(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo("\n".join(aslib_names()))
        context.exit()


@click.command()
@or_model
@unread_source_options
@json_option
@click.option(
    "--list", is_flag=True, is_eager=True, expose_value=False, callback=_list_names, help="List ASlib's names and exit."
)
def info(source: str, given: dict[str, Any], as_json: bool) -> None:
    """Show what is in SOURCE, how it is read, and what is wrong with it."""
    with warnings.catch_warnings(record=True) as caught:  # Here they are part of the result.
        scenario, questions = _provisional(source, given)
    problems = [str(warning.message) for warning in caught if warning.category is DataWarning]
    problems += _problems(scenario)
    facts = _facts(scenario)
    tables = {"by_algorithm": _algorithms(scenario), "feature_steps": _steps(scenario)}
    if as_json:
        reading = {"roles": dict(scenario.column_roles), "reading": scenario.source.get("reading")}
        doubts = {"questions": list(map(asdict, questions)), "problems": [*map(str, questions), *problems]}
        return echo_json(facts | tables | reading | doubts)
    parts = [_summary(facts, scenario.objective), *reading_paragraphs(scenario), *map(_table_text, tables.values())]
    if problems:
        parts.append("To note:\n" + "\n".join(f"- {text}" for text in problems))
    if questions:
        parts.append("\n".join([_PROVISIONAL, *(f"- {question}" for question in questions)]))
    click.echo("\n\n".join(filter(None, parts)) + ("" if problems or questions else "\n\nNothing looks wrong."))


def _provisional(source: str, given: dict[str, Any]) -> tuple[Scenario, list[Question]]:
    """The scenario, even if its tables leave questions open."""
    try:
        return load_source(source, given), []
    except AmbiguousTable as doubt:
        if doubt.scenario is None:
            raise
        return doubt.scenario, doubt.questions


def _table_text(rows: pd.DataFrame) -> str:
    if rows.empty:
        return ""
    return rows.to_string(index=False, max_rows=_SHOWN_ROWS, float_format="{:.5g}".format, na_rep="-")


def _facts(scenario: Scenario) -> dict[str, Any]:
    values = scenario.performance.to_numpy()
    described = scenario.algorithm_features
    return {
        **{name: getattr(scenario, name) for name in ("name", "measure", "maximize", "relative", "cutoff")},
        "par": scenario.par if scenario.objective.is_runtime else None,
        "instances": len(scenario.instances),
        "algorithms": len(scenario.algorithms),
        "features": scenario.features.shape[1],
        "default_features": len(scenario.features_of(scenario.default_steps)),
        "algorithm_features": 0 if described is None else described.shape[1],
        "finished": np.isfinite(values).sum(),
        "failed": _failed(scenario).to_numpy().sum(),
        "stopped": scenario.stopped.to_numpy().sum(),
        "never_run": np.isnan(values).sum(),
        "repeated": len(scenario.repetitions.drop_duplicates(["instance", "algorithm"])),
        "failures": _failures_by_kind(scenario),
        "folds": 0 if scenario.folds is None else scenario.folds.nunique(),
        "groups": 0 if scenario.groups is None else scenario.groups.nunique(),
        "virtual_best": scenario.sign * scenario.loss.min(axis=1).mean(),
    }


def _failed(scenario: Scenario) -> pd.DataFrame:
    return scenario.solved == 0


def _failures_by_kind(scenario: Scenario) -> dict[str, int]:
    counts = np.bincount(scenario.runs.status, minlength=len(Status))
    return {status.name.lower(): counts[status] for status in Status if status > Status.STOPPED and counts[status]}


def _summary(facts: dict[str, Any], objective: Objective) -> str:
    goal = "higher is better" if objective.maximize else "lower is better"
    goal += ", relative to each instance's best" * objective.relative
    if objective.is_runtime:
        goal = f"cutoff {objective.cutoff:g}, means are {objective.score_name}"
    stopped = "{stopped:,} stopped early, " if facts["stopped"] else ""
    is_partial = facts["never_run"] or facts["stopped"]
    lines = {
        "Scenario": "{name}: {instances:,} instances × {algorithms:,} algorithms",
        "Measure": "{measure}; " + goal,
        "Cells": "{finished:,} finished, {failed:,} failed, "
        + stopped
        + "{never_run:,} never run; {repeated:,} run more than once",
        "Failed runs": ", ".join(f"{count:,} {kind}" for kind, count in facts["failures"].items()),
        "Features": _features_line(facts),
        "Folds": ("{folds}" if facts["folds"] else "none given") + ("; {groups:,} groups" if facts["groups"] else ""),
        "Virtual best": "{virtual_best:.6g}" + (", among the known runs" if is_partial else ""),
    }
    if np.isnan(facts["virtual_best"]):
        del lines["Virtual best"]
    return "\n".join(f"{label:<14}{line.format(**facts)}" for label, line in lines.items() if line)


def _features_line(facts: dict[str, Any]) -> str:
    line = f"{facts['features']:,} for each instance" if facts["features"] else "none for the instances"
    if facts["default_features"] != facts["features"]:
        line += f", of which {facts['default_features']:,} come from the default steps"
    if facts["algorithm_features"]:
        line += f"; {facts['algorithm_features']:,} for each algorithm"
    return line


def _algorithms(scenario: Scenario) -> pd.DataFrame:
    loss = scenario.loss
    failed = _failed(scenario)
    stopped = scenario.stopped.sum()
    columns = {
        "runs": scenario.performance.count(),
        "failed": failed.sum(),
        **({"stopped": stopped} if stopped.any() else {}),
        "best_on": (loss.eq(loss.min(axis=1), axis=0) & ~failed).sum(),
        "mean": scenario.sign * loss.mean(),
    }
    return pd.DataFrame(columns).sort_values("mean", ascending=not scenario.maximize, kind="stable").reset_index()


def _steps(scenario: Scenario) -> pd.DataFrame:
    has_costs = scenario.feature_costs.any(axis=None)
    return pd.DataFrame(
        {
            "step": name,
            "features": len(step.provides),
            "default": name in scenario.default_steps,
            "mean_cost": scenario.feature_costs[name].mean() if has_costs else np.nan,
            "presolves": scenario.presolved[name].sum(),
            "requires": ", ".join(step.requires),
        }
        for name, step in scenario.steps.items()
    )


def _problems(scenario: Scenario) -> list[str]:
    features = scenario.features
    made = scenario.performance.notna()
    not_failed = made & ~_failed(scenario)
    findings = {
        "instances without runs": ~made.any(axis=1),
        "instances on which every run failed": made.any(axis=1) & ~not_failed.any(axis=1),
        "algorithms without runs": ~made.any(),
        "algorithms that always failed": made.any() & ~not_failed.any(),
        "instances with every feature missing": features.isna().all(axis=1) & (features.shape[1] > 0),
        "features that are constant or empty": features.nunique() <= 1,
        "features that are mostly missing": (features.isna().mean() > 0.5) & (features.nunique() > 1),
    }
    problems = [f"{text}: {hit.sum():,} ({listing(hit.index[hit], 3)})" for text, hit in findings.items() if hit.any()]
    if len(scenario.algorithms) == 1:
        problems.append(f"{listing(scenario.algorithms)} is the only algorithm, so there is nothing to select")
    return [*problems, *_objective_problems(scenario), *_feature_problems(features)]


def _objective_problems(scenario: Scenario) -> Iterator[str]:
    runs = scenario.runs
    longest = runs.value[runs.finished].max(initial=0)
    has_stopped_runs = scenario.stopped.any(axis=None)  # Short limits give short times under any cutoff.
    if scenario.cutoff is None:
        if not runs.finished.all():
            yield "there is no cutoff, so a failed run counts as the worst value in the table"
    elif runs.finished.sum() >= _ENOUGH_RUNS and 2 * longest < scenario.cutoff and not has_stopped_runs:
        yield f"the cutoff of {scenario.cutoff:g} is far above every time, since the longest is {longest:g}"


def _feature_problems(features: pd.DataFrame) -> Iterator[str]:
    if features.columns.empty:
        yield "there are no features, so a new instance needs some runs"
    known = features.dropna(how="all")
    shared = known[known.duplicated(keep=False)]
    if len(shared):
        yield (
            f"{len(shared):,} instances have only {len(shared.drop_duplicates()):,} distinct rows of features, "
            f"so those that share a row cannot be told apart ({listing(shared.index, 3)})"
        )
