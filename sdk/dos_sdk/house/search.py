"""house:search plans its whole turn, and judges where each plan would leave it.

It tries its moves on a sampled game, through any extra turn that a Skip earns, until another seat
is to play. There it estimates its chance to win the round from a few features, and weighs that by
the points at stake. It does a fixed amount of work, so a seed fixes its moves.
Like each house bot it is one file, since that file is its bundle.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise
from math import exp, inf, log, prod

from dos_sdk import (
    Bot,
    Card,
    CardKind,
    Colour,
    DrawCause,
    Drew,
    Edition,
    Move,
    Moved,
    MoveKind,
    Phase,
    Reshuffled,
    Round,
    Top,
    TurnedUp,
    View,
    position,
    sample,
    unseen,
)

PLANS = 120  # About the most ends of a turn that one decision judges.
DRAWS = 8  # The cards tried for a draw.
FAR_BEHIND = 9  # Larger hands than this were too rare to fit weights to.
W2, WP = Card.parse("W2"), Card.parse("WP")

Features = dict[str, float]

# The log-odds of winning the round, the points gained if it does, and the points given if not.
# benchmarks/fit_search.py fitted them to its rounds against house:greedy. Features overlap, so
# one weight means little alone.
ODDS: dict[Edition, Features] = {
    Edition.FIRST: {
        "base": -0.95,
        "cards": -0.283,
        "log cards": -0.742,
        "1/cards": -0.105,
        "rival": -0.171,
        "log rival": 1.757,
        "1/rival": 0.978,
        "W2": 0.143,
        "#": -0.327,
        "wilds/cards": 0.148,
        "sheds 1": 0.715,
        "sheds 2": 1.323,
        "colour": -0.273,
        "double": 0.82,
        "exits": 0.161,
        "exits of 1": 0.131,
        "row": 0.23,
        "long row": 0.08,
        "row/rival": -0.278,
        "row ease": -0.571,
        "row ease/rival": 0.389,
        "row wilds": -0.027,
        "row #/rival": -0.432,
        "row sheds 2": 0.043,
        "row double": 0.072,
        "row exit": 0.429,
    },
    Edition.SECOND: {
        "base": 0.044,
        "cards": -0.109,
        "log cards": -0.429,
        "1/cards": 0.028,
        "rival": -0.05,
        "log rival": 0.842,
        "1/rival": -0.786,
        "W2": -0.05,
        "W2/cards": -0.387,
        "spare W2": 0.069,
        "WP": 0.91,
        "WP/cards": -0.578,
        "D": 0.516,
        "S": 0.232,
        "R": -0.044,
        "attacks/cards": -0.281,
        "followed attacks": 0.171,
        "colours": -0.214,
        "fits": 0.124,
        "fits/cards": 0.385,
        "pairs": 0.905,
        "pairs/cards": 0.539,
        "ready": -0.056,
        "ready/cards": 0.566,
        "ready if stuck": 0.319,
        "pair ready": 0.184,
        "attack ready": 0.132,
        "stuck": 0.474,
        "stuck/rival": 0.179,
        "piles shut": 0.005,
        "top ease": -0.016,
        "W2 on top": 0.013,
        "demand": 0.058,
        "demand unmet": -0.045,
        "demand/rival": 0.659,
        "to draw": 0.358,
        "to draw/cards": -0.102,
    },
}
GAIN: dict[Edition, Features] = {
    Edition.FIRST: {"base": 6.84, "rival": 1.17, "log rival": 3.17},
    Edition.SECOND: {"base": 40.79, "rival": 3.27, "log rival": -1.49},
}
LOSS: dict[Edition, Features] = {
    Edition.FIRST: {
        "base": 0.67,
        "W2": -1.22,
        "log rival": 4.42,
        "points": 0.12,
        "points/rival": 0.77,
    },
    Edition.SECOND: {
        "base": 14.78,
        "W2": 9.56,
        "log rival": 8.35,
        "points": -0.04,
        "points/rival": 0.67,
    },
}


class Search(Bot):
    def choose(self, view: View) -> Move:
        if view.phase in (Phase.CALL, Phase.CATCH) or len(view.legal) == 1:
            return view.legal[0]
        if sum(type(event) is Reshuffled for event in view.history) > 1:
            view = replace(view, history=())  # Counting through so long a round costs too much.
        planner = Planner(view)
        now = sample(view, self.rng).round
        plans = PLANS // max(1, len(view.hand) // 10)  # A large hand is slow to judge.
        moves = promising(view.legal)[:plans]
        values = {move: planner.after(now, move, view.row, plans // len(moves)) for move in moves}
        best = max(values, key=values.__getitem__)

        # Drawing by choice seldom pays, except to keep a wild card, so only then is it tried.
        draw = view.legal[-1]
        if draw.kind is MoveKind.DRAW and wilds(best.cards):
            guesses = [sample(view, self.rng).round for _ in range(DRAWS)]
            total = sum(planner.after(guess, draw, view.row, plans // DRAWS) for guess in guesses)
            if total / DRAWS > values[best]:
                return draw
        return best


def wilds(cards: Iterable[Card]) -> int:
    return sum(card.colour is None or card.kind is CardKind.WILD_NUMBER for card in cards)


def promising(moves: Sequence[Move]) -> list[Move]:
    """All but `draw`, with the likeliest first, for when there is no time for all."""
    return sorted(
        [move for move in moves if move.kind is not MoveKind.DRAW], key=promise, reverse=True
    )


@cache
def promise(move: Move) -> float:
    return len(move.cards) * (1 + move.colour_match) - 0.6 * wilds(move.cards)


class Planner:
    """The search for one decision. It judges by what the seat knows, never by sampled cards."""

    def __init__(self, view: View) -> None:
        self.seat = view.seat
        self.edition = view.rules.edition
        self.unseen = bits(unseen(view), self.edition)
        self.lacks = lacks(view)
        self.judged: dict[object, float] = {}

    def after(self, before: Round, move: Move, row: tuple[Card, ...], plans: int) -> float:
        """The value of the best plan that starts with a move. `row` has no sampled cards."""
        now = before.copy()
        now.play(move)
        while now.winner is None and now.phase is Phase.CALL:
            now.play(now.legal[0])
        if move.kind is MoveKind.LAY:
            row += move.cards
        elif move.target is not None:
            place = row.index(move.target)
            row = row[:place] + row[place + 1 :]

        if now.winner is not None or now.seat != self.seat:
            return self.value(now, row)
        moves = promising(now.legal)[: max(1, plans)]
        if not moves:  # It must draw in an extra turn, and cannot know what.
            return self.value(now, row)
        return max(self.after(now, move, row, plans // len(moves)) for move in moves)

    def value(self, now: Round, row: tuple[Card, ...]) -> float:
        """The points that it expects to win in this round, less those that it expects to give."""
        if now.winner is not None:
            if now.winner != self.seat:  # The round ran out of turns.
                return -inf
            rival = sum(map(len, now.hands))
            return weigh(GAIN[self.edition], {"base": 1, "rival": rival, "log rival": log(rival)})
        key = (*now.hands[self.seat], *map(len, now.hands), *row, *now.piles, now.seat, now.demand)
        if key not in self.judged:
            features = self.features(now, row)
            chance = 1 / (1 + exp(-weigh(ODDS[self.edition], features)))
            gain, loss = weigh(GAIN[self.edition], features), weigh(LOSS[self.edition], features)
            self.judged[key] = chance * max(gain, 1) - (1 - chance) * max(loss, 1)
        return self.judged[key]

    def features(self, now: Round, row: tuple[Card, ...]) -> Features:
        hand = now.hands[self.seat]
        cards = len(hand)
        rival = min(FAR_BEHIND, *[len(held) for held in now.hands if held is not hand])
        points = sum(card.points(self.edition) for card in hand)
        features = {
            "base": 1,
            "cards": cards,
            "log cards": log(cards),
            "1/cards": 1 / cards,
            "rival": rival,
            "log rival": log(rival),
            "1/rival": 1 / rival,
            "points": points,
            "points/rival": points / rival,
            "W2": hand.count(W2),
        }
        if self.edition is Edition.FIRST:
            return features | self.first_edition(hand, rival, row)
        return features | self.second_edition(hand, rival, now)

    def first_edition(self, hand: list[Card], rival: int, row: tuple[Card, ...]) -> Features:
        single = pair = colour = double = 0  # The row cards that the hand matches in each way.
        for card in hand:
            any_colour, one_colour = matched_by(card)
            single |= any_colour
            colour |= one_colour
        for two in pairs(hand):
            any_colour, one_colour = matched_by(*two)
            pair |= any_colour
            double |= one_colour
        exits = {1: single, 2: pair | colour, 3: double}.get(len(hand), 0)
        ease = sum(ease_of(card) for card in row)
        left = bits(row, self.edition)
        return {
            "#": wilds(hand) - hand.count(W2),
            "wilds/cards": wilds(hand) / len(hand),
            "sheds 1": self.share(single | pair),
            "sheds 2": self.share(pair | colour),
            "colour": self.share(colour),
            "double": self.share(double),
            "exits": self.share(exits),
            "exits of 1": self.share(exits) * (len(hand) == 1),
            "row": len(row),
            "long row": max(0, len(row) - 2),
            "row/rival": len(row) / rival,
            "row ease": ease,
            "row ease/rival": ease / rival,
            "row wilds": wilds(row),
            "row #/rival": (wilds(row) - row.count(W2)) / rival,
            "row sheds 2": bool(left & (pair | colour)),
            "row double": bool(left & double),
            "row exit": bool(left & exits),
        }

    def second_edition(self, hand: list[Card], rival: int, now: Round) -> Features:
        cards = len(hand)
        kinds = [card.kind for card in hand]
        colours = [card.colour for card in hand if card.colour]
        attacks = [card for card in hand if card.kind in (CardKind.DRAW_TWO, CardKind.SKIP)]
        single = pair = 0  # The tops that the hand can play on in each way.
        for card in hand:
            single |= played_on_by(card)
        for two in pairs([card for card in hand if card.number]):
            pair |= played_on_by(*two)
        held, tops = bits(hand, self.edition), bits([top.card for top in now.piles], self.edition)
        left, right = (fitting(top) for top in now.piles)
        ready = bool(held & left) + bool(held & right)
        attack_ready = bool(bits(attacks, self.edition) & (left | right))

        to_draw = now.seat == self.seat
        stuck = no_left = no_right = 0.0
        if not to_draw:
            no_left, no_right = self.chance_of_none(now, left), self.chance_of_none(now, right)
            stuck = self.chance_of_none(now, left | right)
        return {
            "W2/cards": hand.count(W2) / cards,
            "spare W2": max(0, hand.count(W2) - kinds.count(CardKind.NUMBER)),
            "WP": hand.count(WP),
            "WP/cards": hand.count(WP) / cards,
            "D": kinds.count(CardKind.DRAW_TWO),
            "S": kinds.count(CardKind.SKIP),
            "R": kinds.count(CardKind.REVERSE),
            "attacks/cards": len(attacks) / cards,
            "followed attacks": sum(
                colours.count(card.colour) > 1 for card in attacks if card.colour
            ),
            "colours": len(set(colours)),
            "fits": self.share(single | pair),
            "fits/cards": self.share(single | pair) / cards,
            "pairs": self.share(pair),
            "pairs/cards": self.share(pair) / cards,
            "ready": ready,
            "ready/cards": ready / cards,
            "ready if stuck": ready * stuck / cards,
            "pair ready": bool(pair & tops),
            "attack ready": attack_ready,
            "stuck": stuck,
            "stuck/rival": stuck / rival,
            "piles shut": no_left + no_right,
            "top ease": sum(ease_of(top.card) for top in now.piles if top.card.number),
            "W2 on top": any(top.card is W2 for top in now.piles),
            "demand": now.demand,
            "demand unmet": now.demand * (no_left + no_right - stuck),
            "demand/rival": now.demand / rival,
            "to draw": to_draw,
            "to draw/cards": to_draw / cards,
        }

    def share(self, cards: int) -> float:
        """The chance that an unseen card is one of these."""
        return (cards & self.unseen).bit_count() / (self.unseen.bit_count() or 1)

    def chance_of_none(self, now: Round, cards: int) -> float:
        """The chance that the seat to move holds none of these."""
        known = self.lacks[now.seat]
        pools = [self.unseen & ~lacked for lacked in known]
        fresh = len(now.hands[now.seat]) - len(known)
        return (1 - self.share(cards)) ** fresh * prod(
            1 - (pool & cards).bit_count() / (pool.bit_count() or 1) for pool in pools
        )


def pairs(cards: list[Card]) -> list[tuple[Card, Card]]:
    """Without most repeats, which would make large hands slow. Equal cards are side by side."""
    twins = [(card, card) for card, following in pairwise(cards) if card is following]
    return [*combinations(dict.fromkeys(cards), 2), *twins]


def weigh(weights: Features, features: Features) -> float:
    return sum([weight * features[name] for name, weight in weights.items()])


def lacks(view: View) -> list[list[int]]:
    """Second edition: what each card of each seat is not, if seats draw only when nothing fits."""
    seats: list[list[int]] = [[] for _ in view.hand_sizes]
    if not view.piles or not view.history:
        return seats
    seats = [[0] * 7 for _ in seats]
    fits = [0, 0]
    for event in view.history:
        if type(event) is TurnedUp and event.pile is not None and event.card.colour:
            fits[event.pile] = fitting(Top.parse(event.card.notation))
        elif type(event) is Drew:
            held = seats[event.seat] + [0] * event.count
            if event.cause is DrawCause.CHOICE:
                held = [lacked | fits[0] | fits[1] for lacked in held]
            seats[event.seat] = held
        elif type(event) is Moved and event.move.top and event.move.pile is not None:
            fits[event.move.pile] = fitting(event.move.top)
            held = seats[event.seat]
            for card in event.move.cards:
                # The oldest card that it could have been, or else the newest.
                bit = copies(Edition.SECOND)[card]
                held.remove(next((lacked for lacked in held if not lacked & bit), held[-1]))
    return seats


# A set of cards is an integer with a bit for each card of the deck, so that unions are quick.


@cache
def copies(edition: Edition) -> dict[Card, int]:
    """The bits of each card's copies."""
    view = position("R1", row="R1") if edition is Edition.FIRST else position("R1", piles="R1 R1")
    deck = sorted([*unseen(view), *view.hand, *view.row, *[top.card for top in view.piles]])
    found = dict.fromkeys(deck, 0)
    for place, card in enumerate(deck):
        found[card] |= 1 << place
    return found


def bits(cards: Iterable[Card], edition: Edition) -> int:
    all_copies, found = copies(edition), 0
    for card in cards:
        free = all_copies[card] & ~found
        found |= free & -free
    return found


def of_one_colour(*cards: Card) -> bool:
    return len({card.colour for card in cards} - {None}) <= 1


@cache
def matched_by(*cards: Card) -> tuple[int, int]:
    """First edition: the row cards that these match, and those that they match in colour."""
    least = sum(card.number or 1 for card in cards)
    most = sum(card.number or 10 for card in cards)
    any_colour = one_colour = 0
    for target, bit in copies(Edition.FIRST).items():
        if least <= (target.number or 10) and most >= (target.number or 1):
            any_colour |= bit
            one_colour |= bit * of_one_colour(target, *cards)
    return any_colour, one_colour


@cache
def ease_of(target: Card) -> float:
    """How often two cards add up to this one."""
    deck = copies(Edition.FIRST)
    ways = [
        deck[one].bit_count() * deck[other].bit_count()
        for one in deck
        for other in deck
        if one.number and other.number
        if one.number + other.number in ([target.number] if target.number else range(11))
    ]
    return sum(ways) / 1000


def goes_on(card: Card, top: Card, colour: Colour | None) -> bool:
    same_face = (card.kind, card.number) == (top.kind, top.number)
    return card is WP or same_face or (card is not W2 and card.colour is colour)


@cache
def fitting(top: Top) -> int:
    """Second edition: the cards that go on this top alone."""
    deck = copies(Edition.SECOND)
    return sum(bit for card, bit in deck.items() if goes_on(card, top.card, top.colour))


@cache
def played_on_by(first: Card, second: Card | None = None) -> int:
    """Second edition: the tops that take this card, or this pair."""
    deck = copies(Edition.SECOND)
    if second is None:
        return sum(bit for top, bit in deck.items() if goes_on(first, top, top.colour))
    if not (first.number and second.number and of_one_colour(first, second)):
        return 0
    return sum(bit for top, bit in deck.items() if top.number == first.number + second.number)
