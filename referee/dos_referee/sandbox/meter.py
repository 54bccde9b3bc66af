"""Reading what a sandboxed program uses, from outside."""

import fcntl
import os
import re
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

from dos_referee import blame
from dos_referee.limits import KIB
from dos_referee.sandbox.process import BuildUsage, Usage

assert sys.platform == "linux"

_STATUS = re.compile(rb"^(VmHWM|VmRSS|VmPTE|VmSwap|Threads):\s+(\d+)", re.MULTILINE)
# Places in what `_stat` gives. See proc(5).
_STATE, _TICKS, _THREADS, _START = 0, slice(11, 15), 17, 19


def _read(path: str) -> bytes:
    """Reads a process's file in /proc. Empty if the process has just gone."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.readall()
    except (FileNotFoundError, ProcessLookupError):
        return b""


def _threads(pid: int) -> list[str]:
    try:
        return [f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]  # noqa: PTH208
    except (FileNotFoundError, ProcessLookupError):
        return []


def children(pid: int) -> list[int]:
    return [int(child) for thread in _threads(pid) for child in _read(f"{thread}/children").split()]


def _status(pid: int) -> dict[bytes, int]:
    # Through the threads, because a process whose first thread has exited shows no memory.
    for thread in _threads(pid):
        status = {name: int(value) for name, value in _STATUS.findall(_read(f"{thread}/status"))}
        if b"VmHWM" in status:
            return status
    return {}


def _stat(folder: str) -> list[bytes]:
    """The fields after the program's name, from the state on. Empty if it has just gone."""
    return _read(f"{folder}/stat").rpartition(b") ")[2].split()


def _wants_a_core(pid: int) -> bool:
    return any(_stat(thread)[:1] == [b"R"] for thread in _threads(pid))


def _unread(pipe: int) -> int:
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


class ProcessMeter:
    def __init__(self, pid: int, first_process: int, stdin: int, stdout: int, stderr: int) -> None:
        self._pid = pid
        self._cpu_clock = ~pid << 3 | 2  # What clock_getcpuclockid(3) computes.
        self._cpu = 0.0
        self._scratch = Path(f"/proc/{first_process}/root/tmp")
        self._pipes = (stdin, stdout, stderr)

    def cpu_seconds(self) -> float:
        try:
            self._cpu = time.clock_gettime(self._cpu_clock)
        except OSError:  # It has exited, and its last reading stands.
            return self._cpu
        return self._cpu

    def is_idle(self, sending: bool) -> bool:
        if _wants_a_core(self._pid):
            return False
        request, answer, log = map(_unread, self._pipes)
        return not blame.waits_for_us(answer, log, starved_of_input=sending and not request)

    def usage(self) -> Usage:
        status = _status(self._pid)
        now = status.get(b"VmRSS", 0) + status.get(b"VmSwap", 0)
        memory = max(status.get(b"VmHWM", 0), now) + status.get(b"VmPTE", 0)
        files = 0
        with suppress(OSError):
            scratch = os.statvfs(self._scratch)
            files = scratch.f_files - scratch.f_ffree - 1
        return Usage(memory * KIB, status.get(b"Threads", 0), files)

    def has_ended(self) -> bool:
        stat = _stat(f"/proc/{self._pid}")
        return not stat or (stat[_STATE], stat[_THREADS]) == (b"Z", b"1")


class BuildMeter:
    """Measures the sandbox's first process and all its descendants."""

    def __init__(self, first_process: int) -> None:
        self._first_process = first_process
        self._own_ticks: dict[tuple[int, bytes], int] = {}  # By process id and time of start.
        self._ticks = 0

    def usage(self) -> BuildUsage:
        memory, with_reaped, waiting = 0, 0, False
        unread = [self._first_process]
        while unread:  # Parents first, so that a child that is reaped meanwhile counts only once.
            pid = unread.pop()
            if not (stat := _stat(f"/proc/{pid}")):
                continue
            user, system, reaped_user, reaped_system = map(int, stat[_TICKS])
            process = pid, stat[_START]
            # A new process does not count, or a chain of brief ones would wait for ever.
            waiting = waiting or (process in self._own_ticks and _wants_a_core(pid))
            self._own_ticks[process] = user + system
            with_reaped += user + system + reaped_user + reaped_system
            memory += _status(pid).get(b"VmRSS", 0) * KIB
            unread += children(pid)
        # The kernel adds a child's time to its parent's, unless the parent ignores SIGCHLD.
        ticks = max(self._ticks, with_reaped, sum(self._own_ticks.values()))
        idle = ticks == self._ticks and not waiting
        self._ticks = ticks
        return BuildUsage(memory, ticks / os.sysconf("SC_CLK_TCK"), idle)
