"""Stopping a tournament's first stage when its time budget is spent."""

from collections.abc import Awaitable, Callable

import trio

from dos_tournaments.play import lifecycle
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Tournament

_TICK_SECONDS = 30  # A pause or a restart forgets at most so much of the time used.


async def play_within_budget(
    database: Database, tournament_id: int, play: Callable[[], Awaitable[None]]
) -> None:
    """Runs `play` to its end. If the time runs out, that is on a schedule that was cut short."""

    def read_budget() -> float | None:
        with database.read() as session:
            return session.get_one(Tournament, tournament_id).seconds_left

    def store_budget(seconds: float) -> None:
        with database.write(announce=False) as session:
            session.get_one(Tournament, tournament_id).seconds_left = seconds

    def close_budget() -> None:
        with database.write() as session:
            lifecycle.close_time_budget(session, session.get_one(Tournament, tournament_id))

    async def count_down(seconds: float, playing: trio.CancelScope) -> None:
        end = trio.current_time() + seconds
        while trio.current_time() + _TICK_SECONDS < end:
            await trio.sleep(_TICK_SECONDS)
            await trio.to_thread.run_sync(store_budget, max(end - trio.current_time(), 0))
        await trio.sleep_until(end)
        playing.cancel()

    if (seconds := await trio.to_thread.run_sync(read_budget)) is not None:
        async with trio.open_nursery() as tasks:
            tasks.start_soon(count_down, seconds, tasks.cancel_scope)
            await play()
            tasks.cancel_scope.cancel()
        # No sitting is in play now, so none can be stored under a number that is given again.
        await trio.to_thread.run_sync(close_budget)
    await play()
