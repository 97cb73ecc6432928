"""Learning in use: a solve, with its features and its stopped runs, as records of the journal."""

from collections.abc import Iterator
from pathlib import Path

from alors.portfolios.file import instance_name
from alors.portfolios.journal import append
from alors.portfolios.records import RECORDED, InstanceRecord, Record
from alors.solving.lanes import Race
from alors.solving.line_up import LineUp
from alors.solving.recording import Recorder, Subject
from alors.solving.slots import Attempt, Slot, Task


class SolveRecorder:
    """Records one solve. Make it before the solve starts."""

    def __init__(self, line_up: LineUp, path: str, instance_hash: str) -> None:
        folder = line_up.portfolio.folder
        name = instance_name(Path(path).relative_to(folder) if Path(path).is_relative_to(folder) else path)
        self._line_up = line_up
        self._path = path
        self._subject = Subject(name, instance_hash, RECORDED)
        self._recorder = Recorder(line_up.portfolio, line_up.file_hashes, line_up.programs(with_all_steps=True))

    def record(self, race: Race, slot: Slot) -> None:
        instance = InstanceRecord(self._subject.instance, self._subject.instance_hash, origin=RECORDED)
        append(self._line_up.portfolio, [instance, *self._steps(race, slot), *self._runs(race)])

    def _steps(self, race: Race, slot: Slot) -> Iterator[Record]:
        """Steps that the plan did not pay for are computed now, since the next model may want them. Probes are not."""
        computed = {step.name: attempt for step, attempt in race.steps if attempt.outcome.end == "exit" or step.probe}
        for step in self._line_up.all_steps.values():
            if step.name not in computed and not step.probe:
                computed[step.name] = slot.compute(step, Task(self._path, self._line_up.portfolio.limit_of(step)))
            if step.name in computed and computed[step.name].outcome.end not in ("error", "cancelled"):
                yield self._recorder.of_step(self._subject, step, computed[step.name])

    def _runs(self, race: Race) -> Iterator[Record]:
        for algorithm, attempt in race.runs:
            known = _as_far_as_known(attempt)
            if known.outcome.end != "error" and known.limit > 0:
                yield from self._recorder.of_run(self._subject, self._line_up.configurations[algorithm], 1, known)


def _as_far_as_known(attempt: Attempt) -> Attempt:
    """Of a run that was cut short, all that is known is that it takes longer than it had."""
    if attempt.outcome.end not in ("cancelled", "deadline"):
        return attempt
    outcome = attempt.outcome._replace(end="cancelled")
    return attempt._replace(outcome=outcome, limit=min(outcome.time, attempt.limit))
