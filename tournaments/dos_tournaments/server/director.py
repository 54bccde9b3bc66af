"""The server's own work. The store says what is to be done, so a restart takes it up again."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import trio
from sqlmodel import col, select

from dos_referee.errors import BuildFailed, HostFault
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.sandbox.process import Launcher
from dos_sdk.sources import shelve
from dos_tournaments import trial
from dos_tournaments.folder import DataFolder
from dos_tournaments.play import play_tournament
from dos_tournaments.results import Results
from dos_tournaments.site.build import build_site
from dos_tournaments.store import competitions
from dos_tournaments.store.models import Competition, State, Submission, Team, Tournament, Trial
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.retries import play_with_retries

log = logging.getLogger(__name__)
_RETRY_SECONDS = 30


class Director:
    def __init__(self, folder: DataFolder, launcher: Launcher, workers: Workers) -> None:
        self._folder = folder
        self._database = folder.database
        self._launcher = launcher
        self._workers = workers
        self._token = trio.lowlevel.current_trio_token()
        self._changed = trio.Event()
        self._publishing = trio.Lock()
        self._trial_turns = trio.Semaphore(workers.capacity)
        self.site = folder.path / "site"
        # Games played so far, also in sittings that are not yet stored, by what is being played.
        self.trials: dict[int, int] = {}
        self.tournaments: dict[int, int] = {}

    def wake(self) -> None:
        """Call this, from any thread, after changing the store."""
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(lambda: self._changed.set())

    async def run(self) -> None:
        async with trio.open_nursery() as tasks:
            tasks.start_soon(self._publish)
            while True:
                self._changed = trio.Event()
                trials, tournaments = await trio.to_thread.run_sync(self._work_to_do)
                for wanted, active, work in [
                    (trials, self.trials, self._try),
                    (tournaments, self.tournaments, self._play),
                ]:
                    for key in wanted:
                        if key not in active:
                            active[key] = 0
                            tasks.start_soon(self._keep_at, work, active, key)
                await self._changed.wait()

    def _work_to_do(self) -> tuple[list[int], list[int]]:
        undecided = col(Submission.state).not_in([Trial.PASSED, Trial.FAILED])
        with self._database.read() as session:
            trials = session.exec(select(Submission.id).where(undecided))
            running = session.exec(select(Tournament.id).where(Tournament.state == State.RUNNING))
            return sorted(trials), sorted(running)

    async def _keep_at(
        self, work: Callable[[int], Awaitable[None]], active: dict[int, int], key: int
    ) -> None:
        try:
            await work(key)
        except (HostFault, OSError) as fault:
            log.error("%s", fault)
            await trio.sleep(_RETRY_SECONDS)
        finally:
            del active[key]
            self._changed.set()

    async def _try(self, submission_id: int) -> None:
        def load() -> tuple[Submission, Competition]:
            with self._database.read() as session:
                submission = session.get_one(Submission, submission_id)
                team = session.get_one(Team, submission.team_id)
                return submission, session.get_one(Competition, team.competition_id)

        async def record(state: Trial, reason: str = "", printed: str = "") -> None:
            def write() -> None:
                with self._database.write() as session:
                    row = session.get_one(Submission, submission_id)
                    row.state, row.reason, row.log = state, reason, printed

            await trio.to_thread.run_sync(write)
            log.info("Submission %d: %s. %s", submission_id, state, reason)

        async with self._trial_turns:
            submission, competition = await trio.to_thread.run_sync(load)
            if submission.state in (Trial.PASSED, Trial.FAILED):
                return
            settings, shelf = competitions.settings_of(competition), self._folder.shelf
            rules, limits = read_rules(settings.rules), read_limits(settings.limits)
            await record(Trial.BUILDING)
            try:
                await shelf.build(submission.bundle, self._launcher, limits)
            except BuildFailed as failure:
                reason, _, printed = str(failure).partition("\n")
                await record(Trial.FAILED, reason, printed)
                return
            await record(Trial.PLAYING)
            partner = await trio.to_thread.run_sync(shelve, trial.SPARRING_PARTNER, shelf, limits)
            sitting = trial.trial_sitting(submission.bundle, partner.hash, rules, limits)
            count = partial(_add, self.trials, submission_id)
            outcome = trial.TrialOutcome.of(await play_with_retries(self._workers, sitting, count))
            if outcome.forfeit:
                await record(Trial.FAILED, outcome.forfeit.reason, outcome.report.log)
            else:
                await record(Trial.PASSED, printed=outcome.report.log)

    async def _play(self, tournament_id: int) -> None:
        tournament = await trio.to_thread.run_sync(
            Results(self._database).tournament, tournament_id
        )
        self.tournaments[tournament_id] = tournament.games_played
        log.info("Tournament %d: playing %d games.", tournament_id, tournament.games)
        count = partial(_add, self.tournaments, tournament_id)
        await play_tournament(self._database, self._workers, tournament_id, count)
        log.info("Tournament %d: finished.", tournament_id)
        await self._publish()

    async def _publish(self) -> None:
        async with self._publishing:
            await trio.to_thread.run_sync(build_site, self._database, self.site)


def _add(counts: dict[int, int], key: int, games: int) -> None:
    counts[key] += games
