"""Playing a stored tournament to its end. `dos run` and the server both come here."""

from collections.abc import Callable

import trio

from dos_referee.errors import HostFault, first_error
from dos_referee.sitting import Sitting
from dos_tournaments.settling import add_stage_if_unsettled
from dos_tournaments.store import tournaments
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import State
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.retries import play_with_retries


async def play_tournament(
    database: Database,
    workers: Workers,
    tournament_id: int,
    on_games: Callable[[int], object],
    on_stage: Callable[[], object],
) -> None:
    """Play what is unplayed, and the further stages that its goal asks for.

    `on_games` gets each change in the number of games played. If the machine keeps failing, this
    pauses the tournament and raises HostFault.
    """
    stop = tournaments.stop_running
    try:
        while True:
            on_stage()
            await _play_sittings(database, workers, tournament_id, on_games)
            if not await trio.to_thread.run_sync(add_stage_if_unsettled, database, tournament_id):
                break
    except* HostFault as faults:
        fault = first_error(faults)
        await trio.to_thread.run_sync(stop, database, tournament_id, State.PAUSED, str(fault))
        raise fault from None
    await trio.to_thread.run_sync(stop, database, tournament_id, State.FINISHED)


async def _play_sittings(
    database: Database, workers: Workers, tournament_id: int, on_games: Callable[[int], object]
) -> None:
    async def play(number: int, sitting: Sitting) -> None:
        try:
            result = await play_with_retries(workers, sitting, on_games)
            save = tournaments.save_sitting
            await trio.to_thread.run_sync(save, database, tournament_id, number, result)
        finally:
            room.release()

    room = trio.Semaphore(workers.capacity + 1)  # One more, so no worker waits for a save.
    unplayed = tournaments.unplayed_sittings(database, tournament_id)
    async with trio.open_nursery() as sittings:
        while work := await trio.to_thread.run_sync(next, unplayed, None):
            await room.acquire()
            sittings.start_soon(play, *work)
