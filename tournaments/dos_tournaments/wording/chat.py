"""Text for a chat, which would take some characters for markup, a link or a call to everyone."""

import re

# Each becomes its full-width twin, which reads the same and means nothing to any service.
_IN_A_STRANGERS_TEXT = re.compile(
    r"""[@<>\[\]*~`|\\\#&]
    | (?<![^\W_])_ | _(?![^\W_])  # Within a word, it is no markup.
    | :(?=\S) | (?<=\w)\.(?=[^\W\d_]{2}) | (?<!\S)/  # Links, emoji and commands.
    | (?<=\d)\.(?=\d+\.\d+\.\d)  # An address in numbers.
    """,
    re.VERBOSE,
)
_MENTION = re.compile(r"(?<![\w/])@|@(?=everyone|here)|<(?=[@!#])")
_TO_FULL_WIDTH = 0xFEE0


def inert(text: str) -> str:
    """A text that may hold a team's name, as nothing but text."""
    return _IN_A_STRANGERS_TEXT.sub(_twin, text)


def without_mentions(text: str) -> str:
    """The host's own words. Their links and mail addresses still work."""
    return _MENTION.sub(_twin, text)


def _twin(found: re.Match[str]) -> str:
    return chr(ord(found[0]) + _TO_FULL_WIDTH)
