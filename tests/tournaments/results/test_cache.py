import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from sqlalchemy import event

from dos_tournaments.folder import open_folder
from dos_tournaments.hosting.ladders import keep_in_step
from dos_tournaments.kinds.ladder import LadderKind
from dos_tournaments.ratings import standings
from dos_tournaments.results import Results, cache
from dos_tournaments.store import games
from dos_tournaments.store.models import Competition
from tests.support.hosting import Cup
from tests.support.ladder_batches import LadderCup
from tests.support.stored import disqualify, on_sqlite_only, open_competition, play, stored_row


@pytest.fixture
def ratings(monkeypatch):
    made, rate = [], standings.standings_of
    monkeypatch.setattr(standings, "standings_of", lambda *a: made.append(a) or rate(*a))
    return made


def before_rating(monkeypatch, act):
    rated = cache.ratings
    monkeypatch.setattr(cache, "ratings", lambda *a: (act(), rated(*a))[1])


def line_of(results, entry):
    with results.snapshot() as snapshot:
        return snapshot.view(1).line(entry)


def test_callers_share_one_rating_until_the_tournament_changes(database, ratings, monkeypatch):
    cup = open_competition(database)
    play(database, "abc", competition=cup, finish=False)
    asking = threading.Barrier(4)
    with monkeypatch.context() as patch, ThreadPoolExecutor(4) as callers:
        before_rating(patch, lambda: asking.wait(60))
        anchors = ["", "", "no such bot", "nor this"]
        answers = list(callers.map(Results(database).standings, [1] * 4, anchors))
    assert answers == [Results(database).standings()] * 4
    assert len(ratings) == 1
    disqualify(database, "c", cup)
    assert len(Results(database).standings().standings) == 2
    assert Results(database).standings(anchor="B").anchor == "b"


def test_every_rating_is_read_on_one_thread_so_that_memory_is_used_again(database, monkeypatch):
    play(database, "abc")
    threads, read = set(), games.all_outcomes
    monkeypatch.setattr(
        games, "all_outcomes", lambda *a: threads.add(threading.current_thread()) or read(*a)
    )
    for anchor in "abc":
        with ThreadPoolExecutor(1) as caller:
            assert caller.submit(Results(database).standings, 1, anchor).result().anchor == anchor
    assert len(threads) == 1


def test_standings_are_of_the_moment_that_they_describe(database, monkeypatch):
    cup = open_competition(database)
    play(database, "abc", competition=cup)
    before_rating(monkeypatch, lambda: disqualify(database, "c", cup))
    found = Results(database).standings()
    assert sorted(line.bot for line in found.standings) == found.tournament.bots == list("abc")


def test_a_line_follows_the_competitions_anchor_and_reads_no_game_or_entry_again(database):
    cup = open_competition(database)
    play(database, ["a", "b", "c", "quitter"], competition=cup)
    disqualify(database, "a", cup)
    results, statements = Results(database), []
    assert line_of(results, 3).elo < 1500
    with database.write() as session:
        competition = session.get_one(Competition, cup)
        competition.settings = competition.settings | {"anchor": "QUITTER"}
    whole = results.standings()
    event.listen(database.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    assert line_of(results, 3) == whole.standings[2]
    assert (whole.standings[2].elo, line_of(results, 0)) == (1500, None)
    assert sum("SELECT" in each for each in statements) == 4  # A tournament and its competition.


def test_another_process_finds_the_ratings_in_a_file_that_holds_no_name(database, ratings):
    cup = open_competition(database, "Ann's cup")
    play(database, ["Ann", "Bob"], competition=cup)
    first = Results(database).standings(1, "Ann")
    with open_folder(Path("dos-data"), playing=False) as reader:
        assert Results(reader.database).standings(1, "Ann") == first
    assert len(ratings) == 1
    (file,) = database.standings_folder.iterdir()
    assert b"Ann" not in file.read_bytes()
    assert Results(database).standings(1, "Bob").anchor == "Bob"
    assert len(ratings) == 2

    cache.delete_unused_files(database)
    assert file.exists()
    with database.write() as session:
        session.delete(session.get_one(Competition, cup))
    cache.delete_unused_files(database)
    assert not file.exists()


@on_sqlite_only
def test_a_file_that_is_damaged_or_cannot_be_written_costs_only_time(database):
    play(database, "ab")
    first = Results(database).standings()
    (file,) = database.standings_folder.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[:-3])
    cache.forget_names()
    assert (Results(database).standings(), file.read_bytes()) == (first, whole)
    shutil.rmtree(file.parent)
    file.parent.touch()
    cache.forget_names()
    assert Results(database).standings() == first


def test_a_database_that_was_put_back_is_not_given_the_ratings_of_its_lost_future():
    def left_without(name):
        with open_folder(Path("data"), playing=True) as folder:
            disqualify(folder.database, name, 1)
            results = Results(folder.database)
            return stored_row(folder.database).revision, {
                line.bot for line in results.standings().standings
            }

    with open_folder(Path("data"), playing=True) as folder:
        play(folder.database, "abc", competition=open_competition(folder.database))
    shutil.copy("data/arena.sqlite", "earlier")
    revision, _ = left_without("b")
    shutil.copy("earlier", "data/arena.sqlite")
    assert left_without("c") == (revision, {"a", "b"})


def test_a_status_does_not_wait_for_a_long_fit_of_the_ladder(folder, monkeypatch):
    cup = Cup(folder, "a", "b", ladder=True)
    cup.enter("a")
    keep_in_step(folder.database)
    assert cup.status("a").ladder_standing.bot == "a"
    begun, may_end, fit = Event(), Event(), LadderKind.rate

    def slow_fit(*arguments):
        begun.set()
        assert may_end.wait(60)
        return fit(*arguments)

    monkeypatch.setattr(LadderKind, "rate", slow_fit)
    monkeypatch.setattr(cache, "_PATIENCE_SECONDS", -1)
    cup.rename("a", "A")
    with ThreadPoolExecutor(1) as thread:
        renewed = thread.submit(Results(folder.database).standings, 1)
        assert begun.wait(60)
        assert cup.status("a").ladder_standing.bot == "a"
        may_end.set()
    assert renewed.result().standings[0].bot == cup.status("a").ladder_standing.bot == "A"


def test_a_status_refits_a_large_ladder_only_when_its_ratings_are_stale(folder, monkeypatch):
    monkeypatch.setattr(cache, "_MANY_ENTRIES", 1)
    monkeypatch.setattr(cache, "_STALE_SECONDS", 3600)
    cup = LadderCup(folder, "a", "b")
    cup.ladder()
    assert cup.status("a").ladder_standing.games == 0
    cup.end(cup.begin("a", "b"))
    status = cup.status("a")
    assert (status.ladder.games, status.ladder_standing.games) == (4, 0)
    monkeypatch.setattr(cache, "_STALE_SECONDS", 0)
    assert cup.status("a").ladder_standing.games == 4
