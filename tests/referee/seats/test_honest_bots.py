"""An honest bot is never blamed."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from dos_referee.errors import HostFault
from tests.support.bots import forfeits, play, python_bot

BUSY = "import time\nend = time.time() + 60\nwhile time.time() < end: pass"


def test_a_slow_import_is_paid_from_the_start_up_allowance(sandbox, bundle_store):
    result = play(sandbox, bundle_store, python_bot(at_import="burn(1)"), bank_ms=300)
    assert not forfeits(result)
    assert result.seats[0].seconds < 1 <= result.seats[0].slowest_startup


def test_four_busy_processes_for_each_core_cost_a_bot_nothing(sandbox, bundle_store):
    # Half of the bank at once, and half of each increment. Wall time would be five times that.
    bot = python_bot("burn(0.01 if hasattr(self, 'begun') else 0.21); self.begun = True")
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])  # One core is crowded, and the other tests keep the rest.
    busy = [
        subprocess.Popen([sys.executable, "-c", BUSY], start_new_session=True) for _ in range(4)
    ]
    try:
        result = play(sandbox, bundle_store, bot, bank_ms=400, increment_ms=20)
    finally:
        os.sched_setaffinity(0, cores)
        for process in busy:
            process.kill()
            process.wait()
    assert not forfeits(result)
    assert result.seats[0].seconds > 0.2


def test_a_bot_outlives_the_thread_that_started_it(sandbox, bundle_store, monkeypatch):
    monkeypatch.setattr("trio._core._thread_cache.IDLE_TIMEOUT", 0.05)  # It is ten seconds.
    bot = python_bot("if not slept: slept.append(time.sleep(1))", at_import="slept = []")
    assert not forfeits(play(sandbox, bundle_store, bot, bank_ms=10_000))


def test_threads_and_numpy_work(sandbox, bundle_store):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(40) as pool:
            assert sum(pool.map(lambda n: numpy.ones(n).sum(), range(5))) == 10
    """
    assert not forfeits(play(sandbox, bundle_store, python_bot(code, at_import="import numpy")))


def test_a_sandbox_that_cannot_start_is_the_hosts_fault(sandbox, bundle_store, tmp_path):
    broken = replace(
        sandbox, environment=replace(sandbox.environment, site_packages=(tmp_path / "gone",))
    )
    with pytest.raises(HostFault, match=r"sandbox did not start.*gone"):
        play(broken, bundle_store)
