"""Signs that a table of runtimes is not what its cutoff says. They hold for runs from any source."""

import numpy as np

from alors.data.runs import Runs, Status
from alors.data.scenario import Scenario
from alors.errors import warn

# With fewer than these, a pattern is as likely to be chance.
_FEW_REPEATS = 3
_FEW_RUNS = 50


def note_high_cutoff(scenario: Scenario, source: object) -> None:
    """Warn if the times pile up at, or break off at, a value well below the cutoff."""
    runs = scenario.runs
    finished = runs[runs.finished]
    if scenario.cutoff is None or not len(finished):
        return
    longest = finished.value.max()
    timed_out = (runs.status == Status.TIMEOUT).any()
    doubt = f"so the real cutoff may be {longest:g}, not {scenario.cutoff:g}"
    if longest < scenario.cutoff and _piles_up(finished.value) and not timed_out:
        warn(
            f"{source}: {(finished.value == longest).sum():,} times are exactly {longest:g} and none is above, {doubt}"
        )
    elif 2 * longest <= scenario.cutoff and _breaks_off(finished) and timed_out:
        warn(f"{source}: runs timed out, but none that finished took more than {longest:g}, {doubt}")


def _piles_up(times: np.ndarray) -> bool:
    """Whether the longest time is far more frequent than those just below it."""
    _, counts = np.unique(times, return_counts=True)
    below = counts[-6:-1]
    return len(below) == 5 and counts[-1] >= _FEW_REPEATS * below.max()


def _breaks_off(finished: Runs) -> bool:
    """Whether several algorithms come within a tenth of the longest time, as they do under a limit."""
    is_near = finished.value >= 0.9 * finished.value.max()
    return len(finished) >= _FEW_RUNS and len(np.unique(finished.column[is_near])) > 1
