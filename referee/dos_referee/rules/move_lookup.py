"""Which cards go on which. Each answer is worked out once, and then only looked up."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Final

from dos_referee.rules.cards import (
    CARDS,
    TOPS,
    WILD_DOS,
    WILD_PLAY_TWO,
    Card,
    CardKind,
    Colour,
    Top,
)
from dos_referee.rules.moves import Move, Pile, match, of_one_colour, play


class Combinations:
    """Numbers for the cards that could be played together: any one card, or a pair.

    A single card's number is its id. Only the pairs that fit some target have one.
    """

    def __init__(self, can_pair: Callable[[Card, Card], bool]) -> None:
        self.cards: Final[list[tuple[Card, ...]]] = [(card,) for card in CARDS]
        self._pairs: Final = [[0] * len(CARDS) for _ in CARDS]
        for first in CARDS:
            for second in CARDS[first.id :]:
                if can_pair(first, second):
                    self._pairs[first.id][second.id] = len(self.cards)
                    self.cards.append((first, second))

    def in_hand(self, hand: list[Card]) -> list[int]:
        """The hand's combinations, each once: singles and then pairs, in canonical order."""
        combinations: list[int] = []
        previous = None
        for card in hand:
            if card is not previous:
                combinations.append(card.id)
            previous = card
        previous = None
        for place, first in enumerate(hand):
            if first is not previous:
                pairs, later = self._pairs[first.id], place + 1
                while later < len(hand):
                    pair = pairs[hand[later].id]
                    if pair and pair != combinations[-1]:
                        combinations.append(pair)
                    later += 1
            previous = first
        return combinations


def _can_match(first: Card, second: Card) -> bool:
    return (first.number or 1) + (second.number or 1) <= 10


def _can_be_played(first: Card, second: Card) -> bool:
    if first.number is None or second.number is None:
        return False
    return first.number + second.number <= 10 and of_one_colour((first, second))


MATCH_COMBINATIONS: Final = Combinations(_can_match)
PLAY_COMBINATIONS: Final = Combinations(_can_be_played)


class MoveLookup(ABC):
    """The moves that can be made on one target."""

    def __init__(self, combinations: Combinations) -> None:
        self._combinations: Final = combinations
        self._known: Final[list[tuple[Move, ...] | None]] = [None] * len(combinations.cards)

    @abstractmethod
    def moves_with(self, cards: tuple[Card, ...]) -> list[Move]: ...

    def add_moves(self, combinations: list[int], legal: list[Move]) -> None:
        for combination in combinations:
            moves = self._known[combination]
            if moves is None:
                moves = self._known[combination] = tuple(
                    self.moves_with(self._combinations.cards[combination])
                )
            if moves:
                for move in moves:
                    legal.append(move)

    def moves_from(self, hand: list[Card]) -> list[Move]:
        legal: list[Move] = []
        self.add_moves(self._combinations.in_hand(hand), legal)
        return legal


class Matches(MoveLookup):
    """The first edition's matches on a row card. A # counts as any number from 1 to 10."""

    def __init__(self, target: Card) -> None:
        super().__init__(MATCH_COMBINATIONS)
        self._target: Final = target

    def moves_with(self, cards: tuple[Card, ...]) -> list[Move]:
        least = sum(card.number or 1 for card in cards)
        most = sum(card.number or 10 for card in cards)
        wanted = self._target.number
        fit = least <= (wanted or 10) and most >= (wanted or 1)
        return [match(cards, self._target)] if fit else []


class Plays(MoveLookup):
    """The second edition's plays on a pile."""

    def __init__(self, top: Top, pile: Pile, wild_dos_on_anything: bool) -> None:
        super().__init__(PLAY_COMBINATIONS)
        self._top: Final = top
        self._pile: Final = pile
        self._wild_dos_on_anything: Final = wild_dos_on_anything

    def moves_with(self, cards: tuple[Card, ...]) -> list[Move]:
        if len(cards) == 1:
            tops = _tops(cards[0]) if self._goes_alone(cards[0]) else []
            return [play(None, top, self._pile) for top in tops]
        if sum(card.number or 0 for card in cards) != self._top.card.number:
            return []
        orders = [cards] if cards[0] is cards[1] else [cards, cards[::-1]]
        return [play(low, top, self._pile) for low, high in orders for top in _tops(high, low)]

    def _goes_alone(self, card: Card) -> bool:
        top = self._top
        if card is WILD_PLAY_TWO:
            return True
        if card is WILD_DOS:
            return self._wild_dos_on_anything or top.card is WILD_DOS
        if card.kind is CardKind.NUMBER:
            return card.colour is top.colour or card.number == top.card.number
        return card.colour is top.colour or card.kind is top.card.kind


def _tops(card: Card, under: Card | None = None) -> list[Top]:
    """The tops that a card can make. A wild one takes the colour of `under`, or else any."""
    if card.colour is not None:
        return [TOPS[card.notation]]
    colours = list(Colour) if under is None or under.colour is None else [under.colour]
    return [TOPS[f"{card}:{colour}"] for colour in colours]


_MATCHES: Final[list[MoveLookup | None]] = [None] * len(CARDS)
_PLAYS: Final[list[MoveLookup | None]] = [None] * (len(CARDS) * len(Colour) * 4)


def matches_on(target: Card) -> MoveLookup:
    fits = _MATCHES[target.id]
    if fits is None:
        fits = _MATCHES[target.id] = Matches(target)
    return fits


def plays_on(top: Top, pile: int, wild_dos_on_anything: bool) -> MoveLookup:
    key = 4 * top.id + 2 * pile + wild_dos_on_anything
    fits = _PLAYS[key]
    if fits is None:
        fits = _PLAYS[key] = Plays(top, Pile(pile), wild_dos_on_anything)
    return fits
