"""What happens in a game, as its seats are told. Only `Received` is private."""

from dataclasses import dataclass
from enum import Enum

from dos_referee.rules.cards import Card
from dos_referee.rules.moves import Move, Pile


class DrawCause(Enum):
    CHOICE = 1
    DOUBLE_COLOUR_MATCH = 2
    CAUGHT = 3
    ACTION_CARD = 4
    DEMAND = 5


@dataclass(frozen=True, slots=True)
class Event:
    """The base of all events. Later releases may add kinds, so ignore any that you do not know."""


@dataclass(frozen=True, slots=True)
class RoundStarted(Event):
    round: int
    dealer: int


@dataclass(frozen=True, slots=True)
class Received(Event):
    """Your own new cards, dealt or drawn. No other seat hears this."""

    seat: int
    cards: tuple[Card, ...]


@dataclass(frozen=True, slots=True)
class TurnedUp(Event):
    """A card went from the stock onto a pile, or into the Center Row if `pile` is None."""

    card: Card
    pile: Pile | None


@dataclass(frozen=True, slots=True)
class TurnStarted(Event):
    seat: int


@dataclass(frozen=True, slots=True)
class Moved(Event):
    seat: int
    move: Move


@dataclass(frozen=True, slots=True)
class Drew(Event):
    """A seat took cards from the stock. A reshuffle in the middle splits this event in two."""

    seat: int
    count: int
    cause: DrawCause


@dataclass(frozen=True, slots=True)
class Reshuffled(Event):
    """The discards, `count` cards, became the stock."""

    count: int


@dataclass(frozen=True, slots=True)
class Reversed(Event):
    clockwise: bool


@dataclass(frozen=True, slots=True)
class Skipped(Event):
    seat: int


@dataclass(frozen=True, slots=True)
class Demanded(Event):
    """The seat must play two cards, or else draw `count`."""

    seat: int
    count: int


@dataclass(frozen=True, slots=True)
class Forfeited(Event):
    seat: int


@dataclass(frozen=True, slots=True)
class RoundEnded(Event):
    winner: int
    points: int
    hands: tuple[tuple[Card, ...], ...]
    scores: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class GameEnded(Event):
    winner: int | None
    scores: tuple[int, ...]
