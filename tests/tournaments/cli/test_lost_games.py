"""From "it lost" to why: the list of games, the notes, and a coach."""

import json
import re
import shlex

import pytest
from sqlmodel import select

from dos_proto.v1.results_pb2 import GameSummary
from dos_referee.errors import UserError
from dos_sdk.client import ServerError
from dos_tournaments.authoring.losses import against, lost_from_every_seat
from dos_tournaments.store.models import SeatReport
from tests.support.bots import json_bot, like, python_bot, source
from tests.support.server import arena_in, finish
from tests.support.system import dos, dos_json

NOTING = "print('zzsaw', view.legal[0]); self.note('\\x1b[2J</script>')"


def noted_steps(game, bot):
    steps = enumerate((step for played in game["rounds"] for step in played["steps"]), 1)
    seat = game["bots"].index(bot)
    return [(str(n), s["move"]) for n, s in steps if s["seat"] == seat and len(s["legal"]) > 1]


@pytest.fixture(scope="module")
def data(sandbox, tmp_path_factory):
    folder = tmp_path_factory.mktemp("noted")
    (folder / "owl.py").write_text(source(NOTING, tables=8))
    bots = "owl.py", "house:greedy", "house:random"
    dos("run", *bots, "--deals", 8, "--target", 1, "--seed", "s", "--data", "d", cwd=folder)
    return "--data", folder / "d"


def test_logs_and_replays_show_one_games_notes_at_their_steps(data):
    number = dos_json("replay", "list", "owl", *data)["games"][2]["id"]
    game = dos_json("replay", "show", number, *data)
    assert "zzsaw" not in json.dumps(game)
    logs = dos("logs", "owl", "--game", number, *data).stdout
    story = dos("replay", "show", number, *data).stdout
    for text in logs, story:
        assert re.findall(r"(\d+)  .*\n +\| zzsaw (.*)", text) == noted_steps(game, "owl") != []
        assert text.count("zzsaw") == len(noted_steps(game, "owl"))
        assert "\x1b" not in text
    page = dos("replay", "show", number, "--html", *data).stdout
    assert "zzsaw" in page
    assert "[2J</script>" not in page
    assert "add --game" in dos("logs", "owl", *data).stderr


def test_a_game_that_is_not_there_or_not_the_bots_is_an_error(data):
    assert "has no game 999" in dos("logs", "owl", "--game", 999, *data, status=1).stderr
    other = dos_json("replay", "list", "house:greedy", "--against", "house:random", *data)
    refusal = dos("logs", "owl", "--game", other["games"][0]["id"], *data, status=1).stderr
    assert "owl did not play in game" in refusal


def test_the_list_filters_by_result_and_opponent_and_its_hint_works(data):
    def listed(*flags):
        return dos_json("replay", "list", "OWL", *flags, *data)["games"]

    games = listed()
    lost = [game for game in games if game["bots"][game["winner"]] != "owl"]
    assert listed("--result", "won") == [game for game in games if game not in lost] != []
    to_greedy = [game for game in lost if "house:greedy" in game["bots"]]
    assert listed("--result", "lost", "--against", "house:greedy") == to_greedy != lost
    first, second, *_ = ordered = listed("--lost-deals-first")
    assert sorted(ordered, key=lambda game: game["id"]) == games
    assert (first["deal"], first["bots"]) == (second["deal"], second["bots"][::-1])
    assert first in lost
    assert second in lost
    said = dos("replay", "list", "owl", "--lost-deals-first", *data).stderr
    assert "proves no mistake: an equal bot would lose up to 25% of its deals" in said

    assert "Name the bot" in dos("replay", "list", "--result", "lost", *data, status=1).stderr
    assert "It met house:" in dos("replay", "list", "owl", "--against", "x", *data, status=1).stderr
    hint = dos("replay", "list", "owl", "--result", "lost", *data).stderr.partition(": dos ")[2]
    assert "1 game of owl, which it lost" in dos(*shlex.split(hint), "--workers", 1).stdout


def test_a_deal_is_lost_only_from_all_the_seats_of_one_lineup():
    rows = [(1, "abc", 1), (2, "abc", 1), (1, "abd", 1), (1, "bca", 0), (2, "bca", 0)]
    rows += [(1, "cab", 1), (2, "cab", None)]
    games = [GameSummary(deal=deal, bots=list(bots), winner=won) for deal, bots, won in rows]
    assert lost_from_every_seat("a", games) == [games[1], games[4], games[6]]


def test_between_two_versions_of_a_bot_its_name_stands_for_the_newer():
    rows = [(1, (1, 3), 0), (1, (3, 1), 1), (2, (2, 3), 1), (2, (3, 2), 0)]
    games = [GameSummary(deal=deal, bots=["a", "a"], versions=v, winner=w) for deal, v, w in rows]
    assert lost_from_every_seat("a", games) == against("A v1", "a", games) == games[:2]
    assert against("a", "a", games) == games
    with pytest.raises(UserError, match="It met a v1, a v2"):
        against("a v3", "a", games)


def test_debug_shows_a_bots_notes_and_keeps_the_clock_that_it_is_given(data):
    bot = json_bot("for each in answers: each.update(index=1, note=request['time_left_ms'])")
    done = dos_json("debug", 1, bot, "--seat", 0, "--limit", "bank_ms=90000", *data)
    assert done["differences"]
    assert all(80_000 < int(each["note"]) <= 90_050 for each in done["differences"])


def test_on_a_server_only_the_owner_sees_notes_and_erasing_takes_them(sandbox, tmp_path):
    with arena_in(tmp_path / "data", sandbox) as arena:
        host, owls, bats = arena.competition("Owls", "Bats")
        for team, bot in (bats, like("eager")), (owls, python_bot(NOTING)):
            dos("join", team.invitation)
            dos("submit", bot)
        finish(host, host.start_tournament())

        assert "zzsaw" in dos("replay", "show", 1).stdout
        assert "| zzsaw" in dos("logs", "--game", 1).stdout
        assert "has no game 99" in dos("logs", "--game", 99, status=1).stderr
        won, lost = (dos_json("replay", "list", "--result", r)["games"] for r in ("won", "lost"))
        assert len(won + lost) == 4
        assert all(game["bots"][game["winner"]] == "Owls" for game in won)

        as_host = "--server", host.invitation, "--competition", host.competition
        for other in ("--server", bats.invitation), as_host, ("--data", tmp_path / "data"):
            assert "zzsaw" not in dos("replay", "show", 1, *other).stdout
        with pytest.raises(ServerError):
            list(bats.logs("Owls", game=1))
        site = host.download_site("site").parent
        assert not any(
            b"zzsaw" in path.read_bytes() for path in site.rglob("*.*") if path.is_file()
        )

        def stored_notes():
            with arena.folder.database.read() as session:
                return any(session.exec(select(SeatReport.notes)))

        assert stored_notes()
        host.erase_team("Owls")
        assert not stored_notes()
