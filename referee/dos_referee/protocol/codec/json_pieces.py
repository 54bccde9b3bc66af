"""Cards, moves and events as JSON, from their bytes. Most come often, so they are kept."""

import json
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Final

from dos_proto.v1 import game_pb2
from dos_referee.protocol.codec.fields import Fields

_KEPT: Final = 1 << 15


class Kept:
    """The texts of one kind of message, by their bytes."""

    def __init__(self, write: Callable[[bytes], str]) -> None:
        self._write = write
        self._texts: dict[bytes, str] = {}

    def text(self, data: bytes) -> str:
        text = self._texts.get(data)
        if text is None:
            if len(self._texts) >= _KEPT:  # A deal or the end of a round hardly ever comes again.
                self._texts.clear()
            text = self._texts[data] = self._write(data)
        return text


class _Member:
    """How one field of a message is written."""

    def __init__(
        self, field: Any, is_list: bool, write_nested: Callable[[bytes], str] | None
    ) -> None:
        self.label: str = f'"{field.name}":'
        self.is_list = is_list
        self.is_optional: bool = field.has_presence
        self._write_nested = write_nested
        self._is_text: bool = field.type == field.TYPE_STRING
        self._names: dict[int, str] = (
            {0: "false", 1: "true"} if field.type == field.TYPE_BOOL else {}
        )
        if field.enum_type is not None:
            self._names = {value.number: f'"{value.name}"' for value in field.enum_type.values}

    def value(self, fields: Fields) -> str:
        if self._write_nested is not None:
            return self._write_nested(fields.nested())
        if self._is_text:
            return json.dumps(fields.nested().decode())
        if self.is_list:
            return ",".join([str(number) for number in fields.packed_numbers()])
        return self._names.get(fields.value) or str(fields.value)

    def default(self) -> str:
        return "[]" if self.is_list else '""' if self._is_text else self._names.get(0, "0")


def _write(members: dict[int, _Member], data: bytes) -> str:
    """Writes a message in the order of `json_format`, with fields at their default last."""
    values: dict[int, list[str]] = {}
    fields = Fields(data)
    while fields.next():
        values.setdefault(fields.field, []).append(members[fields.field].value(fields))
    texts = []
    for number, written in values.items():
        member = members[number]
        texts.append(
            f"{member.label}[{','.join(written)}]" if member.is_list else member.label + written[0]
        )
    for number, member in members.items():
        if not member.is_optional and number not in values:
            texts.append(member.label + member.default())
    return "{" + ",".join(texts) + "}"


def _notation(kind: Any, data: bytes) -> str:
    return f'"{kind.FromString(data).notation}"'


class Pieces:
    """Each kind's texts, by the message's name. If `compact`, cards and moves are notation."""

    def __init__(self, compact: bool) -> None:
        self.kinds: dict[str, Kept] = {}
        for name in ("Card", "Top", "Move", "Event"):  # Each holds only those before it.
            kind = getattr(game_pb2, name)
            is_notation = compact and name != "Event"
            self.kinds[name] = Kept(partial(_notation, kind) if is_notation else self._writer(kind))

    def _writer(self, kind: Any) -> Callable[[bytes], str]:
        members = {}
        for field in kind.DESCRIPTOR.fields:
            write_nested: Callable[[bytes], str] | None = None
            if field.message_type is not None:
                name = field.message_type.name
                write_nested = (
                    self.kinds[name].text
                    if name in self.kinds
                    else self._writer(getattr(game_pb2, name))
                )
            is_list = hasattr(getattr(kind(), field.name), "append")
            members[field.number] = _Member(field, is_list, write_nested)
        return partial(_write, members)


@cache
def pieces(compact: bool) -> Pieces:
    return Pieces(compact)
