"""A portfolio file and the journal that `alors collect` keeps beside it, as a scenario."""

import pandas as pd

from alors.data.objective import Objective
from alors.data.run_tables import long_runs
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, warn
from alors.running.journal import Entry, read_journal
from alors.running.portfolio import Portfolio, read_portfolio
from alors.running.records import Records
from alors.support.files import PathLike


def load_portfolio(path: PathLike) -> Scenario:
    """Read the runs and features that `alors collect` has gathered for a portfolio file.

    It starts no process. Runs of a command or an instance file that has since changed are left out, and a run whose
    answer lost against those of other solvers is a failure. Both come with a warning.
    """
    portfolio = read_portfolio(path)
    records = Records(portfolio, read_journal(portfolio.journal_path))
    records.warn_of_changes()
    records.warn_of_disputes()
    if not records.runs:
        raise InputError(f"{path} has no runs yet; make them with alors collect")
    if failed := [entry.instance for entry in records.feature_runs if entry.status != "ok"]:
        warn(f"{path}: the features of {listing(failed)} could not be computed, and count as missing")
    return scenario_of(records)


def scenario_of(records: Records) -> Scenario:
    """All instances and algorithms of the portfolio, with whatever runs there are."""
    portfolio = records.portfolio
    instances = pd.Index(list(records.instances), name="instance")
    algorithms = pd.Index(list(portfolio.algorithms), name="algorithm")
    objective = objective_of(portfolio)
    table = _quality_runs(records.runs, portfolio.cutoff) if portfolio.quality else _timed_runs(records.runs)
    features = pd.DataFrame([entry.features for entry in records.feature_runs], _instances(records.feature_runs))
    return Scenario(
        long_runs(table, objective).reindexed(instances, algorithms),
        features.astype(float).reindex(instances),
        maximize=objective.maximize,
        cutoff=objective.cutoff,
        feature_costs=_feature_costs(records, instances) if objective.is_runtime and features.shape[1] else None,
        name=portfolio.path.stem,
    )


def objective_of(portfolio: Portfolio) -> Objective:
    return Objective(maximize=portfolio.quality.maximize) if portfolio.quality else Objective(portfolio.cutoff)


def run_costs(records: Records) -> pd.DataFrame:
    """Instances × algorithms: the time that each run took, or else the algorithm's mean, or else the cutoff."""
    portfolio = records.portfolio
    times = _frame(records.runs, "cost").groupby(["instance", "algorithm"])["cost"].mean().unstack()
    times = times.reindex(index=list(records.instances), columns=list(portfolio.algorithms)).astype(float)
    return times.fillna(times.mean()).fillna(portfolio.cutoff)


def _instances(entries: list[Entry]) -> list[str]:
    return [entry.instance for entry in entries]


def _frame(entries: list[Entry], *fields: str) -> pd.DataFrame:
    columns = ["instance", "algorithm", "repetition", "status", "answer", *fields]
    return pd.DataFrame([[getattr(entry, name) for name in columns] for entry in entries], columns=columns)


def _timed_runs(entries: list[Entry]) -> pd.DataFrame:
    return _frame(entries, "time", "limit").rename(columns={"time": "value"})


def _quality_runs(entries: list[Entry], cutoff: float) -> pd.DataFrame:
    """A run that was stopped before the cutoff tells nothing of a quality, and one that passed the cutoff failed."""
    runs = _frame([entry for entry in entries if entry.status != "timeout" or entry.limit >= cutoff], "value", "time")
    runs.loc[(runs["status"] == "ok") & (runs["time"] > cutoff), "status"] = "timeout"
    return runs


def _feature_costs(records: Records, instances: pd.Index) -> pd.DataFrame:
    """Features that were not computed yet are not free: they get the median cost."""
    costs = pd.Series([entry.cost for entry in records.feature_runs], _instances(records.feature_runs))
    return costs.reindex(instances, fill_value=costs.median()).to_frame("features")
