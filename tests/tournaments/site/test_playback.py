"""The viewer's scripts, in Node, against the Python rules and narration."""

import json
import subprocess
from dataclasses import asdict

import pytest

from dos_referee.records.narration import narrate, plain
from dos_referee.records.record import unpack_moves
from dos_referee.records.replay import Replay
from dos_referee.rules.settings import Rules
from dos_tournaments.site.rendering import GAME_SCRIPTS, joined_assets
from tests.support.games import VARIANTS
from tests.support.viewer import NAMES, frames_by_the_rules, played

pytestmark = pytest.mark.needs("node")

PROGRAM = """
for (const { rules, key, ...record } of RECORDS) {
  const frames = framesOf(new Engine.Rules(...Object.values(rules)), { key: Uint8Array.from(key), ...record });
  console.log(JSON.stringify(frames));
}"""  # noqa: E501
THREE = Rules.of("first", 3, 60)


def end_of_first_round(rules):
    return max(step.number for step in Replay.of(played(rules).record) if step.round == 1)


GAMES = {
    **{str(rules): {"rules": rules, "deal": 1} for rules in VARIANTS},
    "a stock that runs out": {"rules": Rules.of("second", 4, 1), "stalling": 0.97},
    "a row of many cards": {"rules": Rules.of("first", 4, 1), "stalling": 0.85},
    "two Reverses": {"rules": Rules.of("second", 3, 500), "deal": 3},
    "a forfeit that ends it": {"forfeits": ((1, 9),)},
    "no bot starts": {"forfeits": ((0, 0), (1, 0))},
    "the referee plays on": {"rules": THREE, "forfeits": ((1, 0),)},
    "two forfeits": {"rules": Rules.of("second", 4, 150), "forfeits": ((2, 7), (0, 30))},
    "a forfeit at a deal": {"rules": THREE, "forfeits": ((0, end_of_first_round(THREE)),)},
    "a tie": {"rules": Rules.of("first", 3, 1), "forfeits": ((1, 0),)},
}


@pytest.fixture(scope="module")
def shown():
    """The frames of each game."""
    records = [
        {
            "rules": asdict(record.rules),
            "key": list(record.deal.key),
            "picks": unpack_moves(record.moves),
            "forfeits": list(map(asdict, record.forfeits)),
        }
        for record in (played(**how).record for how in GAMES.values())
    ]
    program = joined_assets(*GAME_SCRIPTS) + PROGRAM.replace("RECORDS", json.dumps(records))
    done = subprocess.run(["node"], input=program, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return dict(zip(GAMES, map(json.loads, done.stdout.splitlines()), strict=True))


def sentences(frames):
    def written(word):
        return word if isinstance(word, str) else word.get("card") or NAMES[word["seat"]]

    return ["".join(map(written, told["words"])) for frame in frames for told in frame["captions"]]


@pytest.mark.parametrize("name", GAMES)
def test_every_step_has_the_position_moves_and_sentences_of_the_python_rules(shown, name):
    record = played(**GAMES[name]).record
    for frame, (step, position) in zip(shown[name], frames_by_the_rules(record), strict=True):
        assert frame["position"] == position
        assert frame["isDeal"] == (step is None)
        if step:
            assert (frame["step"], frame["round"]) == (step.number, step.round)
            assert (frame["seat"], frame["move"]) == (step.seat, step.move.notation)
            assert frame["passedOver"] == [m.notation for m in step.legal if m is not step.move]
    lines = narrate(Replay.of(record), NAMES[: record.rules.seats])
    assert sentences(shown[name]) == [plain(line.words, repr) for line in lines]


def test_those_games_reach_the_rare_sentences(shown):
    told = "\n".join(sentence for frames in shown.values() for sentence in sentences(frames))
    rare = [
        "shuffled into a new stock",
        "no card is left",
        "plays nothing",
        "at the turn limit",
        "The two Reverses cancel",
        "By a house rule",
        "does not play two cards",
        "owes two cards",
        "being caught",
        "each other seat will draw",
        "the only one that has not forfeited",
        "the best score of the others",
        "A tie goes to",
        "Nobody wins",
    ]
    assert [words for words in rare if words not in told] == []
