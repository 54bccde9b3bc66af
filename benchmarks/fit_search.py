"""Fit house:search's weights to single rounds against house:greedy, and print them.

    python -m benchmarks.fit_search first --passes 3 --rounds 1000

Each pass plays with the weights so far. The odds are fitted by temporal differences, because one
round's result is mostly luck.
"""

import argparse
import json
import sys
from random import Random

import numpy as np
from numpy.typing import NDArray

from dos_referee.rules.deal import Deal
from dos_referee.rules.log import Log
from dos_sdk import Edition, Game, MoveKind, Phase, Rules
from dos_sdk.house import search
from dos_sdk.house.greedy import Greedy

Array = NDArray[np.float64]
Played = tuple[list[search.Features], int]  # What it judged, and the points won or lost.

LAMBDA = 0.5
STAKES = {
    "GAIN": ["base", "rival", "log rival"],
    "LOSS": ["base", "W2", "log rival", "points", "points/rival"],
}


def play_round(edition: Edition, rng: Random) -> Played:
    game = Game.start(Rules.of(edition, target=1), Deal(rng.randbytes(16)), Log(2))
    now, seat = game.round, rng.randrange(2)
    bot, rival = search.Search(), Greedy()
    bot.rng = rng
    judged, row = [], list(now.row)
    while not game.over:
        mover, turn, move = now.seat, now.turns_taken, now.legal[0]
        if len(now.legal) > 1:
            move = (bot if mover == seat else rival).choose(game.view(mover))
        mine = now.on_turn == seat
        if mine and now.phase is Phase.TURN and not now.turn_moves:
            row = list(now.row)
            if now.piles and move.kind is MoveKind.DRAW and not now.demand:
                judged.append(search.Planner(game.view(seat)).features(now, ()))
        if mine and move.kind is MoveKind.LAY:
            row += move.cards
        elif mine and move.target is not None:
            row.remove(move.target)
        game.play(move)
        if mine and now.turns_taken > turn and now.seat != seat and not game.over:
            judged.append(search.Planner(game.view(seat)).features(now, tuple(row)))
    return judged, now.points if now.winner == seat else -now.points


def table(rounds: list[Played], names: list[str]) -> Array:
    return np.array([[each[name] for name in names] for judged, _ in rounds for each in judged])


def fit_odds(rounds: list[Played]) -> search.Features:
    names = [name for name in rounds[0][0][0] if not name.startswith("points")]
    features, weights = table(rounds, names), np.zeros(len(names))
    ridge = np.eye(len(names))
    for _ in range(25):
        chances = 1 / (1 + np.exp(-features @ weights))
        later, targets = chances.tolist(), []
        for judged, points in reversed(rounds):
            target = float(points > 0)
            for _ in judged:
                targets.append(target)
                target = LAMBDA * target + (1 - LAMBDA) * later.pop()
        slope = features.T @ (np.array(targets[::-1]) - chances) - ridge @ weights
        curve = (features.T * (chances * (1 - chances))) @ features + ridge
        weights += np.linalg.solve(curve, slope)
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def fit_stake(rounds: list[Played], names: list[str]) -> search.Features:
    stakes = np.array([abs(points) for judged, points in rounds for _ in judged])
    weights = np.linalg.lstsq(table(rounds, names), stakes)[0]
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit house:search's weights.")
    parser.add_argument("edition", type=Edition)
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=1000, help="in each pass")
    parser.add_argument("--seed", default="fit")
    options = parser.parse_args()
    edition, rng = options.edition, Random(options.seed)
    rounds: list[Played] = []
    for _ in range(options.passes):
        new = [play_round(edition, rng) for _ in range(options.rounds)]
        results = np.array([points for _, points in new])
        print(f"Won {np.mean(results > 0):.1%}, {results.mean():+.1f} a round", file=sys.stderr)
        rounds += [played for played in new if played[0]]
        search.ODDS[edition] = fit_odds(rounds)
        search.GAIN[edition] = fit_stake([r for r in rounds if r[1] > 0], STAKES["GAIN"])
        search.LOSS[edition] = fit_stake([r for r in rounds if r[1] < 0], STAKES["LOSS"])
    print(json.dumps({name: getattr(search, name)[edition] for name in ("ODDS", *STAKES)}))


if __name__ == "__main__":
    main()
