"""Which answers on an instance are wrong: by the check if it has spoken, and else by a vote of the members."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from alors.portfolios.verdicts import WITH_SOLUTION, meaning

# Two solvers that each stop at the usual relative gap of 0.0001 may give optimal values that are this far apart.
_RELATIVE_TOLERANCE = 2e-4
_ABSOLUTE_TOLERANCE = 2e-6


class Claim(NamedTuple):
    """What a successful run says of its instance.

    Attributes
    ----------
    accepted : bool or None
        The verdict of the check, if there is one.
    has_gap : bool
        Whether the solver calls a value optimal that is only within a gap of its bound.
    """

    algorithm: str
    member: str
    answer: str
    value: float | None
    accepted: bool | None = None
    has_gap: bool = False

    @property
    def position(self) -> tuple[str, float | None, bool]:
        return meaning(self.answer), self.value, self.has_gap

    def __str__(self) -> str:
        is_optimum = meaning(self.answer) == "optimum" and self.value is not None
        return f"{self.answer} {self.value:.10g}" if is_optimum else self.answer


class Dispute(NamedTuple):
    """Claims on one instance that cannot all be right.

    Attributes
    ----------
    lost : set of Claim
        Those that a better supported claim contradicts.
    tied : dict of Claim to set of str
        Each claim that neither wins nor loses, with the algorithms that contradict it.
    """

    claims: Sequence[Claim]
    lost: set[Claim]
    tied: dict[Claim, set[str]]

    def __str__(self) -> str:
        sides = defaultdict(set)
        for claim in self.claims:
            sides[str(claim)].add(claim.algorithm)
        said = "; ".join(f"{answer} from {_some(names)}" for answer, names in sorted(sides.items()))
        if self.tied:
            return f"{said}. Without a majority, all these runs count as wrong"
        return f"{said}. The runs of {_some({claim.algorithm for claim in self.lost})} count as wrong"


def find_dispute(claims: Sequence[Claim], maximize: bool | None = None) -> Dispute | None:
    """Each member has one vote for each answer that it gave, however many configurations and repetitions gave it."""
    sides = defaultdict(list)
    for claim in claims:
        sides[claim.position].append(claim)
    rivals = {one: [other for other in sides if _contradict(one, other, maximize)] for one in sides}
    if not any(rivals.values()):
        return None
    allies = {one: [claim for other in sides if other not in rivals[one] for claim in sides[other]] for one in sides}
    support = {one: _support(one, sides[one], allies[one], maximize) for one in sides}
    dispute = Dispute(claims, set(), {})
    for one in filter(rivals.get, sides):
        strongest = max(support[other] for other in rivals[one])
        if support[one] < strongest:
            dispute.lost.update(sides[one])
        elif support[one] == strongest:
            opponents = {claim.algorithm for other in rivals[one] for claim in sides[other]}
            dispute.tied.update(dict.fromkeys(sides[one], opponents))
    return dispute


def _contradict(one: tuple, other: tuple, maximize: bool | None) -> bool:
    """Any solution agrees with an optimum, unless it is better."""
    (answer, value, has_gap), (other_answer, other_value, other_has_gap) = one, other
    if answer not in WITH_SOLUTION or other_answer not in WITH_SOLUTION:
        return answer != other_answer
    if value is None or other_value is None or _are_equal(value, other_value, has_gap or other_has_gap):
        return False
    if answer == other_answer:
        return answer == "optimum"
    return maximize is not None and (answer == "sat") == ((value > other_value) == maximize)


def _are_equal(first: float, second: float, has_gap: bool) -> bool:
    if not has_gap and float(first).is_integer() and float(second).is_integer():
        return first == second
    return math.isclose(first, second, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE)


def _support(position: tuple, own: list[Claim], allies: list[Claim], maximize: bool | None) -> tuple:
    """A checked solution counts most, and the better of two. Then come the votes, and last those of defaults."""
    answer, value, _ = position
    is_checked = any(claim.accepted for claim in own)
    is_proof = is_checked and answer in WITH_SOLUTION
    merit = 0.0 if not is_proof or value is None or maximize is None else (value if maximize else -value)
    members = {claim.member for claim in allies}
    defaults = {claim.member for claim in allies if claim.algorithm == claim.member}
    return is_proof, is_checked, merit, len(members), len(defaults)


def _some(names: set[str], most: int = 6) -> str:
    return ", ".join(sorted(names)[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
