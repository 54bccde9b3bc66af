"""Starting and stopping the server."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import Any

import grpc
import trio

from dos_proto.v1 import referee_pb2, referee_pb2_grpc
from dos_referee.errors import UserError
from dos_referee.sandbox.process import Launcher
from dos_tournaments.folder import DataFolder
from dos_tournaments.server.director import Director
from dos_tournaments.server.guard import guarded
from dos_tournaments.server.service import Referee
from dos_tournaments.workers.local import local_workers

_THREADS = 64  # Each open call holds one.


async def serve(
    folder: DataFolder, launcher: Launcher, listen: str, cores: int, on_ready: Callable[[str], None]
) -> None:
    """Runs until cancelled. `on_ready` gets the address, with the real port if `listen` had 0."""
    async with local_workers(cores, folder.shelf, launcher) as workers:
        director = Director(folder, launcher, workers)
        # grpc.aio does not run under trio. Without so_reuseport=0, two servers would share a port.
        server = grpc.server(
            ThreadPoolExecutor(_THREADS),
            options=[("grpc.so_reuseport", 0)],
            maximum_concurrent_rpcs=_THREADS,
        )
        referee_pb2_grpc.add_RefereeServiceServicer_to_server(_servicer(folder, director), server)
        try:
            port = server.add_insecure_port(listen)
        except RuntimeError:
            raise UserError(
                f"Cannot listen on {listen}. Is the port taken? Choose another with --listen."
            ) from None
        server.start()
        try:
            on_ready(f"{listen.rpartition(':')[0]}:{port}")
            await director.run()
        finally:
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(server.stop(grace=0.5).wait)


def _servicer(folder: DataFolder, director: Director) -> Any:
    referee = Referee(folder, director)
    calls = {
        method.name: guarded(
            folder.database, getattr(referee, method.name), method.server_streaming
        )
        for method in referee_pb2.DESCRIPTOR.services_by_name["RefereeService"].methods
    }
    return SimpleNamespace(**calls)
