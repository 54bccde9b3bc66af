"""Encoding a bot's replies. They are joined from encoded fields, as requests are."""

from typing import Final

from dos_proto.v1 import bot_pb2
from dos_referee.protocol.codec.varint import Field

BOT_MESSAGE_TAGS: Final = b"".join(
    [
        Field(bot_pb2.BotMessage, field.name).nested_tag
        for field in bot_pb2.BotMessage.DESCRIPTOR.fields
    ]
)
_REPLY: Final = Field(bot_pb2.BotMessage, "reply")
REPLY_TAG: Final = _REPLY.nested_tag
_ID: Final = Field(bot_pb2.Reply, "id")
_ANSWER: Final = Field(bot_pb2.Reply, "answers")
_TABLE: Final = Field(bot_pb2.Answer, "table")
_INDEX: Final = Field(bot_pb2.Answer, "index")


def pick(table: int, index: int) -> bytes:
    """Encodes an answer that is only a move."""
    return _ANSWER.nested(_TABLE.number(table) + _INDEX.number(index))


def answer(table: int, choice: int | bot_pb2.Resignation, note: str) -> bytes:
    """Encodes an answer with a note or a resignation, which `pick` cannot."""
    reply = bot_pb2.Reply()
    if isinstance(choice, int):
        reply.answers.add(table=table, index=choice, note=note)
    else:
        reply.answers.add(table=table, resign=choice, note=note)
    return reply.SerializeToString()


def write_reply(request: int, answers: list[bytes]) -> bytes:
    """Joins encoded answers into a whole BotMessage."""
    return _REPLY.nested(_ID.number(request) + b"".join(answers))
