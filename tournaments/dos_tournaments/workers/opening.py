"""Opening the workers: this machine's cores, or a cluster."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from dos_referee.bundles.store import BundleStore
from dos_referee.sandbox.process import Launcher
from dos_tournaments.workers.cluster.address import Cluster
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.local import local_workers


def open_workers(
    where: int | Cluster,
    bundle_store: BundleStore,
    launcher: Launcher,
    tell: Callable[[str], object],
    *,
    in_background: bool = False,
) -> AbstractAsyncContextManager[Workers]:
    if isinstance(where, int):
        return local_workers(where, bundle_store, launcher, in_background=in_background)
    from dos_tournaments.workers.cluster.pool import cluster_workers  # It needs Dask.

    return cluster_workers(where, bundle_store, tell, launcher)
