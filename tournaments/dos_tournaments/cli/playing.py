"""Playing a data folder's tournament from a command, with a progress bar."""

from contextlib import nullcontext

from dos_referee.errors import UserError
from dos_referee.sandbox.process import Launcher
from dos_tournaments.cli import output
from dos_tournaments.folder import DataFolder
from dos_tournaments.play.playing import play_tournament
from dos_tournaments.results import Results
from dos_tournaments.workers.cluster.address import Cluster
from dos_tournaments.workers.in_process import InProcess
from dos_tournaments.workers.interface import core_count
from dos_tournaments.workers.memory import Memory, WithinMemory
from dos_tournaments.workers.opening import open_workers

FAREWELL = "Interrupted. The same command carries on from here."
_FEW_GAMES = 8


def read_cluster(address: str | None, workers: int | None) -> Cluster | None:
    if address is None:
        return None
    if workers:
        raise UserError("With --cluster, all of its workers play. Leave out --workers.")
    return Cluster.at(address)


async def play_here(
    folder: DataFolder, launcher: Launcher, where: int | Cluster | None, number: int
) -> None:
    def announce_stage() -> None:
        now = Results(folder.database).tournament(number)
        output.note(f"The hash of stage {len(now.stages)}'s secret is {now.stages[-1].commitment}.")
        advance(0, now.games)

    tournament = Results(folder.database).tournament(number)
    where = where or core_count()
    is_short = tournament.games <= _FEW_GAMES and not tournament.goal.places
    # Without the sandbox a clock counts wall time, to which this process's other work would add.
    async with (
        nullcontext(InProcess(where, folder.bundle_store, launcher))
        if is_short and launcher.sandboxed and isinstance(where, int)
        else open_workers(where, folder.bundle_store, launcher, output.note)
    ) as workers:
        pool = (
            WithinMemory(workers, Memory(where, output.note)) if isinstance(where, int) else workers
        )
        with output.progress_bar(tournament.games, tournament.games_played) as advance:
            await play_tournament(
                folder.database, pool, number, advance, announce_stage, tournament.games_played
            )
