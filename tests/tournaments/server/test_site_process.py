import os
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import trio
from filelock import FileLock
from trio.testing import wait_all_tasks_blocked

from dos_referee.errors import HostFault
from dos_tournaments.server import site_process as writing
from dos_tournaments.server.site_process import SiteProcess
from tests.support.stored import on_sqlite_only, open_competition, play

pytestmark = pytest.mark.slow


@asynccontextmanager
async def writer_of(database, folder):
    writer = SiteProcess(database, Path(folder))
    async with trio.open_nursery() as tasks:
        tasks.start_soon(writer.run)
        yield writer
        tasks.cancel_scope.cancel()


@pytest.fixture
def asked(monkeypatch):
    """The child of each build. The other tests' shared server has one too."""
    children, ask = [], writing._ask

    def note(child, request):
        if "site" in child.args:
            children.append(child)
        return ask(child, request)

    monkeypatch.setattr(writing, "_ask", note)
    return children


@on_sqlite_only
async def test_calls_that_come_during_a_build_share_the_next_and_its_child(database, asked):
    play(database, "ab", competition=open_competition(database))
    async with writer_of(database, "site") as writer, trio.open_nursery() as calls:
        calls.start_soon(writer.write)
        while not asked:
            await wait_all_tasks_blocked()
        for _ in range(4):
            calls.start_soon(writer.write)
    first, second = asked
    assert first is second
    assert first.returncode is not None
    assert await trio.Path("site/tournament-1/game-2.html").exists()


async def test_a_child_that_stays_shows_what_was_stored_meanwhile_but_no_practice_run(database):
    play(database, "cd")
    async with writer_of(database, "site") as writer:
        await writer.write()
        assert not await trio.Path("site/tournament-1").exists()
        play(database, "ab", competition=open_competition(database))
        await writer.write()
    assert await trio.Path("site/tournament-2/game-2.html").exists()


@on_sqlite_only
async def test_a_child_that_was_killed_or_is_idle_gives_way_to_another(database, asked, mock_clock):
    async with writer_of(database, "site") as writer:
        await writer.write()
        asked[0].kill()
        await asked[0].wait()
        await writer.write()
        await wait_all_tasks_blocked()
        mock_clock.jump(3600)
        await asked[1].wait()
        await writer.write()
    assert len(set(asked)) == 3


@on_sqlite_only
async def test_the_child_gives_way_to_the_server_and_is_spared_its_ctrl_c(database, asked):
    async with writer_of(database, "site") as writer:
        await writer.write()
        child = asked[0].pid
        assert os.getpriority(os.PRIO_PROCESS, child) == min(os.nice(0) + 7, 19)
        assert os.getsid(child) != os.getsid(0)


@on_sqlite_only
async def test_a_build_that_fails_says_why_and_the_next_can_succeed(database):
    await trio.Path("index.html").touch()
    async with writer_of(database, ".") as writer:
        with pytest.raises(HostFault, match="holds another site"):
            await writer.write()
        await trio.Path("index.html").unlink()
        await writer.write()


@on_sqlite_only
def test_the_child_ends_with_the_server(database):
    command = SiteProcess(database, Path.cwd())._command
    with FileLock(".dos-site.lock"):  # It would wait here for ever.
        assert subprocess.run(command, input=b"\n", timeout=120, check=False).returncode == 1
