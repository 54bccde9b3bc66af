"""Varints: the numbers, tags and lengths from which fields are made."""

from typing import Any, Final

LONGEST_LENGTH: Final = 5
_SHORT: Final = [bytes([value]) for value in range(0x80)]
_CONTINUED: Final = [bytes([value | 0x80]) for value in range(0x80)]


def encode(value: int) -> bytes:
    return _SHORT[value] if value < 0x80 else _CONTINUED[value & 0x7F] + encode(value >> 7)


def with_length(message: bytes) -> bytes:
    return encode(len(message)) + message


def read_length(data: bytes) -> tuple[int, int] | None:
    """The length, and where the message starts. None if the varint does not end in `data`."""
    size = 0
    for place in range(min(len(data), LONGEST_LENGTH)):
        byte = data[place]
        size |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return size, place + 1
    return None


class Field:
    """Encodes one field of a kind of message, to the byte as protobuf does."""

    def __init__(self, message: Any, name: str) -> None:
        field = message.DESCRIPTOR.fields_by_name[name]
        self._number_tag = encode(field.number << 3)
        self.nested_tag = encode(field.number << 3 | 2)
        self._numbers = [self._number_tag + short for short in _SHORT]
        self._starts = [self.nested_tag + short for short in _SHORT]
        if not field.has_presence:
            self._numbers[0] = b""

    def number(self, value: int) -> bytes:
        return self._numbers[value] if value < 0x80 else self._number_tag + encode(value)

    def start(self, length: int) -> bytes:
        """What goes before a nested message of this length."""
        return self._starts[length] if length < 0x80 else self.nested_tag + encode(length)

    def nested(self, message: bytes) -> bytes:
        return self.start(len(message)) + message

    def numbers(self, values: list[int]) -> bytes:
        return self.nested(b"".join([encode(value) for value in values])) if values else b""
