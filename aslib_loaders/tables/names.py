"""The roles that a column can have, and the names by which the field's tables announce them."""

import re
from enum import StrEnum

from alors.tables.labels import bare, is_named, names, terms


class Role(StrEnum):
    """What a column means. Several columns may share a role."""

    INSTANCE = "instance"  # The instance's name, or a part of it.
    ALGORITHM = "algorithm"  # The algorithm's name, or a part of it. A table that has one is long, and else wide.
    REPETITION = "repetition"
    VALUE = "value"  # The measure. In a wide table, each such column holds the runs of one algorithm.
    METRIC = "metric"  # The name of what the row's value measures.
    UNIT = "unit"  # The unit of the row's value.
    LIMIT = "limit"  # The time that the run was given.
    STATUS = "status"  # A word for how the run ended, or true for a success and false for a failure.
    FAILURE = "failure"  # True, or any text, for a run that failed.
    EXIT_CODE = "exit-code"  # 0 for a success, or the 10, 20 and 30 of SAT solvers.
    CHECK = "check"  # A verifier's verdict. A check that did not end says nothing about the run.
    MESSAGE = "message"  # Free text. A run that has some in place of a value failed.
    ANSWER = "answer"  # What the algorithm answered. A run without an answer failed.
    EXPECTED = "expected"  # The right answer. A run that contradicts it failed.
    FEATURE = "feature"
    IGNORE = "ignore"


Roles = dict[str, Role]  # By column.

OF_SINGLE_RUNS = (Role.STATUS, Role.FAILURE, Role.EXIT_CODE, Role.CHECK, Role.MESSAGE, Role.ANSWER)

# Where a table has several of these names for one role, the earliest here is preferred.
INSTANCE_PROPER = names("instance, instance id, instance name, instances")
USUAL_VALUES = names("value, performance")
USUAL_TIMES = names("runtime, time, cpu time, seconds")
TIMES = USUAL_TIMES + names(
    "wallclock time, wall time, wallclock, wall, cpu, solver time, solve time, solving time, total time, "
    "running time, execution time, real time, elapsed, elapsed time, duration, latency, secs, ms, millis"
)
ALGORITHM_IDS = names("algorithm id, configuration id, config id, solver id")

KNOWN_NAMES = {
    Role.INSTANCE: INSTANCE_PROPER
    + names(
        "dataset, data id, openml data id, task id, problem, benchmark, name, task, id, benchmark name, problem name, "
        "dataset name, task name, hash, filename, file, path, cnf, benchmark id, problem id, dataset id, inst"
    ),
    Role.ALGORITHM: names(
        "algorithm, algorithm name, algo, solver, solver name, framework, tool, planner, prover, classifier, learner, "
        "configuration, config, method"
    )
    + ALGORITHM_IDS,
    Role.REPETITION: names(
        "repetition, rep, repeat, run, replicate, replication, fold, seed, trial, attempt, split, random seed"
    ),
    Role.VALUE: USUAL_VALUES + TIMES + names("result, score, cost, quality"),
    Role.METRIC: names("metric, measure, objective, metric name"),
    Role.UNIT: names("unit, units, time unit"),
    Role.LIMIT: names("limit, time limit, cutoff, cutoff time, cutoff time used, timeout, cap, captime"),
    Role.FAILURE: names("error, error message, exception"),  # And any word for a failure, such as memout.
    Role.EXIT_CODE: names(
        "exit code, exit status, exit value, exit, return code, return value, retcode, retval, ret, rc, error code, "
        "errno, signal"
    ),
    Role.MESSAGE: names("info, message"),
    Role.ANSWER: names("result, answer, verdict, solution, solver result, claimed result"),
    Role.EXPECTED: names(
        "expected, expected result, expected answer, expected verdict, expected status, ground truth, "
        "verified result, vresult, aresult"
    ),
    Role.IGNORE: names("expected time, pair id, job id, row, row number, index"),  # `alors suggest` writes the first.
}

# These name the algorithm only beside a measure, since a wide table's instances may be called models or programs too.
LIKELY_ALGORITHMS = names(
    "model, model name, estimator, heuristic, approach, optimizer, optimiser, strategy, policy, system, program, "
    "engine, backend, library, implementation, pipeline"
)
# These never name an instance or an algorithm alone, but can be part of a name.
NAME_PARTS = {
    Role.INSTANCE: names("domain, family, folder, directory, track, suite, year, size, property"),
    Role.ALGORITHM: names("run set, version, solver version, tool version, variant, settings, setting, preset"),
}
ROW_NUMBERS = names("row, row number, index, no, nr, number, unnamed 0, x")

# The terms by which a column's name says that true is a success. For the first, false may still leave a value.
COMPLETION_TERMS = frozenset(names("solved, optimal, converged, finished, complete, completed, done, proved, proven"))
SUCCESS_TERMS = COMPLETION_TERMS | frozenset(
    names("ok, success, successful, succeeded, correct, valid, found, feasible, passed, answered, coverage, solution")
)
_STATUS_TERMS = frozenset(names("status, runstatus, state, outcome, termination, exitflag"))
_CHECK_TERMS = frozenset(names("verifier, verified, verification, checker, check, validator"))
_TIME_TERMS = frozenset(names("time, runtime, cputime, walltime, wallclock, duration, elapsed, seconds, latency"))
_STAMP_TERMS = frozenset(
    names("date, utc, timestamp, datetime, start, started, end, host, hostname, node, machine, id, job, pid, log")
)

# The prefixes of instance space tables, which hold features and runs in one file.
FEATURE_PREFIX = re.compile(r"feature_(?!(time|costs?)$)", re.IGNORECASE)
ALGORITHM_PREFIX = re.compile(r"algo_", re.IGNORECASE)


def names_status(name: str) -> bool:
    """Whether a column of this name tells how runs ended, as "solver_status" and "Termination Condition" do."""
    return not _STATUS_TERMS.isdisjoint(terms(name)) or is_named(name, names("run result, stop reason"))


def names_check(name: str) -> bool:
    return not _CHECK_TERMS.isdisjoint(terms(name))


def names_time(name: str) -> bool:
    return is_named(name, TIMES) or not _TIME_TERMS.isdisjoint(terms(name))


def names_penalised_time(name: str) -> bool:
    return re.fullmatch(r"par\d+(score)?", bare(name)) is not None


def names_stamp(name: str) -> bool:
    """Whether a column of this name says when or where a run was made."""
    return not _STAMP_TERMS.isdisjoint(terms(name))


def columns_with(roles: Roles, *wanted: Role) -> list[str]:
    """The columns that have one of these roles."""
    return [column for column, role in roles.items() if role in wanted]
