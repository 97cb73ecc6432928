"""What to do about a diagnosis, as commands to type."""

import shlex
from typing import NamedTuple

from alors.diagnostics import Diagnosis

_IN_A_PORTFOLIO = {
    "runs": "Make more runs",
    "instances": "Add new instances to the portfolio, and run them",
    "features": "Give the portfolio a feature command that may tell the algorithms apart, and compute its features",
}


class NextStep(NamedTuple):
    """Something to do, and the command for it."""

    what: str
    command: str


def next_steps(diagnosis: Diagnosis, source: str) -> list[NextStep]:
    """The most useful first. `source` stands for the data in the commands."""
    remedies = [] if diagnosis.need == "nothing" else [_remedy(diagnosis, source)]
    fit = f"alors fit {source} -o model.alors"
    if diagnosis.finding == "working well":
        return [NextStep("Fit the selector", fit), *remedies]
    if remedies and diagnosis.standing == "beats":
        return [*remedies, NextStep("Meanwhile, fit the selector as it is", fit)]
    return remedies


def _is_portfolio(source: str) -> bool:
    return shlex.split(source)[0].lower().endswith(".toml")


def _remedy(diagnosis: Diagnosis, source: str) -> NextStep:
    if _is_portfolio(source) and diagnosis.need != "cheaper features":
        return NextStep(_IN_A_PORTFOLIO[diagnosis.need], f"alors collect {shlex.quote(shlex.split(source)[0])}")
    if diagnosis.finding == "no features":
        what = "Put features in a table with a row for each instance, and report again"
        return NextStep(what, f"alors report {source} --features features.csv -o report.html")
    if diagnosis.need == "features":
        what = "Add features that may tell the algorithms apart, and report again"
        return NextStep(what, f"alors report {source} -o report.html")
    if diagnosis.need == "cheaper features":
        what = "Look for cheaper features. Meanwhile, try a schedule, which can run solvers before it pays for any"
        return NextStep(what, f"alors evaluate {source} --schedule")
    return _more_runs(diagnosis, source)


def _more_runs(diagnosis: Diagnosis, source: str) -> NextStep:
    loss = diagnosis.evaluation.scenario.loss
    if diagnosis.need == "instances":
        what = "Add new instances with their features, and ask which runs to make on them"
        return NextStep(what, f"alors suggest {source} -n {len(loss)}")
    unknown = loss.size - loss.count().sum()
    return NextStep("Ask which runs to make next", f"alors suggest {source} -n {min(len(loss), unknown)}")
