"""Every game of a published tournament or ladder has an address that lasts."""

import time
from base64 import b64encode
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dos_proto.v1.results_pb2 import Goal
from dos_referee.rules.deal import Deal
from dos_tournaments.folder import DataFolder, open_folder
from dos_tournaments.play import lifecycle
from dos_tournaments.play.expiry import expire
from dos_tournaments.results import Results
from dos_tournaments.results.games import OpenGames
from dos_tournaments.site import game_pieces, replays
from dos_tournaments.site.build import build_site
from dos_tournaments.site.writer import Folder, Page, SiteWriter
from dos_tournaments.store.models import Stage, State, Tournament
from tests.support.hosting import DAY
from tests.support.ladder_batches import LadderCup
from tests.support.stored import (
    disqualify,
    on_sqlite_only,
    open_competition,
    play,
    play_unplayed,
)
from tests.support.viewer import pieces_in, text_pages

HOME = Path("site/tournament-1")


@pytest.fixture
def cup(database, tmp_path, monkeypatch):
    """A ladder whose pieces have four games, as its batches do."""
    monkeypatch.setattr(game_pieces, "GAMES_A_PIECE", 4)
    monkeypatch.setattr(game_pieces, "PIECES_A_FOLDER", 2)
    return LadderCup(DataFolder(tmp_path, database), *"abc")


def write_pieces(cup):
    """Gives the number of the last game that has expired."""
    cup.ladder()
    with Results(cup.database).snapshot(exact=True) as snapshot:
        ladder = snapshot.ladder()
        folder = Folder(
            HOME.name,
            ladder.stamp,
            lambda: [Page("standings.json", '{"settled_places":0}'), game_pieces.pieces(ladder)],
        )
        SiteWriter(Path("site")).write([folder])
        return ladder.games.numbers.expired


def published(cup):
    write_pieces(cup)
    return pieces_in(HOME)


@on_sqlite_only
@pytest.mark.parametrize("seats", [2, 3])
def test_every_game_is_in_a_piece_with_its_twins_and_a_few_are_text(database, monkeypatch, seats):
    monkeypatch.setattr(replays, "_TEXT_PAGES", 3)
    play(database, "abcd", deals=3, seats=seats)
    build_site(database, Path("site"))
    games = list(Results(database).open_games().stored())
    rows = pieces_in(HOME)
    assert list(rows) == [game.number for game in games]
    for game in games:
        bots, twins, _, moves = rows[game.number]
        assert (bots, moves) == (game.bots, b64encode(game.record.moves).decode())
        alike = [g.number for g in games if (g.deal, {*g.bots}) == (game.deal, {*game.bots})]
        assert sorted(game.number + offset for offset in [0, *twins]) == alike
    assert len(text_pages(HOME)) == len(list(HOME.glob("game-*"))) == 3


@on_sqlite_only
def test_a_page_of_text_goes_when_its_game_is_no_longer_chosen(database):
    play(database, "abc", deals=2)
    build_site(database, Path("site"), replays="all")
    assert len(text_pages(HOME)) == 12
    build_site(database, Path("site"), replays="0")
    assert not list(HOME.glob("game-*"))


@on_sqlite_only
def test_while_a_new_stage_plays_the_earlier_games_stay_and_its_own_are_closed(database):
    play(database, "ab", deals=2, competition=open_competition(database))
    with database.write() as session:
        lifecycle.add_stage(session, session.get_one(Tournament, 1), 1, Goal())
    play_unplayed(database, 1)
    build_site(database, Path("site"))
    assert list(pieces_in(HOME)) == [1, 2, 3, 4]
    lifecycle.stop_running(database, 1, State.FINISHED)
    build_site(database, Path("site"))
    assert list(pieces_in(HOME)) == [1, 2, 3, 4, 5, 6]


def test_the_page_says_why_a_game_is_not_there(page, tmp_path):
    site = tmp_path / "site"
    with open_folder(tmp_path / "data", playing=True) as folder:
        database = folder.database
        cup = open_competition(database)
        play(database, "ab", competition=cup)
        play(database, ["a", "b", "cheat"], competition=cup)
        play(database, "ab", competition=cup, finish=False)
        build_site(database, site)
        disqualify(database, "cheat", cup)
        list(expire(database, time.time() + 9 * DAY))
        build_site(database, site, also=Results(database).tournament(3).id)
    for address, heading in [
        ("1/replay.html#game=1&step=4", "Game 1 has expired"),
        ("2/replay.html#game=3", "Game 3 has been withdrawn"),
        ("2/replay.html#game=7", "Game 7 was not found"),
        ("2/replay.html#game=../x", "No game is named"),
        ("3/replay.html#game=1", "Game 1 is not open yet"),
    ]:
        page.goto(f"{site.as_uri()}/tournament-{address}")
        expect(page.locator("#missing h1")).to_have_text(heading, timeout=60_000)
    assert [len(pieces_in(site / f"tournament-{n}")) for n in (1, 2, 3)] == [0, 6, 0]
    assert "cheat" not in (site / "tournament-2/games/0/0.js").read_text()


@on_sqlite_only
def test_a_ladders_game_shows_only_when_its_batch_has_ended(cup):
    slow, abandoned = cup.begin(*"ab"), cup.abandon(cup.begin(*"ac"))
    cup.play(*"bc")
    assert list(published(cup)) == [9, 10, 11, 12]
    text = "".join(path.read_text() for path in HOME.glob("games/*/*"))
    for batch in (slow, abandoned):
        key = Deal.of(batch.secret, batch.first_deal).key
        assert b64encode(key).decode() not in text
    cup.end(slow)
    rows = published(cup)
    assert list(rows) == [1, 2, 3, 4, 9, 10, 11, 12]
    assert rows[1][2] == b64encode(Deal.of(slow.secret, 1).key).decode()


@on_sqlite_only
def test_a_ladder_reads_only_its_newest_piece_again(cup, monkeypatch):
    cup.play(*"ab")
    cup.play(*"ab", deals=1)
    published(cup)
    cup.enter("a", "# better")
    cup.play(*"ab", deals=1)
    read, real = [], OpenGames.between
    monkeypatch.setattr(OpenGames, "between", lambda *a: read.append(a[1:]) or real(*a))
    assert list(published(cup)) == [*range(1, 9)]
    assert read == [(5, 8)]


@on_sqlite_only
def test_a_ladders_old_pieces_follow_a_new_name_another_store_and_a_removal(cup):
    cup.play(*"ab")
    cup.play(*"bc")
    before = published(cup)
    cup.change(lambda session, _: setattr(session.get_one(Stage, (1, 2)), "secret", b"other"))
    assert published(cup)[5][2] != before[5][2]
    cup.rename("b", "Bees")
    assert published(cup)[1][0] == ["a", "Bees"]
    cup.change_team("a", disqualified=True)
    assert [number for number, row in published(cup).items() if row] == [5, 6, 7, 8]


@on_sqlite_only
def test_a_ladders_expired_games_leave_their_pieces(cup):
    for _ in range(3):
        cup.play(*"ab", deals=1)
    cup.play(*"ab", deals=2)
    cup.play(*"ab", deals=3)
    cup.change(lambda session, _: setattr(session.get_one(Stage, (1, 5)), "ended_at", 1e12))
    published(cup)
    list(expire(cup.database, time.time() + 9 * DAY))
    assert write_pieces(cup) == 10
    assert list(pieces_in(HOME)) == [*range(11, 17)]
    assert {path.name for path in HOME.glob("games/*/*.js")} == {"2.js", "3.js"}


@on_sqlite_only
@pytest.mark.parametrize("record", ["{", '{"of another release": 1}'])
def test_pieces_are_all_written_again_if_their_record_cannot_be_read(cup, record):
    cup.play(*"ab")
    before = published(cup)
    (HOME / "games/0/0.js").unlink()
    Path("site/.dos-site").write_text(record)
    assert published(cup) == before
