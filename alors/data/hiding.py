"""Masks of the cells whose runs a scenario is to forget."""

from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import labelled, rows_for
from alors.errors import InputError


def given_mask(performance: pd.DataFrame, mask: Any) -> np.ndarray:
    """A user's mask, lined up with the table."""
    if isinstance(mask, pd.DataFrame):
        mask = rows_for(labelled(mask, "the mask"), performance.index, "the mask").filter(performance.columns)
    if np.shape(mask) != performance.shape or not np.isin(mask, (0, 1)).all():
        raise InputError("the mask must have True or False for each instance and algorithm")
    return np.asarray(mask, bool)


def random_mask(performance: pd.DataFrame, share: Any, random_state: int | None) -> np.ndarray:
    """Each run with this chance, except one of each instance. The order of rows and columns changes nothing."""
    if not 0 <= share <= 1:
        raise InputError(f"the share of runs to hide must be between 0 and 1, not {share}")
    by_name = np.ix_(performance.index.argsort().argsort(), performance.columns.argsort().argsort())
    draws = np.random.default_rng(random_state).random(performance.shape)[by_name]
    draws[performance.isna().to_numpy()] = -1
    return (draws < share) & (draws < draws.max(axis=1, keepdims=True))
