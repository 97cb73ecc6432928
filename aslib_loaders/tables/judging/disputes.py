"""Answers that contradict each other, where none is expected."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

from alors.data.runs import Status
from alors.errors import listing, require_known
from alors.tables.labels import is_named, names
from aslib_loaders.tables.names import KNOWN_NAMES, Role
from aslib_loaders.tables.runs import CELL, RunTable
from aslib_loaders.tables.words import ANSWER_TOLERANCE, UNSTATED, contradicts

Votes = dict[str, set[str]]  # For each answer on one instance, the algorithms that gave it.

_ALL = "all"
_NONE = "none"
_RESULTS = KNOWN_NAMES[Role.ANSWER] + names("objective, objective value, obj, optimum, model count")
_USUALLY = 0.8


def with_disputes_settled(found: RunTable) -> RunTable:
    """An answer is wrong if more algorithms contradict it than give it. In a tie, those shown wrong elsewhere lose."""
    runs, distrust = found.runs, found.reading.distrust
    if not found.reading.earlier_measure:
        require_known(distrust, [*found.names("algorithm"), _ALL, _NONE], "algorithm to distrust")
    if "answer" not in runs or _NONE in distrust:
        return found
    disputes = _disputes(runs)
    wrong = {instance: _outvoted(votes) for instance, votes in disputes.items()}
    shown_wrong = {name for at in disputes for answer in wrong[at] for name in disputes[at][answer]}
    shown_wrong |= set(runs["algorithm"][runs["status"] == Status.WRONG].unique())
    undecided = []
    for instance in (at for at in disputes if not wrong[at]):
        votes = disputes[instance]
        wrong[instance] = _given_only_by(distrust, votes) or _given_only_by(shown_wrong, votes)
        if not wrong[instance]:
            undecided.append(instance)
            wrong[instance] = set(votes)
    if undecided and _ALL not in distrust:
        _ask(found, undecided, set().union(*(voters for at in undecided for voters in disputes[at].values())))
    return _with_wrong_answers(found, [(instance, answer) for instance in wrong for answer in wrong[instance]])


def _disputes(runs: pd.DataFrame) -> dict[str, Votes]:
    answers = runs.loc[runs["status"] == Status.OK, [*CELL, "answer"]].dropna()
    kinds = answers.drop_duplicates(["instance", "answer"])["instance"]
    votes: dict[str, Votes] = defaultdict(lambda: defaultdict(set))
    for instance, algorithm, answer in answers[answers["instance"].isin(kinds[kinds.duplicated()])].to_numpy():
        votes[instance][answer].add(algorithm)
    disputed = {at: {answer: own[answer] for answer in own if _opponents(answer, own)} for at, own in votes.items()}
    return {instance: own for instance, own in disputed.items() if own}


def _opponents(answer: str, votes: Votes) -> set[str]:
    return {name for other in votes if contradicts(answer, other) for name in votes[other]}


def _supporters(answer: str, votes: Votes) -> set[str]:
    return {name for other in votes if not contradicts(answer, other) for name in votes[other]}


def _outvoted(votes: Votes) -> set[str]:
    return {answer for answer in votes if len(_opponents(answer, votes)) > len(_supporters(answer, votes))}


def _given_only_by(distrusted: Collection[str], votes: Votes) -> set[str]:
    return {answer for answer in votes if _supporters(answer, votes) <= set(distrusted)}


def _ask(found: RunTable, instances: list[str], algorithms: set[str]) -> None:
    answers = {f"{name!r} is wrong": {"distrust": [name]} for name in sorted(algorithms)[:5]}
    found.table.ask(
        f"on {listing(instances)} the answers contradict each other, and no majority tells which is wrong",
        answers | {"all of them count as failed": {"distrust": [_ALL]}, "all count as solved": {"distrust": [_NONE]}},
    )


def _with_wrong_answers(found: RunTable, wrong: list[tuple[str, str]]) -> RunTable:
    if not wrong:
        return found
    runs = found.runs
    is_wrong = (runs["status"] == Status.OK) & pd.MultiIndex.from_frame(runs[["instance", "answer"]]).isin(wrong)
    found.note_runs(is_wrong, "give an answer that other algorithms contradict, and count as failed")
    return found.with_runs(runs.assign(status=runs["status"].mask(is_wrong, Status.WRONG.value)))


def ask_about_unused_answers(found: RunTable, cutoff: float) -> None:
    """A column such as "objective" may show that a run which counts as finished found nothing, or the wrong thing."""
    reading, runs = found.reading, found.runs
    unused = [
        name for name in reading.columns(Role.IGNORE) if name not in reading.declared and is_named(name, _RESULTS)
    ]
    finished = runs[(runs["status"] <= Status.OK) & (runs["value"] < cutoff)]
    for column in unused if reading.format == "long" else []:
        numbers = pd.Series(found.table[column].rough_numbers[finished["row"]], finished.index)
        if (odd := _odd_answers(numbers.where(np.isfinite(numbers)), finished)).any():
            found.table.ask(
                f"{odd.sum():,} of the finished runs, the first on {found.table.place(finished['row'][odd].iloc[0])}, "
                f"lack the {column!r} that the other algorithms agree on",
                {"it is the answer": {"roles": {column: "answer"}}, "it may differ": {"roles": {column: "ignore"}}},
            )


def _odd_answers(numbers: pd.Series, runs: pd.DataFrame) -> pd.Series:
    """The runs without a number or a status, and those that are outvoted if most instances have a majority."""
    instance = runs["instance"].cat.codes
    usual = numbers.groupby(instance).transform("median")
    agrees = (numbers - usual).abs() <= ANSWER_TOLERANCE * usual.abs() + 1e-6
    votes = agrees.groupby(instance).transform("sum")
    has_majority = (votes > 1) & (2 * votes > numbers.groupby(instance).transform("count"))
    is_outvoted = has_majority & ~agrees & numbers.notna() & (has_majority.mean() >= _USUALLY)
    return is_outvoted | (numbers.isna() & usual.notna() & (runs["status"] == UNSTATED))
