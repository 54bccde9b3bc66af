"""Playing a ladder: batch after batch, while its entries come and go.

`scheduling/matchmaker.py` chooses each batch. Here it is stored, played and counted.
`competition_ladder.py` and `league.py` have the two kinds.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import TypeVar

import trio
from sqlmodel import Session

from dos_referee.bundles.store import BundleLost
from dos_referee.errors import HostFault, ungrouped
from dos_referee.sitting import Sitting
from dos_tournaments.play.ladder_entrants import Entrants
from dos_tournaments.play.sitting_player import SittingFailed, SittingPlayer
from dos_tournaments.results import Results, View
from dos_tournaments.scheduling.matchmaker import Batch, Matchmaker, Usage
from dos_tournaments.store import ladders, sittings, tournaments
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Entry, Stage, Tournament
from dos_tournaments.workers.interface import Workers

T = TypeVar("T")
_LOOK_SECONDS = 1  # At the clock, at the workers, and at whether tournaments still hold them.
_REST_FOR_EACH_RATING_SECOND = 4  # So rating takes about a fifth of a core.
_LEAST_REST_SECONDS = 0.25
_MOST_REST_SECONDS = 8  # A rating is slow on a crowded machine, and new versions wait for two.


@dataclass
class _InPlay:
    batch: Batch
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    overrun: trio.CancelScope = field(default_factory=trio.CancelScope)  # Around its sittings.


class LadderPlay(ABC):
    """What all ladders do alike. Each kind says who is on it, and when its next batch may begin."""

    def __init__(self, database: Database, workers: Workers, ladder_id: int, seats: int) -> None:
        self._database = database
        self._workers = workers
        self._id = ladder_id
        self._seats = seats
        self._entrants = Entrants([], {}, set(), inf, inf, set())
        self._player = self._new_player()
        self._matchmaker = Matchmaker(self._seats)
        self._in_play: dict[int, _InPlay] = {}  # By the batch's number.
        self._unrated: list[Batch] = []
        self._sittings = 0  # That wait or play.
        self._one_writer = trio.CapacityLimiter(1)  # Or saves would take all of trio's threads.
        self._stale, self._moved = trio.Event(), trio.Event()

    async def run(self) -> None:
        """Plays and rates batches until it is cancelled."""
        # Play may have stopped between a batch's end and its rating.
        await self._write(lambda _, ladder: tournaments.mark_changed(ladder))
        await self._rate()
        async with trio.open_nursery() as tasks:
            for stage, batch in await trio.to_thread.run_sync(self._interrupted_batches):
                if self._may_resume(batch):
                    self._matchmaker.begin(batch, trio.current_time())
                    await self._start(tasks, stage, batch)
            tasks.start_soon(self._keep_rating)
            while True:
                self._moved = trio.Event()
                await self._fill_workers(tasks)
                with trio.move_on_after(_LOOK_SECONDS):
                    await self._moved.wait()

    @abstractmethod
    def _entrants_in(self, session: Session, ladder: View) -> Entrants:
        """Reads who is on it now. `session` is of the same snapshot as the view."""

    @abstractmethod
    async def _next_batch(self) -> Batch | None:
        """Chooses the next batch, or None if none is to begin at present."""

    @abstractmethod
    async def _on_fault(self, batch: Batch, fault: BundleLost | SittingFailed) -> None:
        """Hears that a batch could not be played, and has been abandoned."""

    @abstractmethod
    def _on_rated(self) -> None:
        """Hears that the entrants have just been read again."""

    def _may_resume(self, batch: Batch) -> bool:
        return True

    def _seconds_allowed(self, batch: Batch) -> float:
        """How long each of its sittings may take before the batch is abandoned."""
        return inf

    async def _may_count(self, number: int, batch: Batch) -> bool:
        """Whether a batch counts, once all its games are stored. If not, it is abandoned."""
        return True

    def _on_over(self, batch: Batch) -> None:
        """Hears that a batch has ended in whatever way, or could not begin."""
        return

    # Choosing and playing batches

    @property
    def _is_idle(self) -> bool:
        return not (self._in_play or self._unrated)

    async def _fill_workers(self, tasks: trio.Nursery) -> None:
        """Begins batches until a sitting is waiting, so that no worker idles during a save."""
        while self._sittings <= self._workers.capacity and (batch := await self._next_batch()):
            self._matchmaker.begin(batch, trio.current_time())
            if stage := await self._write(ladders.add_batch, batch):
                await self._start(tasks, stage, batch)
            else:  # An entry has left, which the next rating will show.
                self._matchmaker.drop(batch)
                self._on_over(batch)
                self._stale.set()
                return

    async def _start(self, tasks: trio.Nursery, stage: Stage, batch: Batch) -> None:
        unplayed = await trio.to_thread.run_sync(self._unplayed_sittings, stage)
        self._in_play[stage.number] = _InPlay(batch)
        self._sittings += len(unplayed)
        tasks.start_soon(self._play_batch, stage.number, unplayed)

    async def _play_batch(
        self, number: int, unplayed: list[tuple[int, list[int], Sitting]]
    ) -> None:
        in_play, used, counts = self._in_play[number], defaultdict[int, Usage](Usage), False

        allowed = self._seconds_allowed(in_play.batch)

        async def play(place: int, entries: list[int], sitting: Sitting) -> None:
            def on_games(games: int) -> None:
                if not games:  # It has a worker now. Waiting for one is not its bots' doing.
                    in_time.deadline = trio.current_time() + allowed

            try:
                with trio.CancelScope() as in_time:
                    result = await self._player.play(sitting, on_games)
            finally:
                self._sittings -= 1
                self._moved.set()
            if in_time.cancelled_caught:
                self._stop_for_overrunning(in_play)
                return
            for entry, report in zip(entries, result.seats, strict=True):
                used[entry] += Usage(
                    len(sitting.deals), report.wall_seconds, 1, report.slowest_startup
                )
            save = partial(sittings.save_sitting, self._database, self._id, place, result)
            await trio.to_thread.run_sync(save, limiter=self._one_writer)

        try:
            with in_play.scope, ungrouped(HostFault):
                with in_play.overrun:
                    async with trio.open_nursery() as playing:
                        for work in unplayed:
                            playing.start_soon(play, *work)
                if not in_play.overrun.cancel_called and await self._may_count(
                    number, in_play.batch
                ):
                    counts = await self._write(ladders.end_batch, number)
                else:
                    await self._write(ladders.abandon_batch, number)
        except (BundleLost, SittingFailed) as fault:
            await self._write(ladders.abandon_batch, number)
            await self._on_fault(in_play.batch, fault)
        del self._in_play[number]
        self._on_over(in_play.batch)
        self._matchmaker.charge(in_play.batch, used, trio.current_time())
        if counts:
            self._unrated.append(in_play.batch)
        else:
            self._matchmaker.drop(in_play.batch)
        self._stale.set()

    def _stop_for_overrunning(self, late: _InPlay) -> None:
        """Stops a batch and its bots' other long ones, or each would hold the workers in turn."""
        late.overrun.cancel()
        self._matchmaker.overran(late.batch)
        for other in self._in_play.values():
            if other.batch.deals > 1 and set(other.batch.lineup) & set(late.batch.lineup):
                other.overrun.cancel()

    # Rating

    async def _keep_rating(self) -> None:
        while True:
            await self._stale.wait()
            began = trio.current_time()
            await self._rate()
            took = trio.current_time() - began
            rest = max(_REST_FOR_EACH_RATING_SECOND * took, _LEAST_REST_SECONDS)
            await trio.sleep(min(rest, _MOST_REST_SECONDS))

    async def _rate(self) -> None:
        self._stale = trio.Event()
        ended, begun, lost = list(self._unrated), set(self._in_play), self._entrants.lost
        if ended:  # Until now, readers were given the last ratings, so that they cost no new fit.
            await self._write(lambda _, ladder: tournaments.mark_changed(ladder))
        self._entrants = entrants = await trio.to_thread.run_sync(self._read_entrants)
        del self._unrated[: len(ended)]
        self._matchmaker.update(entrants.players, entrants.precision, ended, entrants.covariance)
        for number in begun - self._entrants.open_batches:
            if abandoned := self._in_play.get(number):
                abandoned.scope.cancel()
        if lost - self._entrants.lost:
            self._player = self._new_player()  # It has forgotten which files were missing.
        self._moved.set()
        self._on_rated()

    def _new_player(self) -> SittingPlayer:
        return SittingPlayer(self._database, self._workers, self._name_of)

    def _name_of(self, bundle: str) -> str:
        return self._entrants.names.get(bundle, "An earlier version")

    # The store

    async def _write(self, change: Callable[..., T], *arguments: object) -> T:
        """Calls `change` with a session and the ladder. Nobody else has to act on these writes."""

        def write() -> T:
            with self._database.write(announce=False) as session:
                return change(session, session.get_one(Tournament, self._id), *arguments)

        return await trio.to_thread.run_sync(write, limiter=self._one_writer)

    def _read_entrants(self) -> Entrants:
        with Results(self._database).snapshot() as snapshot:
            return self._entrants_in(snapshot.session, snapshot.view(self._id))

    def _interrupted_batches(self) -> list[tuple[Stage, Batch]]:
        """The batches that were in play. Their secrets are closed, so they can be finished."""
        with self._database.read() as session:
            return [
                (stage, Batch(tuple(ladders.sittings_of(session, stage)[0].seats), stage.deals))
                for stage in ladders.open_batches(session, self._id)
            ]

    def _unplayed_sittings(self, stage: Stage) -> list[tuple[int, list[int], Sitting]]:
        """The batch's unplayed sittings, each with its number and its entries."""
        with self._database.read() as session:
            ladder, rows = (
                session.get_one(Tournament, self._id),
                ladders.sittings_of(session, stage),
            )
            seated = [session.get_one(Entry, (self._id, n)) for n in rows[0].seats]
        bundles = {entry.number: entry.bundle for entry in seated}
        params = {entry.number: entry.params for entry in seated}
        return [
            (row.number, row.seats, sittings.to_play(ladder, row, stage.secret, bundles, params))
            for row in rows
            if not row.played
        ]
