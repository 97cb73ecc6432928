"""What OpenML's measures and qualities mean."""

import re

import numpy as np
import pandas as pd

from alors.errors import InputError

# From the server's table of functions, without its doubtful rows.
_MAXIMISED = re.compile(
    r"predictive_accuracy|kappa|(matthews_)?correlation_coefficient|kb_relative_information_score|c_index"
    r"|(mean_)?(f_measure|precision|recall)|(un)?weighted_recall|area_under_roc_curve"
    r"|mean_weighted_(area_under_roc_curve|f_measure|precision)"
)
_MINIMISED = re.compile(
    r"(mean|relative|mean_prior)_absolute_error|root_(mean|relative|mean_prior)_squared_error|(average|total)_cost"
    r"|(usercpu|wall_clock)_time_millis(_training|_testing)?|(build|run)_(cpu_time|memory)|run_virtual_memory"
    r"|ram_hours|(kohavi_wolpert|webb)_\w+"
)


def is_maximised(measure: str, maximize: bool | None) -> bool:
    """The direction that the user gave, or else the measure's own."""
    if maximize is not None:
        return maximize
    if _MAXIMISED.fullmatch(measure) or _MINIMISED.fullmatch(measure):
        return bool(_MAXIMISED.fullmatch(measure))
    raise InputError(f"the direction of the measure {measure!r} is not known; say whether to maximize or minimize it")


def paper_features(qualities: pd.DataFrame) -> pd.DataFrame:
    """The 11 features of Mısır and Sebag (2017); a decision stump stands in for 1-rule, which OpenML lacks."""

    def quality(name: str) -> pd.Series:
        values = qualities.get(name, pd.Series(np.nan, qualities.index))
        return values.where(values >= 0)  # None of these can be negative: -1 marks one that is not known.

    return pd.DataFrame(
        {
            "examples": quality("NumberOfInstances"),
            "attributes": quality("NumberOfFeatures"),
            "categorical_attributes": quality("NumberOfSymbolicFeatures"),
            "numerical_attributes": quality("NumberOfNumericFeatures"),
            "missing_values": quality("NumberOfMissingValues"),
            "classes": quality("NumberOfClasses"),
            "class_entropy": quality("ClassEntropy"),
            "default_accuracy": (quality("MajorityClassPercentage") / 100).fillna(quality("DefaultAccuracy")),
            "naive_bayes_error": quality("NaiveBayesErrRate"),
            "nearest_neighbour_error": quality("kNN1NErrRate").fillna(quality("kNN_1NErrRate")),
            "decision_stump_error": quality("DecisionStumpErrRate"),
        }
    )
