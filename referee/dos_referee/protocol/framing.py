"""Messages as a stream of bytes, in each encoding. What a bot sends is not trusted."""

import codecs
import json
import re
from abc import ABC, abstractmethod

from google.protobuf.message import DecodeError

from dos_proto.v1.bot_pb2 import BotMessage
from dos_referee import verdicts
from dos_referee.protocol import codec
from dos_referee.protocol.replies import JsonScanner, read_json
from dos_referee.verdicts import BotFault

_TEXT = re.compile("[\t\r\n\x1b\x20-\x7e\xa0-\ufffc\U00010000-\U0010ffff]*")
_SAMPLE = 40


class Framing(ABC):
    """Cuts what a bot wrote into whole messages. Anything else raises BotFault."""

    def __init__(self, max_size: int) -> None:
        self.max_size = max_size
        self.pending = bytearray()

    @abstractmethod
    def new_request(self) -> codec.Request:
        """An empty request, in the form that leaves `encode` the least to do."""

    @abstractmethod
    def encode(self, message: bytes) -> bytes:
        """Makes what the bot is sent from a binary RefereeMessage, or a `new_request`'s bytes."""

    @abstractmethod
    def asks_only_new_games(self, message: bytes) -> bool:
        """Whether it has decisions, and each is the bot's first in its game."""

    @abstractmethod
    def take(self) -> BotMessage | None:
        """The next message, or None until more has been fed."""

    def bare_move(self, data: bytes, request: int, table: int) -> int:
        """The index in `data`, if that is all that has come, and just a move at this table. Or -1.

        It knows only the usual way to write such a reply, and `take` reads the others.
        """
        return (
            self._bare_move(data, request, table)
            if data and not self.pending and len(data) <= self.max_size
            else -1
        )

    @abstractmethod
    def _bare_move(self, data: bytes, request: int, table: int) -> int: ...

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
    def encode(self, message: bytes) -> bytes:
        return codec.with_length(message)

    def new_request(self) -> codec.Request:
        return codec.Request()

    def asks_only_new_games(self, message: bytes) -> bool:
        decisions = codec.RefereeMessage.FromString(message).request.decisions
        return bool(decisions) and all(decision.new_game for decision in decisions)

    def take(self) -> BotMessage | None:
        header = self._header()
        if header is None:
            if len(self.pending) >= codec.LONGEST_LENGTH:
                raise self._too_large()
            return None
        size, start = header
        if size > self.max_size:
            raise self._too_large()
        body = self.pending[start : start + size]
        # Any letter reads as a length, so without this check text would only show as a timeout.
        if body and body[0] not in codec.BOT_MESSAGE_TAGS:
            raise self._broken("it sent bytes that are not a BotMessage")
        if len(body) < size:
            return None
        try:
            message = BotMessage.FromString(bytes(body))
        except DecodeError:
            raise self._broken("it sent bytes that are not a BotMessage") from None
        del self.pending[: start + size]
        return message

    def _header(self) -> tuple[int, int] | None:
        return codec.read_length(bytes(self.pending[: codec.LONGEST_LENGTH]))

    def _bare_move(self, data: bytes, request: int, table: int) -> int:
        index = data[-1]
        usual = codec.with_length(codec.write_reply(request, [codec.pick(table, index)]))
        return index if data == usual else -1

    def _is_stray_text(self) -> bool:
        # A length can look like a letter or a newline, so one byte shows nothing. Only a reply is
        # long enough for that, and its tag is a control character.
        _, start = self._header() or (0, 0)
        if len(self.pending) < 2 or self.pending[start : start + 1] == codec.REPLY_TAG:
            return False
        return _starts_with_text(self.pending)


def _starts_with_text(data: bytes | bytearray) -> bool:
    """Whether the data starts with text. A message may follow, or a character be cut short."""
    sample = codecs.getincrementaldecoder("utf-8")("replace").decode(data[:_SAMPLE])
    text = _TEXT.findall(sample)[0]
    return bool(text) and (text == sample or "\n" in text or len(text) >= 4)


class JsonFraming(Framing):
    def _is_compact(self) -> bool:
        return False

    def encode(self, message: bytes) -> bytes:
        if message.startswith(b"{"):  # No binary message does.
            return message
        return (codec.to_json(message, self._is_compact()) + "\n").encode()

    def new_request(self) -> codec.Request:
        return codec.JsonRequest(self._is_compact())

    def asks_only_new_games(self, message: bytes) -> bool:
        line = self.encode(message)
        return b'"new_game":true' in line and b'"new_game":false' not in line

    def take(self) -> BotMessage | None:
        while (end := self.pending.find(b"\n", 0, self.max_size + 1)) >= 0:
            message = self._parse(bytes(self.pending[:end]))
            del self.pending[: end + 1]
            if message is not None:
                return message
        if len(self.pending) > self.max_size:
            raise self._too_large()
        return None

    def _bare_move(self, data: bytes, request: int, table: int) -> int:
        line = JsonScanner(data)
        if (
            line.number_after(b'{"reply":{"id":') != request
            or line.number_after(b',"answers":[{"table":') != table
        ):
            return -1
        index = line.number_after(b',"index":')
        return index if line.ends_with(b"}]}}\n") else -1

    def _parse(self, line: bytes) -> BotMessage | None:
        if not line.strip():
            return None
        try:
            content = json.loads(line.removeprefix(codecs.BOM_UTF8).decode(errors="replace"))
        except (ValueError, RecursionError):
            raise self._broken("it sent a line that is not valid JSON") from None
        if not isinstance(content, dict):
            raise verdicts.stray_text()
        try:
            return read_json(content)
        except Exception:  # Not only ParseError: half a surrogate pair raises SystemError.
            raise verdicts.bad_message("it sent JSON with a value of the wrong type") from None

    def _is_stray_text(self) -> bool:
        start = self.pending.removeprefix(codecs.BOM_UTF8).lstrip()
        return not start.startswith(b"{") and _starts_with_text(start)


class CompactJsonFraming(JsonFraming):
    def _is_compact(self) -> bool:
        return True


FRAMINGS: dict[str, type[BinaryFraming | JsonFraming]] = {
    "protobuf": BinaryFraming,
    "json": JsonFraming,
    "compact-json": CompactJsonFraming,
}
