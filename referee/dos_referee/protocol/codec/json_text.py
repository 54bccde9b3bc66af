"""The referee's messages as JSON text.

`json_format` is many times slower on a whole request. So each card, move and event is printed
once, and a request is joined from those pieces.
"""

import json
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from google.protobuf import descriptor_pool, message_factory

from dos_referee.protocol.codec import packed
from dos_referee.protocol.codec.json_pieces import pieces
from dos_referee.protocol.codec.packed import Packed

_Printer = Callable[[Any], str]


def to_json(message: bytes, compact: bool = False) -> str:
    """Writes an encoded RefereeMessage as a line. If `compact`, cards and moves are notation."""
    return _form(compact).message(packed.RefereeMessage.FromString(message))


class _Form:
    def __init__(self, compact: bool) -> None:
        self._pieces = pieces(compact).kinds
        self._plan = cache(self._make_plan)

    def message(self, message: Packed) -> str:
        """Writes a message, with its fields in the schema's order."""
        members = [
            label + write(getattr(message, name))
            for name, (label, optional, write) in self._plan(message.DESCRIPTOR).items()
            if not optional or message.HasField(name)
        ]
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
            piece = self._pieces.get(field.message_type.name)
            return piece.text if piece else self.message
        if field.enum_type is not None:
            return {value.number: f'"{value.name}"' for value in field.enum_type.values}.__getitem__
        return str if field.type == field.TYPE_UINT32 else partial(json.dumps, ensure_ascii=False)


_form = cache(_Form)


def _list(write: _Printer, values: Any) -> str:
    return "[" + ",".join(map(write, values[:])) + "]"


def _map(write: _Printer, values: Any) -> str:
    return "{" + ",".join(f"{json.dumps(key)}:{write(values[key])}" for key in sorted(values)) + "}"
