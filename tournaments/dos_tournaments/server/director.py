"""The server's own work. The store says what is to be done, so a restart takes it up again."""

import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from math import inf

import trio
from sqlmodel import col, select

from dos_proto.v1.competition_pb2 import Settings, Software
from dos_referee.bundles.packages import environment
from dos_referee.errors import UserError
from dos_referee.sandbox.process import Launcher
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.folder import DataFolder
from dos_tournaments.play import play_tournament
from dos_tournaments.results import Results
from dos_tournaments.server import planning
from dos_tournaments.server.caretaker import Caretaker
from dos_tournaments.server.jobs import Job, Jobs, logged
from dos_tournaments.server.software import language_versions, software_in
from dos_tournaments.server.trials import try_submission
from dos_tournaments.site.writer import SiteWriter
from dos_tournaments.store.models import UNDECIDED, Competition, State, Submission, Tournament
from dos_tournaments.workers.behind_trials import BehindTrials
from dos_tournaments.workers.interface import Workers

log = logging.getLogger(__name__)
_TICK_SECONDS = 1
_RUSH_UPLOADS, _RUSH_SECONDS = 10, 10


class Director:
    def __init__(
        self,
        folder: DataFolder,
        launcher: Launcher,
        workers: Workers,
        trial_workers: Workers,
        same_cores: bool,
    ) -> None:
        self.folder = folder
        self.launcher = launcher
        self.token = trio.lowlevel.current_trio_token()
        self.site = folder.path / "site"
        self.site_writer = SiteWriter(folder.database, self.site)
        self.caretaker = Caretaker(folder, self._republish)
        self.trials = Jobs("Submission", self._try, self.wake)
        self.tournaments = Jobs("Tournament", self._play, partial(self.wake, site=True))
        self._trial_workers = trial_workers
        self._trial_turns = trio.CapacityLimiter(trial_workers.capacity)
        self._behind_trials = BehindTrials(workers) if same_cores else None
        self.workers = self._behind_trials or workers
        self.remote_turns = trio.CapacityLimiter(4 * trial_workers.capacity)
        self._changed = trio.Event()
        self._site_is_stale = True
        self.results_version = object()  # Another one whenever published results may have changed.
        self._database_is_down = False
        self._languages: dict[str, str] = {}
        self._uploads: Counter[int] = Counter()
        self._latest_uploads = deque([-inf] * _RUSH_UPLOADS, _RUSH_UPLOADS)
        self._uploads_lock = threading.Lock()
        self._complaints: dict[int, str] = {}

    def wake(self, *, site: bool = False) -> None:
        """Call this, from any thread, after changing the store."""
        if site:
            self._site_is_stale = True
            self.results_version = object()
        with suppress(trio.RunFinishedError):
            self.token.run_sync_soon(lambda: self._changed.set())

    @contextmanager
    def receiving(self, competition_id: int) -> Iterator[float]:
        """Gives the time at which an upload ended, and holds the final back until it is stored."""
        with self._uploads_lock:
            self._uploads[competition_id] += 1
            self._latest_uploads.append(time.monotonic())
        try:
            yield time.time()
        finally:
            with self._uploads_lock:
                self._uploads[competition_id] -= 1

    def is_receiving(self, competition_id: int) -> bool:
        return bool(self._uploads[competition_id])

    async def software(self, settings: Settings) -> Software:
        self._languages = self._languages or await language_versions(self.launcher)
        folder = await trio.to_thread.run_sync(environment, self.folder.shelf, settings.packages)
        return software_in(folder, self._languages)

    async def run(self, tasks: trio.Nursery) -> None:
        tasks.start_soon(self.caretaker.run)
        while True:
            self._changed = trio.Event()
            self._make_room_in_a_rush()
            with logged("Looking for work"), self._through_outages():
                await trio.to_thread.run_sync(self._start_what_is_due)
                trials, tournaments = await trio.to_thread.run_sync(self._work_to_do)
                self.trials.match(tasks, trials)
                self.tournaments.match(tasks, tournaments)
            if self._site_is_stale and not self._database_is_down:
                self._site_is_stale = False
                tasks.start_soon(self._publish)
            with trio.move_on_after(_TICK_SECONDS):
                await self._changed.wait()
                if self._in_a_rush:  # One look a tick is enough.
                    await trio.sleep_forever()

    def _make_room_in_a_rush(self) -> None:
        """Taking uploads matters more than trying them, and needs a core. A trial can wait."""
        taken = 1 + bool(self.tournaments and self._behind_trials) if self._in_a_rush else 0
        self._trial_turns.total_tokens = max(self._trial_workers.capacity - taken, 0)
        if self._behind_trials:
            self._behind_trials.leave_a_core(self._in_a_rush)

    @property
    def _in_a_rush(self) -> bool:
        return time.monotonic() - self._latest_uploads[0] < _RUSH_SECONDS

    @contextmanager
    def _through_outages(self) -> Iterator[None]:
        """The log gets the start and the end of one, and not each look in between."""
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

    def _start_what_is_due(self) -> None:
        with self.folder.database.read() as session:
            competitions = session.exec(select(Competition.id)).all()
        for key in competitions:
            now = time.time()  # First, so that an upload which ends after this look is too late.
            receiving = self.is_receiving(key)
            try:
                with self.folder.database.write() as session:
                    competition = session.get_one(Competition, key)
                    final = not receiving and planning.final_is_due(session, competition, now)
                    if final or planning.interim_is_due(session, competition, now):
                        proposal = planning.propose(session, competition, self.workers.capacity)
                        planning.start(session, competition, proposal, final)
            except UserError as obstacle:
                if self._complaints.get(key) != str(obstacle):
                    self._complaints[key] = str(obstacle)
                    log.warning("Competition %d cannot start its tournament. %s", key, obstacle)

    def _work_to_do(self) -> tuple[list[int], list[int]]:
        with self.folder.database.read() as session:
            trials = session.exec(select(Submission.id).where(col(Submission.state).in_(UNDECIDED)))
            running = session.exec(select(Tournament.id).where(Tournament.state == State.RUNNING))
            return sorted(trials), sorted(running)

    async def _try(self, key: int, job: Job) -> None:
        attempt = partial(try_submission, self.folder, self.launcher, self._trial_workers)
        async with self._trial_turns:
            with self._behind_trials.trial() if self._behind_trials else nullcontext():
                await attempt(self.software, key, job.count, job.step)

    async def _play(self, key: int, job: Job) -> None:
        about = await trio.to_thread.run_sync(Results(self.folder.database).tournament, key)
        job.count(about.games_played)
        log.info(
            "Tournament %d: %s of %s, with %d bots and %d of %d games to play.",
            *(key, "the final" if about.final else "an interim one", about.competition),
            *(len(about.bots), about.games - about.games_played, about.games),
        )

        def on_stage() -> None:
            job.step()
            self.wake(site=True)  # To publish its hash.

        await play_tournament(self.folder.database, self.workers, key, job.count, on_stage)
        log.info("Tournament %d: finished.", key)

    async def _republish(self) -> None:
        self.results_version = object()
        await self.site_writer.write()

    async def _publish(self) -> None:
        with logged("Writing the site"):
            try:
                await self.site_writer.write()
            except DatabaseDown:
                self._site_is_stale = True
