"""A game's events as its seats are sent them."""

from functools import cache
from typing import Final

from dos_proto.v1 import game_pb2
from dos_referee.protocol.codec.values import card_bytes, event_bytes
from dos_referee.protocol.codec.varint import Field
from dos_referee.rules.cards import CARDS, Card
from dos_referee.rules.events import (
    DrawCause,
    Drew,
    Event,
    Moved,
    RoundEnded,
    RoundStarted,
    TurnedUp,
    TurnStarted,
)
from dos_referee.rules.log import Log
from dos_referee.rules.moves import Move, Pile
from dos_referee.rules.settings import SEAT_COUNTS

_SEATS: Final = range(max(SEAT_COUNTS))
_MOVED: Final[list[dict[str, bytes]]] = [{} for _ in _SEATS]
_TURN_STARTED: Final = [event_bytes(TurnStarted(seat)) for seat in _SEATS]
_TURNED_UP_IN_THE_ROW: Final = [event_bytes(TurnedUp(card, None)) for card in CARDS]

# These two hardly ever come twice, so they are joined from their fields.
_RECEIVED: Final = Field(game_pb2.Event, "received")
_RECEIVER: Final = Field(game_pb2.Received, "seat")
_RECEIVED_CARDS: Final = [
    Field(game_pb2.Received, "cards").nested(card_bytes(card)) for card in CARDS
]
_ROUND_ENDED: Final = Field(game_pb2.Event, "round_ended")
_WINNER: Final = Field(game_pb2.RoundEnded, "winner")
_POINTS: Final = Field(game_pb2.RoundEnded, "points")
_HAND: Final = Field(game_pb2.RoundEnded, "hands")
_HAND_CARDS: Final = [Field(game_pb2.Hand, "cards").nested(card_bytes(card)) for card in CARDS]
_SCORES: Final = Field(game_pb2.RoundEnded, "scores")


@cache
def _round_started(number: int, dealer: int) -> bytes:
    return event_bytes(RoundStarted(number, dealer))


@cache
def _turned_up(card: Card, pile: Pile) -> bytes:
    return event_bytes(TurnedUp(card, pile))


@cache
def _drew(seat: int, count: int, cause: int) -> bytes:
    return event_bytes(Drew(seat, count, DrawCause(cause)))


def _round_ended(event: RoundEnded) -> bytes:
    fields = [_WINNER.number(event.winner), _POINTS.number(event.points)]
    for hand in event.hands:
        fields.append(_HAND.nested(b"".join([_HAND_CARDS[card.id] for card in hand])))
    fields.append(_SCORES.numbers(list(event.scores)))
    return _ROUND_ENDED.nested(b"".join(fields))


class EventQueue(Log):
    """Keeps only what each seat has yet to hear, each event as the bytes of an Event."""

    def __init__(self, seats: int) -> None:
        super().__init__(seats)
        self._unheard: list[list[bytes]] = [[] for _ in range(seats)]
        self._asked = [False] * seats

    def is_new_to(self, seat: int) -> bool:
        return not self._asked[seat]

    def take(self, seat: int) -> list[bytes]:
        unheard = self._unheard[seat]
        self._unheard[seat] = []
        self._asked[seat] = True
        return unheard

    def announce(self, event: Event) -> None:
        self._tell_all(_round_ended(event) if isinstance(event, RoundEnded) else event_bytes(event))

    def round_started(self, number: int, dealer: int) -> None:
        self._tell_all(_round_started(number, dealer))

    def turn_started(self, seat: int) -> None:
        self._tell_all(_TURN_STARTED[seat])

    def turned_up(self, card: Card, pile: Pile | None) -> None:
        self._tell_all(_TURNED_UP_IN_THE_ROW[card.id] if pile is None else _turned_up(card, pile))

    def moved(self, seat: int, move: Move) -> None:
        event = _MOVED[seat].get(move.notation)
        if event is None:
            event = _MOVED[seat][move.notation] = event_bytes(Moved(seat, move))
        self._tell_all(event)

    def drew(self, seat: int, cards: list[Card], cause: DrawCause) -> None:
        self._tell_all(_drew(seat, len(cards), cause._value_))
        self.received(seat, cards)

    def received(self, seat: int, cards: list[Card]) -> None:
        fields = [_RECEIVER.number(seat)]
        for card in cards:
            fields.append(_RECEIVED_CARDS[card.id])
        self._unheard[seat].append(_RECEIVED.nested(b"".join(fields)))

    def _tell_all(self, event: bytes) -> None:
        for unheard in self._unheard:
            unheard.append(event)
