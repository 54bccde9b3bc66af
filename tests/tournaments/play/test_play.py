"""How sittings are handed out. The workers are pretended, and time moves only when all wait."""

from pathlib import Path

import pytest
import trio
from trio.testing import wait_all_tasks_blocked, wait_all_threads_completed

from dos_referee.limits import Limits
from dos_tournaments.folder import open_folder
from dos_tournaments.kinds import round_robin
from dos_tournaments.play.playing import play_tournament
from dos_tournaments.scheduling.plan import Entrant, Plan
from dos_tournaments.store import sittings
from dos_tournaments.workers.sharing import TrialsFirst
from tests.support.bots import SINGLE_ROUNDS, play
from tests.support.system import ignore


class HeldWorkers:
    """A sitting of the bot called slow lasts until it is cancelled. The others end at once."""

    def __init__(self, capacity, result):
        self.cores = trio.CapacityLimiter(capacity)
        self._result = result

    @property
    def capacity(self):
        return self.cores.total_tokens

    async def play(self, sitting, on_games):
        async with self.cores:
            if "slow" in sitting.bundles:
                await trio.sleep_forever()
        return self._result


@pytest.fixture
def result(sandbox, bundle_store):
    return play(sandbox, bundle_store)


@pytest.fixture
def database():
    with open_folder(Path("data"), playing=True) as folder:
        yield folder.database


def schedule(database, *bundles):
    entrants = tuple(Entrant(f"{n:03}", bundle) for n, bundle in enumerate(bundles))
    with database.write() as session:
        return round_robin.create(session, Plan(entrants, SINGLE_ROUNDS, Limits(), 1)).id


def unplayed(database, number):
    return [sitting.bundles for _, sitting in sittings.unplayed_sittings(database, number)]


async def settle(clock):
    """Until nothing more happens without a sitting's end."""
    for _ in range(2):
        clock.jump(1)
        await wait_all_tasks_blocked()
        while trio.testing.active_thread_count():
            await wait_all_threads_completed()
            await wait_all_tasks_blocked()


async def test_a_slow_bot_holds_only_its_own_cores(database, result, mock_clock):
    workers = HeldWorkers(5, result)
    first, second = schedule(database, "slow", "a", "b"), schedule(database, *"abcde")
    async with trio.open_nursery() as tasks:
        shared = TrialsFirst(workers)
        for number in (first, second):
            tasks.start_soon(play_tournament, database, shared, number, ignore, ignore)
            await settle(mock_clock)
        assert workers.cores.borrowed_tokens == 4
        assert ["slow" in seats for seats in unplayed(database, first)] == [True] * 4
        assert not unplayed(database, second)
        tasks.cancel_scope.cancel()


async def test_sittings_are_read_as_workers_can_take_them(
    database, result, mock_clock, monkeypatch
):
    def counted(*arguments):
        for work in every_sitting(*arguments):
            read.append(work)
            yield work

    read, every_sitting = [], sittings.unplayed_sittings
    monkeypatch.setattr(sittings, "unplayed_sittings", counted)
    workers, number = HeldWorkers(1, result), schedule(database, *["slow"] * 30)
    async with trio.open_nursery() as tasks:
        tasks.start_soon(play_tournament, database, workers, number, ignore, ignore)
        for capacity in (1, 4, 40):  # Workers join, while no sitting ends.
            workers.cores.total_tokens = capacity
            await settle(mock_clock)
            assert workers.cores.borrowed_tokens == capacity
            assert capacity < len(read) <= 2 * capacity + 1
        tasks.cancel_scope.cancel()


async def test_a_trial_holds_a_core_back_but_never_the_last(database, result, mock_clock):
    workers, number = HeldWorkers(2, result), schedule(database, "slow", "a", "b")
    shared = TrialsFirst(workers)
    async with trio.open_nursery() as tasks:
        with shared.trial(), shared.trial():
            tasks.start_soon(play_tournament, database, shared, number, ignore, ignore)
            await settle(mock_clock)
            assert workers.cores.borrowed_tokens == 1
            shared.leave_a_core(True)
        await wait_all_tasks_blocked()
        assert workers.cores.borrowed_tokens == 1
        shared.leave_a_core(False)
        await wait_all_tasks_blocked()
        assert workers.cores.borrowed_tokens == 2
        tasks.cancel_scope.cancel()
