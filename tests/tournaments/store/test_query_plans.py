"""How much the databases read for a query.

PostgreSQL plans by its statistics, which a new tournament outdates and a ladder skews.
SQLite has none, and guesses.
"""

import zlib
from dataclasses import asdict
from pathlib import Path

import pytest
from sqlalchemy import event, text, update

from dos_referee.limits import Limits
from dos_referee.records.record import Forfeit
from dos_referee.rules.settings import Rules
from dos_tournaments.folder import open_folder
from dos_tournaments.kinds import round_robin
from dos_tournaments.results import Results
from dos_tournaments.scheduling.matchmaker import Batch
from dos_tournaments.scheduling.plan import Entrant, Plan
from dos_tournaments.store import ladders
from dos_tournaments.store.models import Game, SeatReport
from tests.support.ladder_batches import LadderCup

LARGE = "game", "sitting", "seatreport"
A_GAME_FOR_EACH_SITTING = text(
    "INSERT INTO game (tournament_id, number, sitting, deal, forfeited, comeback, scores, forfeits,"
    " moves) SELECT tournament_id, first_game, number, 1, 0, 0, '[0, 0]', '[]', '' FROM sitting"
    " WHERE tournament_id = :id"
)
A_REPORT_FOR_EACH_SITTING = (
    "INSERT INTO seatreport (tournament_id, sitting, entry, decisions, seconds, peak_memory_kib,"
    " style) SELECT tournament_id, number, CAST(seats ->> {seat} AS INTEGER), 0, 0, 0, '{{}}'"
    " FROM sitting WHERE tournament_id = :id"
)


@pytest.fixture
def folder(postgresql):
    with open_folder(Path("data"), playing=True, url=postgresql.new_database()) as opened:
        yield opened


def rows_read(plan):
    rows = plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)
    own = rows * plan["Actual Loops"] if plan.get("Relation Name") in LARGE else 0
    return own + sum(map(rows_read, plan.get("Plans", [])))


def large_tournament(folder, statistics):
    """It has 9,900 games, and 198 of each bot. The first seat has forfeited every 1,000th."""
    database, cup = folder.database, LadderCup(folder, "a", "b")
    cup.change(lambda *its: [ladders.add_batch(*its, Batch((0, 1), 1)) for _ in range(100)])
    entrants = tuple(Entrant(f"bot {number}", str(number)) for number in range(100))
    with database.write() as session:
        if statistics != "none":
            session.execute(text("ANALYZE"))
        plan = Plan(entrants, Rules.of("first", 2, 1), Limits(), 1, "seed")
        key = round_robin.create(session, plan, None).id
        assert session.execute(A_GAME_FOR_EACH_SITTING, {"id": key}).rowcount == 9900
        for seat in range(2):
            session.execute(text(A_REPORT_FOR_EACH_SITTING.format(seat=seat)), {"id": key})
        forfeit = {"forfeited": 1, "forfeits": [asdict(Forfeit(0, 0, "resigned", "No."))]}
        session.execute(update(Game).where(Game.number % 1000 == 0).values(forfeit))
        logged = update(SeatReport).where(SeatReport.sitting == 5000)
        session.execute(logged.values(log=zlib.compress(b"Hello.")))
        if statistics == "up to date":
            session.execute(text("ANALYZE"))
    return Results(database).open_games(key)


def rows_read_by(call, database):
    sent = []

    def note(*call):
        sent.append(call[2:4])

    event.listen(database.engine, "before_cursor_execute", note)
    call()
    event.remove(database.engine, "before_cursor_execute", note)
    with database.engine.connect() as connection:
        explain = "EXPLAIN (ANALYZE, FORMAT JSON) "
        plans = [
            connection.exec_driver_sql(explain + query, given).scalar() for query, given in sent
        ]
    return sum(rows_read(plan[0]["Plan"]) for plan in plans)


def searches(games):
    """Each finds a few rows among the many."""
    bot = next(games.stored([5000])).bots[0]
    return {
        "a bot's games": lambda: [game.id for game in games.summaries(bot)],
        "its forfeits": lambda: [game.id for game in games.summaries(bot, True)],
        "all forfeits": lambda: [game.id for game in games.summaries("", True)],
        "games far apart": lambda: [game.number for game in games.stored([1, 5000, 9900])],
        "its logs": lambda: [log.first_game for log in games.logs(bot)],
        "the logs of a game": lambda: [log.first_game for log in games.logs(bot, 5000)],
    }


@pytest.mark.parametrize("statistics", ["from before it", "up to date"])
def test_postgresql_reads_no_whole_tournament_for_a_page_or_the_forfeits(folder, statistics):
    games = large_tournament(folder, statistics)
    assert 500 <= rows_read_by(lambda: next(games.stored()), folder.database) < 2000
    assert rows_read_by(searches(games)["all forfeits"], folder.database) < 2000
    for what, search in searches(games).items():  # At this size, it may rightly prefer a scan.
        assert 5000 in search(), what


def test_sqlite_reads_no_whole_tournament_for_a_few_games():
    thousands_of_steps = []

    def count_steps(connection, *_):
        connection.set_progress_handler(lambda: thousands_of_steps.append(1), 1000)

    with open_folder(Path("data"), playing=True) as folder:
        games = large_tournament(folder, "none")
        event.listen(folder.database.engine, "checkout", count_steps)
        for what, search in searches(games).items():
            thousands_of_steps.clear()
            assert 5000 in search(), what
            assert len(thousands_of_steps) < 20, what  # Any scan takes 3 steps for each row.
