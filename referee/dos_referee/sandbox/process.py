"""What the referee needs of a started program, with or without a sandbox."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import trio

from dos_referee.limits import Limits

# So that the same seed gives the same game, and one bot takes one core.
BOT_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MAKEFLAGS": "-B",  # make must not take a file that came with the bot as up to date.
}
# Arguments that keep the user's Ctrl-C from a new process.
if sys.platform == "win32":
    OWN_SESSION: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_SESSION: dict[str, Any] = {"start_new_session": True}


class CannotRun(Exception):
    """There is no such program. In a sandbox, the shell's exit status 127 says that instead."""


@dataclass(frozen=True)
class Usage:
    peak_memory: int
    threads: int
    scratch_files: int


class Meter(Protocol):
    def cpu_seconds(self) -> float: ...

    def is_idle(self, sending: bool) -> bool:
        """Whether it neither runs, nor waits for a core, nor waits for us.

        `sending` says that we have more of a message to write to it.
        """

    def usage(self) -> Usage: ...

    def has_ended(self) -> bool:
        """Whether its threads have all exited."""


@dataclass(frozen=True)
class BuildUsage:
    memory: int
    cpu_seconds: float  # So far, over all its processes.
    idle: bool  # Since the last look, it has neither run nor waited for a core.


@dataclass(frozen=True)
class Descriptors:
    """A process's pipes, for use without trio. Neither blocks."""

    stdin: int
    stdout: int
    wait_for_output: Callable[[int], object]  # For up to so many ms. True if a read would not wait.


class Process(Protocol):
    stdin: trio.abc.SendStream
    stdout: trio.abc.ReceiveStream
    stderr: trio.abc.ReceiveStream

    @property
    def meter(self) -> Meter | None: ...

    @property
    def descriptors(self) -> Descriptors | None: ...

    async def wait(self) -> int:
        """The exit status, negative for a signal. Raises HostFault if the sandbox was killed."""

    async def kill(self) -> None:
        """End it and all that it started, and wait until they are gone."""


class Launcher(Protocol):
    """Starts bots and builds. It is plain data, so that it can be sent to a worker."""

    @property
    def sandboxed(self) -> bool: ...

    @property
    def python(self) -> Sequence[str]:
        """The command for the bots' Python."""

    def with_packages(self, folder: Path) -> "Launcher":
        """A launcher like this one, whose Python has the packages in `folder`."""

    async def start(self, command: Sequence[str], folder: Path, limits: Limits) -> Process:
        """Start a bot whose files are in `folder`."""

    async def build(self, command: Sequence[str], folder: Path, limits: Limits) -> None:
        """Run a build command, and leave its results in `folder`. Raises BuildFailed."""


async def close(process: Process) -> None:
    """Kill it and close its pipes, even when cancelled."""
    with trio.CancelScope(shield=True):
        await process.kill()
        for stream in (process.stdin, process.stdout, process.stderr):
            await stream.aclose()
