"""Playing one sitting of entries, and saying why it could not be played."""

import errno
import logging
import os
from collections.abc import Callable
from dataclasses import replace

import trio

from dos_referee.bundles.store import BundleLost
from dos_referee.errors import HostFault
from dos_referee.sitting import Sitting, SittingResult
from dos_tournaments.store import notices
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Notice
from dos_tournaments.workers.building import BuildFault, DoesNotBuild
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.retries import play_with_retries

log = logging.getLogger(__name__)
_LOGGED_CHARACTERS = 4000  # Of a failed build. They are stored again with each of its sittings.
# The last is SQLite's. These come as text, from other processes and machines.
_FULL_DISK = (os.strerror(errno.ENOSPC), "Disk quota exceeded", "disk is full")


class SittingFailed(HostFault):
    """The machine failed at a sitting again and again. `bundles` are those concerned."""

    def __init__(self, fault: HostFault, bundles: tuple[str, ...]) -> None:
        super().__init__(str(fault))
        self.bundles = bundles


class SittingPlayer:
    """Plays sittings. It remembers which builds have failed, so use one for a whole run.

    `name_of` gives the public name of a bundle's team, for the host's log.
    """

    def __init__(self, database: Database, workers: Workers, name_of: Callable[[str], str]) -> None:
        self._database = database
        self._workers = workers
        self._name_of = name_of
        self._unbuilt: dict[str, str] = {}  # What each build printed.
        self._working: set[str] = set()
        self._lost: set[str] = set()

    async def play(self, sitting: Sitting, on_games: Callable[[int], object]) -> SittingResult:
        """Plays one sitting. A bundle that no longer builds forfeits, and its team is told.

        Raises BundleLost, at once from the second time on, or SittingFailed.
        """
        while True:
            if lost := self._lost.intersection(sitting.bundles):
                raise BundleLost(min(lost))
            unbuilt = frozenset(self._unbuilt.keys() & sitting.bundles)
            attempt = replace(sitting, unbuilt=unbuilt)
            try:
                result = await play_with_retries(self._workers, attempt, on_games)
            except DoesNotBuild as failure:
                await self._give_up_on(failure)
            except BundleLost as loss:
                await self._report(loss)
            except HostFault as fault:
                concerned = (fault.bundle,) if isinstance(fault, BuildFault) else sitting.bundles
                raise SittingFailed(fault, concerned) from fault
            else:
                await self._note_working(set(sitting.bundles) - self._unbuilt.keys())
                return self._with_build_logs(attempt, result)

    async def _give_up_on(self, failure: DoesNotBuild) -> None:
        if failure.bundle in self._unbuilt:
            return
        printed = str(failure).partition("\n")[2]
        headline, _, output = printed.partition("\n")
        self._unbuilt[failure.bundle] = f"{headline}\n{output[-_LOGGED_CHARACTERS:]}\n"
        log.warning(
            "%s forfeits its games. Its build had to be made again, and failed, though the "
            "machine is sound. `dos logs` has what it printed.",
            self._name_of(failure.bundle),
        )
        await trio.to_thread.run_sync(self._post, failure.bundle, Notice.DOES_NOT_BUILD)

    async def _report(self, loss: BundleLost) -> None:
        if loss.bundle not in self._lost:
            self._lost.add(loss.bundle)
            log.error("%s cannot play. %s", self._name_of(loss.bundle), loss)
            await trio.to_thread.run_sync(self._post, loss.bundle, Notice.FILES_LOST)

    def _post(self, bundle: str, notice: Notice) -> None:
        with self._database.write() as session:
            notices.post(session, bundle, notice)

    async def _note_working(self, bundles: set[str]) -> None:
        """Withdraws the notice of a build that failed in an earlier run, and works again."""

        def withdraw(fresh: set[str]) -> None:
            with self._database.read() as session:
                mended = fresh & notices.bundles_with(session, Notice.DOES_NOT_BUILD)
            for bundle in mended:
                with self._database.write() as session:
                    notices.withdraw(session, bundle, Notice.DOES_NOT_BUILD)

        if fresh := bundles - self._working:
            self._working |= fresh
            await trio.to_thread.run_sync(withdraw, fresh)

    def _with_build_logs(self, sitting: Sitting, result: SittingResult) -> SittingResult:
        reports = [
            replace(report, log=self._unbuilt[bundle]) if bundle in sitting.unbuilt else report
            for bundle, report in zip(sitting.bundles, result.seats, strict=True)
        ]
        return replace(result, seats=reports)


def why_paused(fault: HostFault, name_of: Callable[[str], str], on_a_server: bool) -> str:
    """Who is concerned, what went wrong, and what to do next.

    Only a fault's first line is used, because the rest may be what a team's build printed.
    """
    cause = str(fault).partition("\n")[0].rstrip(". ") + "."
    cure, resume = "Mend that", "run the same command again"
    if isinstance(fault, BundleLost):
        cause = f"{name_of(fault.bundle)} cannot play. {cause}"
        cure = "Copy it from a backup"
        if on_a_server:
            cure += ", have the same files submitted again, or disqualify the team"
    elif isinstance(fault, SittingFailed):
        names = ", ".join(dict.fromkeys(map(name_of, fault.bundles)))
        cause = f"The machine kept failing at a sitting of {names}. {cause}"
        cure = "Nothing was scored. Check the machine with `dos doctor`"
    if any(words in cause for words in _FULL_DISK):
        cure = "Nothing was lost. Make room on that disk"
    if on_a_server:
        resume = "the host can go on with `dos tournament resume`"
    return f"{cause} {cure}. Then {resume}."
