"""Text as people save and type it."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Collection
from typing import Any, Literal

from dos_referee.errors import UserError

MAX_NAME = 40
MAX_PRIVATE_NAME = 254  # The longest mail address.
# UTF-16 needs its byte order mark. Otherwise one stray NUL makes a short file look like UTF-16.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16")
_ODD_SPACES = "\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000"
# Common slips. Most come along with text that is copied from a document or a chat.
_SLIPS = {
    "[\u201c\u201d\u2018\u2019]": ' Use straight quotes (").',
    f"[{_ODD_SPACES}]": " It has no-break or wide spaces. Type plain ones in their place.",
    "(?m)^```": " Remove the lines that start with ```.",
    r"=[ \t]*-?\d+,\d": " Write a number with a point, as in 0.5, and not with a comma.",
}
# tomllib takes quadratic time and memory over the parts of a key such as a.b.c.
_MAX_KEY_PARTS = 32
_KEY_PART = r"""(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""
_LONG_KEY = rf"(?m)(?:^|[\[{{,])[ \t]*(?:{_KEY_PART}[ \t]*\.[ \t]*){{{_MAX_KEY_PARTS}}}"
_LONGEST_NORMALIZED = 1000
_JOINERS = "\u200c\u200d"  # Persian, Indic scripts and many emoji are written with these.
_NO_JOINERS = str.maketrans("", "", _JOINERS)
# What is in order in a name, though `str.isprintable` denies it.
_PRINTABLE_TOO = re.compile(
    f"(?<=[^\0-\x7f{_JOINERS}])[{_JOINERS}]{{1,2}}"
    "|\U0001f3f4[\U000e0061-\U000e007a]{3,6}\U000e007f"  # The flag of a region, such as Wales.
    "|[\U0001f300-\U0001faff]"  # Emoji that are newer than this Python's tables.
)


def encoding_of(data: bytes, otherwise: str = "cp1252") -> str:
    """The name of the codec: UTF-8 or UTF-16 if the bytes are that, and else `otherwise`."""
    import chardet  # Here, since it is slow to load and most commands read nobody's text.

    guess = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=(*_UNICODE, otherwise),
        no_match_encoding=otherwise,
    )
    return guess["encoding"] or otherwise  # It names none for text with many control characters.


def decode(data: bytes, encoding: str | None = None) -> str:
    """A text file that a person saved, with \\n at the end of each line."""
    return re.sub(r"\r\n?", "\n", data.decode(encoding or encoding_of(data), errors="replace"))


def read_toml(data: bytes, file: str, keys: Collection[str], advice: str = "") -> dict[str, Any]:
    """The file's values. `advice` ends the message about an unknown key."""
    text = decode(data)
    if long_key := re.search(_LONG_KEY, text):
        line = text.count("\n", 0, long_key.end()) + 1
        raise UserError(
            f"Line {line} of {file} has a key of more than {_MAX_KEY_PARTS} dotted parts. "
            f"It takes {', '.join(keys)}."
        )
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "".join(cure for sign, cure in _SLIPS.items() if re.search(sign, text))
        raise UserError(f"{file} is not valid TOML: {error}.{hint}") from None
    check_keys(values, keys, file, advice)
    return values


def check_keys(
    given: Collection[str], known: Collection[str], where: str, advice: str = ""
) -> None:
    for key in given:
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            cure = f"Did you mean {close[0]!r}?" if close else f"It takes {', '.join(known)}."
            problem = f"{where} has an unknown key, {key[:MAX_NAME]!r}."
            raise UserError(f"{problem} {cure} {advice}".rstrip())


def tidy_spaces(text: str) -> str:
    """With one plain space for each run of spaces of any kind."""
    return re.sub(f"[ {_ODD_SPACES}]+", " ", text)


def _normalized(form: Literal["NFC", "NFKC"], name: str) -> str:
    """A run of accents takes quadratic time, so what is far too long for a name is left alone."""
    return name if len(name) > _LONGEST_NORMALIZED else unicodedata.normalize(form, name)


def tidy(name: str) -> str:
    """With its spaces and accents in one form."""
    return tidy_spaces(_normalized("NFC", name)).strip()


def is_printable(text: str) -> bool:
    """Whether it is free of control characters and invisible ones."""
    return text.isprintable() or _PRINTABLE_TOO.sub("", text).isprintable()


def checked_name(name: str, what: str, longest: int = MAX_NAME) -> str:
    """A name that is tidy, and safe to show."""
    name = tidy(name)
    if not 1 <= len(name) <= longest:
        raise UserError(f"{what} must have 1 to {longest} characters, not {len(name)}.")
    if not is_printable(name):
        raise UserError(
            f"{what} must have no control characters or invisible ones, but is {name!r}."
        )
    return name


def harmless(text: str) -> str:
    """A stranger's text, without the control characters that a terminal would obey."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))


def folded(name: str) -> str:
    """Equal for names that differ only in case, spacing, joiners or the form of their letters."""
    letters = _normalized("NFKC", name.translate(_NO_JOINERS))
    return " ".join(letters.casefold().split())
