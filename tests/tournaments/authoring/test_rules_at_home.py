import json
from pathlib import Path

import pytest

from dos_proto.v1.competition_pb2 import Settings
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.cli.author.rule_choice import RuleChoice
from tests.support.bots import folder_of, python_bot, source
from tests.support.server import arena_in
from tests.support.system import dos, dos_json

pytestmark = pytest.mark.slow

# It resigns unless it has the competition's rules and limits, and the value that was typed.
FUSSY = source(
    "assert (view.rules.edition, view.time_left > 60, self.params['ok']) == ('second', True, 1)"
)


TERMS = {"rules": {"edition": "EDITION_SECOND", "target": 1}, "limits": {"bank_ms": 99_000}}
PLAY = ["play", "house:eager", "house:eager"]


@pytest.fixture(scope="module")
def kept(sandbox, tmp_path_factory):
    """The configuration folder of a team that has joined, and whose server has since gone."""
    config = tmp_path_factory.mktemp("config")
    with pytest.MonkeyPatch.context() as patch, arena_in(config / "arena", sandbox) as arena:
        patch.setenv("DOS_CONFIG", str(config))
        _, team = arena.competition("Owls", **TERMS)
        assert "limits of Cup 1: second edition" in dos("join", team.invitation).stderr
    return config


def no_forfeits(result):
    lines = result["standings"]
    return all(int(line["games"]) and not int(line["forfeits"]) for line in lines)


@pytest.mark.parametrize(
    ("command", "is_clean"),
    [
        ("check BOT", lambda report: report["passed"]),
        ("play BOT house:eager", lambda game: not game.get("forfeits")),
        ("compare BOT house:eager --deals 1", lambda result: result["forfeits"] == [0, 0]),
        ("run BOT house:eager --deals 1", no_forfeits),
        ("league BOT house:eager --games 2", no_forfeits),
        ("tune BOT x=0:1 --samples 1 --deals 1 --margin 900", lambda r: r["forfeits"] == [0, 0]),
    ],
    ids=["check", "play", "compare", "run", "league", "tune"],
)
def test_offline_a_bot_gets_the_joined_rules_and_limits(kept, monkeypatch, command, is_clean):
    monkeypatch.setenv("DOS_CONFIG", str(kept))
    bot = folder_of({"bot.py": FUSSY, "bot.toml": "[params]\nok = 0\nx = 0"})
    done = dos(*[f"{bot}@ok=1" if word == "BOT" else word for word in command.split()], "--json")
    assert is_clean(json.loads(done.stdout))
    assert "Using the rules and limits of Cup 1: second edition, 2 seats, single" in done.stderr
    assert "the last that it gave" in done.stderr


def test_flags_override_the_kept_rules_and_joined_insists_on_the_server(kept, monkeypatch):
    monkeypatch.setenv("DOS_CONFIG", str(kept))
    changed = dos(*PLAY, "--edition", "first", "--target", 1).stderr
    assert "of Cup 1, with your changes: first edition" in changed
    assert "Using the default rules and limits: first" in dos(*PLAY, "--no-joined").stderr
    assert "cannot be reached" in dos(*PLAY, "--joined", status=1).stderr


@pytest.mark.parametrize("renewing", ["play house:eager house:eager", "status"])
def test_the_rules_are_renewed_whenever_the_server_answers(sandbox, renewing):
    league = ["league", "house:eager", "house:random", "--games", 0]
    with arena_in(Path("arena"), sandbox) as arena:
        host, team = arena.competition("Owls")
        dos("join", team.invitation)
        dos(*league)
        host.update_competition(Settings(rules={"seats": 3}), ["rules.seats"])
        dos(*renewing.split())
    assert "limits of Cup 1: first edition, 3 seats" in dos(*PLAY).stderr
    said = dos(*league).stderr
    assert "the league began with: first edition, 2 seats" in said
    assert "may not hold in Cup 1, which has first edition, 3 seats" in said


def test_debug_gives_a_bot_the_joined_clock(kept, monkeypatch):
    monkeypatch.setenv("DOS_CONFIG", str(kept))
    Path("game.json").write_text(json.dumps(dos_json(*PLAY, "--seed", "s")))
    debug = ["debug", "game.json", python_bot("assert view.time_left > 60"), "--seat", 0]
    assert "AssertionError" in dos(*debug, "--no-joined", status=1, crashes=True).stderr
    assert "the limits of Cup 1" in dos(*debug).stderr


def test_a_flag_overrides_only_its_own_part_of_the_competitions_rules():
    theirs = Rules.of("second", 3, 100, ["reverse_skips_with_two"]), Limits(bank_ms=5)

    def chosen(**typed):
        blank = dict.fromkeys(["edition", "seats", "target", "joined", "server", "competition"])
        return RuleChoice(**blank | {"house_rules": (), "limits": {}} | typed).override(*theirs)

    assert chosen() == chosen(edition="second") == theirs
    assert chosen(seats=2)[0] == Rules.of("second", 2, 100, ["reverse_skips_with_two"])
    assert chosen(edition="first")[0] == Rules.of("first", 3)
    assert chosen(limits={"tables": 2})[1] == Limits(bank_ms=5, tables=2)


@pytest.mark.parametrize("command", ["check", "play x", "compare x", "run x"])
@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        ("--joined", "dos join"),
        ("--limit 200", "NAME=N"),
        ("--limit increment=200", "increment_ms"),
        ("--limit bank_ms=2s", "whole number"),
    ],
)
def test_a_mistake_in_the_limits_is_named_before_anything_is_built(command, flags, cure):
    assert cure in dos(*command.split(), "absent.py", *flags.split(), status=1).stderr


def test_in_every_command_copies_of_the_last_bot_take_the_seats_that_are_left(sandbox):
    table = ["house:eager", "house:random", "--seats", 4, "--target", 1]
    names = ["house:eager", "house:random", "house:random-2", "house:random-3"]
    assert dos_json("play", *table)["bots"] == names
    for command in (["run", "--deals", 1], ["league", "--games", 4], ["league", "--games", 0]):
        lines = dos_json(*command, *table, "--workers", 1)["standings"]
        assert sorted(line["bot"] for line in lines if line["games"]) == names
    shown = dos("play", "house:eager", "me", "--seats", 3, "--target", 1, input="").stdout
    assert "house:eager-2" in shown
