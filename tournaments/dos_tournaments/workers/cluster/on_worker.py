"""What runs inside a Dask worker. A failure is returned as a HostFault, with its cure."""

import asyncio
import gc
import pickle
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

import trio
from distributed import Status, Worker, get_worker

from dos_referee.bundles.packages import environment
from dos_referee.bundles.store import BundleLost, BundleStore
from dos_referee.errors import HostFault, UserError, first_error
from dos_referee.limits import Limits
from dos_referee.sandbox.opening import open_sandbox
from dos_referee.sandbox.process import Launcher
from dos_referee.sitting import Sitting, SittingResult
from dos_tournaments.workers.available_memory import available_memory
from dos_tournaments.workers.building import as_host_fault, build_or_blame, lacks_program
from dos_tournaments.workers.cluster import installation
from dos_tournaments.workers.cluster.certificates import secret_paths

T = TypeVar("T")
_WATCH_SECONDS = 0.2


@dataclass(frozen=True)
class MissingBundles:
    bundles: frozenset[str]


@dataclass(frozen=True)
class Equipment:
    modules: frozenset[str]
    machine: str  # The host name. The workers with the same one share their memory.
    memory: int  # The bytes that are available.


async def examine(versions: dict[str, str], dask_worker: Worker) -> Equipment | HostFault:
    """The worker's equipment, if it is fit to play. Every release must keep these arguments."""

    def look() -> Equipment:
        _require(versions)
        _setup(dask_worker)
        return Equipment(installation.modules(), socket.gethostname(), available_memory() or 0)

    return await asyncio.to_thread(_or_fault, look)


async def receive(
    bundle: str, data: bytes, limits: Limits, dask_worker: Worker
) -> HostFault | None:
    return await asyncio.to_thread(
        _or_fault, lambda: _setup(dask_worker).store_bot(bundle, data, limits)
    )


def play(versions: dict[str, str], job: bytes) -> SittingResult | MissingBundles | HostFault:
    """Plays a sitting as Dask's task. Its thread outlasts it, as --die-with-parent needs."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def is_wanted() -> bool:
        # Dask cannot stop a thread. It marks the task, also when the server has vanished.
        return task.state != "cancelled" and worker.status in (Status.running, Status.paused)

    def work() -> SittingResult | MissingBundles:
        _require(versions)  # Another worker may have taken the address of the one examined.
        setup = _setup(worker)
        sitting, pins = pickle.loads(job)
        started = set(sitting.bundles) - sitting.unbuilt
        if missing := {b for b in started if not setup.bundle_store.zip_of(b).exists()}:
            return MissingBundles(frozenset(missing))
        return trio.run(_while, is_wanted, lambda: setup.play(sitting, pins))

    return _or_fault(work)


class _WorkerSetup:
    """One worker's sandbox and bundles. Dask deletes the bundles with the worker's folder."""

    def __init__(self, worker: Worker) -> None:
        folder = Path(worker.local_directory)
        hidden = [folder.parent, *secret_paths(worker.security)]
        self._launcher = trio.run(open_sandbox, hidden)
        self._runnable: set[str] = set()
        self.bundle_store = BundleStore(folder / "dos")
        self.bundle_store.root.mkdir(mode=0o700, exist_ok=True)
        gc.set_threshold(50_000)  # Games make many small objects, and no cycles.

    def store_bot(self, bundle: str, data: bytes, limits: Limits) -> None:
        with self.bundle_store.scratch() as scratch:
            (scratch / "bundle.zip").write_bytes(data)
            # The store names it by the hash of its files, so nothing else can get this name.
            if self.bundle_store.add(scratch / "bundle.zip", limits, is_new=False).hash != bundle:
                raise HostFault(f"The server's file for bundle {bundle[:12]} has another hash.")

    async def play(self, sitting: Sitting, pins: tuple[str, ...]) -> SittingResult | MissingBundles:
        launcher = self._launcher
        if sitting.packages is not None:
            packages = await trio.to_thread.run_sync(
                environment, self.bundle_store, sitting.packages, pins
            )
            launcher = launcher.with_packages(packages)
        for bundle in sorted(set(sitting.bundles) - sitting.unbuilt):
            try:
                await self._prepare(bundle, launcher, sitting.limits)
            except BundleLost:  # Only our copy, so the server sends another.
                return MissingBundles(frozenset([bundle]))
        return await replace(sitting, packages=None).run(self.bundle_store, launcher)

    async def _prepare(self, bundle: str, launcher: Launcher, limits: Limits) -> None:
        """Builds a bot. The server has run it, so what is lacking here is not the bot's fault."""
        command = (await build_or_blame(self.bundle_store, bundle, launcher, limits)).manifest.run
        if bundle not in self._runnable and await lacks_program(launcher, command):
            raise HostFault(f"A bot needs the program {command[0]}. Install it there.")
        self._runnable.add(bundle)


_setup = cache(_WorkerSetup)


def _require(versions: dict[str, str]) -> None:
    if reason := installation.difference(versions):
        raise HostFault(reason)


async def _while(is_wanted: Callable[[], bool], work: Callable[[], Awaitable[T]]) -> T:
    async def watch() -> None:
        while is_wanted():  # noqa: ASYNC110
            await trio.sleep(_WATCH_SECONDS)
        raise HostFault("It was told to stop.")

    async with trio.open_nursery() as tasks:
        tasks.start_soon(watch)
        result = await work()
        tasks.cancel_scope.cancel()
    return result


def _or_fault(work: Callable[[], T]) -> T | HostFault:
    """Returns `work`'s error. If raised, Dask would log its arguments, with the deals."""
    try:
        return work()
    except* (HostFault, UserError, OSError) as errors:
        fault = as_host_fault(first_error(errors))
    return fault
