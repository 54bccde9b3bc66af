"""Cards, moves and events as the bytes of their messages, and back."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import cache, lru_cache
from typing import Any, Final

from dos_proto.v1 import game_pb2
from dos_referee.protocol.codec import packed
from dos_referee.protocol.codec.fields import Fields
from dos_referee.rules import events
from dos_referee.rules.cards import Card, Colour, Top
from dos_referee.rules.events import DrawCause, Event
from dos_referee.rules.moves import Move, Pile

_COMMON_EVENTS = 1 << 14
_NOTATION: Final[int] = game_pb2.Move.NOTATION_FIELD_NUMBER
_MOVES: Final[dict[bytes, Move]] = {}


def _colour(colour: Colour | None) -> str:
    return f"COLOUR_{colour.name if colour else 'UNSPECIFIED'}"


def _pile(pile: Pile | None) -> int:
    return 0 if pile is None else pile + 1


@cache
def card_bytes(card: Card) -> bytes:
    message = game_pb2.Card(notation=card.notation, number=card.number or 0)
    message.kind = game_pb2.CardKind.ValueType(card.kind.value)
    message.colour = game_pb2.Colour.Value(_colour(card.colour))
    return message.SerializeToString()


@cache
def top_bytes(top: Top) -> bytes:
    message = packed.Top(
        notation=top.notation, card=card_bytes(top.card), colour=_colour(top.colour)
    )
    return bytes(message.SerializeToString())


@cache
def move_bytes(move: Move) -> bytes:
    message = packed.Move(
        notation=move.notation,
        kind=move.kind.value,
        cards=map(card_bytes, move.cards),
        target=move.target and card_bytes(move.target),
        colour_match=move.colour_match,
        pile=_pile(move.pile),
        top=move.top and top_bytes(move.top),
    )
    return bytes(message.SerializeToString())


@cache
def read_card(data: bytes) -> Card:
    return Card.parse(game_pb2.Card.FromString(data).notation)


@cache
def read_top(data: bytes) -> Top:
    return Top.parse(packed.Top.FromString(data).notation)


def read_move(data: bytes) -> Move:
    move = _MOVES.get(data)
    if move is None:
        fields = Fields(data)
        while fields.next() and fields.field != _NOTATION:
            pass
        move = _MOVES[data] = Move.parse(fields.nested().decode())
    return move


def _read_cards(cards: Iterable[bytes]) -> tuple[Card, ...]:
    return tuple(map(read_card, cards))


def _same(value: Any) -> Any:
    return value


# An event and its message have the same fields. These are the ones that are not plain numbers.
_WRITERS: dict[str, Callable[[Any], Any]] = {
    "card": card_bytes,
    "cards": lambda cards: map(card_bytes, cards),
    "hands": lambda hands: [{"cards": map(card_bytes, hand)} for hand in hands],
    "move": move_bytes,
    "pile": _pile,
    "cause": lambda cause: cause.value,
}
_READERS: dict[str, Callable[[Any], Any]] = {
    "card": read_card,
    "cards": _read_cards,
    "hands": lambda hands: tuple(_read_cards(hand.cards) for hand in hands),
    "move": read_move,
    "pile": lambda pile: Pile(pile - 1) if pile else None,
    "cause": DrawCause,
    "scores": tuple,
}
_CLASSES: dict[str, type[Event]] = {
    field.name: getattr(events, field.message_type.name) for field in packed.Event.DESCRIPTOR.fields
}
_KINDS = {event_class: kind for kind, event_class in _CLASSES.items()}
_FIELDS = {kind: [field.name for field in fields(cls)] for kind, cls in _CLASSES.items()}


def event_bytes(event: Event) -> bytes:
    kind = _KINDS[type(event)]
    body = {name: _WRITERS.get(name, _same)(getattr(event, name)) for name in _FIELDS[kind]}
    return bytes(packed.Event(**{kind: body}).SerializeToString())


@lru_cache(_COMMON_EVENTS)
def read_event(data: bytes) -> Event | None:
    """Decodes an event. Gives None for a kind that a later release added."""
    message = packed.Event.FromString(data)
    kind = message.WhichOneof("kind")
    if kind is None:
        return None
    body = getattr(message, kind)
    values = {name: _READERS.get(name, _same)(getattr(body, name)) for name in _FIELDS[kind]}
    if kind == "game_ended" and not body.HasField("winner"):
        values["winner"] = None
    return _CLASSES[kind](**values)


def read_events(events: Iterable[bytes]) -> tuple[Event, ...]:
    return tuple(filter(None, map(read_event, events)))
