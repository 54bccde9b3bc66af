"""Running trio from a command, so that Ctrl-C and SIGTERM stop it in good order."""

import signal
from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from dos_tournaments.cli.output import note

T = TypeVar("T")


def run_until_interrupted(work: Callable[[], Awaitable[T]], farewell: str = "Stopped.") -> T:
    async def race() -> T:
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async with trio.open_nursery() as tasks:
                results: list[T] = []

                async def finish() -> None:
                    results.append(await work())
                    tasks.cancel_scope.cancel()

                tasks.start_soon(finish)
                received = await anext(signals)
                tasks.cancel_scope.cancel()
        if results:
            return results[0]
        note(farewell)
        raise SystemExit(128 + received)

    return trio.run(race)
