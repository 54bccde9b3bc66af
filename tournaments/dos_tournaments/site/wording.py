"""Names, cards and times, as a page writes them."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime

from markupsafe import Markup, escape

from dos_sdk.sources import HOUSE_PREFIX
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.times import zone, zone_name

_CARD = re.compile(r"\b([RGBYW])(?:10|[1-9#DSRP])(?::[RGBY])?")
_RIGHT_TO_LEFT = {"R", "AL", "AN"}


def name(text: str) -> Markup:
    """Sets a name apart, so that one in Hebrew or Arabic does not reorder the words around it."""
    return Markup("<bdi>{}</bdi>").format(text)


def in_colour(text: object) -> Markup:
    """A text in which each card's notation has the card's colour."""
    return Markup(_CARD.sub(r'<b class="\1">\g<0></b>', str(escape(text))))


def teams_counted(names: Sequence[str]) -> str:
    """Counts names, as in "3 teams and 2 house bots"."""
    house = sum(each.startswith(HOUSE_PREFIX) for each in names)
    teams = counted(len(names) - house, "team")
    return f"{teams} and {counted(house, 'house bot')}" if house else teams


def as_title(html: str) -> Markup:
    """Sets names apart with Unicode's invisible marks, since a title can hold no tags."""

    def isolated(match: re.Match[str]) -> str:
        if _RIGHT_TO_LEFT.isdisjoint(map(unicodedata.bidirectional, match[1])):
            return match[1]
        return f"\N{FIRST STRONG ISOLATE}{match[1]}\N{POP DIRECTIONAL ISOLATE}"

    return Markup(re.sub("<bdi>(.*?)</bdi>", isolated, html))


def name_in_text(text: str) -> str:
    """Sets a name apart within plain text, which like a title has no tags."""
    return as_title(name(text)).unescape()


def spoken_time(seconds: float, time_zone: str) -> str:
    """A time in full, such as "Sunday 31 January 2027, 23:59 (Europe/Berlin)"."""
    local = datetime.fromtimestamp(int(seconds), zone(time_zone or "UTC"))
    clock = f"{local:%H:%M:%S}".removesuffix(":00")
    return f"{local:%A} {local.day} {local:%B %Y}, {clock} ({zone_name(time_zone)})"


def short_time(seconds: float, time_zone: str) -> str:
    """A time in short, such as "31 Jan, 23:59"."""
    local = datetime.fromtimestamp(int(seconds), zone(time_zone or "UTC"))
    return f"{local.day} {local:%b, %H:%M}"


def machine_time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(int(seconds), UTC):%Y-%m-%dT%H:%M:%SZ}"


def moment(seconds: float, time_zone: str) -> Markup:
    tag = Markup('<time datetime="{}">{}</time>')
    return tag.format(machine_time(seconds), spoken_time(seconds, time_zone))


def recent_moment(seconds: float, time_zone: str) -> Markup:
    """A time that `live.js` turns into words such as "5 min ago" in an open page."""
    tag = Markup('<time class="ago" datetime="{}" title="{}">{} {}</time>')
    words = spoken_time(seconds, time_zone), short_time(seconds, time_zone), zone_name(time_zone)
    return tag.format(machine_time(seconds), *words)
