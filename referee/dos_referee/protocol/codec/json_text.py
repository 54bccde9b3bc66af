"""The referee's messages as JSON text.

`json_format` is many times slower on a whole request. So each card, move and event is printed
once, and a request is joined from those pieces.
"""

import json
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from google.protobuf import descriptor_pool, message_factory

from dos_proto.v1 import game_pb2
from dos_referee.protocol.codec import packed
from dos_referee.protocol.codec.packed import Packed

_Printer = Callable[[Any], str]
_KEPT = 1 << 15


def to_json(message: bytes, compact: bool = False) -> str:
    """Writes an encoded RefereeMessage as a line. If `compact`, cards and moves are notation."""
    return form(compact).message(packed.RefereeMessage.FromString(message))


class _Pieces(dict[bytes, str]):
    """A cache from the bytes of one kind of message to its text."""

    def __init__(self, kind: Any, write: _Printer) -> None:
        self._kind = kind
        self._write = write

    def __missing__(self, data: bytes) -> str:
        if len(self) >= _KEPT:  # A deal or the end of a round hardly ever comes again.
            self.clear()
        text = self[data] = self._write(self._kind.FromString(data))
        return text


class Form:
    """Writes messages as JSON. `card`, `top`, `move` and `event` map bytes to their text."""

    def __init__(self, compact: bool) -> None:
        of_cards = _notation if compact else self._piece
        self.card = _Pieces(packed.Card, of_cards).__getitem__
        self.top = _Pieces(packed.Top, of_cards).__getitem__
        self.move = _Pieces(packed.Move, of_cards).__getitem__
        self.event = _Pieces(packed.Event, self._piece).__getitem__
        self._nested: dict[str, _Printer] = {
            "Card": self.card,
            "Top": self.top,
            "Move": self.move,
            "Event": self.event,
        }
        self._plan = cache(self._make_plan)

    def message(self, message: Packed) -> str:
        """Writes a message, with its fields in the schema's order."""
        members = [
            label + write(getattr(message, name))
            for name, (label, optional, write) in self._plan(message.DESCRIPTOR).items()
            if not optional or message.HasField(name)
        ]
        return "{" + ",".join(members) + "}"

    def _piece(self, message: Packed) -> str:
        """Writes a message in the order of `json_format`, with fields at their default last."""
        plan = self._plan(message.DESCRIPTOR)
        values = {field.name: value for field, value in message.ListFields()}
        for name, (_, optional, _) in plan.items():
            if not optional and name not in values:
                values[name] = getattr(message, name)
        members = [plan[name][0] + plan[name][2](value) for name, value in values.items()]
        return "{" + ",".join(members) + "}"

    def _make_plan(self, twin: Any) -> dict[str, tuple[str, bool, _Printer]]:
        """Gives each field's label, whether it can be absent, and what prints its value."""
        real = descriptor_pool.Default().FindMessageTypeByName(twin.full_name)
        blank = message_factory.GetMessageClass(real)()
        plan = {}
        for field in real.fields:
            write = self._printer(field)
            if field.message_type is not None and field.message_type.GetOptions().map_entry:
                write = partial(_map, self.message)
            elif hasattr(getattr(blank, field.name), "append"):
                write = partial(_list, write)
            plan[field.name] = f'"{field.name}":', field.has_presence, write
        return plan

    def _printer(self, field: Any) -> _Printer:
        if field.message_type is not None:
            in_a_piece = field.containing_type.file is game_pb2.DESCRIPTOR
            usual = self._piece if in_a_piece else self.message
            return self._nested.get(field.message_type.name, usual)
        if field.enum_type is not None:
            return {value.number: f'"{value.name}"' for value in field.enum_type.values}.__getitem__
        return str if field.type == field.TYPE_UINT32 else partial(json.dumps, ensure_ascii=False)


form = cache(Form)


def _notation(message: Packed) -> str:
    return f'"{message.notation}"'


def _list(write: _Printer, values: Any) -> str:
    return "[" + ",".join(map(write, values[:])) + "]"


def _map(write: _Printer, values: Any) -> str:
    return "{" + ",".join(f"{json.dumps(key)}:{write(values[key])}" for key in sorted(values)) + "}"
