"""The slots of a solver, which its calls borrow."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from alors.errors import InputError
from alors.running.supervisor import Cancellation
from alors.solving.slots import Slot


class SlotPool:
    """It grows to as many slots as calls have needed at once."""

    def __init__(self, new_slot: Callable[[], Slot]) -> None:
        self._new_slot = new_slot
        self._idle: list[Slot] = []
        self._calls: set[Cancellation] = set()
        self._changed = threading.Condition()
        self.is_closed = False

    @contextmanager
    def lending(self, count: int, call: Cancellation) -> Iterator[list[Slot]]:
        """Closing the pool sets `call`, and waits for the slots to come back."""
        slots: list[Slot] = []
        try:
            with self._changed:
                if self.is_closed:
                    raise InputError("the solver is closed")
                self._calls.add(call)
                slots += [self._idle.pop() if self._idle else self._new_slot() for _ in range(count)]
            yield slots
        finally:
            with self._changed:
                self._idle += reversed(slots)
                self._calls.discard(call)
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self.is_closed = True
            for call in self._calls:
                call.set()
            self._changed.wait_for(lambda: not self._calls)
            while self._idle:
                self._idle.pop().close()
