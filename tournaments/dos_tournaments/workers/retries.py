"""Playing a sitting again after a fault of the host, which is never scored."""

from collections.abc import Callable

import trio

from dos_referee.bundles.store import BundleLost
from dos_referee.errors import HostFault
from dos_referee.sitting import Sitting, SittingResult
from dos_tournaments.workers.building import DoesNotBuild
from dos_tournaments.workers.interface import Workers

_ATTEMPTS = 5


async def play_with_retries(
    workers: Workers, sitting: Sitting, on_games: Callable[[int], object] | None = None
) -> SittingResult:
    counted = 0

    def count(games: int) -> None:
        nonlocal counted
        counted += games
        if on_games:
            on_games(games)

    for attempt in range(1, _ATTEMPTS):
        try:
            return await workers.play(sitting, count)
        except (DoesNotBuild, BundleLost):  # These are as sure as they will get.
            raise
        except HostFault:
            count(-counted)
            await trio.sleep(0.1 * attempt**2)
    return await workers.play(sitting, count)
