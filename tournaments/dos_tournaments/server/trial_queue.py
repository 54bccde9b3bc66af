"""The order in which submissions get the workers for trials, so that no team can hold them all."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import trio


@dataclass(eq=False)
class _Trial:
    team: int
    submission: int
    arrived_at: float
    on_place: Callable[[int], object]
    may_start: trio.Event = field(default_factory=trio.Event)


class TrialQueue:
    """The queue of trials, in which each team has one trial at a time.

    A team's next trial counts as arriving later, the longer its last one took. So first come is
    first served, but a team whose builds sleep lets the others go ahead.
    """

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._waiting: list[_Trial] = []
        self._busy_teams: set[int] = set()
        self._not_before: dict[int, float] = {}  # By team.

    def resize(self, workers: int) -> None:
        if workers != self._workers:
            self._workers = workers
            self._admit()

    @asynccontextmanager
    async def turn(
        self, team: int, submission: int, on_place: Callable[[int], object]
    ) -> AsyncIterator[None]:
        """Waits for a worker.

        `on_place` hears the place: 1 when it is next, and 0 once it starts.
        """
        trial = _Trial(team, submission, trio.current_time(), on_place)
        self._waiting.append(trial)
        self._admit()
        started_at = None
        try:
            await trial.may_start.wait()
            started_at = trio.current_time()
            yield
        finally:
            if trial.may_start.is_set():
                self._busy_teams.remove(team)
            else:
                self._waiting.remove(trial)
            if started_at is not None:
                now = trio.current_time()
                self._not_before[team] = now + (now - started_at)
            self._admit()

    def _admit(self) -> None:
        self._waiting.sort(key=self._order)
        for trial in list(self._waiting):
            if len(self._busy_teams) < self._workers and trial.team not in self._busy_teams:
                self._busy_teams.add(trial.team)
                self._waiting.remove(trial)
                trial.on_place(0)
                trial.may_start.set()
        for place, trial in enumerate(sorted(self._waiting, key=self._order), 1):
            trial.on_place(place)

    def _order(self, trial: _Trial) -> tuple[bool, float, int]:
        counts_from = max(trial.arrived_at, self._not_before.get(trial.team, trial.arrived_at))
        return trial.team in self._busy_teams, counts_from, trial.submission
