"""A grading scheme, as a host writes it in TOML. docs/classes.md describes it."""

from dataclasses import dataclass
from typing import Any

from dos_referee.errors import UserError
from dos_referee.text import check_keys, checked_name, read_toml

MAX_SCHEME_BYTES = 64 * 1024
_MAX_LEVELS = 50
_MAX_HEADING = 255
_MAX_NUMBER = 10**6
_THRESHOLDS = ("beats", "rank", "elo")
_IF_UNCLEAR = ("pass", "fail", "estimate")


@dataclass(frozen=True)
class Level:
    """It has at most one threshold. With none, every bot that played reaches it."""

    points: float
    beats: str = ""
    rank: int | None = None
    elo: float | None = None
    if_unclear: str = ""  # What counts if the interval straddles the threshold.

    def __str__(self) -> str:
        if self.beats:
            return f"beats {self.beats}"
        if self.rank:
            return f"rank {self.rank} or better"
        return "played" if self.elo is None else f"{self.elo:g} Elo or more"


@dataclass(frozen=True)
class Scheme:
    levels: tuple[Level, ...]
    heading: str = "points"
    per_day_late: float = 0
    excused: tuple[str, ...] = ()


def read_scheme(text: str) -> Scheme:
    data = text.encode()
    if len(data) > MAX_SCHEME_BYTES:
        raise UserError(f"The scheme is larger than {MAX_SCHEME_BYTES >> 10} KiB, the limit.")
    values = read_toml(data, "The scheme", ("heading", "per_day_late", "excused", "level"))
    levels = values.get("level")
    if not _is_list_of(levels, dict) or not 1 <= len(values["level"]) <= _MAX_LEVELS:
        raise UserError(f"The scheme needs 1 to {_MAX_LEVELS} levels, each under a line [[level]].")
    if not _is_list_of(excused := values.get("excused", []), str):
        raise UserError('`excused` in the scheme must be a list of teams, such as ["Owls"].')
    return Scheme(
        tuple(
            _level(each, f"level {n} of the scheme") for n, each in enumerate(values["level"], 1)
        ),
        _name(values.get("heading", Scheme.heading), "`heading` in the scheme"),
        _number(values.get("per_day_late", 0), "`per_day_late` in the scheme"),
        tuple(excused),
    )


def _level(values: dict[str, Any], where: str) -> Level:
    opening = where.capitalize()
    if misplaced := values.keys() & {"heading", "per_day_late", "excused"}:
        raise UserError(f"Put `{min(misplaced)}` above the scheme's first [[level]].")
    check_keys(values, ("points", *_THRESHOLDS, "if_unclear"), opening)
    thresholds = [key for key in _THRESHOLDS if key in values]
    if "points" not in values:
        raise UserError(f"{opening} needs `points`.")
    if thresholds[1:]:
        raise UserError(f"{opening} has {' and '.join(thresholds)}. Give each a level of its own.")
    if thresholds and values.get("if_unclear") not in _IF_UNCLEAR:
        raise UserError(
            f"{opening} must say what counts if a bot's interval straddles its threshold: "
            'if_unclear = "pass", "fail", or "estimate" to go by the rating alone.'
        )
    if not thresholds and "if_unclear" in values:
        raise UserError(f"{opening} has `if_unclear`, but none of {', '.join(_THRESHOLDS)}.")
    rank = values.get("rank")
    if rank is not None and (type(rank) is not int or rank < 1):
        raise UserError(f"`rank` in {where} must be a whole number, from 1.")
    return Level(
        _number(values["points"], f"`points` in {where}"),
        _name(values["beats"], f"`beats` in {where}") if "beats" in values else "",
        rank,
        _number(values["elo"], f"`elo` in {where}") if "elo" in values else None,
        values.get("if_unclear", ""),
    )


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list) and all(isinstance(each, kind) for each in value)


def _number(value: Any, what: str) -> float:
    if type(value) not in (int, float) or not 0 <= value <= _MAX_NUMBER:
        raise UserError(f"{what} must be a number from 0 to {_MAX_NUMBER:,}, without quotes.")
    return float(value)


def _name(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise UserError(f"{what} must be text, in quotes.")
    return checked_name(value, what, _MAX_HEADING)
