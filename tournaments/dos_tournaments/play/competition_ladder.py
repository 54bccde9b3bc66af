"""Playing a competition's ladder, for as long as the server runs."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf

import trio
from sqlmodel import Session

from dos_proto.v1 import results_pb2
from dos_referee.bundles.store import BundleLost
from dos_referee.errors import HostFault, ungrouped
from dos_tournaments.play import lifecycle
from dos_tournaments.play.batches import LadderPlay
from dos_tournaments.play.ladder_entrants import (
    Entrants,
    have_changed,
    more_may_come,
    read_entrants,
)
from dos_tournaments.play.ladder_suspects import Suspects
from dos_tournaments.play.sitting_player import SittingFailed
from dos_tournaments.results import Results, View
from dos_tournaments.scheduling.matchmaker import Batch
from dos_tournaments.store import ladders
from dos_tournaments.store.database import Changes, Database
from dos_tournaments.store.models import Cause, Competition, Entry, Submission, Team, Tournament
from dos_tournaments.workers.interface import Workers

log = logging.getLogger(__name__)

_FAULT_SECONDS = 30
# A sitting may take this many times as long as expected, and these seconds more.
_OVERRUN, _GRACE_SECONDS = 3, 5


async def play_ladder(
    database: Database,
    workers: Workers,
    ladder_id: int,
    may_play: Callable[[], bool],
    on_rated: Callable[[], object],
) -> None:
    """Plays until cancelled. No batch begins unless `may_play`. `on_rated` follows each change."""
    ladder = await trio.to_thread.run_sync(Results(database).tournament, ladder_id)
    with ungrouped(HostFault):
        await _CompetitionLadder(database, workers, ladder, may_play, on_rated).run()


class _CompetitionLadder(LadderPlay):
    def __init__(
        self,
        database: Database,
        workers: Workers,
        ladder: results_pb2.Tournament,
        may_play: Callable[[], bool],
        on_change: Callable[[], object],
    ) -> None:
        super().__init__(database, workers, ladder.id, ladder.rules.seats)
        self._cause = Cause.NONE  # As it is stored. Each rating reads it again.
        self._may_play = may_play
        self._on_change = on_change
        self._halted_until = -inf
        self._suspects = Suspects()
        self._unfit: frozenset[int] = frozenset()  # Earlier versions that forfeited.
        self._token = trio.lowlevel.current_trio_token()

    async def run(self) -> None:
        with self._database.announcing(self._on_writes):
            await super().run()

    def _entrants_in(self, session: Session, ladder: View) -> Entrants:
        return read_entrants(session, ladder, self._unfit)

    async def _next_batch(self) -> Batch | None:
        if trio.current_time() <= self._halted_until:
            return None
        if check := self._next_check():  # Whatever the obstacle, since batches wait for it.
            return check
        if obstacle := self._obstacle():
            await self._explain(obstacle)
            return None
        now, left_out = trio.current_time(), self._suspects.entries
        if batch := self._matchmaker.next_batch(now, self._workers.capacity, left_out):
            await self._explain(Cause.NONE)
        elif self._is_idle:
            await self._explain(Cause.PRECISE)
        return batch

    def _next_check(self) -> Batch | None:
        while (entry := self._suspects.next_to_check()) is not None:
            if check := self._matchmaker.check_of(entry, self._suspects.entries):
                self._suspects.begin_check(check)
                return check
            self._unfit |= {entry}
            self._suspects.decide(entry, works=False)
        return None

    def _seconds_allowed(self, batch: Batch) -> float:
        """A sitting's time. No batch is shorter than one deal, so only the clocks bound that."""
        if batch.deals == 1:
            return inf
        return _OVERRUN * self._matchmaker.sitting_seconds(batch) + _GRACE_SECONDS

    async def _may_count(self, number: int, batch: Batch) -> bool:
        def read() -> ladders.Forfeits:
            with self._database.read() as session:
                return ladders.forfeits_in(session, self._id, number)

        def rest(entry: int) -> None:
            with self._database.write() as session:
                ladder = session.get_one(Tournament, self._id)
                lifecycle.rest_entry(session, ladder, entry, forfeits.reasons[entry])

        forfeits = await trio.to_thread.run_sync(read)
        suspects, broken = self._suspects.take_in(batch, forfeits)
        if broken is not None:
            await trio.to_thread.run_sync(rest, broken)
            self._suspects.decide(broken, works=False)
        self._moved.set()
        for suspect in suspects:
            await suspect.decided.wait()
        return all(suspect.works for suspect in suspects)

    def _on_over(self, batch: Batch) -> None:
        self._suspects.end_check(batch)

    def _obstacle(self) -> Cause:
        if time.time() > self._entrants.deadline:
            return Cause.DEADLINE
        if len(self._entrants.players) < self._seats:
            return Cause.TOO_FEW_ENTRIES
        return Cause.NONE if self._may_play() else Cause.TOURNAMENT_FIRST

    async def _on_fault(self, batch: Batch, fault: BundleLost | SittingFailed) -> None:
        """Another batch is as good, so one that cannot be played holds nobody up for long."""
        if isinstance(fault, SittingFailed):
            names = ", ".join(dict.fromkeys(map(self._name_of, fault.bundles)))
            failed = f"The machine kept failing at a sitting of {names}, and nothing was scored."
            log.error("Ladder %d: %s Check it with `dos doctor`. %s", self._id, failed, fault)
            self._matchmaker.put_back(batch, trio.current_time())
            self._halted_until = trio.current_time() + _FAULT_SECONDS
            await self._explain(
                Cause.OTHER, f"{failed} It tries again, and the host's log says more."
            )

    def _on_rated(self) -> None:
        self._cause = self._entrants.cause  # A change of entries clears it.
        self._on_change()

    def _on_writes(self, changes: Changes) -> None:
        """The store calls this after each write, in the thread that wrote."""
        if changes.tables & {Competition, Tournament, Entry, Team} or (
            self._entrants.lost and Submission in changes.tables
        ):
            with suppress(trio.RunFinishedError):
                self._token.run_sync_soon(lambda: self._stale.set())

    async def _explain(self, cause: Cause, fault: str = "") -> None:
        """Stores why it rests. A team that waits for its rating then gives up, so not too soon."""
        entrants = self._entrants

        def explain(session: Session, ladder: Tournament) -> bool:
            if cause in (Cause.TOO_FEW_ENTRIES, Cause.PRECISE) and have_changed(
                session, ladder, entrants
            ):
                return False
            if cause == Cause.TOO_FEW_ENTRIES and more_may_come(session, ladder):
                return False
            lifecycle.explain_rest(ladder, cause, fault)
            return True

        if (cause != self._cause or fault != "") and await self._write(explain):
            self._cause = cause
            self._on_change()
