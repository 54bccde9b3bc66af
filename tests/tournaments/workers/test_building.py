"""Whose fault a failed build is."""

import errno
import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from dos_referee.limits import Limits
from dos_referee.sandbox.plain import NoSandbox
from dos_tournaments.workers.building import BuildFault, DoesNotBuild, as_host_fault, build_or_blame
from tests.support.bots import folder_of, source

FAILS = '["sh", "-c", "echo private words; exit 1"]'


async def fault_of(bundle_store, launcher, command=FAILS):
    bot = folder_of({"bot.toml": f'build = {command}\nrun = ["./bot"]'})
    with pytest.raises(BuildFault) as raised:
        await build_or_blame(bundle_store, bundle_store.add(bot, Limits()).hash, launcher, Limits())
    return isinstance(raised.value, DoesNotBuild), str(raised.value).partition("\n")[0]


async def test_on_a_sound_machine_the_bundle_is_to_blame(bundle_store, sandbox):
    assert await fault_of(bundle_store, sandbox) == (True, "A build failed.")


async def test_a_rebuild_may_fail_once(bundle_store, tmp_path):
    script = f"[ -e '{tmp_path}/failed' ] || {{ touch '{tmp_path}/failed'; exit 1; }}"
    bot = folder_of({"bot.py": source(), "bot.toml": f"build = {json.dumps(['sh', '-c', script])}"})
    bundle = bundle_store.add(bot, Limits()).hash
    assert (await build_or_blame(bundle_store, bundle, NoSandbox(), Limits())).folder.is_dir()


async def test_a_rebuild_has_more_time_than_its_trial_had(bundle_store):
    async def build(command, folder, limits):
        allowed.append(limits.build_s)

    allowed, bot = [], folder_of({"bot.py": source(), "bot.toml": 'build = ["make"]'})
    launcher = SimpleNamespace(sandboxed=True, build=build)
    await build_or_blame(bundle_store, bundle_store.add(bot, Limits()).hash, launcher, Limits())
    assert allowed == [360]


async def test_a_missing_compiler_is_the_machines_fault(bundle_store, sandbox):
    assert await fault_of(bundle_store, sandbox, '["cobol"]') == (
        False,
        "A build failed, because the program 'cobol' is missing. Install it.",
    )


async def test_a_full_disk_is_the_machines_fault(bundle_store, sandbox, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    blamed, reason = await fault_of(bundle_store, sandbox)
    assert not blamed
    assert "Make room" in reason


async def test_a_machine_that_runs_no_bot_is_at_fault(bundle_store, sandbox):
    blamed, reason = await fault_of(bundle_store, replace(NoSandbox(), executable="false"))
    assert not blamed
    assert "dos doctor" in reason


def test_the_name_of_a_teams_file_stays_out_of_the_first_line():
    fault = as_host_fault(OSError(errno.ENOSPC, "No space left on device", "files/private.py"))
    assert str(fault).splitlines() == ["No space left on device.", "files/private.py"]
