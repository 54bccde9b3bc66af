"""PostgreSQL plans by its statistics, which a new tournament outdates and a ladder skews."""

from pathlib import Path

import pytest
from sqlalchemy import event, text

from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.folder import open_folder
from dos_tournaments.kinds import round_robin
from dos_tournaments.results import Results
from dos_tournaments.scheduling.matchmaker import Batch
from dos_tournaments.scheduling.plan import Entrant, Plan
from dos_tournaments.store import ladders
from tests.support.ladder_batches import LadderCup

A_GAME_FOR_EACH_SITTING = text(
    "INSERT INTO game (tournament_id, number, sitting, deal, forfeited, comeback, scores, forfeits,"
    " moves) SELECT tournament_id, first_game, number, 1, 0, 0, '[0, 0]', '[]', '' FROM sitting"
    " WHERE tournament_id = :id"
)


@pytest.fixture
def folder(postgresql):
    with open_folder(Path("data"), playing=True, url=postgresql.new_database()) as opened:
        yield opened


def rows_read(plan):
    rows = plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)
    own = rows * plan["Actual Loops"] if plan.get("Relation Name") in ("game", "sitting") else 0
    return own + sum(map(rows_read, plan.get("Plans", [])))


@pytest.mark.parametrize("statistics", ["from before it", "up to date"])
def test_a_page_of_games_does_not_read_the_whole_tournament(folder, statistics):
    database, cup = folder.database, LadderCup(folder, "a", "b")
    cup.change(lambda *its: [ladders.add_batch(*its, Batch((0, 1), 1)) for _ in range(100)])
    entrants = tuple(Entrant(f"bot {number}", str(number)) for number in range(100))
    with database.write() as session:
        session.execute(text("ANALYZE"))
        plan = Plan(entrants, Rules.of("first", 2, 1), Limits(), 1, "seed")
        tournament = round_robin.create(session, plan, None)
        assert session.execute(A_GAME_FOR_EACH_SITTING, {"id": tournament.id}).rowcount == 9900
        if statistics == "up to date":
            session.execute(text("ANALYZE"))

    sent = []
    event.listen(database.engine, "before_cursor_execute", lambda *call: sent.append(call[2:4]))
    next(Results(database).open_games(tournament.id).stored())
    query, parameters = next(call for call in sent if "game.moves" in call[0])
    with database.engine.connect() as connection:
        asked = connection.exec_driver_sql(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}", parameters)
        assert 500 <= rows_read(asked.scalar()[0]["Plan"]) < 2000
