"""The uploads that are being stored: their turns to unpack, and whether they come in a rush."""

import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from math import inf

_RUSH_UPLOADS, _RUSH_SECONDS = 10, 10
_UNPACKED_AT_ONCE = 4  # Each can take the unpacked limit in disk.


class Uploads:
    def __init__(self) -> None:
        self._under_way: Counter[int] = Counter()
        self._latest = deque([-inf] * _RUSH_UPLOADS, _RUSH_UPLOADS)
        self._lock = threading.Lock()
        self._unpacking = threading.Semaphore(_UNPACKED_AT_ONCE)
        self._turns: defaultdict[Hashable, threading.Lock] = defaultdict(threading.Lock)

    @contextmanager
    def receiving(self, competition_id: int) -> Iterator[float]:
        """Gives the time at which an upload ended, and holds the final back until it is stored."""
        with self._lock:
            self._under_way[competition_id] += 1
            self._latest.append(time.monotonic())
        try:
            yield time.time()
        finally:
            with self._lock:
                self._under_way[competition_id] -= 1

    @contextmanager
    def turn_to_unpack(self, sender: Hashable) -> Iterator[None]:
        """Waits for a turn. A sender queues one upload at a time, so nobody waits behind many."""
        with self._lock:
            own_turn = self._turns[sender]
        with own_turn, self._unpacking:
            yield

    def under_way(self, competition_id: int) -> bool:
        return bool(self._under_way[competition_id])

    @property
    def rush(self) -> bool:
        return time.monotonic() - self._latest[0] < _RUSH_SECONDS
