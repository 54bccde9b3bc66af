"""A few threads read the store at a time, and the rest queue.

With a hundred at once, they spend their time handing over the GIL and SQLAlchemy's locks. Then
calls take longer, more of them overlap, and the server never catches up.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic


class ReadLimiter:
    """A turn lapses, so that neither a long read nor one that waits for another holds up all."""

    def __init__(self, at_once: int = 2, lapse_seconds: float = 0.25) -> None:
        self._at_once = at_once
        self._lapse_seconds = lapse_seconds
        self._lapses_at: dict[int, float] = {}  # By thread.
        self._queue = threading.Lock()  # Only the first in it watches for a free turn.
        self._freed = threading.Condition()

    @contextmanager
    def take(self, *, ahead: bool = False) -> Iterator[None]:
        """Waits for a turn. A thread that has one already keeps it.

        The writer goes `ahead`, and takes no reader's place, since it mostly waits for the disk.
        """
        thread = threading.get_ident()
        if thread in self._lapses_at:
            yield
            return
        if ahead:
            with self._freed:
                self._lapses_at[thread] = -inf
        else:
            with self._queue:
                self._wait_for_a_turn(thread)
        try:
            yield
        finally:
            with self._freed:
                self._lapses_at.pop(thread, None)
                self._freed.notify()

    def let_lapse(self) -> None:
        """Frees this thread's place now, as it is about to wait for something else."""
        with self._freed:
            if (thread := threading.get_ident()) in self._lapses_at:
                self._lapses_at[thread] = -inf
                self._freed.notify()

    def _wait_for_a_turn(self, thread: int) -> None:
        with self._freed:
            while len(left := self._seconds_left()) >= self._at_once:
                self._freed.wait(min(left))
            self._lapses_at[thread] = monotonic() + self._lapse_seconds

    def _seconds_left(self) -> list[float]:
        now = monotonic()
        return [moment - now for moment in self._lapses_at.values() if moment > now]
