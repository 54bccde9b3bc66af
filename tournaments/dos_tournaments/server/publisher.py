"""Keeping the server's site up to date with its results."""

from math import inf
from pathlib import Path

import trio

from dos_tournaments.errors import DatabaseDown
from dos_tournaments.results import cache
from dos_tournaments.server.jobs import logged
from dos_tournaments.server.site_process import SiteProcess
from dos_tournaments.store.database import Database

_REST_FOR_EACH_SECOND = 4
_LEAST_REST_SECONDS = 2
_WHOLE_BUILD_SECONDS = 30


class Publisher:
    def __init__(self, database: Database, site: Path) -> None:
        self.site = site
        self._database = database
        self._writer = SiteProcess(database, site)
        self._writer.pack_the_wheel(site.with_name("kit.whl"))
        self._has_news = self._ladder_has_moved = False
        self._rested_at = self._whole_build_at = -inf
        self.outdate()

    def outdate(self) -> None:
        """Call this, from any thread, when published results may have changed."""
        self._site_is_stale = True

    def outdate_soon(self) -> None:
        """Notes that a ladder has moved. Its standings are written first, and the rest later."""
        self._has_news = self._ladder_has_moved = True

    def outdate_news(self) -> None:
        """Notes a change that a quick build shows in full: an upload, or games played."""
        self._has_news = True

    async def run(self) -> None:
        await self._writer.run()

    def catch_up(self, tasks: trio.Nursery) -> None:
        now = trio.current_time()
        is_rested = now > self._rested_at
        is_routine = not self._site_is_stale
        whole = self._site_is_stale or (
            self._ladder_has_moved and is_rested and now > self._whole_build_at
        )
        if whole:
            self._site_is_stale = self._ladder_has_moved = False
        if whole or (self._has_news and is_rested):
            self._has_news, self._rested_at = False, inf
            tasks.start_soon(self._write_unasked, not whole, is_routine)

    async def fresh_site(self) -> Path:
        await self._writer.write()
        return self.site

    async def drop_what_was_erased(self) -> None:
        await self._writer.write()
        await trio.to_thread.run_sync(cache.forget_names)
        await trio.to_thread.run_sync(cache.delete_unused_files, self._database)

    async def _write_unasked(self, quick: bool, is_routine: bool) -> None:
        """Writes the site, and sets a rest. A slow routine build delays only its own kind."""
        began = trio.current_time()
        with logged("Writing the site"):
            try:
                await self._writer.write(quick)
            except DatabaseDown:
                self._site_is_stale = True
        now = trio.current_time()
        earned = _REST_FOR_EACH_SECOND * (now - began) if is_routine else 0
        self._rested_at = now + max(earned if quick else 0, _LEAST_REST_SECONDS)
        if not quick:
            self._whole_build_at = now + max(earned, _WHOLE_BUILD_SECONDS)
