"""Watching over a build command."""

from collections.abc import Callable
from typing import IO

import trio

from dos_referee.errors import BuildFailed
from dos_referee.limits import KIB, MIB, Limits
from dos_referee.sandbox.log import BoundedLog
from dos_referee.sandbox.process import Process, close
from dos_referee.text import harmless

_WATCH_SECONDS = 0.05


async def supervise_build(
    process: Process,
    limits: Limits,
    output: IO[bytes] | None = None,
    over_memory: Callable[[], bool] = bool,
) -> None:
    """Its standard output goes to `output`, or else to the log that a failure shows."""
    log = BoundedLog(limits.log_kib * KIB)
    problem: str | None = f"took more than {limits.build_s} s"

    def stop(why: str) -> None:
        nonlocal problem
        problem = why
        tasks.cancel_scope.cancel()

    async def keep_output(file: IO[bytes]) -> None:
        async for data in process.stdout:
            file.write(data)
            if file.tell() > 2 * limits.unpacked_mib * MIB:
                stop(f"left more than {limits.unpacked_mib} MiB of files")

    async def watch_memory() -> None:
        while not over_memory():  # noqa: ASYNC110
            await trio.sleep(_WATCH_SECONDS)
        stop("used too much memory")

    finished = False
    try:
        await process.stdin.aclose()
        with trio.move_on_after(limits.build_s):
            async with trio.open_nursery() as tasks:
                tasks.start_soon(watch_memory)
                async with trio.open_nursery() as readers:
                    readers.start_soon(log.collect, process.stderr)
                    if output:
                        readers.start_soon(keep_output, output)
                    else:
                        readers.start_soon(log.collect, process.stdout)
                finished = True
                tasks.cancel_scope.cancel()
            if finished:
                status = await process.wait()
                problem = f"failed (exit status {status})" if status else None
    finally:
        await close(process)
    if problem:
        raise BuildFailed(f"The build {problem}.\n{harmless(log.text())}".strip())
