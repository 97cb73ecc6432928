"""What a model keeps of the portfolio that it learnt from, in `source["portfolio"]`. It holds no command."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from alors.portfolios.trust import Doubts


class Learnt(NamedTuple):
    """The part of a model's source that solving reads. For a model that learnt from a table, all of it is empty.

    Attributes
    ----------
    members : dict
        For each member that has runs, the hash of its command under "command", and those of its files under "files".
    stamps : dict of str to str
        The hash of each of those files by its stamp, which saves reading it.
    configurations : dict of str to str
        The member of each algorithm.
    steps : dict of str to str
        The hash of each feature step's definition.
    answering : list of str
        The members that print answers.
    wrong, past_check, ties
        As in `Doubts`.
    distrusted : list of str
        The algorithms that solving does not use, with the portfolio as it was.
    assigned : dict of str to str
        For a workload, the algorithm of each instance by the instance's hash.
    ending : str
        The usual ending of the instances' names.
    start_up : float
        The seconds that `alors solve` adds to each call.
    spent : float
        The seconds that collecting has cost, which a further budget must exceed.
    """

    members: Mapping[str, Mapping[str, Any]] = {}
    stamps: Mapping[str, str] = {}
    configurations: Mapping[str, str] = {}
    steps: Mapping[str, str] = {}
    answering: Sequence[str] = ()
    wrong: Sequence[str] = ()
    past_check: Sequence[str] = ()
    ties: Mapping[str, Sequence[str]] = {}
    distrusted: Sequence[str] = ()
    assigned: Mapping[str, str] = {}
    ending: str = ""
    start_up: float = 0.0
    spent: float = 0.0

    @classmethod
    def of(cls, source: Mapping[str, Any]) -> "Learnt":
        return cls(**{name: value for name, value in source.get("portfolio", {}).items() if name in cls._fields})

    @property
    def doubts(self) -> Doubts:
        return Doubts(self.wrong, self.past_check, self.ties)
