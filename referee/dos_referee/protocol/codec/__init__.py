"""The protocol's messages as bytes, quicker than the protobuf library alone makes and reads them.

This is the only code that knows protobuf's wire format. Import from here, not from the modules
inside. It joins messages from bytes that it has encoded before, and decodes only what a bot reads.
That is more code than calling the library, so a part belongs here only if it is clearly quicker.
"""

from dos_referee.protocol.codec.event_queue import EventQueue
from dos_referee.protocol.codec.incoming import ViewReader, read_request
from dos_referee.protocol.codec.json_requests import JsonRequest
from dos_referee.protocol.codec.json_text import to_json
from dos_referee.protocol.codec.packed import RefereeMessage, Result
from dos_referee.protocol.codec.replies import (
    BOT_MESSAGE_TAGS,
    REPLY_TAG,
    answer,
    pick,
    write_reply,
)
from dos_referee.protocol.codec.requests import Request
from dos_referee.protocol.codec.values import read_events
from dos_referee.protocol.codec.varint import LONGEST_LENGTH, read_length, with_length

__all__ = [
    "BOT_MESSAGE_TAGS",
    "LONGEST_LENGTH",
    "REPLY_TAG",
    "EventQueue",
    "JsonRequest",
    "RefereeMessage",
    "Request",
    "Result",
    "ViewReader",
    "answer",
    "pick",
    "read_events",
    "read_length",
    "read_request",
    "to_json",
    "with_length",
    "write_reply",
]
