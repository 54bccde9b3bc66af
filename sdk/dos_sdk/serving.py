"""A Python bot's loop over its pipes. It is compiled, so only the bot's own code is interpreted."""

import os
from collections.abc import Callable
from typing import Final

from dos_referee.protocol.codec import read_length, with_length
from dos_sdk.responder import Responder

_CHUNK: Final = 1 << 16
# Compiled code looks up a module's other names at each use.
_read: Final[Callable[[int, int], bytes]] = os.read
_write: Final[Callable[[int, bytes], int]] = os.write


def serve(responder: Responder, incoming: int, outgoing: int) -> None:
    """Answers each message that comes on one descriptor on the other, until the input ends."""
    unread = b""
    while True:
        header = read_length(unread) if unread else None
        if header is None or len(unread) < header[0] + header[1]:
            received = _read(incoming, _CHUNK)
            if not received:
                return
            unread = unread + received if unread else received
            continue
        size, start = header
        reply = with_length(responder.respond(unread[start : start + size]))
        unread = unread[start + size :]
        while reply:
            reply = reply[_write(outgoing, reply) :]
