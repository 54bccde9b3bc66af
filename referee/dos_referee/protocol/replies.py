"""Reading a bot's reply, and checking it against the request."""

from typing import Any, Final

from google.protobuf import json_format

from dos_proto.v1 import bot_pb2
from dos_referee import verdicts
from dos_referee.protocol import codec

_SPACE: Final = 0x20
_COMMA: Final = 0x2C
_ZERO: Final = 0x30
_NINE: Final = 0x39
_COLON: Final = 0x3A
_MOST_DIGITS: Final = 9


class JsonScanner:
    """Reads a JSON line of a known shape, from its start. A space may follow a colon or a comma."""

    def __init__(self, line: bytes) -> None:
        self._line = line
        self._at = 0

    def number_after(self, text: bytes) -> int:
        """The whole number after `text`, if they come next. Otherwise -1."""
        if not self._passes(text):
            return -1
        line, start, value = self._line, self._at, 0
        while self._at < min(len(line), start + _MOST_DIGITS) and _ZERO <= line[self._at] <= _NINE:
            value = 10 * value + line[self._at] - _ZERO
            self._at += 1
        digits = self._at - start
        return value if digits == 1 or (digits and line[start] != _ZERO) else -1

    def ends_with(self, text: bytes) -> bool:
        return self._passes(text) and self._at == len(self._line)

    def _passes(self, text: bytes) -> bool:
        line, size = self._line, len(self._line)
        for place in range(len(text)):
            byte = text[place]
            if self._at == size or line[self._at] != byte:
                return False
            self._at += 1
            if (byte == _COLON or byte == _COMMA) and self._at < size and line[self._at] == _SPACE:  # noqa: SIM109
                self._at += 1
        return True


def read_json(content: dict[str, Any]) -> bot_pb2.BotMessage:
    """Reads a bot's JSON message. A value of the wrong type may raise any kind of error.

    `json_format` takes longer over an answer than the referee over the move. So it is given only
    what is not a plain reply.
    """
    reply = content.get("reply")
    if isinstance(reply, dict) and isinstance(reply.get("answers"), list):
        answers = [_plain_answer(each) for each in reply["answers"]]
        if len(content) == 1 and _is_number(reply.get("id")) and all(answers):
            return bot_pb2.BotMessage.FromString(codec.write_reply(reply["id"], answers))
        for each in reply["answers"]:
            if isinstance(each, dict) and "note" in each:
                each["note"] = _as_text(each["note"])
    return json_format.ParseDict(content, bot_pb2.BotMessage(), ignore_unknown_fields=True)


def _plain_answer(answer: object) -> bytes:
    """Encodes an answer that is a table, an index and perhaps a note. Empty for any other."""
    if not isinstance(answer, dict) or "resign" in answer:
        return b""
    if not (_is_number(answer.get("table")) and _is_number(answer.get("index"))):
        return b""
    note = answer.get("note")
    if note is None:
        return codec.pick(answer["table"], answer["index"])
    return codec.answer(answer["table"], answer["index"], _as_text(note))


def _is_number(value: object) -> bool:
    return type(value) is int and 0 <= value < 1 << 32


def _as_text(note: object) -> str:
    """Makes valid text of any note, even half a surrogate pair, so that it never costs a game."""
    return "" if note is None else str(note).encode(errors="replace").decode()


def read_reply(
    answer: bot_pb2.BotMessage, request: int, legal_counts: dict[int, int], notes: dict[int, str]
) -> dict[int, int | bot_pb2.Resignation]:
    """Gives the choice for each table. Raises BotFault unless it answers just this request.

    The answers' notes go into `notes`, also that of an illegal move.
    """
    reply = answer.reply
    if reply.id != request:
        if answer.HasField("ready") or 0 < reply.id < request:
            raise verdicts.bad_message("it answered the same message twice")
        raise verdicts.bad_message(f"it did not answer request {request} with a `reply` of that id")
    choices: dict[int, int | bot_pb2.Resignation] = {}
    for each in reply.answers[:]:
        table = each.table
        if table not in legal_counts:
            raise verdicts.bad_message(f"it answered for table {table}, which was not asked about")
        if table in choices:
            raise verdicts.bad_message(f"it answered twice for table {table}")
        if note := each.note:
            notes[table] = note
        if each.HasField("index"):
            if (index := each.index) >= legal_counts[table]:
                raise verdicts.illegal_index(index, legal_counts[table])
            choices[table] = index
        elif each.HasField("resign"):
            choices[table] = each.resign
        else:
            raise verdicts.bad_message("an answer had neither an `index` nor `resign`")
    if len(choices) < len(legal_counts):
        missing = min(legal_counts.keys() - choices.keys())
        raise verdicts.bad_message(f"it gave no answer for table {missing}")
    return choices
