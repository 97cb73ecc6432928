"""A slot is where one run at a time is made, checked and read. It keeps its supervisors warm."""

import os
import signal
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from alors.features import Features
from alors.portfolios.file import PortfolioFile
from alors.portfolios.known import Finding
from alors.portfolios.members import Member
from alors.portfolios.programs import Inputs, Program
from alors.portfolios.steps import LONGEST_OUTPUT, Probe, Step, read_features
from alors.portfolios.verdicts import WITHOUT_SOLUTION, Verdict, last_number, meaning, plain_verdict
from alors.running.folders import make_empty
from alors.running.jobs import Call, Job, Outcome
from alors.running.supervisor import Cancellation, Supervisor

GRACE = 1.0  # Seconds in which an anytime solver may print its best, once it has been asked to stop.
_PROBE_GRACE = 0.05
_CANNOT_RUN = (126, 127)  # A shell's exit codes for a program that is missing or not executable.


class Task(NamedTuple):
    """An instance, and how runs on it are to be made.

    Attributes
    ----------
    deadline : float, optional
        Seconds on the clock.
    most_output : int, optional
        If this is given, the standard output is kept, up to so many bytes.
    solution_ending : str, optional
        If this is given, the solution is kept, in a file with that ending.
    """

    instance: str
    limit: float
    repetition: int = 1
    deadline: float | None = None
    most_output: int | None = None
    solution_ending: str | None = None
    cancellation: Cancellation | None = None


class Attempt(NamedTuple):
    """A run of a member or of a feature step. Its files last until the slot's next run.

    Attributes
    ----------
    stdout, solution : str
        The paths of the whole standard output and of the solution, where these were kept.
    check : Outcome, optional
        How the check ended, if it ran.
    features : dict, optional
        What a step gave.
    """

    outcome: Outcome
    limit: float
    verdict: Verdict
    finding: Finding
    stdout: str = ""
    solution: str = ""
    check: Outcome | None = None
    features: Features | None = None

    @property
    def accepted(self) -> bool | None:
        """The verdict of the check. One that passes a limit or crashes gives none."""
        status = self.check and plain_verdict(self.check).status
        return status == "ok" if status in ("ok", "other") else None

    @property
    def is_silent(self) -> bool:
        """Whether it printed nothing, and had no file to write in place of that."""
        return not self.outcome.stdout.strip() and self.solution == self.stdout

    @property
    def has_nothing_to_write(self) -> bool:
        """Whether its solution would be a file, but it says that no solution exists."""
        return self.solution != self.stdout and meaning(self.verdict.answer or "") in WITHOUT_SOLUTION

    def presolves(self, step: Step) -> bool:
        """Whether this was a probe that solved the instance. For a quality, that takes a proof."""
        if step.probe is None or self.verdict.status != "ok" or (self.check and not self.accepted):
            return False
        return not step.probe.member.judge.needs_value or meaning(self.verdict.answer or "sat") != "sat"


class Slot:
    """One supervisor serves the commands, one the user's functions, and one the built-in features.

    In a short-lived command one serves them all, since to start and end a process costs more than it would save.
    """

    def __init__(self, portfolio: PortfolioFile) -> None:
        self._portfolio = portfolio
        self._supervisors: dict[str, Supervisor] = {}

    def close(self) -> None:
        for supervisor in self._supervisors.values():
            supervisor.close()

    def start(self, program: Program) -> None:
        """Start the program's supervisor, without waiting for it."""
        self._supervisor(program.setup)

    def load(self, program: Program) -> Outcome:
        """Wait until the program's supervisor is ready, and has imported what the program needs."""
        return self._run(program.setup, lambda _: self._portfolio.job(self._portfolio.cutoff))[0]

    def attempt(self, member: Member, parameters: Mapping[str, Any], task: Task, probe: Probe | None = None) -> Attempt:
        """Run a configuration, read its output, and check its result."""
        judge = member.judge
        if refusal := judge.solver and not judge.answers and judge.solver.refusal(task.instance):
            return Attempt(Outcome("exit", 1), task.limit, Verdict("other", refusal), Finding(reason=refusal))
        outcome, folder = self._run(
            member.program.setup,
            lambda folder: self._member_job(member, parameters, task, probe, folder),
            task.cancellation,
        )
        finding = judge.read(outcome) if outcome.end != "error" else Finding(reason=outcome.stderr)
        verdict = judge.verdict(finding, outcome.end, outcome.exit_code, had_full_time=probe is None)
        stdout, written = _paths(folder, task)
        solution = written if member.program.writes_solution else stdout
        attempt = Attempt(outcome, task.limit, verdict, finding, stdout, solution)
        return attempt._replace(check=self._check(attempt, task)) if verdict.status == "ok" else attempt

    def compute(self, step: Step, task: Task) -> Attempt:
        """Run a feature step. A probe's verdict is that of its member, and its features stand even if it failed."""
        if probe := step.probe:
            attempt = self.attempt(probe.member, probe.member.defaults(), task, probe)
            numbers = {name: last_number(pattern, attempt.outcome.lines) for name, pattern in probe.patterns.items()}
            return attempt._replace(features={f"{probe.member.name}.{name}": value for name, value in numbers.items()})
        limits = self._portfolio.job(task.limit)._replace(deadline=task.deadline, kept=LONGEST_OUTPUT)
        job = step.program.job(limits, Inputs(task.instance, "", {}))
        outcome, _ = self._run(step.program.setup, lambda _: job, task.cancellation)
        attempt = Attempt(outcome, task.limit, plain_verdict(outcome), Finding())
        try:
            return attempt._replace(features=read_features(outcome.stdout)) if outcome.exit_code == 0 else attempt
        except ValueError as error:
            return attempt._replace(verdict=Verdict("other", str(error)))

    def _member_job(
        self, member: Member, parameters: Mapping[str, Any], task: Task, probe: Probe | None, folder: str
    ) -> Job:
        stdout, solution = _paths(folder, task)
        writes_solution = member.program.writes_solution
        wants_solution = self._portfolio.check is not None or task.solution_ending is not None
        keeps_stdout = task.most_output is not None or (wants_solution and not writes_solution)
        job = self._portfolio.job(task.limit)._replace(
            deadline=task.deadline,
            grace=_PROBE_GRACE if probe else GRACE * member.judge.needs_value,
            stop_signal=int(member.judge.solver.stop_signal if member.judge.solver else signal.SIGTERM),
            copy=stdout if keeps_stdout else None,
            most_copied=task.most_output,
            patterns=(*member.judge.patterns, *(probe.patterns.values() if probe else ())),
        )
        wants_solution = wants_solution or (keeps_stdout and not writes_solution)
        values = member.values(parameters)
        inputs = Inputs(task.instance, solution, values, task.repetition, wants_solution, probe is not None)
        return member.program.job(job, inputs)

    def _check(self, attempt: Attempt, task: Task) -> Outcome | None:
        check = self._portfolio.check
        answer = attempt.verdict.answer or ""
        if check is None or attempt.has_nothing_to_write:
            return None
        job = self._portfolio.job(self._portfolio.check_limit)._replace(
            words=check.command.filled({"instance": task.instance, "output": attempt.solution, "answer": answer}),
            stdin=None if check.command.has("output") or not os.path.exists(attempt.solution) else attempt.solution,
            deadline=None,
            memory=None,
        )
        try:
            outcome = self._supervisor(None).run(job, task.cancellation)
        except ChildProcessError:
            return Outcome("exit", -signal.SIGKILL)
        return outcome._replace(end="error", exit_code=None) if outcome.exit_code in _CANNOT_RUN else outcome

    def _run(
        self, setup: Call | None, job_for: Callable[[str], Job], cancellation: Cancellation | None = None
    ) -> tuple[Outcome, str]:
        """Run the job that is made for an empty folder of results. If its supervisor has died, try a new one."""
        for _ in range(2):
            supervisor = self._supervisor(setup)
            folder = os.path.join(supervisor.scratch, "results")
            try:
                make_empty(folder)
                return supervisor.run(job_for(folder)._replace(setup=setup), cancellation), folder
            except (ChildProcessError, FileNotFoundError):
                supervisor.close()
        return Outcome("error", stderr="the process that supervises it was killed twice"), folder

    def _supervisor(self, setup: Call | None) -> Supervisor:
        purpose = setup[0] if setup and not Supervisor.may_fork else "commands"
        if purpose not in self._supervisors or not self._supervisors[purpose].is_open:
            self._supervisors[purpose] = Supervisor(for_calls=setup is not None)
        return self._supervisors[purpose]


def _paths(folder: str, task: Task) -> tuple[str, str]:
    return os.path.join(folder, "stdout"), os.path.join(folder, f"solution{task.solution_ending or '.sol'}")
