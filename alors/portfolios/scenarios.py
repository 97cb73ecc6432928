"""A portfolio's history as a scenario."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from alors.collecting.configured import with_search
from alors.data.objective import Objective
from alors.data.run_tables import long_runs
from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.portfolios.fingerprints import portable_hash, stamp, text_hash
from alors.portfolios.history import History
from alors.portfolios.learnt import Learnt
from alors.portfolios.records import RunRecord

# A call of a warm Solver costs this share of a start, apart from its features; benchmarks/overhead.py measures both.
_CALL_SHARE = 0.03


def scenario_of(history: History) -> Scenario:
    """All instances, the members and the configurations that a search has kept, with whatever runs there are."""
    portfolio = history.portfolio
    quality = portfolio.quality
    instances = pd.Index(list(history.instances.hashes), name="instance")
    algorithms = pd.Index(history.algorithms, name="algorithm")
    objective = Objective(maximize=bool(quality.maximize)) if quality else Objective(portfolio.cutoff)
    runs = [run for run in history.runs if run.algorithm in algorithms]
    table = _quality_runs(runs, portfolio.cutoff) if quality else _timed_runs(runs)
    scenario = Scenario(
        long_runs(table, objective).reindexed(instances, algorithms),
        maximize=objective.maximize,
        cutoff=objective.cutoff,
        relative=bool(quality and quality.relative),
        overhead=0.0 if quality else _CALL_SHARE * (history.start_up or 0.0),
        source={"portfolio": _learnt(history, runs, algorithms)._asdict()},
        name=portfolio.path.stem,
        **_features(history, instances),
    )
    if not history.search:
        return scenario
    tuned = {name: history.configurations[name].parameters for name in algorithms if name not in portfolio.members}
    return with_search(scenario, _search(history, runs, algorithms), tuned)


def _search(history: History, runs: Sequence[RunRecord], algorithms: pd.Index) -> dict[str, Any]:
    """The facts of the search, as far as they hold for the portfolio as it is now."""
    members = history.portfolio.members
    facts = history.search | {
        "members": {name: history.configurations[name].member for name in algorithms},
        "defaults": {name: member.defaults() for name, member in members.items() if member.parameters},
        "best": history.search["best"] if history.search["best"] in algorithms else algorithms[0],
    }
    # An instance may have a new name since, but its runs have moved with it.
    seen = {*history.search["seen"], *(run.instance for run in history.runs if run.origin == "search")}
    facts["seen"] = sorted(seen.intersection(history.instances.hashes)) if len(algorithms) > len(members) else []
    return facts | ({"workload": _workload(history, runs)} if "workload" in facts else {})


def _workload(history: History, runs: Sequence[RunRecord]) -> dict[str, str]:
    """Each instance's algorithm, where the runs that confirmed it still hold."""
    finished = {(run.instance, run.algorithm) for run in runs if run.status == "ok"}
    return {name: pick for name, pick in history.search.get("workload", {}).items() if (name, pick) in finished}


def _frame(runs: Sequence[RunRecord], *fields: str) -> pd.DataFrame:
    columns = ["instance", "algorithm", "repetition", "status", "answer", *fields]
    return pd.DataFrame([[getattr(run, name) for name in columns] for run in runs], columns=columns)


def _timed_runs(runs: Sequence[RunRecord]) -> pd.DataFrame:
    return _frame(runs, "time", "limit").rename(columns={"time": "value"})


def _quality_runs(runs: Sequence[RunRecord], cutoff: float) -> pd.DataFrame:
    """A run that was stopped before the cutoff tells nothing of a quality."""
    return _frame([run for run in runs if run.status != "timeout" or run.limit >= cutoff], "value")


def _features(history: History, instances: pd.Index) -> dict[str, Any]:
    """The arguments of a scenario that describe its features. A name that an earlier step gives gets a prefix."""
    tables: dict[str, pd.DataFrame] = {}
    costs, presolved = {}, {}
    step_runs = history.step_runs
    for step in history.steps:
        runs = [run for run in step_runs if run.step == step]
        index = [run.instance for run in runs]
        table = pd.DataFrame([run.features for run in runs], index, dtype=float).reindex(instances)
        if table.shape[1]:
            taken = {name for earlier in tables.values() for name in earlier}
            tables[step] = table.rename(columns={name: f"{step}.{name}" for name in taken})
            cost = pd.Series([run.cost for run in runs], index)
            costs[step] = cost.reindex(instances, fill_value=cost.median())  # What is not computed yet is not free.
            presolved[step] = pd.Series([run.presolved for run in runs], index).reindex(instances, fill_value=False)
    if not tables:
        return {}
    requires = {step: tuple(name for name in history.steps[step].requires if name in tables) for step in tables}
    steps = {step: FeatureStep(tuple(table), requires[step]) for step, table in tables.items()}
    timed = {"feature_costs": pd.DataFrame(costs), "presolved": pd.DataFrame(presolved)}
    features = pd.concat(tables.values(), axis=1)
    return {"features": features, "steps": steps} | ({} if history.portfolio.quality else timed)


def _learnt(history: History, runs: Sequence[RunRecord], algorithms: pd.Index) -> Learnt:
    doubts = history.doubts
    examples = {history.configurations[run.algorithm].member: run for run in runs}
    files = [file for member in history.portfolio.members.values() for file in member.program.files().values()]
    return Learnt(
        members={name: _fingerprint(history, run) for name, run in examples.items()},
        stamps=history.file_hashes.of({stamp(file): file for file in files}),
        configurations={name: history.configurations[name].member for name in algorithms},
        steps={name: text_hash(step.definition) for name, step in history.steps.items()},
        answering=sorted(history.answering),
        distrusted=sorted(doubts.unusable(algorithms, has_check=history.portfolio.check is not None)),
        assigned={history.instances.hashes[name]: pick for name, pick in _workload(history, runs).items()},
        ending=history.instances.usual_ending,
        start_up=history.start_up or 0.0,
        spent=history.spent,
        **doubts._asdict(),
    )


def _fingerprint(history: History, run: RunRecord) -> dict[str, Any]:
    member = history.member_of(run.algorithm)
    watched = sorted(hashed for name, hashed in run.files.items() if name not in history.validity.outputs)
    names = {*run.files, *member.program.files()}
    return {"command": portable_hash(member.definition(member.defaults()), names), "files": watched}
