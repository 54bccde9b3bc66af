"""Worker processes on this machine. One that dies is replaced, and the others carry on."""

import pickle
import subprocess
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio

from dos_referee.bundles.store import BundleStore
from dos_referee.errors import HostFault
from dos_referee.sandbox.process import OWN_SESSION, Launcher
from dos_referee.sitting import Sitting, SittingResult
from dos_tournaments.workers.local_process import HEADER, IN_BACKGROUND, framed

_EXIT_SECONDS = 5


class _Worker:
    def __init__(self, process: trio.Process) -> None:
        assert process.stdin
        assert process.stdout
        self._process = process
        self._pipes = trio.StapledStream(process.stdin, process.stdout)

    @staticmethod
    async def start(in_background: bool) -> "_Worker":
        command = [sys.executable, "-P", "-m", "dos_tournaments.workers.local_process"]
        command += [IN_BACKGROUND] if in_background else []
        pipe = subprocess.PIPE
        # In a session of its own, so that Ctrl-C reaches only the parent, which then stops it.
        start = trio.lowlevel.open_process
        return _Worker(await start(command, stdin=pipe, stdout=pipe, **OWN_SESSION))

    async def play(self, job: object, on_games: Callable[[int], object]) -> SittingResult:
        await self._pipes.send_all(framed(job))
        while True:
            answer = pickle.loads(await self._read(int.from_bytes(await self._read(HEADER))))
            if isinstance(answer, HostFault):
                raise answer
            if isinstance(answer, SittingResult):
                return answer
            on_games(answer)

    async def stop(self) -> None:
        with trio.CancelScope(shield=True):
            await self._pipes.aclose()
            with trio.move_on_after(_EXIT_SECONDS):
                await self._process.wait()
            self._process.kill()
            await self._process.wait()

    async def _read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            received = await self._pipes.receive_some(size - len(data))
            if not received:
                raise trio.BrokenResourceError
            data += received
        return data


class LocalWorkers:
    """A pool of worker processes, which are started as they are needed."""

    def __init__(
        self, capacity: int, bundle_store: BundleStore, launcher: Launcher, in_background: bool
    ) -> None:
        self.capacity = capacity
        # Without the sandbox a clock counts wall time, so a bot would pay for giving way.
        self._in_background = in_background and launcher.sandboxed
        self._bundle_store = bundle_store
        self._launcher = launcher
        self._turns = trio.Semaphore(capacity)
        self._idle: list[_Worker] = []

    async def play(self, sitting: Sitting, on_games: Callable[[int], object]) -> SittingResult:
        async with self._turns:
            worker = None
            try:
                worker = (
                    self._idle.pop() if self._idle else await _Worker.start(self._in_background)
                )
                on_games(0)
                result = await worker.play((sitting, self._bundle_store, self._launcher), on_games)
                self._idle.append(worker)
                worker = None
                return result
            except (trio.BrokenResourceError, OSError) as error:
                raise HostFault(
                    "A worker process died or did not start. Check that the machine has memory "
                    f"to spare.\n{error}".strip()
                ) from error
            finally:
                if worker:
                    await worker.stop()

    async def stop_idle(self) -> None:
        while self._idle:
            await self._idle.pop().stop()


@asynccontextmanager
async def local_workers(
    capacity: int, bundle_store: BundleStore, launcher: Launcher, *, in_background: bool = False
) -> AsyncIterator[LocalWorkers]:
    """`in_background` gives them and their bots a lower priority than this process."""
    workers = LocalWorkers(capacity, bundle_store, launcher, in_background)
    try:
        yield workers
    finally:
        await workers.stop_idle()
