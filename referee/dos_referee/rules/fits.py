"""Which cards go on which. Worked out once for each target, and then only looked up."""

from collections.abc import Callable
from functools import cache
from typing import Final

from dos_referee.rules.cards import (
    CARDS,
    DECKS,
    TOPS,
    WILD_DOS,
    WILD_PLAY_TWO,
    Card,
    CardKind,
    Colour,
    Top,
    canonical,
)
from dos_referee.rules.moves import Move, Pile, match, of_one_colour, play
from dos_referee.rules.settings import Edition


class Fits:
    """Every move that can be made on one target, by the cards that it takes."""

    def __init__(
        self,
        edition: Edition,
        single: Callable[[Card], list[Move]],
        pair: Callable[[Card, Card], list[Move]],
    ) -> None:
        self.singles: Final[list[list[Move]]] = [[] for _ in CARDS]
        self.pairs: Final[list[dict[int, list[Move]]]] = [{} for _ in CARDS]
        cards = sorted(set(DECKS[edition]), key=canonical)
        for place, first in enumerate(cards):
            self.singles[first.id] = single(first)
            for second in cards[place:]:
                if moves := pair(first, second):
                    self.pairs[first.id][second.id] = moves

    def moves_from(self, hand: list[Card]) -> list[Move]:
        """The moves that a hand in canonical order allows: singles, then pairs."""
        singles: list[Move] = []
        pairs: list[Move] = []
        previous = None
        for place, first in enumerate(hand):
            if first is previous:
                continue
            previous = first
            singles += self.singles[first.id]
            partners = self.pairs[first.id]
            if partners:
                taken = None
                for second in hand[place + 1 :]:
                    if second.id in partners and second is not taken:
                        taken = second
                        pairs += partners[second.id]
        return singles + pairs


def _numbers(card: Card) -> range:
    """What a first-edition card can count as."""
    return range(1, 11) if card.number is None else range(card.number, card.number + 1)


@cache
def matches_on(target: Card) -> Fits:
    """First edition: the matches on a Center Row card."""
    wanted = _numbers(target)

    def match_if_they_sum(*cards: Card) -> list[Move]:
        least = sum(_numbers(card)[0] for card in cards)
        most = sum(_numbers(card)[-1] for card in cards)
        return [match(cards, target)] if least <= wanted[-1] and most >= wanted[0] else []

    return Fits(Edition.FIRST, match_if_they_sum, match_if_they_sum)


def _tops(card: Card, under: Card | None = None) -> list[Top]:
    """A wild card takes the colour of the card under it, or else any."""
    if card.colour is not None:
        return [TOPS[card.notation]]
    colours = list(Colour) if under is None or under.colour is None else [under.colour]
    return [TOPS[f"{card}:{colour}"] for colour in colours]


def _goes_alone(card: Card, top: Top, wild_dos_on_anything: bool) -> bool:
    if card is WILD_PLAY_TWO:
        return True
    if card is WILD_DOS:
        return wild_dos_on_anything or top.card is WILD_DOS
    if card.kind is CardKind.NUMBER:
        return card.colour is top.colour or card.number == top.card.number
    return card.colour is top.colour or card.kind is top.card.kind


@cache
def plays_on(top: Top, pile: Pile, wild_dos_on_anything: bool) -> Fits:
    """Second edition: the plays on a pile."""

    def single(card: Card) -> list[Move]:
        if not _goes_alone(card, top, wild_dos_on_anything):
            return []
        return [play(None, new_top, pile) for new_top in _tops(card)]

    def pair(first: Card, second: Card) -> list[Move]:
        if first.number is None or second.number is None:
            return []
        if first.number + second.number != top.card.number or not of_one_colour((first, second)):
            return []
        orders = [(first, second)] if first is second else [(first, second), (second, first)]
        return [play(low, new_top, pile) for low, high in orders for new_top in _tops(high, low)]

    return Fits(Edition.SECOND, single, pair)
