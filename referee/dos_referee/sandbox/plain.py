"""Bots as ordinary processes, with no walls and no meter. This works on every system."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import trio

from dos_referee import blame, hints
from dos_referee.errors import BuildFailed, HostFault
from dos_referee.limits import MIB, Limits
from dos_referee.sandbox.building import supervise_build
from dos_referee.sandbox.process import BOT_ENVIRONMENT, OWN_SESSION, CannotRun, Process
from dos_referee.sandbox.variables import JAVA_WARNINGS

if sys.platform == "win32":
    from dos_referee.sandbox.windows_jobs import SUSPENDED, Job

    _APART = {"creationflags": OWN_SESSION["creationflags"] | SUSPENDED}
else:
    _APART = OWN_SESSION


class PlainProcess:
    meter = None
    descriptors = None

    def __init__(self, process: trio.Process) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self._process = process
        self._killed = False
        self.stdin = process.stdin
        self.stdout = process.stdout
        self.stderr = process.stderr
        if sys.platform == "win32":
            try:
                self._job = Job(process.pid)
            except OSError as error:
                process.kill()
                raise HostFault(f"Windows did not let a bot start: {error}") from error

    async def wait(self) -> int:
        return await self._process.wait()

    async def kill(self) -> None:
        if not self._killed:
            self._killed = True
            if sys.platform == "win32":
                await self._job.kill()
            else:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        with trio.CancelScope(shield=True):
            await self._process.wait()


@dataclass(frozen=True)
class NoSandbox:
    executable: str = sys.executable
    packages: Path | None = None  # Ahead of our own, which cannot be hidden here.

    @property
    def sandboxed(self) -> bool:
        return False

    @property
    def python(self) -> Sequence[str]:
        return [self.executable]

    def with_packages(self, folder: Path) -> "NoSandbox":
        return replace(self, packages=folder)

    async def start(self, command: Sequence[str], folder: Path, limits: Limits) -> Process:
        packages = {"PYTHONPATH": str(self.packages)} if self.packages else {}
        java = f"{JAVA_WARNINGS} {os.environ.get('JAVA_TOOL_OPTIONS', '')}".strip()
        try:
            process = await trio.lowlevel.open_process(
                [find_program(command[0], folder), *command[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env=os.environ | BOT_ENVIRONMENT | packages | {"JAVA_TOOL_OPTIONS": java},
                **_APART,
            )
        except OSError as error:
            raise CannotRun(f"{command[0]} could not be started: {error.strerror}.") from error
        return PlainProcess(process)

    async def build(self, command: Sequence[str], folder: Path, limits: Limits) -> None:
        try:
            process = await self.start(command, folder, limits)
        except CannotRun as error:
            raise BuildFailed(f"The build failed. {error} {hints.for_build(127, '')}") from error
        try:
            await supervise_build(process, limits)
        except BuildFailed as failure:
            blame.check_room(folder, str(failure), limits.unpacked_mib * MIB)
            raise


def find_program(name: str, folder: Path) -> str:
    """The program's path. Windows looks for `./bot` beside us, and compiles it to `bot.exe`."""
    if name == "python3":  # As in the sandbox. Windows has none, or one that opens its store.
        return sys.executable
    if "/" not in name:
        return shutil.which(name) or name
    path = folder / name
    windows_form = path.with_name(f"{path.name}.exe")
    return str((windows_form if not path.is_file() and windows_form.is_file() else path).absolute())
