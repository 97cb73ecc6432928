"""What the end of a run means: a success with its answer and value, or which kind of failure."""

import math
import re
import signal
from typing import NamedTuple

from alors.portfolios.known import CONVENTIONAL_EVIDENCE, Finding, KnownSolver, read_conventions
from alors.running.jobs import Outcome

_WITHOUT_EXIT = {
    "cpu": ("timeout", "it used up its time"),
    "sleep": ("timeout", "it slept through its time"),
    "deadline": ("timeout", "it reached the deadline"),
    "cancelled": ("timeout", "another solver was first"),
    "memory": ("memout", "it passed the memory limit"),
}
_FAULT_SIGNALS = ("SIGILL", "SIGTRAP", "SIGABRT", "SIGBUS", "SIGFPE", "SIGKILL", "SIGSEGV", "SIGSYS")
# A shell script reports its solver's death by signal N as the exit code 128 + N.
_CRASH_CODES = {128 + number for number in signal.Signals if number.name in _FAULT_SIGNALS}
_CODES_WITH_ANSWER = (0, 1, 10, 20, 30)  # An SMT solver exits with 1 if a model is asked for after unsat.
# What a shell or a loader says of a program that it could not run. A wrapper may still exit with 0.
_WRAPPER_ERROR = (
    r"(?m)^.*(: (command )?not found|line \d+: .*: No such file or directory|: Permission denied"
    r"|error while loading shared libraries.*|Segmentation fault.*|^Killed|^Aborted.*)$"
)
_OUT_OF_MEMORY = r"OutOfMemoryError|std::bad_alloc|\nMemoryError"
_FULL_DISK = r"No space left on device|Disk quota exceeded"
_SYNONYMS = {"satisfiable": "sat", "unsatisfiable": "unsat", "infeasible": "unsat", "optimal": "optimum"}
_SYNONYMS |= {"opt": "optimum", "optimum found": "optimum", "feasible": "sat", "uns": "unsat"}
WITH_SOLUTION = ("sat", "optimum")
WITHOUT_SOLUTION = ("unsat", "unbounded")


class Verdict(NamedTuple):
    """A status as in the journal, with the reason for a failure, or the answer of a success."""

    status: str
    reason: str = ""
    answer: str | None = None


class Judge(NamedTuple):
    """How one member's runs are read. The journal keeps each finding, so that a change of `solved` costs no run.

    Attributes
    ----------
    solved : dict of int to str or None, optional
        The exit codes that mean success, with their answers.
    answers : dict of str to str
        The pattern of each answer. Without any, the solver's adapter or the conventions read the output.
    quality : str, optional
        The pattern of the value.
    needs_value : bool
        Whether the measure is a quality. A value then makes a success, with or without an answer.
    """

    solved: dict[int, str | None] | None
    answers: dict[str, str]
    quality: str | None
    solver: KnownSolver | None
    needs_value: bool

    @property
    def patterns(self) -> tuple[str, ...]:
        """Those of the lines that `read` needs."""
        evidence = self.solver.evidence if self.solver else CONVENTIONAL_EVIDENCE
        return (*self.answers.values(), evidence, *filter(None, [self.quality]))

    def read(self, outcome: Outcome) -> Finding:
        """What the output says. The finding has a reason only if it shows that the run proved nothing."""
        read = self.solver.read if self.solver else read_conventions
        finding = read(outcome.exit_code, outcome.lines) or Finding()
        if self.answers:
            answer = _last_answer(self.answers, outcome.lines)
            finding = Finding(answer, finding.value, "" if answer else "it printed none of its 'answers'")
        if self.quality:
            finding = finding._replace(value=last_number(self.quality, outcome.lines))
        if finding == Finding() and re.search(_WRAPPER_ERROR, outcome.stderr):
            return Finding(reason="it printed no answer, and a program that it calls has failed")
        return finding

    def verdict(self, finding: Finding, end: str, exit_code: int | None, *, had_full_time: bool = False) -> Verdict:
        """With `had_full_time`, the value of an anytime solver that was stopped counts."""
        if exit_code is None:
            status, reason = _WITHOUT_EXIT.get(end, ("crash", finding.reason))
            is_kept = self.needs_value and status == "timeout" and had_full_time and finding.value is not None
            return Verdict("ok") if is_kept else Verdict(status, reason)
        if not self._accepts(exit_code, finding):
            return failed_exit(exit_code, finding.reason or f"its exit code {exit_code} is not listed in 'solved'")
        coded = (self.solved or {}).get(exit_code)
        if coded and finding.answer and _are_opposed(coded, finding.answer):
            return Verdict("other", f"it printed {finding.answer}, but its exit code {exit_code} means {coded}")
        if self.needs_value and finding.value is None:
            return Verdict("other", "it printed no number that matches the pattern of 'quality'")
        if finding.reason and not self.needs_value and not (coded and exit_code and not self.answers):
            return Verdict("other", finding.reason)
        return Verdict("ok", answer=coded or finding.answer)

    def _accepts(self, exit_code: int, finding: Finding) -> bool:
        if self.solved is not None:
            return exit_code in self.solved
        if finding.answer is None:
            return exit_code == 0 or (self.solver is not None and self.needs_value and not _signal_of(exit_code))
        if self.answers or self.solver:
            return not _signal_of(exit_code)
        return exit_code in _CODES_WITH_ANSWER and (exit_code != 1 or finding.answer == "unsat")


def meaning(answer: str) -> str:
    """One word for each answer, however a portfolio file spells it."""
    return _SYNONYMS.get(answer.lower(), answer.lower())


def plain_verdict(outcome: Outcome) -> Verdict:
    """For a program that succeeds by exiting with 0."""
    if outcome.exit_code is None:
        return Verdict(*_WITHOUT_EXIT.get(outcome.end, ("crash", outcome.stderr)))
    return failed_exit(outcome.exit_code, f"its exit code was {outcome.exit_code}") if outcome.exit_code else _OK


_OK = Verdict("ok")


def failed_exit(exit_code: int, reason: str) -> Verdict:
    if number := _signal_of(exit_code):
        return Verdict("crash", f"it died of signal {number} ({signal.strsignal(number)})")
    return Verdict("other", reason)


def ran_out_of_memory(output: str) -> bool:
    return bool(re.search(_OUT_OF_MEMORY, output))


def found_disk_full(output: str) -> bool:
    """Such a failure is the machine's, and says nothing of the algorithm."""
    return bool(re.search(_FULL_DISK, output))


def last_words(output: str) -> str:
    """A sentence with the last line of a failed run, quoted so that no control character reaches the terminal."""
    lines = output.strip().splitlines()
    return f". Its last line was {lines[-1][-200:]!r}" if lines else ""


def last_number(pattern: str, lines: str) -> float | None:
    """The group of the last match, if it is a finite number."""
    try:
        value = float(re.findall(pattern, lines, re.MULTILINE)[-1])
    except (IndexError, ValueError):
        return None
    return value if math.isfinite(value) else None


def _last_answer(answers: dict[str, str], lines: str) -> str | None:
    """Where matches end together, as "sat" does within "unsat", the longer one counts."""
    matches = ((match, name) for name, pattern in answers.items() for match in re.finditer(pattern, lines, re.M))
    ranks = [(match.end(), -match.start(), name) for match, name in matches]
    return max(ranks)[-1] if ranks else None


def _are_opposed(first: str, second: str) -> bool:
    meanings = {meaning(first), meaning(second)}
    return bool(meanings.intersection(WITH_SOLUTION) and meanings.intersection(WITHOUT_SOLUTION))


def _signal_of(exit_code: int) -> int | None:
    if exit_code in _CRASH_CODES:
        return exit_code - 128
    return -exit_code if exit_code < 0 else None
