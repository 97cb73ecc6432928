"""The portfolio solver. It imports no library but NumPy."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import Self

from alors.errors import InputError
from alors.inference.model_file import load_model
from alors.portfolios.file import read_portfolio
from alors.portfolios.fingerprints import file_hash
from alors.running.supervisor import Cancellation, Supervisor, require_supported_system
from alors.running.units import parse_time
from alors.scheduling.plan import checked_cores
from alors.solving.known_runs import KnownRuns
from alors.solving.lanes import Race, Success
from alors.solving.learning import SolveRecorder
from alors.solving.line_up import LineUp
from alors.solving.planners import ModelPlanner, Planner, WarmPlanner, known_successes
from alors.solving.pool import SlotPool
from alors.solving.slots import Slot, Task
from alors.solving.solutions import Solution, solution_of, write_output
from alors.support.files import PathLike, writable


class Solver:
    """Solves instances with the members of a portfolio, as a model advises, and stays warm between calls.

    Use it in a `with` statement, or call `close`. Several threads may solve at once.

    Parameters
    ----------
    portfolio, model : str or Path
        The portfolio file and the model file.
    cores : int
        How many solvers one call may run at once.
    cutoff : float or str, optional
        The CPU time for each core, in place of the file's cutoff.
    deadline : float or str, optional
        The time on the clock that a call may take, in place of the file's deadline.
    exclude : list of str
        Algorithms to leave out.
    record : bool
        Whether to append each solve to the journal, for the next fit to learn from.
    log : callable, optional
        It is given a line of text for each plan and each run.
    """

    def __init__(
        self,
        portfolio: PathLike,
        model: PathLike,
        cores: int = 1,
        *,
        cutoff: float | str | None = None,
        deadline: float | str | None = None,
        exclude: Collection[str] = (),
        record: bool = False,
        log: Callable[[str], None] | None = None,
    ) -> None:
        require_supported_system()
        self._portfolio = file = read_portfolio(portfolio)
        self._model_path = os.path.abspath(model)
        self._line_up = line_up = LineUp(file, load_model(model), [exclude] if isinstance(exclude, str) else exclude)
        self._cores = checked_cores(cores)
        self._cutoff = file.cutoff if cutoff is None else parse_time(cutoff, "cutoff")
        self._deadline = file.deadline if deadline is None else parse_time(deadline, "deadline")
        self._records = record
        self._log = log or (lambda _: None)
        spare = [name for name in line_up.configurations if name not in line_up.model.names.algorithms]
        self._planner = ModelPlanner(line_up.model, spare, self._cores, self._cutoff)
        self._known_runs = KnownRuns(line_up)
        self._pool = SlotPool(lambda: Slot(file))
        try:
            self._warm_up()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End any solve that is under way, and return when all processes and scratch files are gone."""
        self._pool.close()

    @property
    def ending(self) -> str:
        """The usual ending of the instances that the model learnt from."""
        return self._line_up.learnt.ending

    @property
    def success_codes(self) -> set[int]:
        """The exit codes that the portfolio file lists in `solved`."""
        return {code for member in self._portfolio.members.values() for code in member.judge.solved or ()}

    def solve(self, instance: PathLike, output: PathLike | None = None, *, record: bool | None = None) -> Solution:
        """Solve one instance.

        Parameters
        ----------
        instance : str or Path
            An ordinary file.
        output : str or Path, optional
            Where to put the winner's solution, whole or not at all. For a member that writes no file, that is its
            standard output.
        record : bool, optional
            For this call, in place of the solver's setting.
        """
        started = time.monotonic()
        path = _ordinary_file(instance)
        if output is not None:
            self._refuse_output(output, path)
        instance_hash = file_hash(path)
        records = self._records if record is None else record
        recorder = SolveRecorder(self._line_up, path, instance_hash) if records else None
        with closing(Cancellation()) as cancellation:
            task = self._task(path, output, cancellation)
            race = Race(self._line_up, *self._planner_for(instance_hash), task, self._log)
            with self._pool.lending(race.lanes, cancellation) as slots:
                solution = self._deliver(race.run(slots), output)
                if recorder and not self._pool.is_closed:
                    recorder.record(race, slots[0])
        return solution._replace(time=time.monotonic() - started)

    def _warm_up(self) -> None:
        """Forked supervisors serve a short-lived command, so they load only what gets used."""
        programs = self._line_up.programs(with_all_steps=self._records)
        with closing(Cancellation()) as call, self._pool.lending(len(self._planner.plan({}).per_core), call) as slots:
            pairs = [(slot, program) for slot in slots for program in programs]
            for slot, program in pairs:
                slot.start(program)
            for slot, program in () if Supervisor.may_fork else pairs:
                if (outcome := slot.load(program)).end == "error":
                    raise InputError(f"{self._portfolio.path}: cannot load {outcome.stderr}")

    def _refuse_output(self, output: PathLike, instance: str) -> None:
        if writable(output).is_dir():
            raise InputError(f"cannot write {output}: it is a folder")
        self._portfolio.refuse_output(output, [instance, self._model_path])

    def _task(self, instance: str, output: PathLike | None, cancellation: Cancellation) -> Task:
        """Solvers that flood their output must leave half of the free disk space to others."""
        most_output = shutil.disk_usage(tempfile.gettempdir()).free // (2 * self._cores)
        ending = None if output is None else Path(output).suffix
        return Task(instance, self._cutoff, 1, self._deadline, most_output, ending, cancellation)

    def _planner_for(self, instance_hash: str) -> tuple[Planner, set[str]]:
        """The planner for an instance, and the algorithms that are known to answer it wrongly."""
        runs = self._known_runs.on(instance_hash)
        assigned = self._line_up.learnt.assigned.get(instance_hash)
        successes = known_successes(runs, self._portfolio.quality)
        if assigned in self._line_up.configurations:
            successes = list(dict.fromkeys([assigned, *successes]))
        barred = set() if self._portfolio.check else {run.algorithm for run in runs if run.status == "wrong"}
        return WarmPlanner(successes, self._cores, self._planner) if successes else self._planner, barred

    def _deliver(self, success: Success | None, output: PathLike | None) -> Solution:
        if success is None:
            return Solution(False, 0.0)
        algorithm, attempt = success
        if output is not None:
            write_output(algorithm, attempt, output)
        return solution_of(algorithm, self._line_up.member_of(algorithm), attempt)


def _ordinary_file(instance: PathLike) -> str:
    if not os.path.exists(instance):
        raise InputError(f"the instance {instance} does not exist")
    if not os.path.isfile(instance):
        raise InputError(f"the instance {instance} must be an ordinary file, since several programs may read it")
    path = os.path.abspath(instance)
    return os.path.realpath(path) if path.startswith(("/dev/", "/proc/")) else path  # These differ in a solver.
