"""Several selectors on several scenarios."""

import inspect
import time
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import product
from typing import Any

import joblib
import numpy as np
import pandas as pd
import sklearn

from alors import __version__
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_counts, require_type, warn
from alors.evaluation.benchmark_results import Benchmark
from alors.evaluation.protocols import evaluate, selectors_by_name
from alors.evaluation.resuming import Row, run_resuming
from alors.scheduling.plan import checked_cores
from alors.selectors.names import named
from alors.support.files import PathLike

SCHEDULE_SUFFIX = "+schedule"
_VERSIONS = [__version__, np.__version__, sklearn.__version__]
_FIGURES = ["gap", "low", "high", "performance", "solved", "rank", "seconds"]


def benchmark(
    scenarios: Iterable[Scenario] | Mapping[str, Scenario],
    selectors: Iterable[Any] | Mapping[str, Any],
    *,
    schedule: bool = False,
    cores: int = 1,
    hide: float = 0.0,
    folds: int | None = None,
    repeats: int = 1,
    resume: PathLike | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Benchmark:
    """Cross-validate each selector on each scenario, and test which differences hold across the scenarios.

    A selector that crashes on a scenario is warned of and ranks last there, and the other results are unaffected.

    Parameters
    ----------
    scenarios : iterable or mapping of Scenario
        A mapping names them; otherwise each needs a `name` of its own.
    selectors : iterable or mapping
        As for `compare`. A selector whose name ends in "+schedule", such as "alors+schedule", is scored on its
        schedules.
    schedule, cores, hide, folds
        As for `evaluate`.
    repeats : int
        The number of seeds, counted from `random_state`. The table gives the means over them.
    resume : path, optional
        A folder in which each finished evaluation is kept. One whose data, selector and options are unchanged is not
        made again.
    n_jobs : int, optional
        The number of evaluations to run at once.
    """
    require_counts(repeats=repeats)
    options = {"cores": checked_cores(cores), "hide": hide, "folds": folds}
    scenarios = _scenarios_by_name(scenarios)
    selectors = selectors_by_name(_with_suffixes_read(selectors))
    fingerprints = {name: _fingerprint(scenario) for name, scenario in scenarios.items()}
    labels = list(product(scenarios, selectors, range(random_state, random_state + repeats)))
    jobs = {}
    for label in labels:
        source, name, seed = label
        settings = options | {"schedule": schedule or name.endswith(SCHEDULE_SUFFIX), "random_state": seed}
        key = joblib.hash(repr([_VERSIONS, label, fingerprints[source], _description(selectors[name]), settings]))
        jobs[key] = (scenarios[source], selectors[name], settings)
    rows = run_resuming(_trial, jobs, resume, n_jobs)

    index = pd.MultiIndex.from_tuples(labels, names=["scenario", "selector", "seed"])
    trials = pd.DataFrame(rows, index, [*_FIGURES, "error"]).astype(dict.fromkeys(_FIGURES, float))
    result = Benchmark(trials.reset_index())
    raised = [
        f"{label[0]}: {text}" for label, row in zip(labels, rows, strict=True) for text in row.get("warnings", [])
    ]
    for message in dict.fromkeys([*raised, *result.failures]):
        warn(message)
    return result


def _trial(scenario: Scenario, selector: Any, settings: dict[str, Any]) -> Row:
    """One evaluation's figures and warnings, or the error that ended it."""
    start = time.process_time()
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            result = evaluate(scenario, selector, **settings)
    except (Exception, SystemExit) as error:
        return {"error": str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"}
    means = result.table.loc[result.name]
    figures = [result.gap, *result.interval(), means.iloc[0], means["solved"], means["rank"]]
    row: Row = dict(zip(_FIGURES, map(float, [*figures, time.process_time() - start]), strict=True))
    return row | {"warnings": list(dict.fromkeys(str(warning.message) for warning in caught or []))}


def _scenarios_by_name(scenarios: Any) -> dict[str, Scenario]:
    listed: Any = [scenarios] if isinstance(scenarios, Scenario | str) else scenarios
    found = list(listed.values() if isinstance(listed, Mapping) else listed)
    if not found:
        raise InputError("give at least one scenario")
    for scenario in found:
        require_type(scenario, Scenario, "scenarios, as the functions of aslib_loaders return them")
    if isinstance(listed, Mapping):
        names = pd.Index(map(str, listed))
    else:
        names = pd.Index([scenario.name or f"scenario {number}" for number, scenario in enumerate(found, 1)])
    if names.has_duplicates:
        repeated = listing(names[names.duplicated()].unique())
        raise InputError(f"several scenarios are called {repeated}; a mapping gives each a name of its own")
    return dict(zip(names, found, strict=True))


def _with_suffixes_read(selectors: Any) -> dict[str, Any]:
    """The selectors by name, where a name such as "alors+schedule" stands for the selector "alors"."""
    if isinstance(selectors, Mapping):
        pairs = [(str(name), selector) for name, selector in selectors.items()]
    else:
        listed = [selectors] if isinstance(selectors, str) else selectors
        pairs = [(entry if isinstance(entry, str) else named(entry)[0], entry) for entry in listed]
    if len(dict(pairs)) < len(pairs):
        raise InputError("give each selector once, under a name of its own; a mapping names them")
    return {name: entry.removesuffix(SCHEDULE_SUFFIX) if isinstance(entry, str) else entry for name, entry in pairs}


def _fingerprint(scenario: Scenario) -> str:
    """A hash of all that an evaluation reads. A pickle would not do, since pandas pickles what it has cached."""
    by_instance = [scenario.features, scenario.feature_costs, scenario.presolved, scenario.folds, scenario.groups]
    tables = [scenario.runs.to_frame(), scenario.algorithm_features, *by_instance]
    frames = [pd.DataFrame(table) for table in tables]
    contents = [pd.util.hash_pandas_object(frame).to_numpy() for frame in frames]
    columns = [list(frame.columns) for frame in [scenario.performance, *frames]]
    facts = [scenario.objective, scenario.steps, scenario.default_steps, scenario.overhead, scenario.source]
    return joblib.hash([contents, repr([columns, *facts, scenario.configurations])])


def _description(selector: Any) -> str:
    """The selector's parameters and the source of its class, so that a change to either is noticed."""
    parameters = selector.get_params() if hasattr(selector, "get_params") else getattr(selector, "__dict__", {})
    source = type(selector).__qualname__
    with suppress(OSError, TypeError):  # A class that was typed at a prompt has no source.
        source += inspect.getsource(inspect.getmodule(type(selector)) or type(selector))
    return f"{parameters!r} {source}"
