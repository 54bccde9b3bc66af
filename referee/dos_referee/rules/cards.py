"""The cards. Each exists once, so they compare by identity and index lists by `id`."""

from collections.abc import Iterable
from enum import Enum, StrEnum
from operator import attrgetter
from typing import Final

from dos_referee.rules.settings import Edition


class Colour(StrEnum):
    RED = "R"
    GREEN = "G"
    BLUE = "B"
    YELLOW = "Y"


class CardKind(Enum):
    NUMBER = 1
    WILD_NUMBER = 2
    DRAW_TWO = 3
    SKIP = 4
    REVERSE = 5
    WILD_DOS = 6
    WILD_PLAY_TWO = 7


class Card:
    """A card, such as `R5`. Get one with `Card.parse`. Cards sort in canonical order."""

    __slots__ = ("colour", "id", "kind", "notation", "number")

    def __init__(
        self, place: int, notation: str, kind: CardKind, colour: Colour | None, number: int | None
    ) -> None:
        self.id: Final = place
        self.notation: Final = notation
        self.kind: Final = kind
        self.colour: Final = colour
        self.number: Final = number

    @staticmethod
    def parse(text: str) -> "Card":
        card = _BY_NOTATION.get(text.upper())
        if card is None:
            raise ValueError(f"{text!r} is not a card. Cards look like R5, G10, B#, YS, W2 or WP.")
        return card

    def points(self, edition: Edition) -> int:
        """What the card scores for the winner when it is left in a hand."""
        if self.colour is None:
            return 20 if edition == Edition.FIRST else 50
        if self.number is not None:
            return self.number
        return 40 if self.kind is CardKind.WILD_NUMBER else 20

    def __hash__(self) -> int:
        """Hashes by id. By address, a set of cards would change its order from run to run."""
        return self.id

    def __lt__(self, other: "Card") -> bool:
        return self.id < other.id

    def __repr__(self) -> str:
        return self.notation

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return Card.parse, (self.notation,)


class Top:
    """The top of a second-edition pile: a card, and the colour that it has or was given."""

    __slots__ = ("card", "colour", "id", "notation")

    def __init__(self, card: Card, colour: Colour) -> None:
        self.card: Final = card
        self.colour: Final = colour
        self.id: Final = card.id * len(Colour) + list(Colour).index(colour)
        self.notation: Final = card.notation if card.colour else f"{card}:{colour}"

    @staticmethod
    def parse(text: str) -> "Top":
        top = TOPS.get(text.upper())
        if top is None:
            raise ValueError(f"{text!r} cannot top a pile. Tops look like R5, GS or W2:G.")
        return top

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return self.notation

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return Top.parse, (self.notation,)


def _all_cards() -> tuple[Card, ...]:
    symbols = {
        "#": CardKind.WILD_NUMBER,
        "D": CardKind.DRAW_TWO,
        "S": CardKind.SKIP,
        "R": CardKind.REVERSE,
    }
    cards: list[Card] = []
    for colour in Colour:
        for number in (1, 3, 4, 5, 6, 7, 8, 9, 10):
            cards.append(Card(len(cards), f"{colour}{number}", CardKind.NUMBER, colour, number))
        for symbol, kind in symbols.items():
            cards.append(Card(len(cards), f"{colour}{symbol}", kind, colour, None))
    cards.append(Card(len(cards), "W2", CardKind.WILD_DOS, None, 2))
    cards.append(Card(len(cards), "WP", CardKind.WILD_PLAY_TWO, None, None))
    return tuple(cards)


CARDS: Final = _all_cards()
_BY_NOTATION: Final = {card.notation: card for card in CARDS}
WILD_DOS: Final = _BY_NOTATION["W2"]
WILD_PLAY_TWO: Final = _BY_NOTATION["WP"]
canonical: Final = attrgetter("id")

TOPS: Final = {
    top.notation: top
    for top in [
        Top(card, colour)
        for card in CARDS
        for colour in Colour
        if card.colour in (colour, None) and card.kind is not CardKind.WILD_NUMBER
    ]
}


def _deck(each_colour: str, wild: list[Card]) -> tuple[Card, ...]:
    coloured = [Card.parse(colour + face) for colour in Colour for face in each_colour.split()]
    return tuple(coloured + wild)


DECKS: Final = {
    Edition.FIRST: _deck("1 1 1 3 3 3 4 4 4 5 5 5 6 6 7 7 8 8 9 9 10 10 # #", [WILD_DOS] * 12),
    Edition.SECOND: _deck(
        "1 1 1 3 3 3 4 4 4 5 5 6 6 7 7 8 9 10 D D S S R R", [WILD_DOS] * 12 + [WILD_PLAY_TWO] * 4
    ),
}


def points_in(cards: Iterable[Card], edition: Edition) -> int:
    return sum(card.points(edition) for card in cards)


def parse_cards(text: str) -> list[Card]:
    return [Card.parse(word) for word in text.replace(",", " ").split()]


def write_cards(cards: Iterable[Card]) -> str:
    return " ".join([card.notation for card in cards])


# On lists as short as a hand, these loops beat `bisect`, `sorted` and `list.remove`.
def insert(in_order: list[Card], card: Card) -> None:
    place = len(in_order)
    in_order.append(card)
    while place and in_order[place - 1].id > card.id:
        in_order[place] = in_order[place - 1]
        place -= 1
    in_order[place] = card


def remove(cards: list[Card], card: Card) -> None:
    for place, other in enumerate(cards):
        if other is card:
            cards.pop(place)
            return
    raise ValueError(f"There is no {card} among {cards}.")


def distinct(cards: list[Card]) -> list[Card]:
    """One of each of the cards, in canonical order."""
    in_order: list[Card] = []
    for card in cards:
        for other in in_order:
            if other is card:
                break
        else:
            insert(in_order, card)
    return in_order
