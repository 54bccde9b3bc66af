"""Telling the machine's faults from a bot's. What is left is the bot's, and `verdicts` words it.

Nothing that a sandboxed bot says or does may count as the machine's fault, or it could have a
losing game played again. A build has no game to lose, but must not keep its trial waiting for ever.
"""

import errno
import re
import shutil
import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import trio

from dos_referee.errors import HostFault

T = TypeVar("T")

_LOOK_SECONDS = 0.1
_LONGEST_GAP = 0.25
_LOG_BACKLOG = 4096  # A full pipe holds at least this much. A few bytes are no excuse.
_SIGKILL = 9  # Windows has no name for it.
# How shells, compilers and build tools say that one of their processes got SIGKILL.
_KILLED_CHILD = re.compile(r"\b[Kk]illed\b|SIGKILL|[Ss]ignal:? 9\b|(Error|code|status) 137\b")
_KERNELS_COUNTS = Path("/proc/vmstat")


class Stopwatch:
    """Wall time, without the stretches in which this process was suspended or stalled.

    It must be read several times a second, since a long gap between readings is taken for one.
    """

    def __init__(self) -> None:
        self._read_at = trio.current_time()
        self._seconds = 0.0

    def seconds(self) -> float:
        now = trio.current_time()
        self._seconds += min(now - self._read_at, _LONGEST_GAP)
        self._read_at = now
        return self._seconds

    async def wait_for(self, result: Callable[[], Awaitable[T]], until: float) -> T | None:
        """Awaits `result`, or gives None at `until`. It is often cancelled and called again."""
        while (left := until - self.seconds()) > 0:
            with trio.move_on_after(min(left, _LOOK_SECONDS)):
                return await result()
        return None


def waits_for_us(unread_answer: int, unread_log: int, starved_of_input: bool) -> bool:
    """Whether a bot that is asleep may be so only because the referee is behind with its pipes."""
    return unread_answer > 0 or unread_log >= _LOG_BACKLOG or starved_of_input


def own_exit_status(outer: int, sandbox_ended_first: bool) -> int:
    """The program's exit status, from that of bubblewrap's outer process. Negative for a signal.

    Raises HostFault if either of bubblewrap's processes was killed, which no bot can do.
    """
    status = 128 - outer if 128 < outer <= 128 + signal.NSIG else outer
    if outer < 0 or (status < 0 and sandbox_ended_first):
        raise _killed_from_outside("A sandbox", -status)
    return status


def check_not_killed(status: int | None) -> None:
    """Raises HostFault for a bot that ended by SIGKILL, which the sandbox keeps it from causing."""
    if status == -_SIGKILL:
        raise _killed_from_outside("A bot", _SIGKILL)


def _killed_from_outside(victim: str, number: int) -> HostFault:
    return HostFault(
        f"{victim} was killed from outside, by signal {number}. If nobody did that, check "
        "whether the machine ran out of memory."
    )


def looks_killed(status: int, printed: str) -> bool:
    """Whether a failed build shows signs that it, or one of its processes, got SIGKILL.

    Only a process's parent learns how it ended, so a build can feign these signs.
    """
    return status in (-_SIGKILL, 128 + _SIGKILL) or bool(_KILLED_CHILD.search(printed))


def kills_for_memory() -> int:
    """How many processes the kernel has killed for lack of memory. 0 where it does not say."""
    with suppress(OSError):
        if count := re.search(r"^oom_kill (\d+)", _KERNELS_COUNTS.read_text(), re.MULTILINE):
            return int(count[1])
    return 0


@contextmanager
def disk_faults(folder: Path) -> Iterator[None]:
    """Turns a failure to store a build into a HostFault. Its size was checked before."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cure = "Free some space on that disk." if full else "Check that disk and its permissions."
        reason = error.strerror or error
        raise HostFault(f"A build could not be stored in {folder}: {reason}. {cure}") from error


def check_room(folder: Path, printed: str, needed: int) -> None:
    """Raises HostFault if a build with no sandbox failed because the machine's disk is full."""
    if re.search("No space left on device|ENOSPC", printed):
        with disk_faults(folder):
            if shutil.disk_usage(folder).free < needed:
                raise OSError(errno.ENOSPC, "No space left on device")
