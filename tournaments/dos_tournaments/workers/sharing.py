"""Wrappers that share one pool of workers between its users, and count how busy it is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trio

from dos_referee.sitting import Sitting, SittingResult
from dos_tournaments.workers.interface import Workers


class TrialsFirst:
    """Lets tournaments and trials use the same cores.

    Trials have workers of their own, and each holds one of these back, but never the last.
    """

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._turns = trio.CapacityLimiter(self.capacity)
        self._trials = 0
        self._spare_cores = 0

    @property
    def capacity(self) -> int:
        return self._workers.capacity

    async def play(self, sitting: Sitting, on_games: Callable[[int], object]) -> SittingResult:
        async with self._turns:
            return await self._workers.play(sitting, on_games)

    @contextmanager
    def trial(self) -> Iterator[None]:
        self._count_trials(1)
        try:
            yield
        finally:
            self._count_trials(-1)

    def leave_a_core(self, spare: bool) -> None:
        self._spare_cores = 1 if spare else 0
        self._count_trials(0)

    def _count_trials(self, change: int) -> None:
        self._trials += change
        self._turns.total_tokens = max(self.capacity - self._trials - self._spare_cores, 1)


class OneAtATime:
    """A single worker's share of a pool."""

    capacity = 1

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._turn = trio.Lock()

    async def play(self, sitting: Sitting, on_games: Callable[[int], object]) -> SittingResult:
        async with self._turn:
            return await self._workers.play(sitting, on_games)


class CountedWorkers:
    """Tells how many workers are busy, wherever they are."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._sittings = 0  # In play, or waiting for a worker.

    @property
    def capacity(self) -> int:
        return self._workers.capacity

    @property
    def busy(self) -> int:
        return min(self._sittings, self.capacity)

    async def play(self, sitting: Sitting, on_games: Callable[[int], object]) -> SittingResult:
        self._sittings += 1
        try:
            return await self._workers.play(sitting, on_games)
        finally:
            self._sittings -= 1
