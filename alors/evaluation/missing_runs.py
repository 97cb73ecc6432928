"""Signs that the runs which were never made are missing for a reason, and not by chance.

Scores are taken on the runs that are known. That is fair only if those were chosen without regard to their outcome. No
test can prove this, but the pattern of the missing runs often disproves it.
"""

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, norm

from alors.data.scenario import Scenario

_FALSE_ALARMS = 0.001  # The chance that each test sees a sign where runs are missing by chance.
_FEWEST_MISSING = 10  # Fewer show no pattern, and the tests' approximations would not hold.
_NEAR_THE_CUTOFF = 0.5  # If some runs take this share of the cutoff, then others should exceed it.


def why_missing(scenario: Scenario, groups: pd.Series) -> str | None:
    """A clause that names the sign, such as "some algorithms lack far more runs than others", or None."""
    missing = scenario.performance.dropna(axis=1, how="all").isna()  # An algorithm without runs is simply not scored.
    if missing.to_numpy().sum() < _FEWEST_MISSING:
        return None
    if _timeouts_are_absent(scenario):
        return "times come close to the cutoff and yet no run has failed"
    independent = groups.index[groups.index == groups]  # One of each group, since copies may share their pattern.
    missing = missing.loc[independent]
    if _is_uneven(missing):
        return "some algorithms lack far more runs than others"
    if _depends_on(missing, scenario.features.loc[independent].select_dtypes("number")):
        return "the features tell which runs were made"
    level = scenario.loss.rank(pct=True).mean(axis=1)
    if _depends_on(missing, level.loc[independent].to_frame()):
        return "the results on an instance tell which of its runs were made"
    return None


def _timeouts_are_absent(scenario: Scenario) -> bool:
    runs = scenario.runs
    if not scenario.objective.is_runtime or not runs.finished.all():
        return False
    return bool(runs.value.max() >= _NEAR_THE_CUTOFF * scenario.objective.time_limit)


def _is_uneven(missing: pd.DataFrame) -> bool:
    """Pearson's test of the algorithms' shares of missing runs."""
    counts = missing.sum().to_numpy()
    if counts.sum() < _FEWEST_MISSING:
        return False
    return bool(chi2_contingency([counts, len(missing) - counts]).pvalue < _FALSE_ALARMS)


def _depends_on(missing: pd.DataFrame, covariates: pd.DataFrame) -> bool:
    """Wilcoxon's rank-sum test for each algorithm and covariate, with Bonferroni's correction."""
    if covariates.empty:
        return False
    ranks = covariates.rank(pct=True)
    ranks = (ranks - ranks.mean()).fillna(0).to_numpy()
    counts = missing.sum().to_numpy()
    deviation = np.sqrt(counts * (1 - counts / len(missing)) / 12)  # Ties only make it smaller.
    sums = ranks.T @ missing.to_numpy(float)
    threshold = norm.isf(_FALSE_ALARMS / (2 * sums.size))
    return bool((np.abs(sums) > threshold * deviation + 1e-9).any())
