import json
import subprocess
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from dos_referee.limits import Limits
from dos_referee.protocol.codec.event_queue import EventQueue
from dos_referee.protocol.codec.json_text import to_json
from dos_referee.protocol.codec.requests import Request
from dos_referee.protocol.messages import hello
from dos_referee.rules.cards import parse_cards
from dos_referee.rules.deal import Deal
from dos_referee.rules.game import Game
from dos_referee.rules.settings import HOUSE_RULES
from dos_sdk import Rules, unseen
from dos_sdk.card_counting import discard_heaps
from tests.support.games import VARIANTS, gentle_move, new_game, pick
from tests.support.system import ROOT, dos

pytestmark = pytest.mark.needs("g++")

STARTER = ROOT / "sdk/dos_sdk/starters/cpp"

# A bot that logs what it knows, and one sample, at each decision.
REPORTER = r"""
#include "dos/conversation.hpp"
#include "dos/sampling.hpp"
using namespace dos;

template <class List>
void write(const List& list) {
    for (const auto& item : list) std::cerr << item.notation() << ' ';
    std::cerr << ';';
}

int main() {
    Random random;
    answer_referee([&](const View& view) {
        const Game game = sample(view, random);
        const Round& round = game.round;
        write(unseen(view).cards());
        write(round.discards);
        write(round.turn_moves);
        write(game.legal());
        write(round.stock);
        for (const Hand& hand : round.hands) write(hand.cards());
        std::cerr << round.round_number << ' ' << round.dealer << ' ' << round.clockwise << ' '
                  << round.turns_taken << ' ' << round.on_turn << ' ' << round.caller << ' '
                  << round.demand << ' ' << game.scores[1] << ' ' << round.debts[1] << ' '
                  << view.history.size() << '\n';
        return view.legal.back();
    }, 1);
}
"""


def build(source, program, *flags):
    subprocess.run(["g++", "-std=c++17", *flags, "-o", program, source], check=True, timeout=300)
    return program


def decisions_of_seat_0(rules, steps):
    """The referee's lines, and the game at each of those decisions. Rounds last to a reshuffle."""
    game, rng, queue = new_game(rules), Random(0), EventQueue(rules.seats)
    told = Game.start(rules, Deal.of(b"tests", 0), queue)
    lines, games = [to_json(hello(rules, Limits()))], []
    for _ in range(steps):
        if game.over:
            break
        if game.seat == 0 and game.needs_decision:
            request = Request()
            request.add_decision(0, 7, told, queue)
            lines.append(to_json(request.take(len(lines), 1000)))
            games.append(game.copy())
        move = pick(game, rng) if game.round.reshuffles else gentle_move(game.round, rng)
        game.play(move)
        told.play(move)
    return lines, games


def answers_of(program, lines):
    """The indexes that a bot chooses, and its log. It must exit cleanly when its input ends."""
    given = "".join(f"{line}\n" for line in lines)
    done = subprocess.run([program], input=given, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr[-1000:]
    replies = [json.loads(line)["reply"] for line in done.stdout.splitlines()[1:]]
    return [reply["answers"][0]["index"] for reply in replies], done.stderr


def test_the_engine_agrees_with_the_referee_on_every_rare_rule():
    engine = build(STARTER / "engine.cpp", Path("engine").resolve(), "-Wall", "-Wextra", "-Werror")
    report = json.loads(dos("check-engine", "--json", engine).stdout)
    assert report["passed"]
    assert report["claims"] == ["ordered", "positions", "forfeits"]
    assert report["unreached"] == {"first": [], "second": []}


@pytest.fixture(scope="module")
def reporter(tmp_path_factory):
    source = tmp_path_factory.mktemp("reporter") / "reporter.cpp"
    source.write_text(REPORTER)
    return build(source, source.with_suffix(""), f"-I{STARTER}")


@pytest.mark.parametrize(
    "rules",
    [Rules.of("first", 4, 10_000), Rules.of("second", 3, 10_000, HOUSE_RULES)],
    ids=str,
)
def test_a_sample_agrees_with_the_decision_in_later_rounds_and_after_reshuffles(reporter, rules):
    lines, games = decisions_of_seat_0(rules, steps=800)
    assert any(game.round.reshuffles for game in games)
    assert games[-1].round.number > 1
    indexes, log = answers_of(reporter, lines)
    assert indexes == [len(game.legal) - 1 for game in games]
    for game, line in zip(games, log.splitlines(), strict=True):
        view, now = game.view(0), game.round
        hidden, discards, turn_moves, legal, *places, numbers = line.split(";")
        stock, *hands = map(parse_cards, places[: rules.seats + 1])
        assert tuple(parse_cards(hidden)) == unseen(view)
        assert parse_cards(discards) == now.discards
        assert turn_moves.strip() == " ".join(map(str, now.turn_moves))
        assert legal.strip() == " ".join(map(str, now.legal))
        assert list(map(int, numbers.split())) == [
            *(now.number, now.dealer, now.clockwise, now.turns_taken, now.on_turn),
            -1 if now.caller is None else now.caller,
            *(now.demand, game.scores[1], now.debts[1], len(view.history)),
        ]
        assert hands[0] == now.hands[0]
        assert tuple(map(len, hands)) == view.hand_sizes
        assert tuple(sorted(sum(hands[1:], stock))) == unseen(view)
        if now.reshuffles:
            *_, shuffled, _ = discard_heaps(view.history)
            assert Counter(stock) <= Counter(shuffled)


def test_the_search_bot_answers_under_all_rules_and_repeats_its_moves():
    dos("new", "searcher", "--example", "searcher")
    bot = build(Path("searcher/bot.cpp"), Path("bot").resolve(), "-D_GLIBCXX_ASSERTIONS")
    for rules in VARIANTS:
        lines, games = decisions_of_seat_0(rules, steps=80)
        indexes, _ = answers_of(bot, lines)
        assert len(indexes) == len(games)
        assert len(set(indexes)) > 2
        assert answers_of(bot, lines)[0] == indexes
