"""The moves. Like cards, each exists once, and compares by identity."""

from enum import Enum, IntEnum
from typing import Final

from dos_referee.rules.cards import CARDS, Card, Top, canonical


class MoveKind(Enum):
    MATCH = 1
    PLAY = 2
    LAY = 3
    CALL = 4
    CATCH = 5
    DRAW = 6
    PASS = 7


class Pile(IntEnum):
    LEFT = 0
    RIGHT = 1

    def __str__(self) -> str:
        return self.name.lower()

    def __bool__(self) -> bool:
        """Always true, so that `if move.pile` means what it says for the left pile too."""
        return True


class Move:
    """A move, such as `match R1+R4 on R5`. Take one from `view.legal`, or use `Move.parse`."""

    __slots__ = ("bonus", "cards", "colour_match", "kind", "notation", "pile", "target", "top")

    def __init__(
        self,
        notation: str,
        kind: MoveKind,
        cards: tuple[Card, ...] = (),
        target: Card | None = None,
        pile: Pile | None = None,
        top: Top | None = None,
    ) -> None:
        self.notation: Final = notation
        self.kind: Final = kind
        self.cards: Final = cards
        self.target: Final = target
        self.pile: Final = pile
        self.top: Final = top
        self.colour_match: Final = target is not None and of_one_colour((*cards, target))
        # First edition: a colour match earns a lay, and a lay uses that up.
        self.bonus: Final = -1 if kind is MoveKind.LAY else int(self.colour_match)

    @staticmethod
    def parse(text: str) -> "Move":
        """The move with this notation. Whether it is legal depends on the position."""
        return _BY_NOTATION.get(text) or _parse(text)

    def __hash__(self) -> int:
        """Hashes by notation. By address, a set of moves would be in another order each run."""
        return hash(self.notation)

    def __repr__(self) -> str:
        return self.notation

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return Move.parse, (self.notation,)


_BY_NOTATION: Final[dict[str, Move]] = {}


def of_one_colour(cards: tuple[Card, ...]) -> bool:
    return len({card.colour for card in cards if card.colour is not None}) <= 1


def _only(move: Move) -> Move:
    return _BY_NOTATION.setdefault(move.notation, move)


def match(cards: tuple[Card, ...], target: Card) -> Move:
    cards = tuple(sorted(cards, key=canonical))
    written = "+".join([card.notation for card in cards])
    return _only(Move(f"match {written} on {target}", MoveKind.MATCH, cards, target=target))


def play(under: Card | None, top: Top, pile: Pile) -> Move:
    cards = (top.card,) if under is None else (under, top.card)
    written = top.notation if under is None else f"{under}+{top}"
    return _only(Move(f"play {written} on {pile}", MoveKind.PLAY, cards, pile=pile, top=top))


CALL: Final = _only(Move("call", MoveKind.CALL))
CATCH: Final = _only(Move("catch", MoveKind.CATCH))
DRAW: Final = _only(Move("draw", MoveKind.DRAW))
PASS: Final = _only(Move("pass", MoveKind.PASS))
LAYS: Final = [_only(Move(f"lay {card}", MoveKind.LAY, (card,))) for card in CARDS]


def _parse(text: str) -> Move:
    words = " ".join(text.lower().split()).replace(" +", "+").replace("+ ", "+").split()
    if len(words) == 1 and words[0] in _BY_NOTATION:
        return _BY_NOTATION[words[0]]
    if len(words) == 2 and words[0] == "lay":
        return LAYS[Card.parse(words[1]).id]
    cards = words[1].split("+") if len(words) == 4 and words[2] == "on" else []
    if 1 <= len(cards) <= 2 and all(cards):
        if words[0] == "match":
            return match(tuple([Card.parse(card) for card in cards]), Card.parse(words[3]))
        if words[0] == "play" and words[3] in ("left", "right"):
            under = Card.parse(cards[0]) if len(cards) == 2 else None
            return play(under, Top.parse(cards[-1]), Pile[words[3].upper()])
    raise ValueError(
        f"{text!r} is not a move. Moves look like 'match R1+R4 on R5', 'lay R5', "
        "'play WP:G on left', 'draw', 'pass', 'call' or 'catch'."
    )
