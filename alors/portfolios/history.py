"""What a journal says of a portfolio as it is now: the runs that hold, and those that are still missing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from alors.collecting.strategy import Configuration, Request, Result, RunKey
from alors.errors import listing, warn
from alors.portfolios.file import PortfolioFile
from alors.portfolios.fingerprints import FileHashes, text_hash
from alors.portfolios.instances import Instances
from alors.portfolios.members import Member
from alors.portfolios.records import (
    RECORDED,
    CheckRecord,
    ConfigurationRecord,
    Record,
    RunRecord,
    SearchRecord,
    StartUpRecord,
    StepRecord,
)
from alors.portfolios.steps import Step, built_in_steps
from alors.portfolios.trust import REJECTED, CheckedRun, Doubts, Ruling, judged_again, rule
from alors.portfolios.validity import Validity
from alors.portfolios.verdicts import found_disk_full

FEATURES = "features"  # The algorithm and the origin of a request for an instance's missing feature steps.
_MOST_DISPUTES = 20


class History:
    """The latest record of each run and feature step, among those that the portfolio could give today.

    Attributes
    ----------
    configurations : dict of str to Configuration
        By name: each member's default, and those that a search has tried.
    answering : set of str
        The members that have printed an answer.
    spent : float
        The seconds that collecting has cost, with those of stopped runs that were made again under a longer limit.
    search : dict
        The facts of the latest search that came to its end, if any.
    is_concluded : bool
        Whether no run has been collected since then.
    start_up : float, optional
        The seconds that `alors solve` needs in order to start.
    """

    def __init__(self, portfolio: PortfolioFile, records: Sequence[Record]) -> None:
        self.portfolio = portfolio
        self.instances = Instances(portfolio, records)
        self.steps = portfolio.steps if portfolio.steps is not None else self._default_steps(records)
        self.configurations = {name: Configuration(name, name, m.defaults()) for name, m in portfolio.members.items()}
        self.file_hashes = FileHashes()
        self.validity = Validity(portfolio, records, self.file_hashes)
        self.answering: set[str] = set()
        self.spent = 0.0
        self.start_up: float | None = None
        self.search: dict[str, Any] = {}
        self.is_concluded = False
        self._in_order: list[RunRecord] = []
        self._runs: dict[str, dict[RunKey, CheckedRun]] = defaultdict(dict)
        self._checked: set[RunKey] = set()
        self._latest_run: RunKey | None = None
        self._steps: dict[tuple[str, str], StepRecord] = {}
        self._steps_by_hash = {text_hash(step.definition): step for step in self.steps.values()}
        self._command_hashes: dict[str, str] = {}
        self._outdated: dict[tuple, tuple[str, str]] = {}
        for record in records:
            self.add(record)

    def add(self, record: Record, *, is_new: bool = False) -> None:
        """Take in the journal's next record. One that was made just now needs no comparing with today's files."""
        if isinstance(record, RunRecord):
            self._add_run(record._replace(instance=self.instances.name_in(record)), is_new)
        elif isinstance(record, StepRecord):
            self._add_step(record._replace(instance=self.instances.name_in(record)), is_new)
        elif isinstance(record, CheckRecord):
            self._add_check(record, is_new)
        elif isinstance(record, ConfigurationRecord) and record.member in self.portfolio.members:
            self.configurations.setdefault(record.name, Configuration(record.name, record.member, record.parameters))
        elif isinstance(record, StartUpRecord):
            self.start_up = record.time
        elif isinstance(record, SearchRecord):
            self.search, self.is_concluded = record.facts, True

    def member_of(self, algorithm: str) -> Member:
        return self.portfolio.members[self.configurations[algorithm].member]

    def ruling_on(self, instance: str) -> Ruling:
        runs = self._runs.get(instance, {})
        quality = self.portfolio.quality
        return rule((runs[key] for key in sorted(runs)), self.answering, quality.maximize if quality else None)

    @property
    def runs(self) -> list[RunRecord]:
        """With their final statuses, in an order that does not depend on when they were made."""
        return [checked.run for instance in sorted(self._runs) for checked in self.ruling_on(instance).runs]

    @property
    def results(self) -> list[Result]:
        """In the order in which the runs were made, with those that later ones have replaced."""
        final = {(run.key, run.limit): run for run in self.runs}
        return [final.get((run.key, run.limit), run).result for run in self._in_order]

    @property
    def algorithms(self) -> list[str]:
        """The members, and the configurations that the search kept, if their runs and parameters still hold."""
        members = self.portfolio.members
        tried = {run.algorithm for run in self._in_order}
        kept = [name for name in self.search.get("members", {}) if name in tried and name not in members]
        return [*members, *filter(self._lies_in_space, kept)]

    @property
    def step_runs(self) -> list[StepRecord]:
        keys = ((instance, step) for instance in self.instances.hashes for step in self.steps)
        return [self._steps[key] for key in keys if key in self._steps]

    @property
    def doubts(self) -> Doubts:
        members = {name: configuration.member for name, configuration in self.configurations.items()}
        return Doubts.of(map(self.ruling_on, self._runs), members)

    def is_needed(self, request: Request) -> bool:
        """Whether the run was never made, only timed out under a shorter limit, or succeeded unchecked."""
        known = self._runs.get(request.instance, {}).get(request.key)
        if known is None or (known.run.status == "timeout" and known.run.limit < request.limit):
            return True
        return self.portfolio.check is not None and known.run.status == "ok" and request.key not in self._checked

    def missing_steps(self, instance: str, limit: float) -> list[Step]:
        """Those that were never computed, or only timed out under a shorter limit than they would get now."""

        def is_missing(step: Step) -> bool:
            known = self._steps.get((instance, step.name))
            offered = min(limit, self.portfolio.limit_of(step))
            return known is None or (known.status == "timeout" and known.limit < offered)

        return list(filter(is_missing, self.steps.values()))

    def missing_features(self, limit: float = float("inf")) -> list[Request]:
        """A request for each instance that lacks a step. `limit` is for all of an instance's steps together."""
        lacking = {instance: self.missing_steps(instance, limit) for instance in self.instances.files}
        limits = {instance: sum(map(self.portfolio.limit_of, steps)) for instance, steps in lacking.items() if steps}
        return [Request(name, FEATURES, min(limit, needed), origin=FEATURES) for name, needed in limits.items()]

    def missing(self) -> list[Request]:
        """What a full table lacks: features first, and all first repetitions before any second one."""
        portfolio = self.portfolio
        algorithms = self.algorithms
        runs = (
            Request(instance, algorithm, portfolio.cutoff, repetition)
            for repetition in range(1, portfolio.repetitions + 1)
            for instance in self.instances.files
            for algorithm in algorithms
        )
        return [*self.missing_features(), *filter(self.is_needed, runs)]

    def warn_of_changes(self) -> None:
        unreplaced = Counter(self._outdated.values())
        for what in dict.fromkeys(what for what, _ in unreplaced):
            counts = {name: count for (kind, name), count in unreplaced.items() if kind == what}
            warn(f"the {what} {listing(counts)} has changed; earlier runs that are set aside: {sum(counts.values()):,}")

    def warn_of_wrong_answers(self) -> None:
        disputes = {name: dispute for name in sorted(self._runs) if (dispute := self.ruling_on(name).dispute)}
        for instance in list(disputes)[:_MOST_DISPUTES]:
            warn(f"solvers disagree on {instance}: {disputes[instance]}")
        if others := list(disputes)[_MOST_DISPUTES:]:
            warn(f"solvers also disagree on {listing(others)}")
        if rejected := [run for run in self.runs if run.reason == REJECTED]:
            names = listing(dict.fromkeys(run.algorithm for run in rejected))
            warn(f"the check rejected results of {names} on {listing(dict.fromkeys(run.instance for run in rejected))}")

    def _lies_in_space(self, algorithm: str) -> bool:
        from alors.collecting.variation import Variation  # Solving does not need it.

        space = self.member_of(algorithm).parameters
        return bool(space and Variation(space.space()).vector(self.configurations[algorithm].parameters) is not None)

    def _default_steps(self, records: Sequence[Record]) -> dict[str, Step]:
        return {step.name: step for step in built_in_steps(self.instances.kind_of_features(records))}

    def _add_run(self, run: RunRecord, is_new: bool) -> None:
        self._latest_run = None
        if run.instance not in self.instances.hashes or run.algorithm not in self.configurations:
            return
        member = self.member_of(run.algorithm)
        change = None if is_new else self.validity.change(run, self._command_hash(run.algorithm), member.program)
        known = self._runs[run.instance].get(run.key)
        if not self._holds(run, run.key, run.algorithm, change, is_known=known is not None):
            return
        run = judged_again(run, member, self.portfolio.cutoff)
        if known and run.origin == RECORDED and _tells_less(run, known.run):
            return
        self._runs[run.instance][run.key] = CheckedRun(run, member)
        self._in_order.append(run)
        self.is_concluded &= run.origin == RECORDED
        self._checked.discard(run.key)
        self._latest_run = run.key
        if run.printed_answer:
            self.answering.add(member.name)

    def _add_check(self, check: CheckRecord, is_new: bool) -> None:
        command, key = self.portfolio.check, self._latest_run
        if command is None or key is None or key[1:] != (check.algorithm, check.repetition):
            return
        checked = self._runs[key[0]][key]
        if checked.run.instance_hash != check.instance_hash:
            return
        if is_new or not self.validity.change(check, text_hash(command.words), command):
            self._runs[key[0]][key] = checked._replace(accepted=check.accepted)
            self._checked.add(key)
            self.spent += check.time if checked.run.origin != RECORDED else 0.0

    def _add_step(self, record: StepRecord, is_new: bool) -> None:
        """A step is known by its definition, so that a new name costs nothing."""
        step = self._steps_by_hash.get(record.command_hash) or self.steps.get(record.step)
        if record.instance not in self.instances.hashes or step is None:
            return
        key = record.instance, step.name
        change = None if is_new else self.validity.change(record, text_hash(step.definition), step.program)
        is_known = key in self._steps
        if self._holds(record, key, step.name, change, is_known) and not (is_known and record.origin == RECORDED):
            self._steps[key] = record._replace(step=step.name)

    def _holds(self, record: RunRecord | StepRecord, key: tuple, name: str, change: str | None, is_known: bool) -> bool:
        """Account for a record: its cost if it holds, and else why it does not."""
        if record.instance_hash != self.instances.hashes[record.instance]:
            change, name = "instance file", record.instance
        if change:
            if not is_known:
                self._outdated[key] = change, name
            return False
        self._outdated.pop(key, None)
        if record.status != "ok" and found_disk_full(record.output):
            return False
        self.spent += record.cost if record.origin != RECORDED else 0.0
        return True

    def _command_hash(self, algorithm: str) -> str:
        if algorithm not in self._command_hashes:
            definition = self.member_of(algorithm).definition(self.configurations[algorithm].parameters)
            self._command_hashes[algorithm] = text_hash(definition)
        return self._command_hashes[algorithm]


def _tells_less(run: RunRecord, known: RunRecord) -> bool:
    return run.status == "timeout" and (known.status != "timeout" or known.limit > run.limit)
