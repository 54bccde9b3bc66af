"""Reading a bot's reply, and checking it against the request."""

from typing import Any

from google.protobuf import json_format

from dos_proto.v1 import bot_pb2
from dos_referee import verdicts
from dos_referee.protocol import codec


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
    table, index, note = answer.get("table"), answer.get("index"), answer.get("note")
    if not (_is_number(table) and _is_number(index)):
        return b""
    if note is None:
        return codec.pick(table, index)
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
