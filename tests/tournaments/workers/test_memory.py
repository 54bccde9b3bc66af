"""No more sittings start than memory holds. The memory and the workers are pretended."""

from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from dos_referee.limits import MIB, Limits
from dos_referee.rules.settings import Rules
from dos_referee.seats.report import SeatReport
from dos_referee.sitting import Sitting, SittingResult
from dos_tournaments.server.cores import Cores
from dos_tournaments.workers import memory
from dos_tournaments.workers.available_memory import available_memory
from dos_tournaments.workers.cluster.ready_workers import ReadyWorker, ReadyWorkers
from dos_tournaments.workers.memory import Memory, WithinMemory
from tests.support.bots import folder_of
from tests.support.server import arena_in
from tests.support.system import dos, ignore

SITTING = Sitting(Rules.of(), Limits(memory_mib=436), ("a", "b"), ())  # 1,000 MiB with scratch.
TRIAL = Sitting(Rules.of(), SITTING.limits, ("new", "b"), ())


class Machine:
    """Eight cores, on which a sitting lasts until the test ends it."""

    capacity = 8

    def __init__(self):
        self.free_mib, self.in_play, self.told = 3500, [], []
        self._endings = trio.Semaphore(0)

    async def play(self, sitting, on_games):
        self.in_play.append(sitting)
        await self._endings.acquire()
        self.in_play.remove(sitting)
        return SittingResult([], [SeatReport("", 1, 0.1, 0.0, 0.0, 20 * MIB, {})] * 2)

    async def end_one(self):
        self._endings.release()
        await wait_all_tasks_blocked()

    def workers(self, own_bots=False):
        return WithinMemory(self, Memory(self.capacity, self.told.append, own_bots))


@pytest.fixture
def machine(monkeypatch):
    made = Machine()
    monkeypatch.setattr(memory, "available_memory", lambda: made.free_mib and made.free_mib * MIB)
    return made


@asynccontextmanager
async def kept_busy(workers):
    async with trio.open_nursery() as tasks:
        for _ in range(20):
            tasks.start_soon(workers.play, SITTING, ignore)
        await wait_all_tasks_blocked()
        yield tasks
        tasks.cancel_scope.cancel()


@pytest.mark.parametrize(("free_mib", "at_once"), [(3500, 3), (10, 1), (99_000, 8), (None, 8)])
async def test_as_many_play_as_fit_and_always_one(machine, free_mib, at_once):
    machine.free_mib, workers = free_mib, machine.workers()
    async with kept_busy(workers):
        await machine.end_one()  # A stranger's bot counts in full, however little it has used.
        assert len(machine.in_play) == workers.capacity == at_once
    assert len(machine.told) == (at_once < 8)


async def test_the_number_follows_other_programs_but_not_our_own_bots(machine):
    workers = machine.workers()
    async with kept_busy(workers):
        machine.free_mib = 1500  # No less than two bots' limits explain.
        await machine.end_one()
        assert len(machine.in_play) == workers.capacity == 3
        machine.free_mib = 400
        await machine.end_one()
        assert len(machine.in_play) == workers.capacity == 2
        machine.free_mib = 5000
        await machine.end_one()
        assert len(machine.in_play) == workers.capacity == 5


async def test_an_authors_small_bots_get_all_cores_once_they_have_played(machine):
    async with kept_busy(machine.workers(own_bots=True)):
        assert len(machine.in_play) == 3
        for _ in range(3):
            await machine.end_one()
        assert len(machine.in_play) == 8
    assert machine.told == []


async def test_a_trial_shares_the_memory_and_is_next_to_get_it(machine):
    async def try_a_bot():
        async with cores.for_a_trial(1, 1, ignore) as workers:
            await workers.play(TRIAL, ignore)

    shared = Memory(machine.capacity, machine.told.append)
    shared.expect(1000 * MIB)
    cores = Cores(WithinMemory(machine, shared), WithinMemory(machine, shared), shared=True)
    async with kept_busy(cores.for_tournaments) as tasks:
        tasks.start_soon(try_a_bot)
        await wait_all_tasks_blocked()
        assert machine.in_play == [SITTING] * 3
        await machine.end_one()
        assert machine.in_play == [SITTING, SITTING, TRIAL]


async def test_a_clusters_machines_each_play_what_their_memory_holds():
    async def play():
        async with ready.borrow((), need=1000) as member:
            playing.append(member.machine)
            await ending.acquire()

    ready, playing, ending = ReadyWorkers(), [], trio.Semaphore(0)
    for name, available in [("large", 2500), ("large", 900), ("large", 900), *[("small", 10)] * 2]:
        ready.add(ReadyWorker("", None, frozenset(), name, available))
    async with trio.open_nursery() as tasks:
        for _ in range(5):
            tasks.start_soon(play)
        await wait_all_tasks_blocked()
        assert (sorted(playing), ready.capacity) == (["large", "large", "small"], 3)
        ending.release()
        await wait_all_tasks_blocked()
        assert len(playing) == 4
        tasks.cancel_scope.cancel()


def test_dos_run_says_when_memory_lowers_the_number(sandbox, machine):
    bots = ("house:eager", "house:random")
    said = dos("run", *bots, "--deals=1", "--target=1", "--workers=2").stderr
    assert "Playing on 1 of 2 cores, because 3,500 MiB of memory are available" in said


def test_a_restarted_server_counts_its_workers_by_its_competitions_limits(sandbox, machine):
    machine.free_mib = 5000
    with arena_in(Path("data"), sandbox) as arena:
        (host,) = arena.competition(limits={"memory_mib": 2000})
        assert host.overview().workers == 2
    with arena_in(Path("data"), sandbox) as arena:
        assert arena.client().overview().workers == 1


MEMINFO = {"proc/meminfo": "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:    8000 kB\n"}
SERVICE = {
    "proc/self/cgroup": "0::/system.slice/dos.service\n",
    "sys/fs/cgroup/system.slice/dos.service/memory.max": "max\n",
    "sys/fs/cgroup/system.slice/memory.max": "5000\n",
    "sys/fs/cgroup/system.slice/memory.current": "4000\n",
    "sys/fs/cgroup/system.slice/memory.stat": "anon 3700\nactive_file 100\ninactive_file 200\n",
}
OLD_CONTAINER = {
    "proc/self/cgroup": "5:pids:/docker/abc\n4:memory:/docker/abc\n0::/\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "5000\n",
    "sys/fs/cgroup/memory/memory.usage_in_bytes": "4000\n",
    "sys/fs/cgroup/memory/memory.stat": "inactive_file 1\ntotal_inactive_file 200\n",
}


@pytest.mark.parametrize(
    ("files", "available"),
    [
        ({}, None),
        (MEMINFO, 8000 * 1024),
        (MEMINFO | SERVICE, 1300),
        (MEMINFO | OLD_CONTAINER, 1200),
    ],
)
def test_available_memory_is_the_least_that_the_machine_and_any_group_leave(files, available):
    assert available_memory(folder_of(files)) == available
