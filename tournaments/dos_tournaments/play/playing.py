"""Playing a stored tournament to its end. `dos run` and the server both come here."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import trio

from dos_referee.bundles.store import BundleLost
from dos_referee.errors import HostFault, ungrouped
from dos_referee.sitting import Sitting
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.kinds import kind_of
from dos_tournaments.kinds.round_robin import RoundRobinKind
from dos_tournaments.play import lifecycle
from dos_tournaments.play.sitting_player import SittingPlayer, why_paused
from dos_tournaments.results import Results
from dos_tournaments.store import models, sittings, stages, tournaments
from dos_tournaments.store.database import Changes, Database
from dos_tournaments.store.models import RoundRobin, State, Tournament
from dos_tournaments.workers.interface import Workers

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.5
_TICK_SECONDS = 30  # A pause or a restart forgets at most so much of the time used.


async def play_tournament(
    database: Database,
    workers: Workers,
    tournament_id: int,
    on_games: Callable[[int], object],
    on_stage: Callable[[], object],
    counted: int = 0,
) -> None:
    """Play what is unplayed, and the further stages that its goal asks for.

    `on_games` gets each change in the number of games played, starting from `counted`. `on_stage`
    is called when the number of games to play has changed. If the machine keeps failing, this
    pauses the tournament and raises HostFault. If the database is down, it stays running.
    """
    stop = lifecycle.stop_running
    names, on_a_server = await trio.to_thread.run_sync(_names_of_bundles, database, tournament_id)
    player = SittingPlayer(database, workers, names.__getitem__)
    playing = _Playing(database, workers, player, tournament_id, on_games, on_stage, counted)
    try:
        while True:
            with ungrouped(HostFault):
                await play_within_budget(database, tournament_id, playing.play_unplayed)
            if not await trio.to_thread.run_sync(_add_next_stage, database, tournament_id):
                break
    except DatabaseDown:
        raise
    except HostFault as fault:
        reason = why_paused(fault, names.__getitem__, on_a_server)
        with suppress(HostFault):  # On a full disk even this may fail, and the reason matters more.
            await trio.to_thread.run_sync(stop, database, tournament_id, State.PAUSED, reason)
        details = str(fault).partition("\n")[2]
        raise HostFault(f"{reason}\n{details}".strip()) from fault
    await trio.to_thread.run_sync(stop, database, tournament_id, State.FINISHED)


def _names_of_bundles(database: Database, tournament_id: int) -> tuple[dict[str, str], bool]:
    """Gives the names that go with each bundle, and whether the tournament is a competition's."""
    with database.read() as session:
        tournament = session.get_one(Tournament, tournament_id)
        names: dict[str, list[str]] = {}
        for entry in tournaments.entries_of(session, tournament_id):
            names.setdefault(entry.bundle, []).append(entry.name)
    joined = {bundle: " and ".join(each) for bundle, each in names.items()}
    return joined, tournament.competition_id is not None


def _add_next_stage(database: Database, tournament_id: int) -> bool:
    with database.read() as session:
        if not kind_of(session, session.get_one(Tournament, tournament_id)).may_go_on():
            return False
    standings = Results(database).standings(tournament_id)  # No writer waits for this fit.
    with database.write() as session:
        kind = kind_of(session, session.get_one(Tournament, tournament_id))
        return kind.add_next_stage(standings)


@dataclass
class _InPlay:
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    games: int = 0  # Played, but not yet stored.


class _Playing:
    """Hands out sittings and counts games, while the host may drop entries or bring them back."""

    def __init__(
        self,
        database: Database,
        workers: Workers,
        player: SittingPlayer,
        tournament_id: int,
        on_games: Callable[[int], object],
        on_stage: Callable[[], object],
        counted: int,
    ) -> None:
        self._database = database
        self._player = player
        self._id = tournament_id
        self._on_games = on_games
        self._on_stage = on_stage
        self._counted = counted
        self._size: tuple[int, int] | None = None  # The stages and games that were announced.
        self._window = _Window(workers)
        self._in_play: dict[int, _InPlay] = {}
        self._held_up: dict[int, BundleLost] = {}
        # Held to save or to count. A queue of saves would also take all of trio's threads.
        self._storing = trio.Lock()
        self._teams_changed = trio.Event()
        self._pages_are_stale = False
        self._token = trio.lowlevel.current_trio_token()

    async def play_unplayed(self) -> None:
        """A lost bundle holds up only its own sittings, and is raised once the rest are played."""
        with self._database.announcing(self._on_changes):
            async with trio.open_nursery() as watching:
                await self._catch_up()
                watching.start_soon(self._watch)
                # Again, since a disqualification that is undone gives sittings back.
                while await self._hand_out():
                    pass
                watching.cancel_scope.cancel()
        await self._catch_up()
        if self._held_up:
            raise next(iter(self._held_up.values()))

    async def _hand_out(self) -> bool:
        """Plays the sittings that are unplayed. False if there were none."""
        any_played = self._pages_are_stale = False
        unplayed = self._not_begun()
        async with trio.open_nursery() as tasks:
            while work := await trio.to_thread.run_sync(next, unplayed, None):
                number, sitting = work
                any_played = True
                await self._window.enter()
                if self._pages_are_stale:
                    self._window.leave()
                    self._pages_are_stale = False
                    unplayed = self._not_begun()
                    continue
                self._in_play[number] = _InPlay()
                tasks.start_soon(self._play, number, sitting)
        return any_played

    def _not_begun(self) -> Iterator[tuple[int, Sitting]]:
        begun = {*self._in_play, *self._held_up}
        unplayed = sittings.unplayed_sittings(self._database, self._id)
        return (work for work in unplayed if work[0] not in begun)

    async def _play(self, number: int, sitting: Sitting) -> None:
        in_play = self._in_play[number]

        def count(games: int) -> None:
            if not in_play.scope.cancel_called:
                in_play.games += games
                self._count(games)

        try:
            with in_play.scope:
                result = await self._player.play(sitting, count)
                async with self._storing:
                    save = partial(sittings.save_sitting, self._database, self._id, number, result)
                    await trio.to_thread.run_sync(save)
                    in_play.games = 0
        except BundleLost as loss:
            self._held_up[number] = loss
            count(-in_play.games)
        finally:
            del self._in_play[number]
            self._window.leave()

    def _count(self, games: int) -> None:
        self._counted += games
        self._on_games(games)

    def _on_changes(self, changes: Changes) -> None:
        """The store calls this after each write, in the thread that wrote."""
        if models.Team in changes.tables:
            with suppress(trio.RunFinishedError):
                self._token.run_sync_soon(lambda: self._teams_changed.set())

    async def _watch(self) -> None:
        while True:
            await self._teams_changed.wait()
            self._teams_changed = trio.Event()
            await self._catch_up()

    async def _catch_up(self) -> None:
        """Stops the sittings that were dropped, and counts the games anew."""

        def read(begun: set[int]) -> tuple[set[int], tuple[int, int], int]:
            with Results(self._database).snapshot() as snapshot:
                now = snapshot.view(self._id).description
                dropped = sittings.played_among(snapshot.session, self._id, begun)
                return dropped, (len(now.stages), now.games), now.games_played

        async with self._storing:
            self._pages_are_stale = True
            begun = {*self._in_play, *self._held_up}
            dropped, size, stored = await trio.to_thread.run_sync(read, begun)
            for number in dropped:
                self._held_up.pop(number, None)
                if stopped := self._in_play.get(number):
                    stopped.scope.cancel()
                    stopped.games = 0
            unstored = sum(each.games for each in self._in_play.values())
            self._count(stored + unstored - self._counted)
        if size != self._size:
            self._size = size
            self._on_stage()


class _Window:
    """Bounds the sittings in memory: one for each worker, and some so none waits for a save."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._inside = 0
        self._one_left = trio.Event()

    async def enter(self) -> None:
        while self._inside > self._workers.capacity * 5 // 4:
            self._one_left = trio.Event()
            with trio.move_on_after(_LOOK_SECONDS):  # Workers may have joined.
                await self._one_left.wait()
        self._inside += 1

    def leave(self) -> None:
        self._inside -= 1
        self._one_left.set()


async def play_within_budget(
    database: Database, tournament_id: int, play: Callable[[], Awaitable[None]]
) -> None:
    """Runs `play` to its end. If the time runs out, that is on a schedule that was cut short."""

    def read_budget() -> float | None:
        with database.read() as session:
            row = session.get(RoundRobin, tournament_id)
            return row.seconds_left if row else None

    def store_budget(seconds: float) -> None:
        with database.write(announce=False) as session:
            session.get_one(RoundRobin, tournament_id).seconds_left = seconds

    def close_budget() -> None:
        with database.write() as session:
            kind = RoundRobinKind(session, session.get_one(Tournament, tournament_id))
            if kind.close_time_budget():
                deals = stages.deals_in(session, tournament_id)
                log.info(
                    "Tournament %d: its time ran out, so it has %d deals.", tournament_id, deals
                )

    async def count_down(seconds: float, playing: trio.CancelScope) -> None:
        end = trio.current_time() + seconds
        while trio.current_time() + _TICK_SECONDS < end:
            await trio.sleep(_TICK_SECONDS)
            await trio.to_thread.run_sync(store_budget, max(end - trio.current_time(), 0))
        await trio.sleep_until(end)
        playing.cancel()

    if (seconds := await trio.to_thread.run_sync(read_budget)) is not None:
        async with trio.open_nursery() as tasks:
            tasks.start_soon(count_down, seconds, tasks.cancel_scope)
            await play()
            tasks.cancel_scope.cancel()
        # No sitting is in play now, so none can be stored under a number that is given again.
        await trio.to_thread.run_sync(close_budget)
    await play()
