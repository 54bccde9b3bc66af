"""Building a submission, and putting it through its trial."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import trio
from sqlmodel import Session

from dos_proto.v1.competition_pb2 import Settings
from dos_referee.bundles.packages import with_packages
from dos_referee.errors import HostFault, UserError
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.sandbox.process import Launcher
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.estimating import game_seconds
from dos_tournaments.hosting.lost_files import report_loss
from dos_tournaments.hosting.settings import terms_of_a_trial
from dos_tournaments.hosting.software import Inventory
from dos_tournaments.hosting.unused_files import remove_failures
from dos_tournaments.store import notices, submissions
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import UNDECIDED, Competition, Notice, Submission, Team, Trial
from dos_tournaments.trial.sitting import TrialResult, TrialSitting, failure_in_words
from dos_tournaments.workers.import_check import failed_import, lacks
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.retries import play_with_retries

log = logging.getLogger(__name__)


async def try_submission(
    folder: DataFolder,
    launcher: Launcher,
    workers: Workers,
    inventory: Inventory,
    submission_id: int,
    on_games: Callable[[int], object],
    on_state: Callable[[], object],
) -> None:
    """A fault of the machine leaves it waiting, and its team is told so."""
    trying = _Trying(folder, submission_id, on_state)
    submission, team, settings = await trio.to_thread.run_sync(trying.load)
    if submission.state not in UNDECIDED:
        return
    try:
        if not await trio.to_thread.run_sync(folder.bundle_store.is_whole, submission.bundle):
            await trying.record(Trial.WAITING)
            await trio.to_thread.run_sync(report_loss, folder, submission.bundle)
            return
        await trying.run(submission.bundle, settings, launcher, workers, inventory, on_games)
    except DatabaseDown:
        raise
    except (HostFault, UserError, OSError) as fault:
        with suppress(HostFault):  # On a full disk this fails too, and the first fault says more.
            await trying.record(Trial.WAITING, notice=Notice.TRIAL_DELAYED)
        raise HostFault(
            f"Version {submission.version} of {team} cannot be tried, and will be tried again. "
            f"Check the disk's free space, and run `dos doctor`. {fault}"
        ) from fault


class _Trying:
    def __init__(
        self, folder: DataFolder, submission_id: int, on_state: Callable[[], object]
    ) -> None:
        self._folder = folder
        self._id = submission_id
        self._on_state = on_state
        self._settings = Settings()  # As they were when the trial began.

    def load(self) -> tuple[Submission, str, Settings]:
        with self._folder.database.read() as session:
            row = session.get_one(Submission, self._id)
            team = session.get_one(Team, row.team_id)
            self._settings = _settings_for(session, row)
            return row, team.name, self._settings

    async def record(
        self, state: Trial, reason: str = "", notice: Notice = Notice.NONE, **fields: object
    ) -> None:
        write = partial(self._write, state=state, reason=reason, notice=notice, **fields)
        if await trio.to_thread.run_sync(write):
            log.info("Submission %d: %s.%s", self._id, state, reason and f" {reason}")
        self._on_state()

    def _write(self, **fields: object) -> bool:
        """Stores the trial's state. False if the rules have changed, so that it needs another."""
        with self._folder.database.write() as session:
            row = session.get_one(Submission, self._id)
            if terms_of_a_trial(_settings_for(session, row)) != terms_of_a_trial(self._settings):
                row.state = Trial.WAITING
                return False
            row.sqlmodel_update(fields)
            if row.state == Trial.FAILED:
                remove_failures(session, self._folder.bundle_store, row)
                submissions.retry_next(session, row.team_id)
            elif row.state == Trial.PASSED:
                notices.withdraw(session, row.bundle, Notice.DOES_NOT_BUILD)
            return True

    async def run(
        self,
        bundle: str,
        settings: Settings,
        launcher: Launcher,
        workers: Workers,
        inventory: Inventory,
        on_games: Callable[[int], object],
    ) -> None:
        bundle_store, packages = self._folder.bundle_store, tuple(settings.packages)
        rules, limits = read_rules(settings.rules), read_limits(settings.limits)
        await self.record(Trial.BUILDING, log_expired=False)
        builder = await with_packages(launcher, bundle_store, packages)
        try:
            await bundle_store.build(bundle, builder, limits)
        except UserError as failure:
            reason, _, printed = str(failure).partition("\n")
            await self.record(Trial.FAILED, reason, log=printed)
            return

        await self.record(Trial.PLAYING)
        sitting = TrialSitting(rules, limits, (bundle,), (), packages)
        result = await play_with_retries(workers, sitting, on_games)
        assert isinstance(result, TrialResult)
        report = result.report
        if result.failure:
            reason = failure_in_words(result.failure, report.log)
            if module := failed_import(report.log):
                reason = lacks(module, await inventory.of(settings))
            await self.record(Trial.FAILED, reason, log=report.log)
            return
        await self.record(
            Trial.PASSED,
            log=report.log,
            startup_seconds=report.slowest_startup,
            game_seconds=await trio.to_thread.run_sync(game_seconds, report, rules, limits),
        )


def _settings_for(session: Session, submission: Submission) -> Settings:
    team = session.get_one(Team, submission.team_id)
    return settings_of(session.get_one(Competition, team.competition_id))
