"""The roles that a column can have, and the names by which the field's tables announce them."""

import re
from enum import StrEnum


class Role(StrEnum):
    """What a column means. Several columns may share a role."""

    INSTANCE = "instance"  # The instance's name, or a part of it.
    ALGORITHM = "algorithm"  # The algorithm's name, or a part of it. A table that has one is long, and else wide.
    REPETITION = "repetition"
    VALUE = "value"  # The measure. In a wide table, each such column holds the runs of one algorithm.
    METRIC = "metric"  # The name of what the row's value measures.
    LIMIT = "limit"  # The time that the run was given.
    STATUS = "status"  # A word for how the run ended, or true for a success and false for a failure.
    FAILURE = "failure"  # True, or any text, for a run that failed.
    MESSAGE = "message"  # Free text. A run that has some in place of a value failed.
    ANSWER = "answer"  # What the algorithm answered. A run without an answer failed.
    EXPECTED = "expected"  # The right answer. A run that contradicts it failed.
    FEATURE = "feature"
    IGNORE = "ignore"


Roles = dict[str, Role]  # By column.


def plain(name: object) -> str:
    """A column's name or a word without regard to case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name)).casefold()


def bare(name: object) -> str:
    """The plain name without a unit or a tag at its end, as in "cputime (s)" or Sparkle's "status:metric"."""
    return plain(re.sub(r"(?<=.)(\(.*\)|\[.*\]|:metric|:max|:min)$", "", str(name)))


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


# Names are compared as `bare` gives them. Where a table has several for one role, the earliest here is preferred.
INSTANCE_PROPER = _names("instance, instance id, instance name, instances")
USUAL_VALUES = _names("value, performance")
USUAL_TIMES = _names("runtime, runtime s, time, time s, cpu time, seconds")
TIMES = USUAL_TIMES + _names(
    "wallclock time, wall time, wallclock, solver time, solve time, solving time, total time, running time, "
    "elapsed, elapsed time, duration"
)
SUCCESS_FLAGS = _names("solved, ok, success, correct, valid, verified, is solved, is correct, coverage")

KNOWN_NAMES = {
    Role.INSTANCE: INSTANCE_PROPER
    + _names(
        "dataset, data id, openml data id, task id, problem, benchmark, name, task, id, benchmark name, problem name, "
        "dataset name, task name, hash, filename, file, path, cnf, benchmark id, problem id, dataset id"
    ),
    Role.ALGORITHM: _names(
        "algorithm, algorithm id, algorithm name, algo, solver, solver name, framework, tool, planner, prover, "
        "classifier, learner, configuration, config, method, configuration id, config id, solver id, "
        "run history configuration id"
    ),
    Role.REPETITION: _names("repetition, rep, repeat, run, replicate, fold, seed, trial"),
    Role.VALUE: USUAL_VALUES + TIMES + _names("result, score, cost, quality"),
    Role.METRIC: _names("metric, measure, objective"),
    Role.LIMIT: _names("limit, time limit, cutoff, cutoff time, cutoff time used, timeout, cap, captime"),
    Role.STATUS: _names("status, runstatus, run result, outcome, termination reason, verifier result") + SUCCESS_FLAGS,
    Role.FAILURE: _names("error, error message, exception"),  # And any word for a failure, such as memout.
    Role.MESSAGE: _names("info, message"),
    Role.ANSWER: _names("result, answer, verdict, solution, solver result, claimed result"),
    Role.EXPECTED: _names(
        "expected, expected result, expected answer, expected verdict, expected status, ground truth, "
        "verified result, vresult, aresult"
    ),
    Role.IGNORE: _names("expected time, pair id, job id, run number"),  # The first is what `alors suggest` writes.
}

# These never name an instance or an algorithm alone, but they become part of a name that needs them.
NAME_PARTS = {
    Role.INSTANCE: _names("domain, family, folder, directory, track, suite, year, size, property"),
    Role.ALGORITHM: _names("run set, version, solver version, tool version, variant, constraint"),
}

ROW_NUMBERS = _names("row, row number, index, no, nr, number, unnamed 0, x")
VIRTUAL_BEST = re.compile(r"v[bw]s.*|virtual(best|worst).*")
# For the name of a row or column that sums up the others, the method of pandas that does so.
SUMMARIES = {
    **dict.fromkeys(["total", "totals", "grandtotal", "sum"], ("sum",)),
    **dict.fromkeys(["mean", "average", "avg"], ("mean",)),
    **dict.fromkeys(["min", "minimum", "max", "maximum", "best", "worst", "oracle"], ("min", "max")),
    **dict.fromkeys(["count", "solved"], ("count",)),
    "median": ("median",),
}

# The prefixes of instance space tables, which hold features and runs in one file.
FEATURE_PREFIX = re.compile(r"feature_(?!(time|costs?)$)", re.IGNORECASE)
ALGORITHM_PREFIX = re.compile(r"algo_", re.IGNORECASE)


def is_named(column: object, *lists: tuple[str, ...]) -> bool:
    """Whether the column has a name in one of these lists."""
    name = bare(column)
    return any(name == known.replace(" ", "") for names in lists for known in names)


def columns_with(roles: Roles, *wanted: Role) -> list[str]:
    """The columns that have one of these roles."""
    return [column for column, role in roles.items() if role in wanted]
