"""A house bot with one planted flaw, for benchmarks/review.py: flawed_bot.py@flaw=no_pairs.

It breaks ties by chance, so it often differs from the house bot even with no flaw. Its parameters:
`flaw`; `how_often` it shows; `noise`, the share of steps at which it makes house:greedy's move.
"""

from collections.abc import Callable
from dataclasses import replace

from dos_sdk import Bot, CardKind, Move, MoveKind, Phase, View
from dos_sdk.house.greedy import worth
from dos_sdk.house.search import Search, wilds


def is_attack(move: Move) -> bool:
    return any(card.kind in (CardKind.DRAW_TWO, CardKind.SKIP) for card in move.cards)


def is_lowest_bonus(move: Move, view: View) -> bool:
    points = [card.points(view.rules.edition) for card in (*move.cards, *view.hand)]
    return view.phase is Phase.BONUS and points[0] == min(points)


# Each says which moves the bot prefers. If it prefers none, it chooses among all.
FLAWS: dict[str, Callable[[Move, View], object]] = {
    "no_call": lambda move, _: move.kind is not MoveKind.CALL,
    "no_pairs": lambda move, _: len(move.cards) < 2,
    "no_colour": lambda move, _: not move.colour_match,
    "one_play": lambda move, view: move.kind is MoveKind.PASS and view.phase is Phase.TURN,
    "draws": lambda move, _: move.kind is MoveKind.DRAW,
    "spends_wilds": lambda move, _: move.kind is not MoveKind.LAY and wilds(move.cards),
    "lays_wilds": lambda move, _: move.kind is MoveKind.LAY and wilds(move.cards),
    "lays_low": is_lowest_bonus,
    "hoards_wilds": lambda move, view: len(view.hand) <= 2 or not wilds(move.cards),
    "hoards_attacks": lambda move, view: len(view.hand) <= 2 or not is_attack(move),
}


class Flawed(Bot):
    def __init__(self) -> None:
        self.search = Search()
        self.search.rng.seed(self.rng.random())

    def choose(self, view: View) -> Move:
        legal = list(view.legal)
        flaw = FLAWS.get(self.params.get("flaw", ""))
        if flaw and self.rng.random() < self.params.get("how_often", 1):
            legal = [move for move in legal if flaw(move, view)] or legal
        if view.phase not in (Phase.CALL, Phase.CATCH):
            # Both house bots take the first of equal moves. house:search looks for `draw` last.
            legal.sort(key=lambda move: (move.kind is MoveKind.DRAW, self.rng.random()))
        if self.rng.random() < self.params.get("noise", 0):
            return max(legal, key=lambda move: worth(move, view))
        return self.search.choose(replace(view, legal=tuple(legal)))
