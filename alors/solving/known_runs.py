"""The runs that the journal has of one instance, found without reading every record."""

import os
import re
import threading
from collections import defaultdict

from alors.portfolios.fingerprints import text_hash
from alors.portfolios.journal import HEADER
from alors.portfolios.records import CheckRecord, RunRecord, record_on
from alors.portfolios.trust import CheckedRun, judged_again, rule
from alors.portfolios.validity import Validity
from alors.solving.line_up import LineUp

# The start of a run or a check. A later line replaces one with the same `run`, which ends in the status.
_LINE = re.compile(
    rb'"instance_hash": "(?P<instance>\w+)", "algorithm": '
    rb'(?P<run>"(?:[^"\\]|\\.)*", "repetition": \d+)(?:, "origin": "\w+", "status": "(?P<status>\w+)")?'
)


class KnownRuns:
    """An index of the journal by instance, which follows what any process appends."""

    def __init__(self, line_up: LineUp) -> None:
        self._line_up = line_up
        self._portfolio = line_up.portfolio
        self._path = line_up.portfolio.journal_path.absolute()
        self._validity = Validity(self._portfolio, [], line_up.file_hashes)
        self._lock = threading.Lock()
        self._inode = 0
        self._indexed = 0
        self._offsets: dict[bytes, dict[tuple[bytes, bytes], int]] = defaultdict(dict)

    def on(self, instance_hash: str) -> list[RunRecord]:
        """Those runs of the model's algorithms that still hold, with their final statuses."""
        runs: list[CheckedRun] = []
        previous = None
        for record in map(record_on, self._lines(instance_hash.encode())):
            if isinstance(record, CheckRecord) and previous and record.key == previous.key:
                runs[-1] = runs[-1]._replace(accepted=record.accepted)
            previous = record if isinstance(record, RunRecord) and self._holds(record) else None
            if previous:
                member = self._line_up.member_of(previous.algorithm)
                runs.append(CheckedRun(judged_again(previous, member, self._portfolio.cutoff), member))
        quality = self._portfolio.quality
        ruling = rule(runs, self._line_up.learnt.answering, quality.maximize if quality else None)
        return [checked.run for checked in ruling.runs]

    def _holds(self, run: RunRecord) -> bool:
        if not (configuration := self._line_up.configurations.get(run.algorithm)):
            return False
        member = self._line_up.member_of(run.algorithm)
        return not self._validity.change(run, text_hash(member.definition(configuration.parameters)), member.program)

    def _lines(self, instance_hash: bytes) -> list[bytes]:
        if not self._path.is_file():
            return []
        with self._lock, self._path.open("rb") as file:
            if file.readline() != HEADER:
                return []
            status = os.fstat(file.fileno())
            if status.st_ino != self._inode or status.st_size < self._indexed:
                self._inode, self._indexed = status.st_ino, 0
                self._offsets.clear()
            file.seek(self._indexed)
            self._index(file.read())
            lines = []
            for offset in sorted(self._offsets.get(instance_hash, {}).values()):
                file.seek(offset)
                lines.append(file.readline())
        return [line for line in lines if instance_hash in line]  # The user may have edited the file in place.

    def _index(self, content: bytes) -> None:
        whole = content.rfind(b"\n") + 1
        for match in _LINE.finditer(content, 0, whole):
            start = self._indexed + content.rfind(b"\n", 0, match.start()) + 1
            self._offsets[match["instance"]][match["run"], match["status"]] = start
        self._indexed += whole
