"""Encoding a bot's replies. They are joined from encoded fields, as requests are."""

from functools import lru_cache
from typing import Final

from dos_proto.v1 import bot_pb2
from dos_referee.protocol.codec import varint

BOT_MESSAGE_TAGS: Final = b"".join(
    [varint.nested_tag(field.number) for field in bot_pb2.BotMessage.DESCRIPTOR.fields]
)
REPLY_TAG: Final = varint.nested_tag(bot_pb2.BotMessage.REPLY_FIELD_NUMBER)
_ID: Final = varint.number_tag(bot_pb2.Reply.ID_FIELD_NUMBER)


@lru_cache(1 << 12)
def pick(table: int, index: int) -> bytes:
    return bot_pb2.Reply(answers=[bot_pb2.Answer(table=table, index=index)]).SerializeToString()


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
    return REPLY_TAG + varint.with_length(_ID + varint.encode(request) + b"".join(answers))
