"""What a strategy is asked and told. This module imports only the standard library."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol

RunKey = tuple[str, str, int]


class Request(NamedTuple):
    """A run to make, under a limit in seconds. Its origin is a word for why it was asked for."""

    instance: str
    algorithm: str
    limit: float
    repetition: int = 1
    origin: str = "fill"

    @property
    def key(self) -> RunKey:
        """Requests with the same key are for the same run, though perhaps under different limits."""
        return self.instance, self.algorithm, self.repetition


class Result(NamedTuple):
    """How a run ended.

    Attributes
    ----------
    status : {"ok", "timeout", "memout", "crash", "other", "wrong"}
    time : float
        The seconds that it took.
    value : float or None
        The quality that it reached, if that is the measure.
    """

    request: Request
    status: str
    time: float
    value: float | None = None

    @property
    def cost(self) -> float:
        """The seconds that the run takes from a budget. A timeout costs its limit even if it slept through it."""
        return max(self.time, self.request.limit) if self.status == "timeout" else self.time


class Configuration(NamedTuple):
    """A member with its parameters set. Its name is the algorithm of its runs."""

    name: str
    member: str
    parameters: Mapping[str, Any]


class Strategy(Protocol):
    """Chooses runs. A run is under way from when `ask` returns it until its result is told."""

    def ask(self, left: float) -> Request | None:
        """The next run, whose limit is at most `left` seconds.

        None means that no run should start before another has ended. With none under way, it ends the collecting.
        """

    def tell(self, result: Result) -> None:
        """Learn how a run ended. A later result for the same run replaces it, as when a vote finds it wrong."""


class InOrder:
    """The strategy that makes the given runs in their order, and leaves out those that do not fit the budget."""

    def __init__(self, requests: Iterable[Request]) -> None:
        self._waiting = deque(requests)
        self._under_way: set[RunKey] = set()

    def ask(self, left: float) -> Request | None:
        while self._waiting and self._waiting[0].limit > left:
            if self._under_way:  # They may end early, and so leave enough.
                return None
            self._waiting.popleft()
        if not self._waiting:
            return None
        self._under_way.add(self._waiting[0].key)
        return self._waiting.popleft()

    def tell(self, result: Result) -> None:
        self._under_way.discard(result.request.key)
