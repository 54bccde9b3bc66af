"""The server's own work. The store says what is to be done, so a restart takes it up again."""

import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import trio
from sqlmodel import col, select

from dos_proto.v1 import results_pb2
from dos_referee.errors import HostFault
from dos_referee.sandbox.process import Launcher
from dos_tournaments.errors import DatabaseDown, NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import challenges, ladders
from dos_tournaments.hosting.copying.search import Search
from dos_tournaments.hosting.software import Inventory
from dos_tournaments.hosting.timetable import Timetable
from dos_tournaments.hosting.trials import try_submission
from dos_tournaments.hosting.uploads import Uploads
from dos_tournaments.kinds import KINDS, kind_of
from dos_tournaments.kinds.base import Turn
from dos_tournaments.play.competition_ladder import play_ladder
from dos_tournaments.play.playing import play_tournament
from dos_tournaments.scheduling.challenges import whose_turn
from dos_tournaments.server.cleanup import Cleanup
from dos_tournaments.server.cores import Cores
from dos_tournaments.server.jobs import Job, Jobs, logged
from dos_tournaments.server.notifier import Notifier
from dos_tournaments.server.publisher import Publisher
from dos_tournaments.store.database import Changes
from dos_tournaments.store.leagues import IS_LEAGUE
from dos_tournaments.store.models import (
    UNDECIDED,
    Competition,
    Entry,
    Lead,
    MilestoneTeam,
    Notice,
    Stage,
    State,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.wording.results import role
from dos_tournaments.workers.sharing import OneAtATime

log = logging.getLogger(__name__)
T = TypeVar("T")
_TICK_SECONDS = 1
_REST_FOR_EACH_SECOND = 2  # Changes then share a look, and leave most of the time to the calls.
_ON_THE_SITE = {Competition, Tournament, Entry, Stage, MilestoneTeam}
# All that is written when a ladder takes a new version. In a rush, the site could never rest.
_A_LADDERS_ENTRIES = {Entry, Tournament}
_IN_THE_NEWS = {Team, Submission, Lead}
_FOLLOWED = {Competition, Team, Submission, Tournament}  # By ladders and challenges.


class Dispatcher:
    def __init__(
        self, folder: DataFolder, launcher: Launcher, cores: Cores, tasks: trio.Nursery
    ) -> None:
        self.folder = folder
        self.launcher = launcher
        self.cores = cores
        self.tasks = tasks
        self.token = trio.lowlevel.current_trio_token()
        self.uploads = Uploads()
        self.inventory = Inventory(folder.bundle_store, launcher)
        self.publisher = Publisher(folder.database, folder.path / "site")
        self.trials = Jobs("Submission", self._try, self._wake)
        self.tournaments = Jobs("Tournament", self._play, self._wake)
        self._ladders = Jobs("Ladder", self._play_ladder, self._wake)
        self._all_jobs = (self.trials, self.tournaments, self._ladders)
        self.searches: dict[Job, Search] = {}  # For similar entries. Calls start them.
        self._has_changes_to_follow = True
        self._tournament_is_running = False  # Unlike `tournaments`, this leaves out challenges.
        self._cleanup = Cleanup(folder, self.publisher)
        self._notifier = Notifier(folder)
        self._timetable = Timetable(folder.database, self.uploads)
        self._woken = trio.Event()
        self._database_is_down = False

    def wait_for(self, work: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        """Runs `work` under trio, and blocks the call's thread until it has the result."""
        return trio.from_thread.run(work, *arguments, trio_token=self.token)

    async def run(self) -> None:
        self.tasks.start_soon(self.publisher.run)
        self.tasks.start_soon(self._cleanup.run)
        self.tasks.start_soon(self._notifier.run)
        with self.folder.database.announcing(self._on_changes):
            while True:
                self._woken = trio.Event()
                began = trio.current_time()
                await self._look_for_work()
                with trio.move_on_after(_TICK_SECONDS):
                    await trio.sleep(_REST_FOR_EACH_SECOND * (trio.current_time() - began))
                    await self._woken.wait()
                    if self.uploads.rush:  # One look a tick is enough.
                        await trio.sleep_forever()

    async def stop_unwanted_work(self) -> None:
        """Ends once every job has stopped that the store no longer asks for."""
        running = list(map(set, self._all_jobs))
        wanted = await trio.to_thread.run_sync(self._work_to_do)
        for jobs, before, keys in zip(self._all_jobs, running, wanted, strict=True):
            await jobs.stop(before.difference(keys))

    async def erase(self, delete_rows: Callable[[], list[int]]) -> None:
        """Deletes rows, and wipes the disk. `delete_rows` gives the tournaments it disturbs."""
        async with self._cleanup.erasing:
            disturbed = await trio.to_thread.run_sync(delete_rows)
            # Or a worker could make a build after its removal. What goes on is started again.
            await self.tournaments.stop(disturbed)
            await self._ladders.stop(disturbed)
            await self.stop_unwanted_work()
            await self._stop_searches_of_erased_teams()
            try:
                await self._cleanup.finish_erasures()
            except (HostFault, OSError) as fault:
                raise NotNow(
                    "It is deleted, but not yet wiped from the disk. The server tries again every "
                    f"minute, and logs each failure. {fault}"
                ) from fault

    async def clear_withdrawn(self, disturbed: list[int]) -> None:
        """Clears a withdrawn version from the disk, once the ladders have stopped playing it."""
        await self._ladders.stop(disturbed)
        await self._cleanup.clear_withdrawn()

    async def _stop_searches_of_erased_teams(self) -> None:
        for job, search in self.searches.copy().items():
            if await trio.to_thread.run_sync(search.has_an_erased_team, self.folder.database):
                job.cancel()
                await job.ended.wait()

    def _on_changes(self, changes: Changes) -> None:
        """The store calls this after each write, in the thread that wrote."""
        self._timetable.outdate()
        if changes.tables & _FOLLOWED:
            self._has_changes_to_follow = True
        if changes.tables == _A_LADDERS_ENTRIES:
            self.publisher.outdate_soon()
        elif changes.tables & _ON_THE_SITE:
            self.publisher.outdate()
            self._notifier.outdate()
        elif changes.tables & _IN_THE_NEWS:
            self.publisher.outdate_news()
        self._wake()

    def _wake(self) -> None:
        with suppress(trio.RunFinishedError):
            self.token.run_sync_soon(lambda: self._woken.set())

    async def _look_for_work(self) -> None:
        self.cores.make_room(self.uploads.rush, bool(self.tournaments or self._ladders))
        with logged("Looking for work"), self._through_outages():
            workers = self.cores.for_tournaments.capacity
            await trio.to_thread.run_sync(self._timetable.start_what_is_due, workers)
            await trio.to_thread.run_sync(self._follow_changes)
            wanted = await trio.to_thread.run_sync(self._work_to_do)
            for jobs, keys in zip(self._all_jobs, wanted, strict=True):
                jobs.match(self.tasks, keys)
        if self.tournaments:  # Their progress is not announced.
            self.publisher.outdate_news()
        if not self._database_is_down:
            self.publisher.catch_up(self.tasks)

    @contextmanager
    def _through_outages(self) -> Iterator[None]:
        """Logs when the database goes down and when it is back, but not each look in between."""
        try:
            yield
        except DatabaseDown as fault:
            if not self._database_is_down:
                log.error("%s Work goes on when it is back.", fault)
            self._database_is_down = True
        else:
            if self._database_is_down:
                log.info("The database is back.")
            self._database_is_down = False

    def _follow_changes(self) -> None:
        if self._has_changes_to_follow:
            self._has_changes_to_follow = False
            try:
                ladders.keep_in_step(self.folder.database)
                challenges.cancel_unplayable(self.folder.database)
            except BaseException:
                self._has_changes_to_follow = True
                raise

    def _work_to_do(self) -> tuple[list[int], list[int], list[int]]:
        """The ids that each of `_all_jobs` should run. Challenges wait while a tournament plays."""
        with self.folder.database.read() as session:
            ready = col(Submission.state).in_(UNDECIDED), Submission.notice != Notice.FILES_LOST
            trials = session.exec(select(Submission.id).where(*ready)).all()
            query = select(Tournament).where(Tournament.state == State.RUNNING, ~IS_LEAGUE)
            running = session.exec(query.order_by(col(Tournament.id))).all()
        by_turn = {turn: [n for n in running if KINDS[n.kind].turn is turn] for turn in Turn}
        first, in_batches = [each.id for each in by_turn[Turn.AT_ONCE]], by_turn[Turn.IN_BATCHES]
        self._tournament_is_running = bool(first)
        to_play = first or whose_turn(
            {each.id: time.time() - each.started_at for each in by_turn[Turn.IN_SPARE_TIME]},
            self.tournaments,
            ladder_is_busy=any(not each.cause for each in in_batches),
            workers=self.cores.for_tournaments.capacity,
        )
        return sorted(trials), to_play, [each.id for each in in_batches]

    async def _try(self, key: int, job: Job) -> None:
        def read_team() -> int:
            with self.folder.database.read() as session:
                return session.exec(select(Submission.team_id).where(Submission.id == key)).one()

        team = await trio.to_thread.run_sync(read_team)
        async with self.cores.for_a_trial(team, key, job.queue_at) as workers:
            await try_submission(
                self.folder, self.launcher, workers, self.inventory, key, job.count, job.step
            )

    async def _play(self, key: int, job: Job) -> None:
        def read() -> tuple[results_pb2.Tournament, Turn]:
            with self.folder.database.read() as session:
                kind = kind_of(session, session.get_one(Tournament, key))
                return kind.describe(), kind.turn

        tournament, turn = await trio.to_thread.run_sync(read)
        played, workers = tournament.games_played, self.cores.for_tournaments
        job.count(played)
        if turn is Turn.IN_SPARE_TIME:
            workers = OneAtATime(workers)
        else:
            log.info(
                "Tournament %d: %s of %s, with %d bots and %d of %d games to play.",
                *(key, role(tournament), tournament.competition, len(tournament.bots)),
                *(tournament.games - played, tournament.games),
            )
        await play_tournament(self.folder.database, workers, key, job.count, job.step, played)
        log.info("%s %d: finished.", "Challenge" if tournament.challenger else "Tournament", key)

    async def _play_ladder(self, key: int, job: Job) -> None:
        """Plays a ladder, but begins no batch during a tournament. Its workers yield to trials."""

        def on_new_ratings() -> None:
            self.publisher.outdate_soon()
            self._notifier.outdate()

        await play_ladder(
            self.folder.database,
            self.cores.for_tournaments,
            key,
            lambda: not self._tournament_is_running,
            on_new_ratings,
        )
