"""alors info"""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import click
import numpy as np
import pandas as pd

from alors.cli._model_info import or_model
from alors.cli._options import json_option
from alors.cli._output import echo_json
from alors.cli._source import source_options
from alors.data.scenario import Scenario
from alors.errors import DataWarning, listing
from aslib_loaders import aslib_names

_SHOWN_ROWS = 40


def _with_warnings(command: Callable[..., None]) -> Callable[..., None]:
    """Hold back what the loader warns of, since here it is part of the result; the command receives `caught`."""

    @functools.wraps(command)
    def wrapped(**options: Any) -> None:
        with warnings.catch_warnings(record=True) as caught:
            command(caught=caught, **options)

    return wrapped


def _list_names(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo("\n".join(aslib_names()))
        context.exit()


@click.command()
@or_model
@_with_warnings
@source_options
@json_option
@click.option(
    "--list", is_flag=True, is_eager=True, expose_value=False, callback=_list_names, help="List ASlib's names and exit."
)
def info(scenario: Scenario, caught: list[warnings.WarningMessage], as_json: bool) -> None:
    """Show what is in SOURCE, and what is wrong with it."""
    problems = [str(warning.message) for warning in caught if warning.category is DataWarning] + _problems(scenario)
    facts, tables = _facts(scenario), {"by_algorithm": _algorithms(scenario), "feature_steps": _steps(scenario)}
    if as_json:
        return echo_json(facts | tables | {"problems": problems})
    click.echo(_summary(facts))
    for table in tables.values():
        if not table.empty:
            click.echo(
                "\n" + table.to_string(index=False, max_rows=_SHOWN_ROWS, float_format="{:.5g}".format, na_rep="-")
            )
    click.echo("\nTo note:\n" + "\n".join(f"- {text}" for text in problems) if problems else "\nNothing looks wrong.")


def _facts(scenario: Scenario) -> dict[str, Any]:
    values, described = scenario.performance.to_numpy(), scenario.algorithm_features
    return {
        **{name: getattr(scenario, name) for name in ("name", "measure", "maximize", "cutoff")},
        "instances": len(scenario.instances),
        "algorithms": len(scenario.algorithms),
        "features": scenario.features.shape[1],
        "default_features": len(scenario.features_of(scenario.default_steps)),
        "algorithm_features": 0 if described is None else described.shape[1],
        "finished": np.isfinite(values).sum(),
        "failed": np.isinf(values).sum(),
        "never_run": np.isnan(values).sum(),
        "repeated": len(scenario.repetitions.drop_duplicates(["instance", "algorithm"])),
        "folds": 0 if scenario.folds is None else scenario.folds.nunique(),
        "groups": 0 if scenario.groups is None else scenario.groups.nunique(),
        "virtual_best": scenario.sign * scenario.loss.min(axis=1).mean(),
    }


def _summary(facts: dict[str, Any]) -> str:
    goal = "cutoff {cutoff:g}, means are PAR10" if facts["cutoff"] else "lower is better"
    lines = {
        "Scenario": "{name}: {instances:,} instances × {algorithms:,} algorithms",
        "Measure": "{measure}; " + ("higher is better" if facts["maximize"] else goal),
        "Cells": "{finished:,} finished, {failed:,} failed, {never_run:,} never run; {repeated:,} run more than once",
        "Features": "{features:,} of instances ({default_features:,} by default), {algorithm_features:,} of algorithms",
        "Folds": ("{folds}" if facts["folds"] else "none given") + ("; {groups:,} groups" if facts["groups"] else ""),
        "Virtual best": "{virtual_best:.6g}" + (", among the known runs" if facts["never_run"] else ""),
    }
    if np.isnan(facts["virtual_best"]):
        del lines["Virtual best"]
    return "\n".join(f"{label:<14}{line.format(**facts)}" for label, line in lines.items())


def _algorithms(scenario: Scenario) -> pd.DataFrame:
    loss, failed = scenario.loss, np.isinf(scenario.performance)
    wins = loss.eq(loss.min(axis=1), axis=0) & ~failed
    columns = {"runs": loss.count(), "failed": failed.sum(), "best_on": wins.sum(), "mean": scenario.sign * loss.mean()}
    return pd.DataFrame(columns).sort_values("mean", ascending=not scenario.maximize, kind="stable").reset_index()


def _steps(scenario: Scenario) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "step": name,
            "features": len(step.provides),
            "default": name in scenario.default_steps,
            "mean_cost": scenario.feature_costs[name].mean(),
            "presolves": scenario.presolved[name].sum(),
            "requires": ", ".join(step.requires),
        }
        for name, step in scenario.steps.items()
    )


def _problems(scenario: Scenario) -> list[str]:
    runs, features = scenario.performance, scenario.features
    made, finished = runs.notna(), np.isfinite(runs)
    findings = {
        "instances without runs": ~made.any(axis=1),
        "instances on which every run failed": made.any(axis=1) & ~finished.any(axis=1),
        "algorithms without runs": ~made.any(),
        "algorithms that always failed": made.any() & ~finished.any(),
        "instances with every feature missing": features.isna().all(axis=1) & (features.shape[1] > 0),
        "features that are constant or empty": features.nunique() <= 1,
        "features that are mostly missing": (features.isna().mean() > 0.5) & (features.nunique() > 1),
    }
    problems = [f"{text}: {hit.sum():,} ({listing(hit.index[hit], 3)})" for text, hit in findings.items() if hit.any()]
    if not scenario.cutoff and np.isinf(runs.to_numpy()).any():
        problems.append("there is no cutoff, so a failed run counts as the worst value in the table")
    return problems + ([] if features.shape[1] else ["there are no features, so a new instance needs some runs"])
