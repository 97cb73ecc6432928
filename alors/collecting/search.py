"""The result of a search for the best algorithm on one instance."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Search:
    """The result of `Alors.find_best`.

    Attributes
    ----------
    algorithm : str
        The algorithm of the best run. If no run finished, it is what the model recommends after those that were made.
    value : float
        The time or quality of that run, or NaN if no run finished.
    runs : DataFrame
        The runs in the order that they were made, with the columns instance, algorithm, value, limit and status.
        Every method that takes `runs` takes this table.
    spent : float
        The time that the runs cost together.
    """

    algorithm: str
    value: float
    runs: pd.DataFrame
    spent: float
