"""dos review, with real bots, a data folder and a server."""

import json
import re
import shlex
from functools import partial
from pathlib import Path

import pytest

from dos_sdk import Rules
from tests.support.bots import json_bot, like, python_bot
from tests.support.reviews import games_of, greedy, no_calls
from tests.support.server import arena_in, enter, finish
from tests.support.system import dos, dos_json, until

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("few_guesses")]
QUICK = "--coach", "house:greedy", "--workers", 1
NO_CALL = "if view.caller == view.seat: return view.legal[-1]"


def test_at_home_it_finds_the_flaw_and_its_command_opens_the_step(sandbox):
    bot = like("greedy", NO_CALL)
    done = dos("review", bot, *QUICK, "--games", 11, "--seats", 3, "--seed", 1)
    assert "house:greedy went through 11 games" in done.stdout
    assert re.search(
        r"\n1\. Does not call DOS: [\d.]+ times a game, costs \d+ points a game \(\d+ to \d+\)\n",
        done.stdout,
    )
    command = shlex.split(re.search(r"dos (debug .*)", done.stdout)[1])
    assert re.search(f"Step {command[-1]}: <View .* legal \\[call, pass\\]>", dos(*command).stdout)


def test_forfeited_games_are_left_out_and_explained(sandbox):
    bot = like("greedy", "assert view.seat == 0")
    done = dos("review", bot, *QUICK, "--games", 4, "--target", 1)
    assert "That leaves out 2 with a forfeit" in done.stdout
    assert re.search("forfeited 2 of 4 games.*AssertionError.*To repeat it", done.stderr, re.S)
    broken = dos("review", python_bot("1 / 0"), *QUICK, "--games", 1, status=1).stderr
    assert "none to review" in broken
    assert "ZeroDivisionError" in broken


def write_games(*games):
    Path("games.jsonl").write_text("".join(f"{json.dumps(past.export)}\n" for past in games))


def test_a_file_gives_the_bots_own_games_to_a_coach_in_any_language(sandbox):
    rules = Rules.of("second", target=1)
    write_games(*games_of(greedy, rules, 2, "lark"), *games_of(no_calls, rules, 7))
    review = dos_json("review", "owl", "--game", "games.jsonl", "--coach", json_bot())
    assert (review["bot"], review["games"], review["gap"]) == ("owl", 7, None)
    coach = python_bot("raise KeyError('lost')")
    failed = dos("review", "owl", "--game", "games.jsonl", "--coach", coach, status=1).stderr
    assert f"The coach {coach} failed" in failed
    assert "  | KeyError: 'lost'" in failed
    text = Path("games.jsonl").read_text()  # As pandas writes numbers.
    Path("games.jsonl").write_text(text.replace('"target": 1,', '"target": 1.0,'))
    assert dos_json("review", "lark", "--game", "games.jsonl", *QUICK)["games"] == 2
    write_games(*games_of(greedy, rules, 1), *games_of(greedy, Rules.of(), 1))
    assert "different rules" in dos("review", "--game", "games.jsonl", status=1).stderr


def test_in_a_league_it_reads_the_newest_version_or_the_one_named(sandbox):
    for choose in (NO_CALL, "pass"):
        bot = like("greedy", choose)
        (bot / "bot.toml").write_text('name = "owl"')
        dos("league", bot, "house:greedy", "--games", 8, "--target", 1, "--workers", 1)
    review = dos_json("review", bot, "--ladder", "--against", "owl v1", *QUICK)
    assert (review["bot"], review["rival"]["name"]) == ("owl v2", "owl v1")
    calls = next(each for each in review["rival"]["measures"] if each["name"] == "Calls DOS")
    assert (calls["own"], calls["rival"]) == (1, 0)
    assert "Name the bot" in dos("review", "--ladder", status=1).stderr


@pytest.fixture
def arena(sandbox, tmp_path):
    with arena_in(tmp_path / "arena", sandbox) as running:
        yield running


def test_a_team_reviews_its_own_games_beside_a_rivals(arena):
    host, owls, larks = arena.competition("Owls", "Larks", deals=6)
    enter(owls, like("greedy", NO_CALL))
    enter(larks, like("greedy"))
    tournament = finish(host, host.start_tournament()).id
    dos("join", owls.invitation)
    printed = dos("review", "--against", "larks", *QUICK, "--games", 9).stdout
    assert "9 games of Owls" in printed
    assert re.search(r"\nCalls DOS +0% of \d+ +100% of \d+", printed)
    assert dos_json("review", "version:1", "--tournament", tournament, *QUICK)["games"] == 12
    assert dos_json("review", "--game", 7, *QUICK)["bot"] == "Owls"
    assert "goes after --against" in dos("review", "Larks", "--remote", status=1).stderr


@pytest.mark.extended
def test_on_the_ladder_a_team_reviews_its_entry_and_not_its_earlier_versions(arena):
    def is_rated(version):
        line = owls.status().ladder_standing
        return line.version == version and line.games

    _, owls = arena.competition("Owls", ladder=True, house_bots=["house:greedy"])
    dos("join", owls.invitation)
    assert "no entry" in dos("review", "--ladder", status=1).stderr
    for version, choose in enumerate((NO_CALL, "pass"), 1):
        enter(owls, like("greedy", choose))
        until(partial(is_rated, version))
    entry = dos_json("review", "--ladder", *QUICK, "--games", 8)
    assert (entry["bot"], entry["all_differences"]["cost"]) == ("Owls v2", 0)
    earlier = dos_json("review", "version:1", "--ladder", *QUICK, "--games", 8)
    assert earlier["bot"] == "Owls v1"
    assert earlier["all_differences"]["cost"] > 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Name a bot to play"),
        ("owl --games 1001", "at most 1,000"),
        ("owl --ladder --edition second", "their own rules"),
        ("owl --game 3 --against Larks", "Leave out --game"),
        ("owl --seat 1", "--seat is for --game"),
        ("owl --game gone.jsonl", "is neither"),
        ("owl --html owl.py", "ends in .html"),
        ("owl --html gone/review.html", "no folder gone"),
    ],
)
def test_flags_that_do_not_fit_are_refused_before_any_work(words, message):
    assert message in dos("review", *words.split(), status=1).stderr
