"""Messages as a stream of bytes, in either encoding. What a bot sends is not trusted."""

import json
import re
from abc import ABC, abstractmethod

from google.protobuf import json_format
from google.protobuf.message import DecodeError

from dos_proto.v1.bot_pb2 import BotMessage
from dos_referee import verdicts
from dos_referee.protocol import varint
from dos_referee.protocol.json_form import packed_json
from dos_referee.protocol.packed import Packed
from dos_referee.verdicts import BotFault

_TEXT = re.compile(rb"[\t\r\n\x1b\x20-\x7e\x80-\xf4]+")
_FIRST_BYTES = bytes(field.number << 3 | 2 for field in BotMessage.DESCRIPTOR.fields)


class Framing(ABC):
    """Feed it what the bot wrote, and take whole messages. Anything else raises BotFault."""

    def __init__(self, max_size: int) -> None:
        self.max_size = max_size
        self.pending = bytearray()

    @abstractmethod
    def encode(self, message: Packed) -> bytes: ...

    @abstractmethod
    def take(self) -> BotMessage | None:
        """The next message, or None until more has been fed."""

    @abstractmethod
    def _is_stray_text(self) -> bool: ...

    def feed(self, data: bytes | bytearray) -> None:
        self.pending += data

    def unfinished(self) -> BotFault | None:
        """What is wrong with the bytes that are left, given that no more will come."""
        if not self.pending:
            return None
        return self._broken("it sent only part of a message (a JSON line ends with a newline)")

    def _broken(self, problem: str) -> BotFault:
        return verdicts.stray_text() if self._is_stray_text() else verdicts.bad_message(problem)

    def _too_large(self) -> BotFault:
        return self._broken(f"it sent a message of more than {self.max_size:,} bytes")


class BinaryFraming(Framing):
    def encode(self, message: Packed) -> bytes:
        return varint.with_length(message.SerializeToString())

    def take(self) -> BotMessage | None:
        header = varint.read_length(self.pending)
        if header is None:
            if len(self.pending) >= varint.LONGEST:
                raise self._too_large()
            return None
        size, start = header
        if size > self.max_size:
            raise self._too_large()
        body = self.pending[start : start + size]
        # Any letter reads as a length, so without this check text would only show as a timeout.
        if body and body[0] not in _FIRST_BYTES:
            raise self._broken("it sent bytes that are not a BotMessage")
        if len(body) < size:
            return None
        try:
            message = BotMessage.FromString(bytes(body))
        except DecodeError:
            raise self._broken("it sent bytes that are not a BotMessage") from None
        del self.pending[: start + size]
        return message

    def _is_stray_text(self) -> bool:
        start = bytes(self.pending[:40])
        return bool(_TEXT.fullmatch(start.partition(b"\n")[0])) and not _is_binary(start)


def _is_binary(start: bytes) -> bool:
    """A length can look like a letter, and the tag of `ready` is a newline."""
    first_line, _, rest = start.partition(b"\n")
    if len(first_line) <= 1:
        return bool(rest) and not _TEXT.fullmatch(rest)
    return not re.search(rb"[\x20-\x7e]", first_line)


class JsonFraming(Framing):
    def encode(self, message: Packed) -> bytes:
        return (packed_json(message) + "\n").encode()

    def take(self) -> BotMessage | None:
        while (end := self.pending.find(b"\n", 0, self.max_size + 1)) >= 0:
            message = self._parse(bytes(self.pending[:end]))
            del self.pending[: end + 1]
            if message is not None:
                return message
        if len(self.pending) > self.max_size:
            raise self._too_large()
        return None

    def _parse(self, line: bytes) -> BotMessage | None:
        if not line.strip():
            return None
        try:
            content = json.loads(line.decode("utf-8-sig"))
        except (ValueError, RecursionError):
            raise self._broken("it sent a line that is not valid JSON") from None
        if not isinstance(content, dict):
            raise verdicts.stray_text()
        try:
            return json_format.ParseDict(content, BotMessage(), ignore_unknown_fields=True)
        except (json_format.ParseError, TypeError, ValueError, OverflowError):
            raise verdicts.bad_message("it sent JSON with a value of the wrong type") from None

    def _is_stray_text(self) -> bool:
        start = bytes(self.pending[:40]).removeprefix(b"\xef\xbb\xbf").lstrip()
        return not start.startswith(b"{") and bool(_TEXT.fullmatch(start.partition(b"\n")[0]))


FRAMINGS: dict[str, type[BinaryFraming | JsonFraming]] = {
    "protobuf": BinaryFraming,
    "json": JsonFraming,
}
