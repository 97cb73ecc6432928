"""Each algorithm's sorted runs, as a cactus plot draws them."""

import numpy as np
import pandas as pd
from scipy.stats import CensoredData, ecdf

from alors.data.scenario import Scenario

_MOST_POINTS = 200  # A plot shows no more.


def cactus(scenario: Scenario, names: pd.Index) -> pd.DataFrame:
    """For each share of the instances, the time or the regret within which each algorithm solves that share."""
    loss = scenario.loss[names]
    if not scenario.objective.is_runtime:
        loss = loss.sub(loss.min(axis=1), axis=0)
    failed = scenario.performance[names].gt(min(scenario.objective.time_limit, np.finfo(float).max))
    stopped_at = scenario.limits[names].where(scenario.stopped[names])
    values = loss.mask(failed & loss.notna(), np.inf)

    # Where nothing finished and a run was stopped, the virtual best too is only known to take longer than that.
    best = values.min(axis=1)
    best_stopped_at = stopped_at.min(axis=1).mask(np.isfinite(best))
    runs = [(best.mask(best_stopped_at.notna()), best_stopped_at)]
    runs += [(values[name], stopped_at[name]) for name in names]

    points = min(len(loss), _MOST_POINTS)
    shares = pd.Index(np.arange(1, points + 1) / points, name="share")
    curves = [_quantiles(ended.dropna(), limits.dropna(), shares.to_numpy()) for ended, limits in runs]
    return pd.DataFrame(np.column_stack(curves), shares, ["(virtual best)", *names])


def _quantiles(ended: pd.Series, limits: pd.Series, shares: np.ndarray) -> np.ndarray:
    """Kaplan and Meier's estimate, in which a stopped run counts up to its limit; NaN for a share not reached."""
    finished = ended[np.isfinite(ended)]
    if finished.empty:
        return np.full(len(shares), np.nan)
    failures = np.full(len(ended) - len(finished), np.finfo(float).max)
    solved = ecdf(CensoredData(finished, right=np.concatenate([limits, failures]))).cdf
    places = np.searchsorted(solved.probabilities, shares - 1e-9)  # The margin absorbs rounding in the product.
    return np.append(solved.quantiles, np.nan)[places]
