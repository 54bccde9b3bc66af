"""Builds, environments and zips that a power cut or a disk has damaged."""

import errno
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from dos_referee.bundles import packages, sealing
from dos_referee.bundles.packages import environment
from dos_referee.bundles.sealing import SEAL
from dos_referee.bundles.store import BundleLost
from dos_referee.limits import Limits
from dos_tournaments.server.refusals import refusal_for
from tests.support.bots import Builder, folder_of

DAMAGE = {
    "emptied": lambda built: (built / "out/bot").write_text(""),
    "cut short": lambda built: (built / "out/bot").write_text("bui"),
    "missing": lambda built: (built / "out/bot").unlink(),
    "its seal missing": lambda built: (built / SEAL).unlink(),
    "its seal emptied": lambda built: (built / SEAL).write_text(""),
}


@pytest.fixture
def builder():
    return Builder()


@pytest.fixture
def bundle(bundle_store):
    files = {"bot.toml": 'build = ["make"]\nrun = ["out/bot"]', "source": "words " * 50}
    return bundle_store.add(folder_of(files), Limits()).hash


@pytest.fixture
def build(bundle_store, bundle, builder):
    async def built():
        return (await bundle_store.build(bundle, builder, Limits())).folder

    return built


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_build_is_made_again_and_a_whole_one_is_not(build, builder, damage):
    DAMAGE[damage](await build())
    for _ in range(2):
        assert (await build() / "out/bot").read_text() == "built"
    assert builder.builds == 2


async def test_without_a_sandbox_a_bot_may_change_its_own_files(build, builder):
    builder.sandboxed = False
    (await build() / "source").write_text("what it has learnt")
    assert (await build() / "source").read_text() == "what it has learnt"


async def test_a_build_is_on_the_disk_before_it_has_its_name(
    bundle_store, bundle, build, monkeypatch
):
    flushed = {}

    def note(descriptor):
        flushed[os.fstat(descriptor).st_ino] = bundle_store.build_of(bundle).exists()

    monkeypatch.setattr(os, "fsync", note)
    built = await build()
    assert {flushed[path.stat().st_ino] for path in (built, *built.rglob("*"))} == {False}
    assert flushed[built.parent.stat().st_ino]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can flush one file system")
def test_an_environment_is_flushed_once_before_it_has_its_name(bundle_store, monkeypatch):
    def note(folder):
        flushes.append(((folder / SEAL).exists(), place.exists()))
        flush_file_system(folder)

    place = packages.place_of_environment(bundle_store, [])
    flushes, flushed_singly, flush_file_system = [], [], sealing._flush_file_system
    monkeypatch.setattr(sealing, "_flush_file_system", note)
    monkeypatch.setattr(os, "fsync", lambda opened: flushed_singly.append(os.fstat(opened).st_ino))
    assert (environment(bundle_store, []) / "numpy/__init__.py").is_file()
    assert flushes == [(True, False)]
    assert flushed_singly == [place.parent.stat().st_ino]


@pytest.mark.parametrize("wanted", [[], ["tiny"]], ids=["copying", "pip"])
def test_a_disk_that_fills_under_an_environment_is_called_full(bundle_store, monkeypatch, wanted):
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    from_pip = f"ERROR: Could not install packages due to an OSError: {full}".encode()
    monkeypatch.setattr(os, "link", Mock(side_effect=full))
    monkeypatch.setattr(shutil, "copy2", Mock(side_effect=full))
    monkeypatch.setattr(
        subprocess, "run", Mock(side_effect=subprocess.CalledProcessError(1, "pip", "", from_pip))
    )
    with pytest.raises(OSError, match="No space left") as raised:
        environment(bundle_store, wanted)
    assert "disk is full" in refusal_for(raised.value, "Submit", "Owls", is_host=False).sentence


async def test_a_lost_zip_is_the_machines_fault(bundle_store, bundle, build):
    bundle_store.zip_of(bundle).unlink()
    with pytest.raises(BundleLost, match=f"bundles/{bundle}.zip is missing or damaged"):
        await build()


def test_any_damage_to_a_zip_is_an_answer_and_never_an_error(bundle_store, bundle):
    path, rng = bundle_store.zip_of(bundle), random.Random(1)
    packed = path.read_bytes()
    assert bundle_store.is_whole(bundle)
    for size in range(0, len(packed), 7):
        path.write_bytes(packed[:size])
        assert not bundle_store.is_whole(bundle)
    answers = set()
    for place in range(len(packed)):  # Some bytes, such as dates, do not matter.
        path.write_bytes(packed[:place] + rng.randbytes(1) + packed[place + 1 :])
        answers.add(bundle_store.is_whole(bundle))
    assert answers == {True, False}


def test_a_damaged_environment_is_made_again_with_the_same_versions(bundle_store, monkeypatch):
    def install(wanted, pins, folder):
        asked.append(pins.read_text())
        Path(folder, "tiny-1.0.dist-info").mkdir()
        Path(folder, "tiny.py").write_text("whole")

    asked = []
    monkeypatch.setattr(packages, "_pip_install", install)
    monkeypatch.setattr(packages, "_ALWAYS", {})
    monkeypatch.setattr(packages, "_TRUSTED_SECONDS", 0)
    (environment(bundle_store, ["tiny"]) / "tiny.py").write_text("")
    assert (environment(bundle_store, ["tiny"]) / "tiny.py").read_text() == "whole"
    assert asked == ["", "tiny==1.0"]
