"""Saving a bot that a server sends."""

import io
import stat
import zipfile
from pathlib import Path

import pytest

from dos_referee.errors import UserError
from dos_sdk.downloads import save_bot
from tests.support.tools import posix_only


def zip_with(name, content="text", kind=stat.S_IFREG):
    packed, info = io.BytesIO(), zipfile.ZipInfo(name)
    info.external_attr = kind << 16
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("bot.py", "")
        archive.writestr(info, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "sent",
    [
        zip_with("../escaped"),
        zip_with("a/..\\..\\escaped"),
        zip_with("C:/escaped"),
        zip_with("link", "..", stat.S_IFLNK),
        zip_with("cut")[:-30],
        b"",
    ],
    ids=["dots", "backslashes", "drive", "link", "cut", "empty"],
)
def test_a_hostile_or_damaged_archive_leaves_nothing(sent):
    with pytest.raises(UserError, match="was not saved"):
        save_bot([sent], Path("out"))
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", [".git/config", ".GIT/config", "vendor/crate/.git/config"])
def test_a_server_cannot_plant_settings_for_git(name):
    save_bot([zip_with(name)], Path("out"))
    assert [path.name for path in Path("out").iterdir()] == ["bot.py"]


@posix_only
def test_only_programs_are_executable_and_no_file_is_overwritten():
    Path("out").mkdir()
    save_bot([zip_with("run", "#!/bin/sh")], Path("out"))
    assert [path.name for path in Path("out").iterdir() if path.stat().st_mode & 0o100] == ["run"]
    with pytest.raises(UserError, match="out is not empty"):
        save_bot([zip_with("run")], Path("out"))
    assert Path("out/run").read_text() == "#!/bin/sh"
