import re
import shutil
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path, PureWindowsPath

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import delete, text
from sqlmodel import SQLModel

from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_tournaments.folder import open_folder
from dos_tournaments.kinds import round_robin
from dos_tournaments.play import lifecycle
from dos_tournaments.results import Results
from dos_tournaments.scheduling.plan import Entrant, Plan
from dos_tournaments.store import sittings
from dos_tournaments.store.address import Address
from dos_tournaments.store.database import Database
from dos_tournaments.store.files import uri_of
from dos_tournaments.store.models import Entry, Game, RoundRobin, Sitting, Stage, State, Tournament
from dos_tournaments.store.submissions import entry_query
from tests.support import stored
from tests.support.bots import SINGLE_ROUNDS, play


def files_in(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns)
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


def test_the_migrations_give_the_models_schema(database, url, request):
    def schema(of):
        if url:
            dump = request.getfixturevalue("postgresql").dump
            return dump(of.place.text, "--schema-only", "--exclude-table=alembic_version")
        with of.read() as session:
            query = "SELECT sql FROM sqlite_master WHERE tbl_name != 'alembic_version'"
            statements = filter(None, session.scalars(text(query)))
            # An added column follows the last one on its line.
            return sorted(sorted(re.split(r",\s+|\n\s*", s)) for s in statements)

    if not url:  # A new SQLite file is made from the models, so this one must be made the long way.
        database = Database(Path("migrated"))
        request.addfinalizer(database.close)
        database.run_migrations()
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []
    # Alembic overlooks primary keys, sequences and more, so compare what each database reports.
    empty = Address(request.getfixturevalue("postgresql").new_database()) if url else Path("models")
    with closing(Database(empty)) as modelled:
        SQLModel.metadata.create_all(modelled.engine)
        assert schema(database) == schema(modelled) != []


@pytest.mark.parametrize("playing", [True, False])
def test_data_from_a_newer_release_is_refused_untouched(url, playing, request):
    def everything():
        return files_in("data"), url and request.getfixturevalue("postgresql").dump(url)

    with open_folder(Path("data"), playing=True, url=url) as folder:
        stored.play(folder.database, "ab")
        with folder.database.write() as session:
            session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    Path("data/scratch").mkdir()
    Path("data/scratch/theirs").touch()
    before = everything()
    with (
        pytest.raises(UserError, match="newer release"),
        open_folder(Path("data"), playing=playing),
    ):
        pass
    assert everything() == before


def test_the_log_of_a_newer_release_that_was_killed_is_left_as_it_is():
    with open_folder(Path("live"), playing=True) as folder:
        with folder.database.write() as session:
            session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        shutil.copytree("live", "data")
    before = files_in("data")
    with pytest.raises(UserError, match="newer release"), open_folder(Path("data"), playing=True):
        pass
    index = Path("data/arena.sqlite-shm")  # Any reader makes it anew from the log.
    assert files_in("data") | {index: None} == before | {index: None}


def test_a_snapshot_does_not_see_later_writes(database):
    stored.play(database, "ab")
    with database.snapshot() as frozen:
        assert Results(frozen).tournament().id == 1
        stored.play(database, "ab")
        assert (Results(frozen).tournament().id, Results(database).tournament().id) == (1, 2)


def test_text_with_nul_is_stored(database):
    stored.play(database, "ab", finish=False)
    lifecycle.stop_running(database, 1, State.PAUSED, "before\0after")
    assert Results(database).tournament().reason in ("before\0after", "before\ufffdafter")


def test_a_sitting_is_stored_once(sandbox, bundle_store, database):
    entrants = (Entrant("a", "1"), Entrant("b", "2"))
    result = play(sandbox, bundle_store, deals=2)
    with database.write() as session:
        plan = Plan(entrants, SINGLE_ROUNDS, Limits(), 2)
        number = round_robin.create(session, plan).id
    for _ in range(2):
        sittings.save_sitting(database, number, 2, result)
    kept = list(Results(database).open_games().stored())
    assert [n for n, _ in sittings.unplayed_sittings(database, number)] == [1]
    assert Results(database).standings().provisional
    assert [(game.number, game.bots) for game in kept] == [(3, ["b", "a"]), (4, ["b", "a"])]
    assert [game.record.moves for game in kept] == [game.record.moves for game in result.games]


def test_each_committed_change_is_announced_once(database):
    heard = []
    with database.announcing(heard.append):
        stored.play(database, "ab")
        with database.write() as session:
            session.get_one(Tournament, 1)
        with suppress(KeyError), database.write() as session:
            session.execute(delete(Game))
            raise KeyError
        with database.write() as session:
            session.execute(delete(Game))
    stored.play(database, "ab")
    created, finished, deleted = (each.tables for each in heard)
    assert (created, finished, deleted) == (
        {Tournament, RoundRobin, Entry, Stage, Sitting},
        {Tournament},
        {Game},
    )


def test_a_listener_that_leaves_during_an_announcement_makes_no_other_miss_it(database):
    heard = []
    with ExitStack() as first:
        first.enter_context(database.announcing(lambda _: first.close()))
        with database.announcing(heard.append), database.write() as session:
            session.execute(delete(Game))
    assert [each.tables for each in heard] == [{Game}]


def test_a_file_on_a_network_drive_has_a_uri_that_sqlite_takes(tmp_path):
    """On Linux, two slashes at the start of a path are as good as one."""
    sqlite3.connect(file := tmp_path / "a #1?.sqlite").close()
    shared = PureWindowsPath(f"/{file}")
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(f"{shared.as_uri()}?mode=rw", uri=True)
    sqlite3.connect(f"{uri_of(shared)}?mode=rw", uri=True).close()
    assert uri_of(PureWindowsPath(r"C:\data\é.sqlite")) == "file:///C:/data/%C3%A9.sqlite"


@stored.on_sqlite_only
def test_a_teams_entry_is_found_without_reading_other_teams_versions(database):
    query = entry_query(1).compile(database.engine, compile_kwargs={"literal_binds": True})
    with database.read() as session:
        assert "(team_id=?" in session.execute(text(f"EXPLAIN QUERY PLAN {query}")).first().detail
