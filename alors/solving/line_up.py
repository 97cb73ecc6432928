"""A model beside a portfolio file: which algorithms can run and are trusted, and which steps give its features."""

from collections.abc import Collection
from functools import cached_property

from alors.collecting.strategy import Configuration
from alors.errors import InputError, listing, warn
from alors.features import KINDS
from alors.inference.model import Model
from alors.portfolios.file import PortfolioFile
from alors.portfolios.fingerprints import FileHashes, portable_hash, text_hash
from alors.portfolios.learnt import Learnt
from alors.portfolios.members import Member
from alors.portfolios.programs import Program
from alors.portfolios.steps import BuiltInProgram, Step, built_in_steps
from alors.support.exclusion import excluded


class LineUp:
    """What a solver works with. Making it refuses a model that does not fit the file, and warns of what has changed.

    Attributes
    ----------
    model : Model
        Without the algorithms that are excluded or not trusted.
    configurations : dict of str to Configuration
        The model's algorithms, and then the members that it lacks, on which a solve falls back.
    needing_check : set of str
        The algorithms whose result counts only if the check accepts it.
    """

    def __init__(self, portfolio: PortfolioFile, model: Model, exclude: Collection[str] = ()) -> None:
        _require_same_measure(portfolio, model)
        exclude = excluded(dict.fromkeys([*model.names.algorithms, *portfolio.members]), exclude)
        self.portfolio = portfolio
        self.learnt = Learnt.of(model.source)
        self.file_hashes = FileHashes(self.learnt.stamps)
        self.configurations = self._trusted(self._available(model, exclude))
        self.needing_check = self.learnt.doubts.needing_check(self.configurations)
        unused = [name for name in model.names.algorithms if name not in self.configurations]
        if len(unused) == len(model.names.algorithms):
            raise InputError("none of the model's algorithms is left to run; collect and fit again")
        self.model = model.without(unused) if unused else model
        self._warn_of_changes()

    def member_of(self, algorithm: str) -> Member:
        return self.portfolio.members[self.configurations[algorithm].member]

    def programs(self, *, with_all_steps: bool) -> list[Program]:
        """All that a solve may run."""
        steps = list(self.all_steps.values() if with_all_steps else self.steps)
        members = {each.member: self.member_of(each.name) for each in self.configurations.values()}
        return [member.program for member in members.values()] + [step.program for step in steps]

    @cached_property
    def all_steps(self) -> dict[str, Step]:
        """Where the file names no features, they are those that the model learnt from."""
        if self.portfolio.steps is not None:
            return self.portfolio.steps
        kinds = [name.partition(".")[0] for name in self.learnt.steps]
        return {step.name: step for step in built_in_steps(next(filter(KINDS.__contains__, kinds), "file"))}

    @cached_property
    def steps(self) -> list[Step]:
        """The steps that the model pays for. If it calls them by other names, all of the file's steps stand in."""
        wanted = self.model.names.steps
        by_hash = {text_hash(step.definition): step for step in self.all_steps.values()}
        found = [by_hash.get(self.learnt.steps.get(name, "")) or self.all_steps.get(name) for name in wanted]
        for name, step in zip(wanted, found, strict=True):
            is_built_in = step is not None and isinstance(step.program, BuiltInProgram)
            if is_built_in and name in self.learnt.steps and self.learnt.steps[name] not in by_hash:
                raise InputError(f"the model learnt another version of the step {name!r}; collect and fit again")
        steps = [step for step in self.all_steps.values() if None in found or step in found]
        return [step for step in steps if not (step.probe and step.probe.member.program.fault())]

    def _available(self, model: Model, exclude: Collection[str]) -> dict[str, Configuration]:
        members = self.portfolio.members
        learnt = {name: self.learnt.configurations.get(name, name) for name in model.names.algorithms}
        planned = {name: member for name, member in learnt.items() if name not in exclude and member not in exclude}
        try:
            if absent := [member for member in dict.fromkeys(planned.values()) if member not in members]:
                raise InputError(f"{self.portfolio.path} has no command for the model's {listing(absent)}")
            self.portfolio.without(set(members).difference(planned.values())).require_programs()
        except InputError as error:
            raise InputError(f"{error}. To go on without an algorithm, give --exclude NAME") from None
        spare = [name for name in members if name not in (*learnt, *exclude) and not members[name].program.fault()]
        return {
            name: Configuration(name, member, model.configurations.get(name) or members[member].defaults())
            for name, member in (planned | dict(zip(spare, spare, strict=True))).items()
        }

    def _trusted(self, available: dict[str, Configuration]) -> dict[str, Configuration]:
        unusable = self.learnt.doubts.unusable(available, has_check=self.portfolio.check is not None)
        if available and unusable.issuperset(available):
            raise InputError(
                f"no solver can be trusted: {listing(available)} gave wrong answers in training, or contradicted each "
                "other. Add a 'check' to the portfolio file, or leave the faulty one out with --exclude NAME"
            )
        return {name: configuration for name, configuration in available.items() if name not in unusable}

    def _warn_of_changes(self) -> None:
        members = {each.member: self.portfolio.members[each.member] for each in self.configurations.values()}
        if changed := [name for name, member in members.items() if self._has_changed(member)]:
            warn(f"{listing(changed)} has changed since the model learnt from its runs; collect and fit again")
        if new := [name for name in members if name not in (*self.model.names.algorithms, *self.learnt.members)]:
            warn(f"the model does not know {listing(new)}, which runs only if the others fail; collect and fit again")

    def _has_changed(self, member: Member) -> bool:
        if not (learnt := self.learnt.members.get(member.name)):
            return False
        today = self.file_hashes.of(member.program.files())
        command = portable_hash(member.definition(member.defaults()), today)
        return command != learnt["command"] or not set(today.values()).issuperset(learnt["files"])


def _require_same_measure(portfolio: PortfolioFile, model: Model) -> None:
    maximize = portfolio.quality.maximize if portfolio.quality else None
    if maximize != (None if model.objective.is_runtime else model.objective.maximize):
        learnt = model.objective.describe(model.names.measure)
        raise InputError(f"the model has learnt another measure ({learnt}) than that of {portfolio.path}")
