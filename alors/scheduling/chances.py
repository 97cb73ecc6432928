"""What a run on one instance says about the same run on a similar instance.

Times are in cutoffs, and infinite for a failure. Plans are made for a new instance from the runs of similar ones, so a
recorded time stands for a log-logistic distribution around it. That makes every loss a smooth function of the budget,
and keeps a plan from fitting its budgets to single runs.
"""

import numpy as np

from alors.data.objective import timeout_chance


def finish_chance(times: np.ndarray, budget: np.ndarray | float = 1.0) -> np.ndarray:
    """The chance of ending within a budget: 1 / (1 + (time / budget)³), which is 89% for twice the time."""
    return 1 - timeout_chance(times, budget, sharpness=3)


def soft_loss(times: np.ndarray, par: float, budget: np.ndarray | float = 1.0) -> np.ndarray:
    """The PAR-k to expect when a run gets this budget."""
    return np.minimum(times, budget) + (par - budget) * (1 - finish_chance(times, budget))


def risk(times: np.ndarray, par: float) -> np.ndarray:
    """PAR-k if a run of length t timed out with the chance t / (t + 1), as it is taken to for a single pick.

    This distribution is much wider than that of `finish_chance`. It suits the choice between algorithms, which rare
    timeouts decide, because every run then has a say.
    """
    spent = np.minimum(times, 1)
    return np.where(times > 1, par, spent + (par - 1) * timeout_chance(spent, 1, sharpness=1))


def penalised(times: np.ndarray, par: float) -> np.ndarray:
    """PAR-k itself."""
    return np.where(times > 1, par, times)
