"""The last word on runs, which depends on other runs: whose answer is missing or wrong, and who is not trusted."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from alors.portfolios.members import Member
from alors.portfolios.records import RunRecord
from alors.portfolios.verdicts import ran_out_of_memory
from alors.portfolios.votes import Claim, Dispute, find_dispute

REJECTED = "the check rejected its result"


class CheckedRun(NamedTuple):
    """A run, its member, and the verdict of the check if there is one."""

    run: RunRecord
    member: Member
    accepted: bool | None = None

    @property
    def claim(self) -> Claim:
        run = self.run
        has_gap = self.member.judge.solver is not None
        return Claim(run.algorithm, self.member.name, run.answer or "", run.value, self.accepted, has_gap)


def judged_again(run: RunRecord, member: Member, cutoff: float) -> RunRecord:
    """A run is read by today's `solved` and cutoff, so that correcting them costs no run."""
    verdict = member.judge.verdict(run.finding, run.end, run.exit_code, had_full_time=run.limit >= cutoff)
    is_memout = verdict.status in ("crash", "other") and ran_out_of_memory(run.output)
    return run._replace(status="memout" if is_memout else verdict.status, reason=verdict.reason, answer=verdict.answer)


def lacks_answer(member: Member, answer: str | None, is_silent: bool | None, answering: Collection[str]) -> bool:
    """An exit code of 0 is not enough from a member that prints answers, or from a silent one beside such a member."""
    judge = member.judge
    if answer is not None or is_silent is None or judge.solved is not None or judge.needs_value:
        return False
    return member.name in answering or (is_silent and bool(answering))


class Ruling(NamedTuple):
    """The runs on one instance with their final statuses, and the dispute among them if there is one."""

    runs: list[CheckedRun]
    dispute: Dispute | None


def rule(runs: Iterable[CheckedRun], answering: Collection[str], maximize: bool | None) -> Ruling:
    alone = [checked._replace(run=_on_its_own(checked, answering)) for checked in runs]
    claims = [checked.claim for checked in alone if checked.run.status == "ok" and checked.run.answer]
    dispute = find_dispute(claims, maximize)
    losers = {*dispute.lost, *dispute.tied} if dispute else set()
    return Ruling([_outvoted(checked) if losers and checked.claim in losers else checked for checked in alone], dispute)


def _on_its_own(checked: CheckedRun, answering: Collection[str]) -> RunRecord:
    run = checked.run
    if run.status != "ok" or checked.accepted:
        return run
    if checked.accepted is False:
        return run._replace(status="wrong", reason=REJECTED)
    if lacks_answer(checked.member, run.answer, run.is_silent, answering):
        return run._replace(status="other", reason="it printed no answer")
    return run


def _outvoted(checked: CheckedRun) -> CheckedRun:
    return checked._replace(run=checked.run._replace(status="wrong", reason="other solvers disagree"))


class Doubts(NamedTuple):
    """What speaks against trusting some algorithms. A model keeps it.

    Attributes
    ----------
    wrong : list of str
        Those that were shown wrong. All configurations of a member whose default was shown wrong are among them.
    past_check : list of str
        Those that were shown wrong although the check had accepted their result.
    ties : dict of str to list of str
        For each algorithm in a dispute without a majority, those that contradict it.
    """

    wrong: Sequence[str]
    past_check: Sequence[str]
    ties: Mapping[str, Sequence[str]]

    @classmethod
    def of(cls, rulings: Iterable[Ruling], members: Mapping[str, str]) -> "Doubts":
        """`members` gives the member of each algorithm."""
        lost: set[Claim] = set()
        ties = defaultdict(set)
        for ruling in rulings:
            lost.update(checked.claim for checked in ruling.runs if checked.run.reason == REJECTED)
            if ruling.dispute:
                lost.update(ruling.dispute.lost)
                for claim, rivals in ruling.dispute.tied.items():
                    ties[claim.algorithm].update(rivals)

        def algorithms_of(claims: Iterable[Claim]) -> list[str]:
            named = {claim.algorithm for claim in claims}
            return sorted(name for name, member in members.items() if named.intersection((name, member)))

        past_check = algorithms_of(claim for claim in lost if claim.accepted)
        return cls(algorithms_of(lost), past_check, {name: sorted(ties[name]) for name in sorted(ties)})

    def needing_check(self, available: Iterable[str]) -> set[str]:
        """Those that were shown wrong, and those in a tie with an available algorithm that was not."""
        credible = set(available).difference(self.wrong)
        return {*self.wrong, *(name for name, rivals in self.ties.items() if credible.intersection(rivals))}

    def unusable(self, available: Iterable[str], *, has_check: bool) -> set[str]:
        return set(self.past_check) if has_check else self.needing_check(available)
