"""What to do about a diagnosis, as commands that work for the source at hand.

Each kind of source grows in its own way. A user edits a table, and `alors collect` extends a portfolio. Published data,
such as ASlib's, OpenML's and the example, stays as it is: `--features` adds to it, and new runs go into its model.
"""

import math
import shlex
from itertools import chain, count
from typing import NamedTuple

from alors.data.scenario import Scenario
from alors.diagnostics import Diagnosis
from alors.diagnostics.configurations import late_gain, search_of

_MODEL = "model.alors"
_WORTH_SEARCHING = 0.05  # of the loss, gained in the second half of the budget


class NextStep(NamedTuple):
    """Something to do, and the command for it."""

    what: str
    command: str


def next_steps(diagnosis: Diagnosis, source: str) -> list[NextStep]:
    """The most useful first. `source` stands for the data in the commands, with its options."""
    is_portfolio = shlex.split(source)[0].lower().endswith(".toml")
    if diagnosis.need == "cheaper features":
        what = "Look for cheaper features. Meanwhile, try a schedule, which can run solvers before it pays for any"
        remedies = [NextStep(what, f"alors evaluate {source} --schedule")]
    else:
        remedies = (_for_a_portfolio if is_portfolio else _for_stored_runs)(diagnosis, source)
    fit = NextStep("Fit the selector", f"alors fit {source} -o {_MODEL}")
    if diagnosis.finding == "working well":
        return [fit, *remedies]
    if remedies and remedies[-1].command.startswith("alors update"):
        return [*remedies[:-1], fit._replace(what="Fit the selector as it is"), remedies[-1]]
    if diagnosis.standing == "beats" or diagnosis.evaluation.speedups.get("best default", 0) > 1:
        return [*remedies, fit._replace(what="Meanwhile, fit the selector as it is") if remedies else fit]
    return remedies


def _for_stored_runs(diagnosis: Diagnosis, source: str) -> list[NextStep]:
    scenario = diagnosis.evaluation.scenario
    is_table = "reading" in scenario.source
    match diagnosis.need:
        case "features":
            return [_more_features(source)]
        case "runs":
            return _more_runs(scenario, source, is_table)
        case "instances":
            return [_more_instances(scenario, source, is_table)]
    return []


def _more_features(source: str) -> NextStep:
    """Each `--features` adds a step, so the new file needs a name that the source does not use."""
    names = (f"more-features{number}.csv" for number in chain([""], count(2)))
    file = next(name for name in names if name not in source)
    what = f"Write features that may tell the algorithms apart to {file}, a row for each instance, and add them"
    return NextStep(what, f"alors report {source} --features {file} -o report.html")


def _more_runs(scenario: Scenario, source: str, is_table: bool) -> list[NextStep]:
    loss = scenario.loss
    suggest = f"alors suggest {source} -n {min(len(loss), loss.size - loss.count().sum())}"
    if is_table:
        return [NextStep("Ask which runs to make next, and add them to the table", suggest)]
    column = "time" if scenario.objective.is_runtime else scenario.measure
    return [
        NextStep("Ask which runs to make next", f"{suggest} -o next.csv"),
        NextStep(
            f"Make the runs, put the results in a new column '{column}' of next.csv, and add them to the selector",
            f"alors update {_MODEL} next.csv -o {_MODEL}",
        ),
    ]


def _more_instances(scenario: Scenario, source: str, is_table: bool) -> NextStep:
    start = "Run the algorithms on new instances, above all on some like those where selection loses."
    has_features = bool(len(scenario.features.columns))
    if is_table:
        features = " and their features" if has_features else ""
        what = f"{start} Add the runs{features} to your tables, and report again"
        return NextStep(what, f"alors report {source} -o report.html")
    features = " and their features to new-features.csv" if has_features else ""
    option = " --features new-features.csv" if has_features else ""
    what = f"{start} Write the runs to new-runs.csv{features}, and add them to the selector"
    return NextStep(what, f"alors update {_MODEL} new-runs.csv{option} -o {_MODEL}")


def _for_a_portfolio(diagnosis: Diagnosis, source: str) -> list[NextStep]:
    scenario = diagnosis.evaluation.scenario
    collect = f"alors collect {shlex.quote(shlex.split(source)[0])}"
    with_more_time = f"{collect} --budget {_twice_the_time(scenario)}"
    if "workload" in search_of(scenario):
        with_more_time += " --goal workload"
    if search_of(scenario) or (scenario.objective.is_runtime and scenario.loss.isna().any(axis=None)):
        collect = with_more_time  # Without a budget, every run that is left would be made.
    remedies = {
        "runs": "Make more runs",
        "instances": "Add instances to the portfolio, above all some like those where selection loses, and run them",
        "features": "Add a step that may tell the algorithms apart to the portfolio's features, and compute it",
    }
    if diagnosis.need in remedies:
        return [NextStep(remedies[diagnosis.need], collect)]
    if late_gain(scenario) > _WORTH_SEARCHING:
        return [NextStep("The search was still gaining, so let it go on", collect)]
    if diagnosis.finding == "nothing to gain" and scenario.objective.is_runtime and not search_of(scenario):
        return [NextStep("Add other solvers to the portfolio, or parameters to search, and run them", with_more_time)]
    return []


def _twice_the_time(scenario: Scenario) -> str:
    """A budget counts the time that was spent before, also on configurations that the search has dropped."""
    seconds = 2 * scenario.source.get("portfolio", {}).get("spent", 0.0)
    return f"{math.ceil(seconds / 3600)}h" if seconds > 2 * 3600 else f"{max(math.ceil(seconds / 60), 1)}m"
