"""Sharing the server's cores between uploads, trials, tournaments and remote games."""

from collections import Counter
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext

from dos_tournaments.errors import OverLimit
from dos_tournaments.server.trial_queue import TrialQueue
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.sharing import TrialsFirst

_REMOTE_GAMES_A_CORE = 4


class Cores:
    def __init__(self, for_tournaments: Workers, for_trials: Workers, shared: bool) -> None:
        """Takes the two sets of workers, which are not `shared` if a cluster plays tournaments."""
        self._trials_first = TrialsFirst(for_tournaments) if shared else None
        self._for_trials = for_trials
        self._trial_queue = TrialQueue(for_trials.capacity)
        self.for_tournaments = self._trials_first or for_tournaments
        self._remote_games: Counter[Hashable] = Counter()  # By caller.

    @asynccontextmanager
    async def for_a_trial(
        self, team: int, submission: int, on_place: Callable[[int], object]
    ) -> AsyncIterator[Workers]:
        async with self._trial_queue.turn(team, submission, on_place):
            with self._trials_first.trial() if self._trials_first else nullcontext():
                yield self._for_trials

    @contextmanager
    def for_a_remote_game(self, caller: Hashable) -> Iterator[None]:
        """Holds a table for a remote game, or refuses.

        A caller gets another only while it has fewer than are free, so some stay for others.
        """
        free = _REMOTE_GAMES_A_CORE * self._for_trials.capacity - self._remote_games.total()
        if free <= 0:
            raise OverLimit("All tables for remote games are taken. Try again in a moment.")
        if (held := self._remote_games[caller]) >= free:
            raise OverLimit(
                f"You have {held} of the server's remote games, and the rest are kept for other "
                "teams. Let one end."
            )
        self._remote_games[caller] += 1
        try:
            yield
        finally:
            self._remote_games -= Counter([caller])

    def make_room(self, rush: bool, tournaments_running: bool) -> None:
        """Holds back trials in a rush of uploads, which need a core and cannot wait."""
        taken = 0
        if rush:
            taken = 2 if tournaments_running and self._trials_first else 1
        self._trial_queue.resize(max(self._for_trials.capacity - taken, 0))
        if self._trials_first:
            self._trials_first.leave_a_core(rush)
