"""The server's site is written by a child process, which leaves the GIL to the server's calls."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import trio

from dos_referee.errors import HostFault, UserError
from dos_referee.sandbox.process import OWN_SESSION
from dos_tournaments.store.database import Database


class SiteWriter:
    def __init__(self, database: Database, folder: Path) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(database.file), str(folder)]
        self._turn = trio.Lock()
        self._asked = self._answered = 0

    async def write(self) -> None:
        """Ends once the site shows all that was stored before. Calls that wait share one build."""
        self._asked += 1
        mine = self._asked
        async with self._turn:
            if self._answered < mine:
                covered = self._asked
                await self._build()
                self._answered = covered

    async def _build(self) -> None:
        pipe = subprocess.PIPE
        child = await trio.lowlevel.open_process(
            self._command, stdin=pipe, stdout=pipe, **OWN_SESSION
        )
        assert child.stdin
        assert child.stdout
        try:
            async with child.stdin, child.stdout:
                complaint = b"".join([chunk async for chunk in child.stdout])
                status = await child.wait()
        finally:
            child.kill()
            with trio.CancelScope(shield=True):
                await child.wait()
        if status:
            raise HostFault(complaint.decode() or f"Its process ended with status {status}.")


def _exit_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main(database: str, folder: str) -> None:
    threading.Thread(target=_exit_with_the_server, daemon=True).start()
    from dos_tournaments.site.build import build_site  # The server itself needs none of it.

    try:
        build_site(Database(Path(database)), Path(folder))
    except (HostFault, OSError, UserError) as fault:
        sys.stdout.buffer.write(str(fault).encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
