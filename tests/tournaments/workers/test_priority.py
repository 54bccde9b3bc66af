import os
import sys
from pathlib import Path

import pytest
import trio

from dos_referee.sandbox.plain import NoSandbox
from dos_tournaments.workers.local import local_workers
from tests.support.bots import python_bot, sitting_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")

TELLING = """\
print("process", os.getpriority(os.PRIO_PROCESS, 0))
if os.path.exists("/proc/self/autogroup"): print("session", open("/proc/self/autogroup").read())"""


async def log_of(launcher, bundle_store, **options):
    sitting = sitting_of(bundle_store, python_bot(at_import=TELLING))
    async with local_workers(1, bundle_store, launcher, **options) as workers:
        return (await workers.play(sitting, lambda _: None)).seats[0].log


def test_only_sandboxed_bots_of_background_workers_give_way(sandbox, bundle_store):
    def log(launcher, **options):
        return trio.run(lambda: log_of(launcher, bundle_store, **options))

    usual = os.nice(0)
    assert f"process {usual}\n" in log(sandbox)
    assert f"process {usual}\n" in log(NoSandbox(), in_background=True)
    lowered, printed = min(usual + 7, 19), log(sandbox, in_background=True)
    assert f"process {lowered}\n" in printed
    if Path("/proc/self/autogroup").exists() and os.geteuid() == 0:  # Others may have to wait.
        assert f"nice {lowered}\n" in printed
