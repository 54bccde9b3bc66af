"""What `dos check-engine` does not cover: events, views, unseen cards and sampling."""

import json
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from random import Random

import pytest

from dos_referee.limits import Limits
from dos_referee.protocol.codec.event_queue import EventQueue
from dos_referee.protocol.codec.json_text import to_json
from dos_referee.protocol.codec.requests import Request
from dos_referee.protocol.messages import hello
from dos_referee.records.export import replay_export
from dos_referee.rules.cards import DECKS, Top
from dos_referee.rules.deal import Deal
from dos_referee.rules.events import Event
from dos_referee.rules.game import Game
from dos_sdk import Card, Move, Pile, Rules, sample, unseen
from tests.support.games import gentle_move, new_game, recorded_games
from tests.support.system import ROOT

pytestmark = pytest.mark.needs("node")

STARTER = ROOT / "sdk/dos_sdk/starters/javascript"


def node(program, lines):
    """Runs a program beside a copy of the starter."""
    shutil.copytree(STARTER, ".", dirs_exist_ok=True)
    Path("program.mjs").write_text(program)
    given = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(
        ["node", "program.mjs"], input=given, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr
    return done


def plain(value):
    """As JSON.stringify writes the engine's own."""
    if isinstance(value, Card | Top | Move):
        return value.notation
    if isinstance(value, Enum):
        return value.value if isinstance(value, Pile) else value.name.lower()
    if isinstance(value, tuple | list):
        return list(map(plain, value))
    if not is_dataclass(value):
        return value
    data = {
        re.sub("_(.)", lambda found: found[1].upper(), field.name): plain(
            getattr(value, field.name)
        )
        for field in fields(value)
        if field.name not in ("events", "time_left")
    }
    if isinstance(value, Event):
        data["kind"] = re.sub("(?<=.)([A-Z])", r"_\1", type(value).__name__).lower()
    return data


def as_one_script():
    """In the way that engine/index.mjs describes."""
    names = re.findall(r'from "\./(.+)"', (STARTER / "engine/index.mjs").read_text())
    joined = "".join((STARTER / "engine" / name).read_text() for name in names)
    return re.sub(r"(?m)^import .*|^export ", "", joined)


def test_as_one_script_without_node_it_replays_games_from_indexes_with_the_referees_events():
    records, expected = [], []
    for export in recorded_games()[::6]:
        replay = replay_export(export)
        indexes = [step.legal.index(step.move) for step in replay if step.decided]
        orders = [[each["deck"], *each["reshuffles"]] for each in export["rounds"]]
        records.append({"rules": plain(replay.game.rules), "orders": orders, "indexes": indexes})
        expected.append(plain(replay.log.events))
    page = """
        JSON.stringify(records.map(({ rules, orders, indexes }) => {
          const events = [];
          const shuffle = (_, round, reshuffles) => orders[round - 1][reshuffles].map(Card.parse);
          const game = Game.start(new Rules(...Object.values(rules)), shuffle, events);
          while (!game.over) game.play(game.legal[game.needsDecision ? indexes.shift() : 0]);
          return events;
        }))"""
    program = f"""
        import {{ runInNewContext }} from "node:vm";
        const records = {json.dumps(records)};
        console.log(runInNewContext({json.dumps(as_one_script() + page)}, {{ records }}));"""
    assert json.loads(node(program, []).stdout) == expected
    told = {event["kind"] for events in expected for event in events}
    assert told >= {"reshuffled", "reversed", "skipped", "demanded", "game_ended"}


@cache
def dragged_out_round(rules):
    """The referee's lines to seat 0 until well after a reshuffle, and the game at each decision."""
    for number in range(10):
        game, rng = new_game(rules, number), Random(number)
        queue = EventQueue(rules.seats)
        twin = Game.start(rules, Deal.of(b"tests", number), queue)
        lines, games = [to_json(hello(rules, Limits()))], []
        while game.round.number == 1 and not game.over:
            if game.seat == 0 and game.needs_decision:
                request = Request()
                request.add_decision(0, 7, twin, queue)
                lines.append(to_json(request.take(len(lines), 1000)))
                games.append(game.copy())
                if game.round.reshuffles and len(game.round.discards) > 16:
                    return lines, games
            move = gentle_move(game.round, rng)
            game.play(move)
            twin.play(move)
    raise AssertionError("no round lasted")


def bot_with(choose):
    return f"""
        import {{ playWith }} from "./conversation.mjs";
        import {{ sample, unseen }} from "./engine/index.mjs";
        let asked = 0;
        await playWith((view, {{ random }}) => {{ asked += 1; {choose} }}, 1);"""


SAMPLES = 150


@pytest.mark.parametrize(
    "rules", [Rules.of("first", 2), Rules.of("first", 4), Rules.of("second", 3)], ids=str
)
def test_views_unseen_cards_and_samples_agree_with_the_sdks(rules):
    lines, games = dragged_out_round(rules)
    many = [1, len(games)]  # Before and after the reshuffle.
    choose = f"""
        const count = {many}.includes(asked) ? {SAMPLES} : 1;
        const guesses = Array.from({{ length: count }}, () => sample(view, random));
        const copy = guesses[0].copy();
        for (let n = 0; n < 30 && !copy.over; n++) copy.play(random.choice(copy.legal));
        const places = guesses.map(({{ round }}) => [...round.hands, round.stock]);
        const seen = guesses[0].view(0);
        console.error(JSON.stringify({{ view, seen, unseen: unseen(view), places }}));
        return view.legal[0];"""
    told = map(json.loads, node(bot_with(choose), lines).stderr.splitlines())
    for asked, (game, theirs) in enumerate(zip(games, told, strict=True), 1):
        view, now = game.view(0), game.round
        assert theirs["view"] == plain(view) | {"discards": plain(now.discards)}
        assert theirs["seen"] == theirs["view"] | {"history": []}
        assert theirs["unseen"] == plain(unseen(view))
        for places in theirs["places"]:
            hidden = [card for place in places[1:] for card in place]
            assert sorted(hidden) == sorted(theirs["unseen"])
        if asked in many:
            assert_placed_alike(view, theirs["places"])


def assert_placed_alike(view, theirs):
    rng = Random(0)
    rounds = [sample(view, rng).round for _ in range(SAMPLES)]
    ours = [plain([*now.hands, now.stock]) for now in rounds]
    for place in range(view.rules.seats + 1):
        counts = [Counter(c for guess in side for c in guess[place]) for side in (ours, theirs)]
        for card in plain(list(set(DECKS[view.rules.edition]))):
            one, other = counts[0][card], counts[1][card]
            # Such counts vary less than Poisson's, so this is over four standard deviations.
            assert abs(one - other) <= 4 * (one + other) ** 0.5, (place, card)


def test_a_mistake_in_choose_gives_up_one_game_and_the_bot_goes_on():
    lines, _ = dragged_out_round(Rules.of("second", 2))
    choose = 'if (asked === 1) throw new Error("oops"); return asked === 2 ? 0 : view.legal[1];'
    done = node(bot_with(choose), lines[:4])
    assert [json.loads(line)["reply"]["answers"] for line in done.stdout.splitlines()[1:]] == [
        [{"table": 0, "resign": {"cause": "RESIGN_CAUSE_ERROR"}}],
        [{"table": 0, "resign": {"cause": "RESIGN_CAUSE_ILLEGAL_MOVE"}}],
        [{"table": 0, "index": 1}],
    ]
    assert "oops" in done.stderr
    assert "choose returned 0, but must return one of" in done.stderr


def test_the_manuals_search_chooses_legal_moves():
    [search] = re.findall(r"(?s)```js\n(.*?)```", (ROOT / "docs/languages.md").read_text())
    program = (
        f'import {{ playWith }} from "./conversation.mjs"; {search} await playWith(choose, 1);'
    )
    lines, games = dragged_out_round(Rules.of("second", 2))
    replies = node(program, lines[:3]).stdout.splitlines()[1:]
    for game, reply in zip(games[:2], replies, strict=True):
        assert json.loads(reply)["reply"]["answers"][0]["index"] in range(len(game.legal))
