"""What a host can get wrong with PostgreSQL, and what a server does when it is away."""

import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import text

from dos_referee.errors import HostFault, UserError
from dos_tournaments import store
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.folder import open_folder
from dos_tournaments.results import Results
from dos_tournaments.server.call_limits import THREADS
from dos_tournaments.server.site_process import SiteProcess
from dos_tournaments.store.postgres_link import PostgresLink
from dos_tournaments.store.read_limiter import ReadLimiter
from tests.support.bots import python_bot
from tests.support.postgresql import PASSWORD
from tests.support.stored import open_competition, play
from tests.support.system import dos_json


@pytest.fixture
def url(postgresql):
    return postgresql.new_database()


def start(folder, url=None):
    with open_folder(Path(folder), playing=True, url=url) as opened:
        play(opened.database, "ab")
        return Results(opened.database).tournament().id


def refusal(folder, url):
    with pytest.raises((UserError, HostFault)) as raised:
        start(folder, url)
    assert PASSWORD not in str(raised.value)
    return str(raised.value)


def test_the_folder_remembers_its_database_privately(url):
    assert (start("data", url), start("data")) == (1, 2)
    assert not Path("data/arena.sqlite").exists()
    assert Path("data/postgresql.json").stat().st_mode & 0o077 == 0


def test_a_database_that_has_moved_is_found_at_its_new_address(postgresql, url):
    start("data", url)
    name = url.rpartition("/")[2]
    postgresql.run(f"ALTER DATABASE {name} RENAME TO {name}_moved")
    assert "does not exist" in refusal("data", None)
    assert (start("data", f"{url}_moved"), start("data")) == (2, 3)


def test_a_folder_and_a_database_that_do_not_belong_together_are_refused(postgresql, url):
    empty = postgresql.new_database()
    start("on-sqlite")
    start("on-postgresql", url)
    assert "has its data in SQLite" in refusal("on-sqlite", empty)
    assert "is empty, but" in refusal("on-postgresql", empty)
    assert "belongs to another data folder" in refusal("new", url)
    assert not Path("new").exists()
    assert (start("on-sqlite"), start("on-postgresql"), start("new", empty)) == (2, 2, 1)


def test_a_first_start_that_was_killed_can_be_repeated(url, monkeypatch):
    remember = PostgresLink.remember
    with monkeypatch.context() as patch:
        patch.setattr(
            PostgresLink, "remember", lambda tie, to: sys.exit() if to else remember(tie, to)
        )
        with pytest.raises(SystemExit):
            start("data", url)
    assert start("data", url) == 1


def test_a_copy_of_the_folder_never_writes_at_the_same_time(postgresql, database):
    shutil.copytree("dos-data", "copy")
    assert "Another `dos run` or `dos serve`" in refusal("copy", None)
    with postgresql.down():
        pass
    with open_folder(Path("copy"), playing=True), pytest.raises(DatabaseDown, match="Another"):
        open_competition(database)
    open_competition(database)


@pytest.mark.parametrize(
    "wrong",
    [
        "arena.sqlite",
        f"mysql://dos:{PASSWORD}@127.0.0.1/dos",
        f"postgresql://dos:{PASSWORD}/dos",
        f"postgresql://dos:my@{PASSWORD}@127.0.0.1/dos",
    ],
)
def test_a_malformed_url_is_not_echoed(wrong):
    assert "must look like" in refusal("data", wrong)


def test_a_database_that_cannot_serve_says_why_and_leaves_the_folder_free(postgresql, url):
    assert "authentication failed" in refusal("data", url.replace(PASSWORD, PASSWORD + "x"))
    assert "nonsense" in refusal("data", f"{url}?nonsense=1")
    latin = postgresql.new_database("OWNER dos ENCODING LATIN1 TEMPLATE template0")
    assert "--encoding UTF8" in refusal("data", latin)
    strangers = postgresql.new_database("OWNER admin")
    for right in ("CREATE", "USAGE"):
        postgresql.run(f"REVOKE {right} ON SCHEMA public FROM PUBLIC", strangers)
        assert "owner" in refusal("data", strangers)
    postgresql.run("CREATE TABLE team (id integer)", url)
    assert "another program's tables" in refusal("data", url)
    assert start("data") == 1


def test_a_missing_driver_names_the_extra(url, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "dos_tournaments.store.postgresql", raising=False)
    monkeypatch.delattr(store, "postgresql", raising=False)
    assert 'pip install "psycopg[binary]"' in refusal("data", url)


def test_all_of_a_servers_threads_can_read_at_once(database):
    together = threading.Barrier(THREADS)

    def read(_):
        together.wait()
        with database.read() as session:
            return session.scalar(text("SELECT pg_backend_pid() FROM pg_sleep(0.05)"))

    with ThreadPoolExecutor(THREADS) as threads:
        assert 1 < len(set(threads.map(read, range(THREADS)))) <= 20


def test_a_snapshot_holds_no_connection_while_it_waits_for_its_turn(database, monkeypatch):
    held = []
    monkeypatch.setattr(
        ReadLimiter,
        "_wait_for_a_turn",
        lambda *_, **__: held.append(database.engine.pool.checkedout()),
    )
    with database.snapshot():
        assert held == [0]


def test_the_password_reaches_no_bot_and_no_command_line(url):
    spy = python_bot(at_import="assert 'DOS_DATABASE' not in os.environ")
    run = ["run", spy, "house:eager", "--deals=1", "--target=1", "--workers=1", "--no-sandbox"]
    table = dos_json(*run, env=os.environ | {"DOS_DATABASE": url})
    assert [(line["games"], line["forfeits"]) for line in table["standings"]] == [(2, 0)] * 2
    with open_folder(Path("dos-data"), playing=False) as folder:
        assert folder.database.place.text == url
        assert PASSWORD not in str(SiteProcess(folder.database, Path("site"))._command)
