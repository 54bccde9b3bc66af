import re
import shutil
import subprocess

import pytest
import trio

from dos_proto.v1.competition_pb2 import Settings
from dos_tournaments.hosting import software
from dos_tournaments.hosting.software import Inventory


@pytest.mark.needs("cargo", "go", "mvn")
def test_build_tools_are_listed_with_the_versions_that_they_print(sandbox, bundle_store):
    listed = trio.run(Inventory(bundle_store, sandbox).of, Settings()).languages
    for name, command in {"Cargo": "cargo -V", "Go": "go version", "Maven": "mvn -v"}.items():
        printed = subprocess.run(command.split(), capture_output=True, text=True, check=True).stdout
        assert listed[name] == re.search(r"\d+\.\d+[\d.]*", printed)[0]
    for name, program in {"CMake": "cmake", "Make": "make", "npm": "npm"}.items():
        assert (name in listed) == bool(shutil.which(program))


async def test_callers_that_come_together_share_one_look_at_the_compilers(
    bundle_store, monkeypatch
):
    scripts, answers = [], []

    async def run_python(launcher, script):
        scripts.append(script)
        await trio.lowlevel.checkpoint()
        return 0, "version 1.2"

    async def ask():
        answers.append((await inventory.of(Settings())).languages["Go"])

    monkeypatch.setattr(software, "run_python", run_python)
    inventory = Inventory(bundle_store, None)
    async with trio.open_nursery() as callers:
        for _ in range(5):
            callers.start_soon(ask)
    assert answers == ["1.2"] * 5
    assert sorted(scripts) == sorted(software._VERSION_SCRIPTS.values())
