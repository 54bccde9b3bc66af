import subprocess
from pathlib import Path

import pytest
import trio
from filelock import FileLock

from dos_referee.errors import HostFault
from dos_tournaments.site.writer import SiteWriter
from tests.support.stored import play


def test_calls_that_come_during_a_build_share_the_next(database, monkeypatch):
    play(database, "ab")
    started, start = [], trio.lowlevel.open_process

    def note(command, **options):
        if "site" in command:  # The other tests' shared server starts processes too.
            started.append(command)
        return start(command, **options)

    monkeypatch.setattr(trio.lowlevel, "open_process", note)

    async def ask_often():
        writer = SiteWriter(database, Path("site"))
        async with trio.open_nursery() as calls:
            calls.start_soon(writer.write)
            while not started:
                await trio.lowlevel.checkpoint()
            for _ in range(4):
                calls.start_soon(writer.write)

    trio.run(ask_often)
    assert len(started) == 2
    assert Path("site/tournament-1/game-2.html").exists()


def test_a_build_that_fails_says_why(database):
    Path("index.html").touch()
    with pytest.raises(HostFault, match="holds another site"):
        trio.run(SiteWriter(database, Path.cwd()).write)


def test_the_child_ends_with_the_server(database):
    command = SiteWriter(database, Path.cwd())._command
    with FileLock(".dos-site.lock"):  # It would wait here for ever.
        assert subprocess.run(command, input=b"", timeout=120, check=False).returncode == 1
