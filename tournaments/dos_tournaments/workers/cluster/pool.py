"""The workers of a Dask scheduler, as `Workers`."""

import pickle
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import distributions

import trio

from dos_referee.bundles.packages import environment
from dos_referee.bundles.store import BundleLost, BundleStore
from dos_referee.errors import HostFault, UserError
from dos_referee.sandbox.process import Launcher
from dos_referee.sitting import Sitting, SittingResult
from dos_tournaments.workers.building import DoesNotBuild, as_host_fault
from dos_tournaments.workers.cluster import installation, on_worker
from dos_tournaments.workers.cluster.address import Cluster
from dos_tournaments.workers.cluster.ready_workers import ReadyWorker, ReadyWorkers
from dos_tournaments.workers.cluster.scheduler_link import LinkLost
from dos_tournaments.workers.cluster.second_opinion import SecondOpinion
from dos_tournaments.workers.cluster.worker_monitor import WorkerMonitor
from dos_tournaments.workers.import_check import failed_import
from dos_tournaments.workers.memory import allowance

_BUNDLES_AT_ONCE = 2  # Each is in memory, a few times over, while it is sent.


class ClusterWorkers:
    def __init__(
        self,
        cluster: Cluster,
        bundle_store: BundleStore,
        tell: Callable[[str], object],
        launcher: Launcher | None,
    ) -> None:
        self._bundle_store = bundle_store
        self._tell = tell
        self._second_opinion = launcher and SecondOpinion(bundle_store, launcher)
        self._ready_workers = ReadyWorkers()
        self._sending = trio.CapacityLimiter(_BUNDLES_AT_ONCE)
        self._pins: dict[tuple[str, ...], tuple[str, ...]] = {(): ()}
        self._pinning = trio.Lock()
        self._most_idle = 0  # Of the workers, for lack of memory.
        self.monitor = WorkerMonitor(cluster, self._ready_workers, tell)

    @property
    def capacity(self) -> int:
        return max(self._ready_workers.capacity, 1)

    async def play(self, sitting: Sitting, on_games: Callable[[int], object]) -> SittingResult:
        """Plays on a worker, or on another if that one fails. Games count when all are back."""
        job = pickle.dumps((sitting, await self._pins_for(sitting.packages or ())))
        failures: dict[ReadyWorker, str] = {}
        need = len(sitting.bundles) * allowance(sitting.limits)
        while True:
            async with self._ready_workers.borrow(failures, need) as member:
                self._tell_of_idle_workers()
                if not member:
                    raise HostFault(f"Every worker failed. {[*failures.values()][-1]}")
                on_games(0)
                outcome = await self._attempt(member, sitting, job)
            if isinstance(outcome, SittingResult):
                on_games(len(outcome.games))
                return outcome
            if isinstance(outcome, DoesNotBuild):
                if self._second_opinion:
                    await self._second_opinion.check(outcome.bundle, sitting)
                outcome = HostFault(
                    f"Bundle {outcome.bundle[:12]} does not build there. Give it the server's "
                    f"compilers. {outcome}"
                )
            failures[member] = failure = f"Worker {member.address}: {outcome}"
            if (headline := failure.partition("\n")[0]) not in member.told:
                member.told.add(headline)
                self._tell(f"A sitting failed, and is not scored. {failure}")

    def _tell_of_idle_workers(self) -> None:
        fit, playing = len(self._ready_workers.members), self._ready_workers.capacity
        if fit - playing > self._most_idle:
            self._most_idle = fit - playing
            self._tell(
                f"Playing on {playing} of {fit} workers, because their machines have memory for "
                "no more. A lower `--limit memory_mib=N` would allow more."
            )

    async def _attempt(
        self, member: ReadyWorker, sitting: Sitting, job: bytes
    ) -> SittingResult | HostFault:
        """Plays on a worker, or gives its fault. Raises if it is gone, as a sitting may cause."""
        try:
            with member.work:
                return await self._play_on(member, sitting, job)
        except LinkLost:
            self.monitor.give_up(member.link)
            raise
        raise HostFault(f"Worker {member.address} left in the middle of a sitting.")

    async def _play_on(
        self, member: ReadyWorker, sitting: Sitting, job: bytes
    ) -> SittingResult | HostFault:
        link, address = member.link, member.address
        while isinstance(
            outcome := await link.task(address, on_worker.play, installation.versions(), job),
            on_worker.MissingBundles,
        ):
            for bundle in outcome.bundles:
                if fault := await self._send(member, bundle, sitting):
                    return fault
        if isinstance(outcome, SittingResult) and sitting.packages is None:
            for seat in outcome.seats:
                if (module := failed_import(seat.log)) in member.lacks:
                    return HostFault(f"A bot needs the module {module}. Install it there.")
        return outcome

    async def _send(self, member: ReadyWorker, bundle: str, sitting: Sitting) -> HostFault | None:
        async with self._sending:
            try:
                if not await trio.to_thread.run_sync(self._bundle_store.is_whole, bundle):
                    raise BundleLost(bundle)
                data = await trio.Path(self._bundle_store.zip_of(bundle)).read_bytes()
            except OSError as error:
                raise as_host_fault(error) from error
            send = member.link.call
            return await send(member.address, on_worker.receive, bundle, data, sitting.limits)

    async def _pins_for(self, packages: tuple[str, ...]) -> tuple[str, ...]:
        """The versions that the trials had, which pip might not choose again on another day."""

        def read() -> tuple[str, ...]:
            installed = distributions(path=[str(environment(self._bundle_store, packages))])
            return tuple(sorted(f"{each.name}=={each.version}" for each in installed))

        if packages not in self._pins:
            async with self._pinning:
                try:
                    self._pins[packages] = await trio.to_thread.run_sync(read)
                except (UserError, OSError) as error:
                    raise as_host_fault(error) from error
        return self._pins[packages]


@asynccontextmanager
async def cluster_workers(
    cluster: Cluster,
    bundle_store: BundleStore,
    tell: Callable[[str], object],
    launcher: Launcher | None = None,
) -> AsyncIterator[ClusterWorkers]:
    """Joins the cluster. `tell` gets a sentence for the host at each change or problem.

    Without the server's own `launcher`, a build that fails is always put down to the worker.
    """
    workers = ClusterWorkers(cluster, bundle_store, tell, launcher)
    async with trio.open_nursery() as tasks:
        await tasks.start(workers.monitor.run)
        yield workers
        tasks.cancel_scope.cancel()
