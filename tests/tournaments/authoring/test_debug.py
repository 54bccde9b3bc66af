import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import trio

from dos_proto.v1.bot_pb2 import BotMessage, RefereeMessage
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.protocol import codec
from dos_referee.records.export import export_game
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_referee.seats.clock import Clock
from dos_referee.sitting import play_sitting
from dos_sdk.house.random import Random
from dos_sdk.responder import Responder
from dos_tournaments.authoring.debug import game_in_file, read_seat
from dos_tournaments.authoring.debugged_bot import find_bot
from dos_tournaments.authoring.refeeding import messages_of
from tests.support.bots import json_bot, python_bot
from tests.support.python_projects import PROJECTS
from tests.support.system import dos, dos_json

pytestmark = pytest.mark.slow

RANDOM = "return self.rng.choice(view.legal)"
SHORT = ["--target", 1, "--seed", "s"]
HERE = {"own_process": False}  # Only a Python bot is imported into the command's process.


class Listener:
    """A seat's channel that keeps what the referee sends."""

    line = None

    def __init__(self):
        self.clock, self.heard, self._bot = Clock(Limits()), [], Responder(Random)
        self.request = codec.Request()

    async def connect(self, *_):
        return self

    async def exchange(self, message):
        self.heard.append(message)
        self.clock.answered()
        return BotMessage.FromString(self._bot.respond(message))

    async def close(self, last_message):
        self.heard.append(last_message)


def listened_game(rules):
    listeners = [Listener() for _ in range(rules.seats)]
    connects = [each.connect for each in listeners]
    (game,) = trio.run(play_sitting, rules, Limits(), connects, [Deal.of(b"", 0)]).games
    return export_game("1", "abcd"[: rules.seats], game.record), listeners


def without_clock(message):
    parsed = RefereeMessage.FromString(message)
    if parsed.HasField("request"):
        parsed.request.time_left_ms = 0
    return parsed


@pytest.fixture
def game():
    export, _ = listened_game(Rules.of(target=1))
    Path("game.json").write_text(json.dumps(export))
    return export


def choices_of_seat_1(game):
    steps = enumerate(game["rounds"][0]["steps"], 1)
    return [(n, step) for n, step in steps if step["seat"] == 1 and len(step["legal"]) > 1]


def test_debug_repeats_a_stored_crash_with_the_seed_that_it_had(sandbox):
    bot = python_bot(f"if self.rng.random() < 0.1: raise KeyError(self.rng.random())\n{RANDOM}")
    dos("run", bot, "house:eager", "--deals", 1, "--seed", "s")
    on_the_server = re.search("KeyError: 0.*", dos("logs", bot.name, "--game", 2).stdout)[0]
    (forfeit,) = dos_json("replay", "show", 2)["forfeits"]

    at_home = dos("debug", 2, bot, "--pdb", input="p view.seat + 40\nq\n", status=1, crashes=True)
    assert at_home.stderr.strip().endswith(on_the_server)
    assert f"at step {forfeit['step'] + 1}." in at_home.stderr
    assert "(Pdb) 41" in at_home.stdout


def test_debug_shows_where_a_changed_bot_chooses_otherwise():
    bot = python_bot(RANDOM)
    game = dos_json("play", "house:eager", bot, *SHORT)
    Path("game.json").write_text(json.dumps(game))
    assert dos_json("debug", "game.json", bot)["differences"] == []

    steps = enumerate(game["rounds"][0]["steps"], 1)
    expected = [
        {"step": number, "played": step["move"], "now": step["legal"][0]}
        for number, step in steps
        if step["seat"] == 1 and step["move"] != step["legal"][0]
    ]
    changed = python_bot()
    with pytest.raises(UserError, match=r"--seat: 0 \(house:eager\)"):
        read_seat(game | {"bots": ["house:eager", "house:random"]}, [changed.name], None, None)
    assert read_seat(game, ["house:search"], None, None).seat == 1
    assert dos_json("debug", "game.json", changed, "--seat", 1)["differences"] == expected != []
    stop = ["--step", expected[0]["step"], "--pdb"]
    stopped = dos("debug", "game.json", bot, *stop, input="p view.seat + 40\nc\n").stdout
    assert "<View of seat 1" in stopped
    assert "(Pdb) 41" in stopped


def test_a_python_bot_that_plans_by_its_clock_is_shown_a_full_one(game):
    bot = python_bot("assert view.time_left == 7.25")
    limits = ["--limit", "bank_ms=7000", "--limit", "increment_ms=250"]
    result = dos_json("debug", "game.json", bot, "--seat", 1, *limits)
    assert result["decisions"] == len(choices_of_seat_1(game))


@pytest.mark.parametrize("rules", [Rules.of("first", 2, 100), Rules.of("second", 4, 200)])
def test_the_messages_are_those_that_the_referee_sent(rules):
    export, listeners = listened_game(rules)
    for seat, listener in enumerate(listeners):
        framed = messages_of(read_seat(export, [], seat, None), Limits(), "protobuf", {})
        written = [each[codec.read_length(each)[1] :] for each in framed]
        assert list(map(without_clock, written)) == list(map(without_clock, listener.heard))


def test_any_bot_is_run_as_in_a_game_and_can_read_its_messages_from_a_file(sandbox, game):
    bot = json_bot("print('thinking', file=sys.stderr)")
    archive = shutil.make_archive("b", "zip", bot)  # Its name finds its seat.
    done = dos("debug", "game.json", archive, "--messages", "input.jsonl", "--json", **HERE)
    choices = choices_of_seat_1(game)
    expected = [
        {"step": number, "played": step["move"], "now": step["legal"][0]}
        for number, step in choices
        if step["move"] != step["legal"][0]
    ]
    assert json.loads(done.stdout)["differences"] == expected != []
    assert "thinking" in done.stderr
    with Path("input.jsonl").open("rb") as messages:
        answers = subprocess.check_output([sys.executable, bot / "main.py"], stdin=messages)
    assert len(answers.splitlines()) == 1 + len(choices) + 1


def test_a_crash_of_any_bot_is_placed_and_its_messages_are_still_written(sandbox, game):
    bot, step = json_bot("if request['id'] == 2: os.abort()"), choices_of_seat_1(game)[1][0]
    flags = ["--seat", 1, "--step", step, "--messages", "input.jsonl"]
    printed = dos("debug", "game.json", bot, *flags, status=1, **HERE).stdout
    assert f"It failed at step {step}. It was ended by SIGABRT" in printed
    _, *requests = map(json.loads, Path("input.jsonl").read_text().splitlines())
    assert [len(each["request"]["decisions"]) for each in requests] == [1, 1, 0]


def test_pdb_is_refused_for_another_language_with_the_way_to_debug_it(game):
    assert "--messages" in dos("debug", "game.json", json_bot(), "--pdb", status=1, **HERE).stderr


@pytest.mark.parametrize("layout", PROJECTS)
def test_a_python_project_is_debugged_from_its_own_files(game, layout):
    folder = PROJECTS[layout]()
    assert find_bot(str(folder), Limits()).script
    result = dos_json("debug", "game.json", folder, "--seat", 1)
    assert result["decisions"] == len(choices_of_seat_1(game))


def test_the_empty_file_of_a_failed_command_is_said_to_hold_no_game(tmp_path):
    (tmp_path / "game.json").touch()
    with pytest.raises(UserError, match="holds no game"):
        game_in_file(tmp_path / "game.json", None)
