from dataclasses import replace

import pytest

from dos_referee.bundles.store import BundleLost
from dos_tournaments.workers.in_process import InProcess
from dos_tournaments.workers.local import local_workers
from tests.support.bots import sitting_of
from tests.support.system import ignore


async def test_it_plays_and_fails_as_a_worker_does(sandbox, bundle_store):
    sitting = sitting_of(bundle_store, "house:eager", "house:random", deals=2)
    here, counted = InProcess(1, bundle_store, sandbox), []
    async with local_workers(1, bundle_store, sandbox) as workers:
        expected = await workers.play(sitting, ignore)
    assert (await here.play(sitting, counted.append)).games == expected.games
    assert counted == [0, 1, 1]
    with pytest.raises(BundleLost):
        await here.play(replace(sitting, bundles=("0" * 64,) * 2), ignore)
