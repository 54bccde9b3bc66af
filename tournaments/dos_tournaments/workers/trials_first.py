"""Tournaments and trials on the same cores."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trio

from dos_referee.sitting import Sitting, SittingResult
from dos_tournaments.workers.interface import Workers


class TrialsFirst:
    """Trials have workers of their own, and each holds one of these back, but never the last."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._turns = trio.CapacityLimiter(self.capacity)
        self._trials = 0
        self._spare = False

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
        self._spare = spare
        self._count_trials(0)

    def _count_trials(self, change: int) -> None:
        self._trials += change
        self._turns.total_tokens = max(self.capacity - self._trials - self._spare, 1)
