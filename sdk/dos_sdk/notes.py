"""The note on the decision in hand: what the bot gives to `self.note`, and what it prints.

Calls to a bot never overlap, so one list serves all the tables of a process.
"""

import io
from typing import Final

from dos_referee.limits import LONGEST_NOTE

written: Final[list[str]] = []


def write(text: str) -> None:
    if text and len(written) < LONGEST_NOTE:  # Or it would grow for ever where nobody takes it.
        written.append(text[:LONGEST_NOTE])


def take() -> str:
    text = "".join(written)[:LONGEST_NOTE].strip("\n")
    written.clear()
    return text.encode(errors="replace").decode()  # protobuf refuses half a surrogate pair.


class NotingStream(io.TextIOWrapper):
    """Adds what is printed to the note, and logs it at once, as the bot may never answer."""

    def write(self, text: str, /) -> int:
        count = super().write(text)
        write(text)
        return count
