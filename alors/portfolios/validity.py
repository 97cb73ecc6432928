"""Whether a record of the journal still holds for the portfolio as it is now."""

from collections import Counter
from collections.abc import Iterable, Mapping

from alors.portfolios.file import PortfolioFile
from alors.portfolios.fingerprints import WRITTEN, FileHashes
from alors.portfolios.programs import Program
from alors.portfolios.records import CheckRecord, Record, RunRecord, StepRecord


class Validity:
    """Compares records with today's files and limits.

    Attributes
    ----------
    outputs : set of str
        The files that a command names but that most of its runs have changed. Such a file is a log, and is not watched.
    """

    def __init__(self, portfolio: PortfolioFile, records: Iterable[Record], hashes: FileHashes) -> None:
        self._portfolio = portfolio
        self._hashes = hashes
        self._today: dict[tuple[str, ...], dict[str, str]] = {}
        balance: Counter[str] = Counter()
        for record in records:
            for name, hashed in getattr(record, "files", {}).items():
                balance[name] += 1 if hashed == WRITTEN else -1
        self.outputs = {name for name, count in balance.items() if count > 0}

    def change(self, record: RunRecord | StepRecord | CheckRecord, command_hash: str, program: Program) -> str | None:
        """What has changed since the record was made, in words that precede the name of its algorithm or step."""
        if record.command_hash != command_hash:
            return "command of"
        if self._differ(record.files, program):
            return "program of"
        if not isinstance(record, CheckRecord) and not _agrees_with_memory_limit(record, self._portfolio.memory):
            return "memory limit of"
        if isinstance(record, RunRecord) and not self._agrees_with_time_limits(record):
            return "time limit of"
        return None

    def _differ(self, recorded: Mapping[str, str], program: Program) -> bool:
        """A file that is absent, as on a machine that only fits the model, contradicts nothing."""
        if program.words not in self._today:
            self._today[program.words] = self._hashes.of(program.files())
        today = self._today[program.words]
        return any(today.get(name, hashed) != hashed for name, hashed in recorded.items() if name not in self.outputs)

    def _agrees_with_time_limits(self, run: RunRecord) -> bool:
        """A quality that took longer than today's cutoff does not tell what the solver has at that cutoff."""
        portfolio = self._portfolio
        if portfolio.quality and min(run.limit, run.time) > portfolio.cutoff and run.status == "ok":
            return False
        if run.deadline == portfolio.deadline:
            return True
        return run.end != "deadline" and (portfolio.deadline is None or run.wall <= portfolio.deadline)


def _agrees_with_memory_limit(record: RunRecord | StepRecord, limit: int | None) -> bool:
    if limit == record.memory_limit:
        return True
    is_over = limit is not None and record.memory > limit
    return is_over == (record.status == "memout")
