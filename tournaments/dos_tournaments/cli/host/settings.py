"""A competition's settings, from flags and from a TOML file. Both use the same words."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dos_proto.v1 import game_pb2
from dos_proto.v1.competition_pb2 import Settings
from dos_referee.errors import UserError
from dos_referee.text import read_toml
from dos_tournaments.cli.options import check_limits
from dos_tournaments.wording.times import NONE, parse_duration, parse_time

_NUMBERS = {
    "seats": "rules.seats",
    "target": "rules.target",
    "deals": "deals",
    "max_games": "max_games",
    "settle": "settle",
    "settle_games": "settle_games",
    "submissions_per_day": "submissions_per_day",
    "ladder_precision": "ladder_precision",
}
_OPTIONAL_NUMBERS = ("max_games", "settle", "settle_games")  # `none` clears them.
_LISTS = {"house_rules": "rules.options", "house_bots": "house_bots", "packages": "packages"}
_SWITCHES = ("ladder", "hold_final")
_TEXTS = ("anchor", "description")  # Only `none` itself clears them: a team may be called Never.
_OTHERS = [
    "name",
    *_TEXTS,
    *_SWITCHES,
    "ladder_freeze",
    "challenges_per_day",
    "edition",
    "deadline",
    "time_zone",
    "time_budget",
    "interval",
    "keep_for",
    "limits",
]
_EDITIONS = {"first": game_pb2.EDITION_FIRST, "second": game_pb2.EDITION_SECOND}


def gather(file: Path | None, flags: Mapping[str, Any]) -> dict[str, Any]:
    """What was given. A flag overrides the file."""
    given = read_toml(file.read_bytes(), str(file), [*_NUMBERS, *_LISTS, *_OTHERS]) if file else {}
    limits = given.get("limits", {})
    if not isinstance(limits, dict):
        raise UserError("The limits go under a line [limits], such as memory_mib = 512.")
    limits |= flags["limits"]
    if flags["deals"] or flags["time_budget"]:
        given = {key: value for key, value in given.items() if key not in ("deals", "time_budget")}
    given |= {key: value for key, value in flags.items() if value}
    given |= {key: flags[key] for key in _SWITCHES if flags.get(key) is not None}
    given |= {key: _number_or_text(flags[key]) for key in _OPTIONAL_NUMBERS if flags.get(key)}
    return given | {"limits": limits}


def _number_or_text(typed: str) -> int | str:
    return int(typed) if typed.strip().isdecimal() else typed


def as_message(given: Mapping[str, Any], time_zone: str = "") -> tuple[Settings, list[str]]:
    """The settings, and which of them are set. `time_zone` is the competition's, if it has one."""
    settings, paths = Settings(), []

    def holder(path: str) -> tuple[Any, str]:
        paths.append(path)
        parent, _, name = path.rpartition(".")
        return getattr(settings, parent) if parent else settings, name

    if "deals" in given and "time_budget" in given:
        raise UserError("Give either deals or a time budget, not both.")
    for key in _NUMBERS.keys() & given.keys():
        if key in _OPTIONAL_NUMBERS and str(given[key]).strip().lower() in NONE:
            holder(key)
            continue
        if type(given[key]) is not int or not 0 < given[key] < 2**31:
            raise UserError(f"{key} must be a whole number from 1 up, not {given[key]!r}.")
        setattr(*holder(_NUMBERS[key]), given[key])
    for key in _LISTS.keys() & given.keys():
        getattr(*holder(_LISTS[key])).extend(_words(key, given[key]))
    for key in {"time_budget", "interval", "keep_for", "ladder_freeze"} & given.keys():
        getattr(*holder(key)).seconds = parse_duration(given[key])
    if not settings.keep_for.seconds and str(given.get("keep_for")).strip().lower() not in NONE:
        raise UserError("keep_for must be at least 1s. To keep everything, give none.")
    for key in given.keys() & _SWITCHES:
        if not isinstance(given[key], bool):
            raise UserError(f"{key} must be true or false, without quotes, not {given[key]!r:.60}.")
        setattr(*holder(key), given[key])
    if "challenges_per_day" in given:
        typed = str(given["challenges_per_day"]).strip().lower()
        if typed not in NONE and not (typed.isdecimal() and len(typed) < 10):
            raise UserError(
                f"challenges_per_day must be a whole number, or 0 for none, not {typed!r:.60}."
            )
        setattr(*holder("challenges_per_day"), 0 if typed in NONE else int(typed))
    for key in given.keys() & _TEXTS:
        if not isinstance(given[key], str):
            raise UserError(f"The {key} must be text in quotes, not {given[key]!r:.60}.")
        text = given[key].strip()
        setattr(*holder(key), "" if text == "none" else text)
    if "edition" in given:
        if (edition := _EDITIONS.get(str(given["edition"]).strip().lower())) is None:
            raise UserError(f"There is no edition {given['edition']!r}. Choose first or second.")
        setattr(*holder("rules.edition"), edition)

    check_limits(given["limits"])
    for name, value in given["limits"].items():
        setattr(*holder(f"limits.{name}"), value)

    chosen_zone = str(given.get("time_zone", "")).strip()
    if "deadline" in given:
        seconds, named = parse_time(given["deadline"], chosen_zone or time_zone)
        getattr(*holder("deadline")).seconds = seconds
        if not time_zone:  # One deadline in another zone must not change how later times are read.
            chosen_zone = chosen_zone or named
    if chosen_zone:
        setattr(*holder("time_zone"), chosen_zone)
    return settings, paths


def _words(key: str, value: object) -> list[str]:
    words = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(word, str) for word in words):
        raise UserError(f"{key} must be a list of names in quotes, not {value!r:.60}.")
    tidied = [str(word).strip() for word in words]
    return [word for word in tidied if word.lower() not in ("", *NONE)]
