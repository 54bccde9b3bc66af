"""The server's site is written by a child process, which leaves the GIL to the server's calls."""

import os
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import IO

import trio
from sqlmodel import select

from dos_referee.errors import HostFault, UserError
from dos_referee.sandbox.priority import step_back
from dos_referee.sandbox.process import OWN_SESSION
from dos_sdk.runner import take_pipes
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.site import portable_wheel
from dos_tournaments.store.address import Address
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Competition

_BUILD = b"\n"  # The request, and the answer too. After a fault the child says why, and ends.
_QUICK_BUILD = b"q"
_DATABASE_DOWN = 75  # The child's status.
_STAY_SECONDS = 20  # Changes come in bursts, and starting the child takes longer than most builds.


@dataclass
class _Build:
    wanted: trio.Event = field(default_factory=trio.Event)
    ended: trio.Event = field(default_factory=trio.Event)
    fault: HostFault | None = None
    quick: bool = True  # Unless one of those who wait for it needs more.


class SiteProcess:
    def __init__(self, database: Database, folder: Path) -> None:
        self._command = [
            sys.executable,
            "-P",
            "-m",
            __name__,
            str(folder),
            str(database.standings_folder or ""),
        ]
        self._environment = dict(os.environ)
        if isinstance(database.place, Path):
            self._command.append(str(database.place))
        else:  # Anyone can read a command line.
            self._environment["DOS_DATABASE"] = database.place.text
        self._next = _Build()

    def pack_the_wheel(self, file: Path) -> None:
        """Has the site offer the source as it is now."""
        with suppress(OSError):  # A server must start even on a full disk.
            file.write_bytes(portable_wheel.wheel())
            self._environment[portable_wheel.SERVED_WHEEL] = str(file)

    async def write(self, quick: bool = False) -> None:
        """Waits until the site shows all that was stored before. Waiting calls share one build."""
        build = self._next
        build.quick &= quick
        build.wanted.set()
        await build.ended.wait()
        if build.fault:
            raise copy(build.fault)

    async def run(self) -> None:
        """Does what `write` asks for, until cancelled."""
        while True:
            await self._next.wanted.wait()
            try:
                async with self._child() as child:
                    await self._build_while_wanted(child)
            except OSError as error:
                build = self._take()
                build.fault = HostFault(f"Its process did not start. {error}")
                build.ended.set()

    def _take(self) -> _Build:
        build, self._next = self._next, _Build()
        return build

    async def _build_while_wanted(self, child: trio.Process) -> None:
        while self._next.wanted.is_set():
            build = self._take()
            build.fault = await _ask(child, _QUICK_BUILD if build.quick else _BUILD)
            build.ended.set()
            if not build.fault:
                with trio.move_on_after(_STAY_SECONDS):
                    await self._next.wanted.wait()
            if child.poll() is not None:
                return

    @asynccontextmanager
    async def _child(self) -> AsyncIterator[trio.Process]:
        pipe = subprocess.PIPE
        child = await trio.lowlevel.open_process(
            self._command, stdin=pipe, stdout=pipe, env=self._environment, **OWN_SESSION
        )
        assert child.stdio
        try:
            async with child.stdio:
                yield child
        finally:
            child.kill()
            with trio.CancelScope(shield=True):
                await child.wait()


async def _ask(child: trio.Process, request: bytes) -> HostFault | None:
    assert child.stdio
    with suppress(trio.BrokenResourceError):
        await child.stdio.send_all(request)
    if (answer := bytes(await child.stdio.receive_some())) == _BUILD:
        return None
    complaint = b"".join([answer, *[chunk async for chunk in child.stdio]]).decode()
    if (status := await child.wait()) == _DATABASE_DOWN:
        return DatabaseDown(complaint)
    return HostFault(complaint or f"Its process ended with status {status}.")


def _listen(incoming: IO[bytes], requests: SimpleQueue[bytes]) -> None:
    while request := os.read(incoming.fileno(), 1):
        requests.put(request)
    os._exit(1)  # The server has gone.


def _main(folder: str, standings_folder: str, file: str = "") -> None:
    step_back()  # The server's calls come first.
    requests = SimpleQueue[bytes]()
    # Windows cannot load NumPy or SciPy while a thread waits on standard input, so move the pipe.
    incoming, outgoing = take_pipes()
    threading.Thread(target=_listen, args=[incoming, requests], daemon=True).start()
    from dos_tournaments.results import cache
    from dos_tournaments.site.build import build_site  # The server itself needs none of it.

    try:
        place = Path(file) if file else Address(os.environ["DOS_DATABASE"])
        shared = Path(standings_folder) if standings_folder else None
        with closing(Database(place, shared)) as database:
            while request := requests.get():
                with database.read() as session:
                    scope = session.exec(select(Competition.id)).all()
                build_site(database, Path(folder), quick=request == _QUICK_BUILD, scope=scope)
                if request == _BUILD:  # An erasure waits for a whole build.
                    cache.forget_names()
                os.write(outgoing.fileno(), _BUILD)
    except (HostFault, OSError, UserError) as fault:
        os.write(outgoing.fileno(), str(fault).encode(errors="replace"))
        sys.exit(_DATABASE_DOWN if isinstance(fault, DatabaseDown) else 1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
