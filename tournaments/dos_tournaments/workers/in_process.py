"""Refereeing in the calling process, for so few games that starting workers would take longer."""

from collections.abc import Callable
from functools import partial

import trio

from dos_referee.bundles.store import BundleStore
from dos_referee.errors import HostFault, UserError, first_error
from dos_referee.sandbox.process import Launcher
from dos_referee.sitting import Sitting, SittingResult
from dos_tournaments.workers.building import as_host_fault, build_and_play


class InProcess:
    """Plays sittings in this process. The bots still have processes of their own."""

    def __init__(self, capacity: int, bundle_store: BundleStore, launcher: Launcher) -> None:
        self.capacity = capacity
        self._bundle_store = bundle_store
        self._launcher = launcher
        self._turns = trio.Semaphore(capacity)

    async def play(self, sitting: Sitting, on_games: Callable[[int], object]) -> SittingResult:
        try:
            async with self._turns:
                on_games(0)
                on_game = partial(on_games, 1)
                return await build_and_play(sitting, self._bundle_store, self._launcher, on_game)
        except* (HostFault, UserError, OSError) as errors:
            fault = as_host_fault(first_error(errors))
        raise fault
