"""The instances of a portfolio: the files that its patterns match, and those that recorded solves have added."""

import os
from collections import Counter
from collections.abc import Sequence

from alors.errors import warn
from alors.features import KINDS, kind_of, missing_library
from alors.features.kinds import ending_of
from alors.portfolios.file import PortfolioFile
from alors.portfolios.fingerprints import file_hash, stamp
from alors.portfolios.records import RECORDED, InstanceRecord, Record, RunRecord, StepRecord


class Instances:
    """Instances by name.

    Attributes
    ----------
    files : dict of str to Path
        Those that the patterns match. Only these are collected.
    hashes : dict of str to str
        The hash of every instance's content, the recorded ones' too.
    unlisted : list of InstanceRecord
        The files whose present state the journal does not know yet.
    """

    def __init__(self, portfolio: PortfolioFile, records: Sequence[Record]) -> None:
        self.files = portfolio.find_instances()
        self.hashes: dict[str, str] = {}
        self.unlisted: list[InstanceRecord] = []
        known = {(record.name, record.stamp): record.hash for record in records if isinstance(record, InstanceRecord)}
        for name, file in self.files.items():
            now = stamp(file)
            self.hashes[name] = known.get((name, now)) or file_hash(file)  # Instances can fill many gigabytes.
            if (name, now) not in known:
                self.unlisted.append(InstanceRecord(name, self.hashes[name], now))
        self._names = {hashed: name for name, hashed in reversed(self.hashes.items())}

    def name_in(self, record: RunRecord | StepRecord) -> str:
        """A recorded instance is known by its content, since a service may use one path for all that it solves."""
        name, hashed = record.instance, record.instance_hash
        if record.origin != RECORDED or self.hashes.get(name) == hashed:
            return name
        if hashed not in self._names:
            self._names[hashed] = f"{name}#{hashed[:8]}" if name in self.hashes else name
            self.hashes[self._names[hashed]] = hashed
        return self._names[hashed]

    @property
    def usual_ending(self) -> str:
        return Counter(map(ending_of, self.files)).most_common(1)[0][0]

    def kind_of_features(self, records: Sequence[Record]) -> str:
        """The built-in features that the journal already has of these instances, or else those of their endings."""
        for record in reversed(records):
            if isinstance(record, StepRecord) and self.hashes.get(record.instance) == record.instance_hash:
                kind = record.step.partition(".")[0]
                if kind in KINDS and record.status == "ok":
                    return kind
        examples = {os.path.basename(name).partition(".")[2]: file for name, file in self.files.items()}
        kinds = set(map(kind_of, examples.values()))
        kind = kinds.pop() if len(kinds) == 1 else "file"
        if advice := missing_library(kind):
            warn(f"{advice}. The weaker features 'file' are used; once it is installed, write features = \"{kind}\"")
        return "file" if advice else kind
