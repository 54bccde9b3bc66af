"""Sending the news and the host's alerts through Apprise. Each address waits only for itself."""

import logging
import time
from collections import Counter
from contextlib import suppress

import trio

from dos_referee.commands_to_type import installing
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import recipients
from dos_tournaments.hosting.leaders import note_new_leaders
from dos_tournaments.hosting.recipients import Letter, Outbox
from dos_tournaments.server.jobs import logged

log = logging.getLogger(__name__)

_ROUND_SECONDS = 3
_PATIENCE_SECONDS = 30
_FIRST_PAUSE_SECONDS = 30
_LONGEST_PAUSE_SECONDS = 3600


class Notifier:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._ladder_has_moved = True
        self._busy: set[tuple[int, str]] = set()
        self._failures: Counter[tuple[int, str]] = Counter()  # In a row.

    def outdate(self) -> None:
        """Call this, from any thread, when a ladder may have a new leader."""
        self._ladder_has_moved = True

    async def run(self) -> None:
        async with trio.open_nursery() as tasks:
            while True:
                await trio.sleep(_ROUND_SECONDS)
                with logged("Sending the news"), suppress(DatabaseDown):  # Others report that.
                    await self._look(tasks)

    async def _look(self, tasks: trio.Nursery) -> None:
        if self._ladder_has_moved:
            self._ladder_has_moved = False
            await trio.to_thread.run_sync(note_new_leaders, self._folder.database, time.time())
        busy = set(self._busy)  # As it was before the read, or a letter could go out twice.
        for outbox in await trio.to_thread.run_sync(recipients.outboxes, self._folder, time.time()):
            if outbox.recipient not in busy:
                self._busy.add(outbox.recipient)
                tasks.start_soon(self._deliver, outbox)

    async def _deliver(self, outbox: Outbox) -> None:
        # With a limiter of its own, an address that hangs takes none of the server's threads.
        own_thread, recipient = trio.CapacityLimiter(1), outbox.recipient
        with logged(f"Sending to {outbox.what}"):
            for letter in outbox.letters:
                if not await trio.to_thread.run_sync(
                    _send, outbox.address, letter, abandon_on_cancel=True, limiter=own_thread
                ):
                    self._failures[recipient] += 1
                    break
                del self._failures[recipient]
                sent = self._folder.database, outbox, letter, time.time()
                await trio.to_thread.run_sync(recipients.mark_sent, *sent)
        if failures := self._failures[recipient]:
            log.warning("Nothing could be sent to %s. It is tried again later.", outbox.what)
            await trio.sleep(
                min(_FIRST_PAUSE_SECONDS * 2 ** (failures - 1), _LONGEST_PAUSE_SECONDS)
            )
        self._busy.remove(recipient)


def _send(address: str, letter: Letter) -> bool:
    try:
        from apprise import Apprise, NotifyFormat
    except ImportError:  # The data may have come from another server.
        log.error("Sending needs Apprise. Install it: %s", installing("apprise"))
        return False
    plain = NotifyFormat.TEXT  # So that it is escaped for a service that takes HTML or Markdown.
    return bool(
        Apprise(address).notify(
            letter.body, letter.title, body_format=plain, timeout=_PATIENCE_SECONDS
        )
    )
