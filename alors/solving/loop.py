"""The one loop that collects runs: a strategy chooses them, and a runner makes them."""

import math
from collections.abc import Iterable
from typing import Protocol

from alors.collecting.strategy import Request, Result, RunKey, Strategy


class Runner(Protocol):
    """Makes runs, and keeps the account of their time."""

    @property
    def slots(self) -> int:
        """How many runs can be under way at once."""

    @property
    def spent(self) -> float:
        """The seconds that all ended runs have cost, with any earlier ones that the budget covers."""

    @property
    def overrun(self) -> float:
        """The seconds by which a run may pass its limit before it is stopped."""

    def start(self, request: Request) -> None: ...

    def wait(self) -> Iterable[Result]:
        """The results since the last call, which may be none, and any earlier results that they have changed."""


def make_runs(strategy: Strategy, runner: Runner, budget: float = math.inf) -> None:
    """Keep the runner's slots busy until the strategy asks for no more runs.

    Runs under way count at their limits, so that `runner.spent` never passes the budget.
    """
    reserved: dict[RunKey, float] = {}
    while True:
        while len(reserved) < runner.slots:
            left = budget - runner.spent - sum(reserved.values()) - runner.overrun
            request = strategy.ask(left) if left > 0 else None
            if request is None:
                break
            reserved[request.key] = request.limit + runner.overrun
            runner.start(request)
        if not reserved:
            return
        for result in runner.wait():
            reserved.pop(result.request.key, None)
            strategy.tell(result)
