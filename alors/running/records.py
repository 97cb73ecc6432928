"""Which entries of a journal hold for a portfolio as it is now, and which runs are still missing."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from alors.errors import listing, warn
from alors.running.journal import Entry
from alors.running.portfolio import Portfolio
from alors.running.verdicts import find_disputes, judge_exit, with_wrong_answers

_HASH_DIGITS = 16
_MOST_DISPUTES = 20

Key = tuple[str, str | None, int]


class Request(NamedTuple):
    """A run to make. The algorithm None stands for the feature command."""

    instance: str
    algorithm: str | None
    repetition: int
    limit: float

    @property
    def key(self) -> Key:
        return self.instance, self.algorithm, self.repetition


class Records:
    """The latest entry for each instance, command and repetition, among those that the portfolio could give today.

    Attributes
    ----------
    instances : dict of str to Path
        The instance files by name.
    spent : float
        The seconds that the entries cost, with those of stopped runs that were made again under a longer limit.
    """

    def __init__(self, portfolio: Portfolio, entries: list[Entry]) -> None:
        self.portfolio = portfolio
        self.instances = portfolio.find_instances()
        self.spent = 0.0
        self._stamps = {name: _stamp(path) for name, path in self.instances.items()}
        self._instance_hashes = self._hash_instances(entries)
        commands = [None, *portfolio.algorithms]
        self._command_hashes = {name: _command_hash(portfolio, name) for name in commands}
        self._program_hashes = {name: _program_hash(portfolio.command(name).own_files()) for name in commands}
        self._latest: dict[Key, Entry] = {}
        self._outdated: dict[Key, tuple[str, str]] = {}
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        if entry.instance not in self.instances or entry.algorithm not in self._command_hashes:
            return
        key = (entry.instance, entry.algorithm, entry.repetition)
        if change := self._change_since(entry):
            self._outdated[key] = change
        else:
            self._latest[key] = self._judged_again(entry)
            self.spent += entry.cost

    def provenance(self, request: Request) -> dict[str, Any]:
        """The fields by which an entry tells, later on, whether it still holds."""
        return {
            "command_hash": self._command_hashes[request.algorithm],
            "program_hash": self._program_hashes[request.algorithm],
            "instance_hash": self._instance_hashes[request.instance],
            "instance_stamp": self._stamps[request.instance],
        }

    @property
    def runs(self) -> list[Entry]:
        """The runs of algorithms, in an order that does not depend on when they were made."""
        keys = sorted(key for key in self._latest if key[1] is not None)  # type: ignore[type-var]
        return with_wrong_answers([self._latest[key] for key in keys])

    @property
    def feature_runs(self) -> list[Entry]:
        return [self._latest[key] for name in self.instances if (key := (name, None, 1)) in self._latest]

    def is_needed(self, request: Request) -> bool:
        """Whether the run was never made, or only timed out under a shorter limit."""
        known = self._latest.get(request.key)
        return known is None or (known.status == "timeout" and known.limit < request.limit)

    def missing_features(self, limit: float) -> list[Request]:
        return self._needed(Request(name, None, 1, limit) for name in self.instances)

    def missing(self) -> list[Request]:
        """What a full table lacks: features first, and all first repetitions before any second one."""
        portfolio = self.portfolio
        return self.missing_features(portfolio.feature_cutoff) + self._needed(
            Request(instance, algorithm, repetition, portfolio.cutoff)
            for repetition in range(1, portfolio.repetitions + 1)
            for instance in self.instances
            for algorithm in portfolio.algorithms
        )

    def warn_of_changes(self) -> None:
        unreplaced = Counter(change for key, change in self._outdated.items() if key not in self._latest)
        for what in dict.fromkeys(what for what, _ in unreplaced):
            counts = {name: count for (kind, name), count in unreplaced.items() if kind == what}
            warn(f"the {what} {listing(counts)} has changed; earlier runs that are set aside: {sum(counts.values()):,}")

    def warn_of_disputes(self) -> None:
        disputes = find_disputes(self._latest.values())
        for dispute in disputes[:_MOST_DISPUTES]:
            warn(str(dispute))
        if others := disputes[_MOST_DISPUTES:]:
            warn(f"solvers also disagree on {listing(dispute.instance for dispute in others)}")

    def _needed(self, requests: Iterable[Request]) -> list[Request]:
        return [request for request in requests if self.is_needed(request)]

    def _hash_instances(self, entries: list[Entry]) -> dict[str, str]:
        """Instances can fill many gigabytes, so a file is read only if it was touched since an entry was made."""
        known = {(entry.instance, entry.instance_stamp): entry.instance_hash for entry in entries}
        return {
            name: known.get((name, self._stamps[name])) or _file_hash(file) for name, file in self.instances.items()
        }

    def _change_since(self, entry: Entry) -> tuple[str, str] | None:
        """What has changed since the entry was made, and the name of the thing that it belongs to."""
        name = entry.algorithm or "features"
        if entry.instance_hash != self._instance_hashes[entry.instance]:
            return "instance file", entry.instance
        if entry.command_hash != self._command_hashes[entry.algorithm]:
            return "command of", name
        if self._program_hashes[entry.algorithm] not in ("", entry.program_hash):
            return "program of", name
        return None if _agrees_with_memory_limit(entry, self.portfolio.memory) else ("memory limit of", name)

    def _judged_again(self, entry: Entry) -> Entry:
        """The exit code is read by today's `solved`, so that correcting that key costs no run."""
        if entry.algorithm is None or entry.exit_code is None:
            return entry
        return replace(entry, **judge_exit(entry.exit_code, entry.value, self.portfolio)._asdict())


def _agrees_with_memory_limit(entry: Entry, limit: int | None) -> bool:
    if limit == entry.memory_limit:
        return True
    is_over = limit is not None and entry.memory > limit
    return is_over == (entry.status == "memout")


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_HASH_DIGITS]


def _text_hash(parts: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(parts)).encode()).hexdigest()[:_HASH_DIGITS]


def _command_hash(portfolio: Portfolio, algorithm: str | None) -> str:
    pattern = [portfolio.quality.pattern] if portfolio.quality and algorithm is not None else []
    return _text_hash([*portfolio.command(algorithm).words, *pattern])


def _program_hash(files: list[Path]) -> str:
    """Empty if there is no such file, as on a machine that only fits the model; then any entry holds."""
    hashes = [_file_hash(file) for file in files if file.is_file()]
    return _text_hash(hashes) if hashes else ""
