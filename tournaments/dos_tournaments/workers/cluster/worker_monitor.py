"""Watching workers come and go and the scheduler restart, and telling the host."""

from collections.abc import Callable

import trio

from dos_referee.errors import HostFault, UserError, ungrouped
from dos_tournaments.workers.cluster import installation, on_worker
from dos_tournaments.workers.cluster.address import Cluster
from dos_tournaments.workers.cluster.ready_workers import ReadyWorker, ReadyWorkers
from dos_tournaments.workers.cluster.scheduler_link import LinkLost, SchedulerLink, open_link

_LOOK_SECONDS = 0.5
_EXAMINE_AGAIN_SECONDS = 30
_REMIND_SECONDS = 300


class WorkerMonitor:
    def __init__(
        self, cluster: Cluster, ready_workers: ReadyWorkers, tell: Callable[[str], object]
    ) -> None:
        self._cluster = cluster
        self._ready_workers = ready_workers
        self._tell = tell
        self._modules = installation.modules()
        self._versions = installation.versions()
        self._link: SchedulerLink | None = None
        self._watching = trio.CancelScope()
        self._examining = 0
        self._next_reminder = 0.0

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Keeps a link open. At first a failure means a wrong address, and later a wait."""
        connected_before = False
        while True:
            try:
                with ungrouped(LinkLost):
                    async with open_link(self._cluster) as link:
                        self._tell(f"Connected to the scheduler at {self._cluster.address}.")
                        if not connected_before:
                            connected_before = True
                            task_status.started()
                        await self._watch(link)
            except LinkLost as lost:
                if not connected_before:
                    raise UserError(str(lost)) from None
                self._remind(f"{lost} Trying again.")
            await trio.sleep(_LOOK_SECONDS)

    def give_up(self, link: SchedulerLink) -> None:
        """Drops the link and its workers at once, so that no sitting wastes attempts on them."""
        if link is self._link:
            self._link = None
            self._watching.cancel()
            self._ready_workers.remove(*self._ready_workers.members)
            self._tell("The scheduler is gone. Unfinished sittings are sent again when it is back.")
            self._next_reminder = trio.current_time() + _REMIND_SECONDS

    async def _watch(self, link: SchedulerLink) -> None:
        known: dict[str, trio.Event] = {}
        self._next_reminder = 0
        async with trio.open_nursery() as tasks:
            self._link, self._watching = link, tasks.cancel_scope
            try:
                while True:
                    present = await link.running_workers()
                    for address in known.keys() - present:
                        known.pop(address).set()
                    for address in present - known.keys():
                        known[address] = trio.Event()
                        tasks.start_soon(self._follow, link, address, known[address])
                    await trio.sleep(_LOOK_SECONDS)
                    if self._ready_workers.members:
                        self._next_reminder = 0
                    elif self._ready_workers.is_awaited and not self._examining:
                        self._remind("No worker is fit to play. Waiting for one to join.")
            except LinkLost:
                self.give_up(link)

    async def _follow(self, link: SchedulerLink, address: str, left: trio.Event) -> None:
        member = None

        async def admit() -> None:
            nonlocal member
            try:
                equipment = await self._until_fit(link, address)
                lacks = self._modules - equipment.modules
                member = ReadyWorker(address, link, lacks, equipment.machine, equipment.memory)
            except LinkLost:
                self.give_up(link)
                return
            if link is self._link:
                self._ready_workers.add(member)
                self._tell(
                    f"Worker {address} joined. Fit to play: {len(self._ready_workers.members)}."
                )

        async with trio.open_nursery() as admission:
            admission.start_soon(admit)
            await left.wait()
            admission.cancel_scope.cancel()
        if member:
            self._ready_workers.remove(member)
            self._tell(f"Worker {address} left. Fit to play: {len(self._ready_workers.members)}.")

    async def _until_fit(self, link: SchedulerLink, address: str) -> on_worker.Equipment:
        told = None
        while True:
            self._examining += 1
            try:
                answer = await link.call(address, on_worker.examine, self._versions)
            finally:
                self._examining -= 1
            if not isinstance(answer, HostFault):
                return answer
            if str(answer) != told:
                told = str(answer)
                self._tell(f"Worker {address} takes no work. {told}")
            await trio.sleep(_EXAMINE_AGAIN_SECONDS)

    def _remind(self, message: str) -> None:
        if trio.current_time() >= self._next_reminder:
            self._next_reminder = trio.current_time() + _REMIND_SECONDS
            self._tell(message)
