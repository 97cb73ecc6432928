"""A runner with a simulated clock, for testing strategies without processes."""

import heapq
import itertools

from alors.collecting.strategy import Result


class SimulatedRunner:
    """`seconds(request)` is the time that a run would need. Runs end in the order of the clock."""

    overrun = 0.0

    def __init__(self, seconds, slots=1):
        self.seconds = seconds
        self.slots = slots
        self.spent = 0.0
        self.clock = 0.0
        self.results = []
        self._ends = []
        self._count = itertools.count()

    def start(self, request):
        needed = self.seconds(request)
        result = Result(request, "ok" if needed <= request.limit else "timeout", min(needed, request.limit))
        heapq.heappush(self._ends, (self.clock + result.time, next(self._count), result))
        assert len(self._ends) <= self.slots

    def wait(self):
        self.clock, _, result = heapq.heappop(self._ends)
        self.spent += result.cost
        self.results.append(result)
        return [result]
