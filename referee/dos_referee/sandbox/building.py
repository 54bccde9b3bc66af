"""Watching over a build command."""

from collections.abc import Callable
from typing import IO

import trio

from dos_referee import hints
from dos_referee.blame import Stopwatch, looks_killed
from dos_referee.errors import BuildFailed, BuildKilled, HostFault, ungrouped
from dos_referee.exit_statuses import ending
from dos_referee.limits import KIB, MIB, Limits
from dos_referee.sandbox.log import BoundedLog
from dos_referee.sandbox.process import BuildUsage, Process, close
from dos_referee.text import harmless

_WATCH_SECONDS = 0.05
_SCREEN_LINES = 20
_LEAST_MEMORY_MIB = 2048


def build_memory_mib(limits: Limits) -> int:
    return max(limits.memory_mib, _LEAST_MEMORY_MIB)


async def supervise_build(
    process: Process,
    limits: Limits,
    output: IO[bytes] | None = None,
    measure: Callable[[], BuildUsage] | None = None,
) -> None:
    """Waits for a build within its limits. It prints to `output`, or else to a failure's log.

    With no way to `measure` it, its limit counts wall time.
    """
    log = BoundedLog(limits.log_kib * KIB)
    problem: str | None = None
    status = 0

    def stop(why: str) -> None:
        nonlocal problem
        problem = why
        tasks.cancel_scope.cancel()

    async def keep_output(file: IO[bytes]) -> None:
        async for data in process.stdout:
            file.write(data)
            if file.tell() > 2 * limits.unpacked_mib * MIB:
                stop(f"left more than {limits.unpacked_mib} MiB of files")

    async def watch() -> None:
        stop(await (_overrun(limits, measure) if measure else _overrun_of_wall_time(limits)))

    try:
        await process.stdin.aclose()
        with ungrouped(HostFault), ungrouped(OSError):
            async with trio.open_nursery() as tasks:
                tasks.start_soon(watch)
                async with trio.open_nursery() as readers:
                    readers.start_soon(log.collect, process.stderr)
                    if output:
                        readers.start_soon(keep_output, output)
                    else:
                        readers.start_soon(log.collect, process.stdout)
                await trio.lowlevel.checkpoint()  # A build that was stopped keeps its problem.
                if status := await process.wait():
                    stop(f"failed (exit status {status})" if 0 < status < 256 else ending(status))
                tasks.cancel_scope.cancel()
    finally:
        await close(process)
    if problem:
        raise _failure(problem, status, harmless(log.text()))


async def _overrun(limits: Limits, measure: Callable[[], BuildUsage]) -> str:
    """Waits until the build breaks a limit, and says which. Waiting for a core is free."""
    idle_seconds = 0.0
    while True:
        await trio.sleep(_WATCH_SECONDS)
        usage = measure()
        if usage.idle:
            idle_seconds += _WATCH_SECONDS
        if usage.memory > build_memory_mib(limits) * MIB:
            return "used too much memory"
        if usage.cpu_seconds > limits.build_s:
            return f"took more than {limits.build_s} s of CPU time, over all its processes"
        if idle_seconds > limits.build_s:
            return f"sat idle for more than {limits.build_s} s"


async def _overrun_of_wall_time(limits: Limits) -> str:
    await Stopwatch().wait_for(trio.sleep_forever, limits.build_s)
    return f"took more than {limits.build_s} s"


def _failure(problem: str, status: int, printed: str) -> BuildFailed:
    """The error for a failed build. Lists show only its first line, which never quotes it."""
    hint = hints.for_build(status, printed)
    lines = [f"The build {problem}. {hint}".strip(), printed.rstrip()]
    if printed.count("\n") > _SCREEN_LINES:  # The first line has scrolled out of sight.
        lines.append(hint)
    kind = BuildKilled if status and looks_killed(status, printed) else BuildFailed
    return kind("\n".join(lines).strip())
