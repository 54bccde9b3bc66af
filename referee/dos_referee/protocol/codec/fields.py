"""Walking over the fields of an encoded message. It trusts the bytes, so it never reads a bot's."""

from typing import Final

_NUMBER: Final = 0
_NESTED: Final = 2
_EIGHT_BYTES: Final = 1


class Fields:
    """After each `next`, `field` is the field's number, and `value` its value or its length."""

    def __init__(self, data: bytes) -> None:
        self.field = 0
        self.value = 0
        self._data = data
        self._at = 0
        self._end = len(data)

    def next(self) -> bool:
        if self._at_end():
            return False
        tag = self._varint()
        self.field, kind = tag >> 3, tag & 7
        if kind == _NUMBER:
            self.value = self._varint()
        else:
            self.value = self._varint() if kind == _NESTED else 8 if kind == _EIGHT_BYTES else 4
            self._at += self.value
        return True

    def nested(self) -> bytes:
        """The content of the field that `next` has just passed."""
        return self._data[self._at - self.value : self._at]

    def nested_fields(self) -> "Fields":
        """A walk over that content, which is not copied."""
        inner = Fields(self._data)
        inner._at, inner._end = self._at - self.value, self._at
        return inner

    def packed_numbers(self) -> list[int]:
        """The numbers in that content."""
        content, numbers = self.nested_fields(), []
        while not content._at_end():
            numbers.append(content._varint())
        return numbers

    def first_nested_field(self) -> int:
        """The number of the first field in that content, if it is below 16."""
        return self._data[self._at - self.value] >> 3 if self.value else 0

    def _at_end(self) -> bool:
        return self._at >= self._end

    def _varint(self) -> int:
        value, shift = 0, 0
        while (byte := self._data[self._at]) >= 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
            self._at += 1
        self._at += 1
        return value | byte << shift if shift else byte
