"""The server's care of its disk: what has expired goes, and what was erased leaves no trace."""

import logging
import shutil
import time
from collections.abc import Sequence
from functools import partial
from math import inf

import trio
from sqlalchemy import delete
from sqlmodel import col, select

from dos_referee.errors import HostFault
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.lost_files import look_for_losses
from dos_tournaments.hosting.unused_files import UnusedFiles, remove_bundles
from dos_tournaments.play.disk_space import DiskSpace
from dos_tournaments.play.expiry import expire
from dos_tournaments.server.jobs import logged
from dos_tournaments.server.publisher import Publisher
from dos_tournaments.store import scrubbing
from dos_tournaments.store.models import Erasure

log = logging.getLogger(__name__)
_ROUND_SECONDS = 60
_REST_SECONDS = 0.01  # Locks are not fair, so whoever waits to write needs a gap.
_READER_SECONDS = 600
# A wipe holds up every writer, so teams that withdraw versions must not cause one after another.
_REST_FOR_EACH_WIPING_SECOND = 20


class Cleanup:
    def __init__(self, folder: DataFolder, publisher: Publisher) -> None:
        self._folder = folder
        self._database = folder.database
        self._publisher = publisher
        self._disk_space = DiskSpace(folder.database)
        self._unused_files = UnusedFiles(folder)
        self.erasing = trio.Lock()  # Held from the deleting of rows until the disk is clear.
        self._next_wipe_at = -inf

    async def run(self) -> None:
        while True:
            for chore in (
                self._make_room,
                self._expire,
                self._resume_erasures,
                self._look_for_losses,
            ):
                with logged("Clearing the disk"):
                    await chore()
            await trio.sleep(_ROUND_SECONDS)

    async def _make_room(self) -> None:
        steps = self._disk_space.make_room(shutil.disk_usage(self._folder.path).free, time.time())
        while await trio.to_thread.run_sync(next, steps, "done") != "done":
            self._publisher.outdate_soon()
            await trio.sleep(_REST_SECONDS)

    async def _expire(self) -> None:
        steps = expire(self._database, time.time())
        while (tournament := await trio.to_thread.run_sync(next, steps, 0)) != 0:
            if tournament:
                log.info("Tournament %d: its games and logs have expired.", tournament)
            self._publisher.outdate_soon()  # A ladder's expiry is not announced.
            await trio.sleep(_REST_SECONDS)
        await trio.to_thread.run_sync(self._unused_files.remove, time.time())

    async def _look_for_losses(self) -> None:
        await trio.to_thread.run_sync(look_for_losses, self._folder)

    async def clear_withdrawn(self) -> None:
        """Removes the files of withdrawn versions now, and wipes the database unless it rests."""
        await self._remove_bundles(await trio.to_thread.run_sync(self._pending))
        if not self.erasing.locked():
            with logged("Clearing the disk"):
                await self._resume_erasures()

    async def _resume_erasures(self) -> None:
        if trio.current_time() >= self._next_wipe_at:
            async with self.erasing:
                await self.finish_erasures()

    async def finish_erasures(self) -> None:
        """Wipes what was erased. Each step can be done twice, so an interrupted wipe is resumed."""
        pending = await trio.to_thread.run_sync(self._pending)
        if not pending:
            return
        began = trio.current_time()
        await self._remove_bundles(pending)
        await self._publisher.drop_what_was_erased()
        # The hashes of the bundles go first, or they would be left in the file.
        await trio.to_thread.run_sync(self._forget_bundles, pending)
        await trio.to_thread.run_sync(scrubbing.rewrite, self._database)
        took = trio.current_time() - began
        with trio.move_on_after(_READER_SECONDS) as waiting:
            empty_log = partial(scrubbing.empty_log, self._database)
            while not await trio.to_thread.run_sync(empty_log):  # noqa: ASYNC110
                await trio.sleep(0.5)
        if waiting.cancelled_caught:
            raise HostFault("Another program keeps reading the database.")
        await trio.to_thread.run_sync(self._mark_done, pending)
        self._next_wipe_at = trio.current_time() + _REST_FOR_EACH_WIPING_SECOND * took

    async def _remove_bundles(self, erasures: Sequence[Erasure]) -> None:
        bundles = [bundle for erasure in erasures for bundle in erasure.bundles]
        await trio.to_thread.run_sync(remove_bundles, self._folder, bundles)

    def _pending(self) -> Sequence[Erasure]:
        with self._database.read() as session:
            return session.exec(select(Erasure)).all()

    def _forget_bundles(self, erasures: Sequence[Erasure]) -> None:
        with self._database.write() as session:
            for erasure in erasures:
                session.get_one(Erasure, erasure.id).bundles = []

    def _mark_done(self, erasures: Sequence[Erasure]) -> None:
        with self._database.write() as session:
            done = col(Erasure.id).in_([erasure.id for erasure in erasures])
            session.execute(delete(Erasure).where(done))
