"""Names that a reader would take for each other, by Unicode's list of confusable characters."""

import re
import unicodedata
from functools import cache, lru_cache

from dos_referee.text import folded

# They count as printable, but show as nothing: joiners, fillers and selectors of a variant.
_UNSEEN = re.compile("[\u034f\u115f\u1160\u180b-\u180f\u2800\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def look_alike(one: str, other: str) -> bool:
    return any(a == b for a, b in zip(_shapes(one), _shapes(other), strict=True))


@lru_cache(4096)
def _shapes(name: str) -> tuple[str, str]:
    """How a name looks as written, and in small letters. Some letters look alike in only one."""
    return folded(_plain(name)), _plain(folded(name))


def _plain(text: str) -> str:
    return "".join(map(_usual_form, _UNSEEN.sub("", unicodedata.normalize("NFKD", text))))


@cache
def _usual_form(character: str) -> str:
    # Its table takes a moment to load, and only a new name needs it.
    from confusable_homoglyphs.confusables import confusables_data

    # The usual form lists all its look-alikes, and each of those lists only the usual form.
    alike = [each["c"] for each in confusables_data.get(character, [])]
    if len(alike) != 1:
        return character
    return alike[0] if len(confusables_data[alike[0]]) > 1 else min(character, alike[0])
