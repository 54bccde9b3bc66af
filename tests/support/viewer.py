"""Games for the tests of the viewer, and what the Python rules say that it should show."""

import json
import random
from functools import cache
from pathlib import Path

from dos_referee.records.record import Forfeit, GameRecord, pack_moves
from dos_referee.records.replay import Replay
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_tournaments.store.games import StoredGame
from tests.support.games import new_game, pick

NAMES = ("Ann", "Bo", "Cy", "Di")
FIRST = Rules.of("first", 2, 100)


@cache
def played(rules=FIRST, deal=0, bots=NAMES, forfeits=(), stalling=0.0):
    """A game of random moves. `forfeits` has a seat and a step for each."""
    game, rng, picks, steps = new_game(rules, deal), random.Random(deal), [], 0
    while True:
        if seats := [seat for seat, step in forfeits if step == steps]:
            game.forfeit(seats)
        if game.over:
            break
        move = pick(game, rng, stalling) if game.needs_decision else game.legal[0]
        if game.needs_decision:
            picks.append(game.legal.index(move))
        game.play(move)
        steps += 1
    lost = tuple(Forfeit(*each, "timeout", "It ran out of time.") for each in forfeits)
    record = GameRecord(rules, Deal.of(b"tests", deal), pack_moves(picks), lost)
    entries = [*range(rules.seats)]
    return StoredGame(1, deal, [*bots[: rules.seats]], game.winner, game.scores, record, entries)


def frames_by_the_rules(record):
    """The step, if any, and the position, after each deal and each step."""
    replay = Replay.of(record)
    game = replay.game

    def position(now, forfeited):
        return {
            "hands": [list(map(repr, hand)) for hand in now.hands],
            "centre": list(map(repr, now.row + now.piles)),
            "discards": list(map(repr, now.discards[-3:])),
            "stock": len(now.stock),
            "scores": game.scores.copy(),
            "clockwise": now.clockwise,
            "debts": now.debts.copy(),
            "demands": [now.demand * (seat == now.on_turn) for seat in range(len(now.hands))],
            "forfeited": list(forfeited),
            "roundOver": now.winner is not None,
            "winner": game.winner if now is game.round else None,
        }

    now, forfeited = game.round, game.forfeited
    yield None, position(now, forfeited)
    for step in replay:
        if game.round is not now:
            yield step, position(now, forfeited)
            step, now = None, game.round
        forfeited = game.forfeited
        yield step, position(now, forfeited)


def pieces_in(home):
    """Each game's row in a tournament's folder, by its number, with the names of its bots first."""
    rows = {}
    for path in Path(home).glob("games/*/*.js"):
        piece = json.loads(path.read_text().removeprefix("receiveGames(").removesuffix(");\n"))
        for number, row in piece["games"].items():
            rows[int(number)] = row and [[piece["names"][str(n)] for n in row[0]], *row[1:]]
    return dict(sorted(rows.items()))


def text_pages(home):
    """The names of the games' pages that have their game as text."""
    return {path.name for path in home.glob("game-*") if "is dealt" in path.read_text()}
