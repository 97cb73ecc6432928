"""Attempts as records of the journal."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from alors.collecting.strategy import Configuration
from alors.portfolios.file import PortfolioFile
from alors.portfolios.fingerprints import FileHashes, text_hash
from alors.portfolios.programs import Program
from alors.portfolios.records import CheckRecord, Record, RunRecord, StepRecord
from alors.portfolios.steps import Step
from alors.portfolios.verdicts import Verdict
from alors.solving.slots import Attempt

_DIGITS = 6
_CRASHED = ("crash", "memout")


class Subject(NamedTuple):
    """The instance that records are about, and why they were made."""

    instance: str
    instance_hash: str
    origin: str


class Recorder:
    """Makes the records of runs that are about to start, and so knows how their programs were before them."""

    def __init__(self, portfolio: PortfolioFile, hashes: FileHashes, programs: Iterable[Program]) -> None:
        self._portfolio = portfolio
        self._hashes = hashes
        watched = [*programs, portfolio.check] if portfolio.check else programs
        self._files = {program.words: program.files() for program in watched}
        self._before = {words: hashes.of(files) for words, files in self._files.items()}

    def of_run(self, subject: Subject, configuration: Configuration, repetition: int, attempt: Attempt) -> list[Record]:
        """The run, and its check if the portfolio has one."""
        member = self._portfolio.members[configuration.member]
        outcome = attempt.outcome
        run = RunRecord(
            **self._common(subject, attempt, attempt.verdict, member.program),
            algorithm=configuration.name,
            repetition=repetition,
            command_hash=text_hash(member.definition(configuration.parameters)),
            answer=attempt.verdict.answer,
            value=attempt.finding.value,
            end=outcome.end,
            exit_code=outcome.exit_code,
            printed_answer=attempt.finding.answer,
            complaint=attempt.finding.reason,
            is_silent=attempt.is_silent,
            deadline=self._portfolio.deadline,
        )
        return [run, *self._of_check(run, attempt)]

    def of_step(self, subject: Subject, step: Step, attempt: Attempt) -> StepRecord:
        """A probe that runs out of its time has done what it should."""
        is_probed = step.probe is not None and attempt.verdict.status not in _CRASHED
        return StepRecord(
            **self._common(subject, attempt, Verdict("ok") if is_probed else attempt.verdict, step.program),
            step=step.name,
            command_hash=text_hash(step.definition),
            features=attempt.features or {},
            presolved=attempt.presolves(step),
        )

    def _common(self, subject: Subject, attempt: Attempt, verdict: Verdict, program: Program) -> dict[str, Any]:
        outcome = attempt.outcome
        return subject._asdict() | {
            "status": verdict.status,
            "reason": verdict.reason,
            "time": round(outcome.time, _DIGITS),
            "wall": round(outcome.wall, _DIGITS),
            "limit": attempt.limit,
            "memory": outcome.memory,
            "memory_limit": self._portfolio.memory,
            "files": self._files_of(program.words),
            "output": "" if verdict.status == "ok" or outcome.end in ("cpu", "cancelled") else outcome.output,
        }

    def _of_check(self, run: RunRecord, attempt: Attempt) -> list[CheckRecord]:
        command, check = self._portfolio.check, attempt.check
        if command is None or run.status != "ok":
            return []
        record = CheckRecord(
            instance=run.instance,
            instance_hash=run.instance_hash,
            algorithm=run.algorithm,
            repetition=run.repetition,
            accepted=attempt.accepted,
            time=round(check.time, _DIGITS) if check else 0.0,
            command_hash=text_hash(command.words),
            files=self._files_of(command.words),
            output=check.output if check and not attempt.accepted else "",
        )
        return [record]

    def _files_of(self, words: tuple[str, ...]) -> dict[str, str]:
        return self._hashes.after_run(self._files[words], self._before[words])
