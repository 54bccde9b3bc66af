"""Times and lengths of time, as people type and read them."""

import re
import time
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from fractions import Fraction
from math import ceil
from zoneinfo import ZoneInfo

from dos_referee.errors import UserError

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = (
    r"(\d{1,9}(?:\.\d{1,9})?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?"
)
# People use these for a region's clocks, but they stay on winter time all year.
_WINTER_NAMES = {
    "EST": "America/New_York",
    "MST": "America/Denver",
    "GMT": "Europe/London",
}
# The tz database knows none of these. Most have several meanings, so they are only suggested.
_SUGGESTIONS = {
    "EDT": "America/New_York",
    "CST": "America/Chicago",
    "CDT": "America/Chicago",
    "MDT": "America/Denver",
    "PST": "America/Los_Angeles",
    "PDT": "America/Los_Angeles",
    "BST": "Europe/London",
    "CEST": "Europe/Berlin",
}
_OFFSET = r"(?i)(?:UTC|GMT)? ?([+\-\u2212])(\d\d?)(?::?([0-5]\d))?"


def is_none(typed: object) -> bool:
    return str(typed).strip().lower() in ("none", "off", "never")


def zone(name: str) -> tzinfo:
    """The zone for a region such as Europe/Berlin, an offset such as UTC+5:30, or AoE."""
    if name.lower() == "aoe":
        return timezone(timedelta(hours=-12))
    if (offset := re.fullmatch(_OFFSET, name)) and int(offset[2]) <= 14:
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(size if offset[1] == "+" else -size)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        example = _SUGGESTIONS.get(name.upper(), "Europe/Berlin")
        raise UserError(
            f"There is no time zone {name!r:.60}. One looks like {example} or UTC+5:30."
        ) from None


def zone_name(name: str) -> str:
    """The name by which a zone is stored and shown: Europe/Berlin, UTC-12 or UTC+5:30."""
    time_zone = zone(name or "UTC")
    # The tz database's own offsets have the opposite sign, so that Etc/GMT+12 is UTC-12.
    if isinstance(time_zone, ZoneInfo) and not name.startswith("Etc/GMT"):
        return time_zone.key
    offset = time_zone.utcoffset(None)
    if not offset:
        return "UTC"
    sign = "+" if offset > timedelta() else "-"
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    return f"UTC{sign}{hours}:{minutes:02}" if minutes else f"UTC{sign}{hours}"


def _check_season(moment: datetime, name: str) -> None:
    if region := _WINTER_NAMES.get(name.upper()):
        fixed, local = (moment.replace(tzinfo=zone(each)).utcoffset() for each in (name, region))
        if fixed != local:
            hours = (fixed or timedelta()) // timedelta(hours=1)
            raise UserError(
                f"{name} is winter time, but {region} has summer time on {moment.date()}. "
                f"Write {region} for the time on its clocks, or UTC{hours:+} for the fixed offset."
            )


def local_time(seconds: float, time_zone: str) -> str:
    moment = datetime.fromtimestamp(int(seconds), UTC).astimezone(zone(time_zone or "UTC"))
    return moment.isoformat(" ")


def days_begun(start: float, end: float, time_zone: str) -> int:
    """The days and parts of a day from one moment to a later one, by a zone's clocks.

    So a day lasts until the same time of day, also when that takes 23 or 25 hours.
    """
    if end <= start:
        return 0
    first = datetime.fromtimestamp(start, zone(time_zone or "UTC"))
    days = max(int((end - start) // _UNITS["d"]) - 1, 0)
    while (first + timedelta(days)).timestamp() < end:
        days += 1
    return days


def parse_time(given: object, time_zone: str) -> tuple[int, str]:
    """Seconds since the epoch (0 for "none"), and the time zone if the text ends with one."""
    text, named = str(given).strip(), ""
    if is_none(text):
        return 0, ""
    if text.lower() == "now":
        return int(time.time()), ""
    if parts := re.fullmatch(r"([^:]*:.*?\d) +\(?([A-Za-z][\w/:+\u2212 -]+?)\)?", text):
        text, named = parts[1], parts[2]
        zone(named)
    try:
        moment = datetime.fromisoformat(text)
        if not re.match(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d", text):  # 23.59 would be read as 23:00.
            raise ValueError
    except ValueError:
        raise UserError(
            f"{str(given)!r:.60} is not a date and a time, such as 2027-01-31 23:59 Europe/Berlin."
        ) from None
    if moment.tzinfo is None:
        if not (named or time_zone):
            raise UserError(f"{text} needs a time zone, as in {text} Europe/Berlin.")
        _check_season(moment, named or time_zone)
        moment = moment.replace(tzinfo=zone(named or time_zone))
        if moment.utcoffset() != (other := moment.replace(fold=1)).utcoffset():
            choices = " or ".join(each.isoformat(" ", "minutes") for each in (moment, other))
            raise UserError(f"The clocks change around {text}. Write {choices}.")
    elif named and moment.utcoffset() not in {
        moment.replace(tzinfo=zone(named), fold=fold).utcoffset() for fold in (0, 1)
    }:
        raise UserError(f"The offset in {text} is not that of {named}. Give only one of them.")
    return int(moment.timestamp()), named


def parse_duration(given: object) -> int:
    """The seconds in a length of time such as 1h30m, and 0 for "none"."""
    text = str(given).strip().lower()
    if is_none(text):
        return 0
    if not re.fullmatch(f"({_PART})+", text):
        raise UserError(f"{text!r:.60} is not a length of time. Write it like 90s, 30m or 1h30m.")
    return ceil(sum(Fraction(count) * _UNITS[unit[0]] for count, unit in re.findall(_PART, text)))


def duration(seconds: float) -> str:
    """A length of time in words, such as "2.5 h" or "1,000 days"."""
    for unit, size in [("days", 86400), ("h", 3600), ("min", 60)]:
        count = seconds / size
        if count >= 100:
            return f"{count:,.0f} {unit}"
        if count >= 2:
            return f"{count:.3g} {unit}"
    return f"{seconds:.0f} s"
