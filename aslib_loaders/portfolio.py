"""A portfolio file and the journal that `alors collect` keeps beside it, as a scenario."""

from alors.data.scenario import Scenario
from alors.errors import InputError, listing, warn
from alors.portfolios.file import read_portfolio
from alors.portfolios.history import History
from alors.portfolios.journal import read_journal
from alors.portfolios.scenarios import scenario_of
from alors.support.files import PathLike


def load_portfolio(path: PathLike) -> Scenario:
    """Read the runs and features that `alors collect` and recorded solves have gathered for a portfolio file.

    It starts no process. Runs of a command or an instance file that has since changed are left out, and a run whose
    answer was shown wrong is a failure. Both come with a warning.
    """
    portfolio = read_portfolio(path)
    history = History(portfolio, read_journal(portfolio))
    history.warn_of_changes()
    history.warn_of_wrong_answers()
    if not history.runs:
        raise InputError(f"{path} has no runs yet; make them with alors collect")
    if failed := dict.fromkeys(run.instance for run in history.step_runs if run.status != "ok"):
        warn(f"{path}: the features of {listing(failed)} could not be computed, and count as missing")
    return scenario_of(history)
