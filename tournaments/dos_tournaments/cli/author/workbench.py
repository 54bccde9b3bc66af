"""A place for an author's command to build and run bots, which is cleared away afterwards."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from dos_referee.bundles.store import Bundle, BundleStore, Program
from dos_referee.fresh_files import temporary_folder
from dos_referee.limits import Limits
from dos_referee.sandbox.process import Launcher
from dos_referee.seats.pipes import connect_process
from dos_referee.seats.seat import Connect
from dos_tournaments.authoring.entrants import prepare_entrants
from dos_tournaments.cli.launchers import authors_launcher, bot_files
from dos_tournaments.cli.output import note
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.workers.interface import Workers, core_count
from dos_tournaments.workers.local import local_workers
from dos_tournaments.workers.memory import Memory, WithinMemory


@dataclass(frozen=True)
class Workbench:
    entrants: tuple[Entrant, ...]
    bundles: list[Bundle]  # Those of the entrants.
    bundle_store: BundleStore
    launcher: Launcher
    workers: Workers
    limits: Limits

    async def program(self, entrant: Entrant) -> Program:
        """The entrant's build, with its parameters."""
        built = await self.bundle_store.build(entrant.bundle, self.launcher, self.limits)
        return built.with_params(entrant.params)

    async def connector(self, entrant: Entrant) -> Connect:
        """A function that starts the entrant's process, for a seat."""
        return partial(connect_process, self.launcher, await self.program(entrant))


@asynccontextmanager
async def workbench(
    bots: Sequence[str], limits: Limits, no_sandbox: bool, workers: int | None = None
) -> AsyncIterator[Workbench]:
    with temporary_folder(may_stay=True) as folder:
        bundle_store = BundleStore(folder)
        launcher = await authors_launcher(no_sandbox, bot_files(bots))
        bundles: list[Bundle] = []
        entrants = await prepare_entrants(
            bots, bundle_store, launcher, limits, on_stored=bundles.append
        )
        async with local_workers(workers or core_count(), bundle_store, launcher) as pool:
            players = WithinMemory(pool, Memory(pool.capacity, note, own_bots=True))
            yield Workbench(entrants, bundles, bundle_store, launcher, players, limits)
