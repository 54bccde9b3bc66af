"""The server's site is written by a child process, which leaves the GIL to the server's calls."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import trio

from dos_referee.errors import HostFault, UserError
from dos_referee.sandbox.process import OWN_SESSION
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.store.address import Address
from dos_tournaments.store.database import Database

_DATABASE_DOWN = 75  # The child's status.


class SiteWriter:
    def __init__(self, database: Database, folder: Path) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(folder)]
        self._environment = dict(os.environ)
        if isinstance(database.place, Path):
            self._command.append(str(database.place))
        else:  # Anyone can read a command line.
            self._environment["DOS_DATABASE"] = database.place.text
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
            self._command, stdin=pipe, stdout=pipe, env=self._environment, **OWN_SESSION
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
        if status == _DATABASE_DOWN:
            raise DatabaseDown(complaint.decode())
        if status:
            raise HostFault(complaint.decode() or f"Its process ended with status {status}.")


def _exit_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main(folder: str, file: str = "") -> None:
    if sys.platform != "win32":
        os.nice(10)  # Uploads and trials come first.
    threading.Thread(target=_exit_with_the_server, daemon=True).start()
    from dos_tournaments.site.build import build_site  # The server itself needs none of it.

    try:
        place = Path(file) if file else Address(os.environ["DOS_DATABASE"])
        build_site(Database(place), Path(folder))
    except (HostFault, OSError, UserError) as fault:
        sys.stdout.buffer.write(str(fault).encode(errors="replace"))
        sys.exit(_DATABASE_DOWN if isinstance(fault, DatabaseDown) else 1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
