import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_tournaments.folder import open_folder
from dos_tournaments.results import Results
from dos_tournaments.store import games, tournaments
from tests.support.bots import SINGLE_ROUNDS, play


def test_the_migrations_give_the_models_schema():
    with open_folder(Path("data"), playing=True) as folder, folder.database.engine.connect() as db:
        assert compare_metadata(MigrationContext.configure(db), SQLModel.metadata) == []


def test_data_from_a_newer_release_is_refused():
    with open_folder(Path("data"), playing=True):
        pass
    with closing(sqlite3.connect("data/arena.sqlite")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer release"), open_folder(Path("data"), playing=False):
        pass


def test_a_sitting_is_stored_once(sandbox, shelf):
    entrants = (tournaments.Entrant("a", "1"), tournaments.Entrant("b", "2"))
    result = play(sandbox, shelf, deals=2)
    with open_folder(Path("data"), playing=True) as folder:
        plan = tournaments.Plan(entrants, SINGLE_ROUNDS, Limits(), 2)
        with folder.database.write() as session:
            number = tournaments.create(session, plan).id
        for _ in range(2):
            tournaments.save_sitting(folder.database, number, 2, result)
        stored = list(games.stored_games(folder.database, Results(folder.database).find()))
        assert [n for n, _ in tournaments.unplayed_sittings(folder.database, number)] == [1]
        assert Results(folder.database).standings().provisional
    assert [(game.number, game.bots) for game in stored] == [(3, ["b", "a"]), (4, ["b", "a"])]
    assert [game.record.moves for game in stored] == [game.record.moves for game in result.games]
