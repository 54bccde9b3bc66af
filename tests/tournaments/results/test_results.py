from itertools import islice

import pytest
from sqlalchemy import delete, event
from sqlmodel import col

from dos_tournaments.errors import NotFound
from dos_tournaments.results import Results
from dos_tournaments.store import columns, games
from dos_tournaments.store.models import Game
from tests.support.stored import disqualify, open_competition, play, stored_row


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(games, "PAGE", 2)
    monkeypatch.setattr(columns, "_PAGE", 4)


@pytest.mark.usefixtures("small_pages")
def test_outcomes_are_those_of_the_games_even_with_whole_pages_unplayed(database):
    play(database, ["a", "b", "c", "quitter"], deals=2, seats=3)
    with database.write() as session:
        session.execute(delete(Game).where(col(Game.number).between(3, 10)))
        found = games.all_outcomes(session, stored_row(database))
    stored = list(Results(database).open_games().stored())
    assert found.number.tolist() == [1, 2, *range(11, 25)]
    assert [[found.names[bot] for bot in row] for row in found.seats] == [g.bots for g in stored]
    assert found.winner.tolist() == [game.winner for game in stored]
    assert found.deal.tolist() == [game.deal for game in stored]
    assert found.gave_up.any(axis=1).tolist() == ["quitter" in game.bots for game in stored]


@pytest.mark.usefixtures("small_pages")
def test_games_are_listed_by_bot_and_by_its_own_forfeits(database):
    cup = open_competition(database)
    play(database, ["a", "b", "c", "quitter"], competition=cup)
    disqualify(database, "a", cup)

    def listed(*filters, **after):
        return [game.id for game in Results(database).games(1, *filters, **after)]

    assert listed() == [7, 8, 9, 10, 11, 12]
    assert listed("C") == [7, 8, 11, 12]
    assert listed("c", after=8) == [11, 12]
    assert listed("", True) == listed("quitter", True) == [9, 10, 11, 12]
    assert listed("c", True) == []
    with pytest.raises(NotFound):
        listed("a")


@pytest.mark.usefixtures("small_pages")
@pytest.mark.parametrize("stream", [Results.games, Results.export])
def test_the_first_games_come_without_reading_the_rest(database, stream):
    play(database, "abcd")
    reads = []

    @event.listens_for(database.engine, "before_cursor_execute")
    def note(connection, cursor, statement, *_):
        if "FROM game" in statement:
            reads.append("LIMIT" in statement)

    assert len(list(islice(stream(Results(database)), 2))) == 2
    assert reads == [True]
