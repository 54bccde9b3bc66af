"""Playing an author's league, until its ratings are precise or the games allowed are spent."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import inf

import trio
from sqlmodel import Session

from dos_referee.bundles.store import BundleLost
from dos_referee.errors import HostFault, ungrouped
from dos_tournaments.play.batches import LadderPlay
from dos_tournaments.play.ladder_entrants import Entrants
from dos_tournaments.play.sitting_player import SittingFailed, why_paused
from dos_tournaments.results import View
from dos_tournaments.scheduling.ladder_field import Player
from dos_tournaments.scheduling.matchmaker import Batch
from dos_tournaments.store import ladders, leagues
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Tournament
from dos_tournaments.workers.interface import Workers

# A league has no trials, so these guesses size a version's first batch.
_GAME_SECONDS = 0.05
_STARTUP_SECONDS = 0.1


class Ending(Enum):
    TOO_FEW = auto()  # For a table.
    PRECISE = auto()
    NO_CLOSE_OPPONENT = auto()  # For some version that is not precise.
    GAMES_SPENT = auto()


@dataclass(frozen=True)
class Progress:
    games: int  # Those of this run that have been rated.
    widest_margin: float


async def play_league(
    database: Database,
    workers: Workers,
    league: Tournament,
    precision: float,
    max_games: int | None,
    on_progress: Callable[[Progress], object],
    first: Collection[int] = (),
) -> Ending:
    """Plays the league, and says why it stopped.

    While any of the `first` entries needs games, each game has one of them in it.
    Raises HostFault if the machine keeps failing. What was played is kept, however it ends.
    """
    play = _League(database, workers, league, precision, max_games, on_progress, first)
    with play.scope, ungrouped(HostFault):
        await play.run()
    return play.ending


class _League(LadderPlay):
    def __init__(
        self,
        database: Database,
        workers: Workers,
        league: Tournament,
        precision: float,
        max_games: int | None,
        on_progress: Callable[[Progress], object],
        first: Collection[int],
    ) -> None:
        super().__init__(database, workers, league.id, league.rules["seats"])
        self.scope = trio.CancelScope()
        self.ending = Ending.PRECISE
        self._precision = precision
        self._max_deals = inf if max_games is None else max_games // self._seats
        self._deals_begun = 0
        self._games_before: int | None = None
        self._games = 0
        self._lost: set[str] = set()
        self._on_progress = on_progress
        self._first = set(first)

    def _entrants_in(self, session: Session, ladder: View) -> Entrants:
        """Reads each version as a team of its own, so that it can play the bot's other versions."""
        standings, lost = ladder.standings(), set(self._lost)
        self._games = standings.tournament.games_played
        lines = {line.entry: line for line in standings.standings}
        paces = leagues.seconds_a_game(session, ladder.id)
        entries = ladders.current_entries(session, ladder.id)
        present = [each.number for each in entries if each.bundle not in lost]
        return Entrants(
            [
                Player(n, n, lines[n], paces.get(n, _GAME_SECONDS), _STARTUP_SECONDS)
                for n in present
            ],
            {each.bundle: f"{each.name} v{each.version}" for each in entries},
            lost,
            self._precision,
            inf,
            {stage.number for stage in ladders.open_batches(session, ladder.id)},
            covariance=ladder.covariance(present),
        )

    def _may_resume(self, batch: Batch) -> bool:
        """Whether a batch may go on. It waits if it would take a short run's games from others."""
        fits = self._deals_begun + batch.deals <= self._max_deals
        if self._first and self._max_deals < inf and self._first.isdisjoint(batch.lineup):
            fits = False
        if fits:
            self._deals_begun += batch.deals
        return fits

    async def _next_batch(self) -> Batch | None:
        if self._lost != self._entrants.lost:  # Until the matchmaker knows who cannot play.
            return None
        versions, left = len(self._entrants.players), self._max_deals - self._deals_begun
        askers = self._matchmaker.in_need(self._first) or None
        now, workers = trio.current_time(), self._workers.capacity
        batch = self._matchmaker.next_batch(now, workers, askers=askers)
        if batch and left:
            # So that a few games reach each version, and several opponents.
            share = max(self._max_deals / versions, 1)
            batch = replace(batch, deals=int(min(batch.deals, share, left)))
            self._deals_begun += batch.deals
            return batch
        if self._is_idle:
            if versions < self._seats:
                self.ending = Ending.TOO_FEW
            elif batch:
                self.ending = Ending.GAMES_SPENT
            elif any(each.margin > self._precision for each in self._entrants.players):
                self.ending = Ending.NO_CLOSE_OPPONENT
            self.scope.cancel()
        return None

    async def _on_fault(self, batch: Batch, fault: BundleLost | SittingFailed) -> None:
        """The author may no longer have a version whose files are lost, so the rest play on."""
        if isinstance(fault, SittingFailed):
            raise HostFault(why_paused(fault, self._name_of, on_a_server=False)) from fault
        self._lost.add(fault.bundle)
        self._deals_begun -= batch.deals

    def _on_rated(self) -> None:
        if self._games_before is None:
            self._games_before = self._games
        widest = max((each.margin for each in self._entrants.players), default=inf)
        self._on_progress(Progress(self._games - self._games_before, widest))
