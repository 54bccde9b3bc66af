"""Who won each game of an export, which may be another program's, for `dos rate`."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from dos_referee.errors import UserError
from dos_referee.records.export import Export
from dos_referee.records.export_lines import read_export
from dos_referee.rules.settings import SEAT_COUNTS
from dos_referee.text import folded, is_printable, tidy
from dos_tournaments.ratings import ERROR_RATE
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes

_MAX_BOTS = 2_000
_LONGEST_TEXT = 1_000  # Of a name or a deal, which are all kept in memory.
_LADDER_KEYS = ("versions", "entries")
_PLAIN = "one with no `versions`"


@dataclass(frozen=True)
class Exported:
    outcomes: Outcomes
    versions: list[int]  # Of each bot. It is empty unless the games are a ladder's.
    error_rate: float


class _Bot(NamedTuple):
    name: str
    version: int | None
    entry: int | None


class _Names(dict[str, str]):
    """Gives each spelling its bot's name. Spaces and the form of accents make no difference."""

    def __init__(self) -> None:
        self._by_folded_name: dict[str, str] = {}

    def __missing__(self, spelling: str) -> str:
        name = tidy(spelling)
        if not is_printable(name):
            raise ValueError(f"the name {name!r:.60} is not plain text")
        if (first := self._by_folded_name.setdefault(folded(name), name)) != name:
            raise ValueError(f"is {name!r} the same bot as {first!r}? Spell each one way")
        self[spelling] = name
        return name


def read_outcomes(path: Path) -> Exported:
    """Reads who won each game of an export. Each version of a ladder's team is a bot of its own."""
    names = _Names()
    bots: dict[_Bot, int] = {}
    deals: dict[object, int] = {}
    kinds: dict[str, object] = {}
    error_rate = ERROR_RATE
    columns = array("i")
    for number, game in read_export(path):
        try:
            spellings, winner, forfeited = _outcome(game)
            shared = game.get("deal")
            if max(map(len, [*spellings, str(shared)])) > _LONGEST_TEXT:
                raise ValueError(f"a name or `deal` has more than {_LONGEST_TEXT:,} characters")
            _check_same_kind(game, kinds)
            error_rate = min(error_rate, _error_rate(game))
            seated = zip(spellings, *(_numbers(game, key) for key in _LADDER_KEYS), strict=True)
            seats = [
                bots.setdefault(_Bot(names[spelling], version, entry), len(bots))
                for spelling, version, entry in seated
            ]
            if len(bots) > _MAX_BOTS:
                raise ValueError(f"there are more than {_MAX_BOTS:,} bots, which is the limit")
            if len(set(seats)) < len(seats):
                raise ValueError("`bots` has the same name twice")
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}.") from None
        deal = deals.setdefault(number if shared is None else str(shared), len(deals))
        columns.extend([number, winner, deal, forfeited, *seats])
    if not columns:
        raise UserError(f"{path} holds no games.")
    rows = np.frombuffer(columns, np.int32).reshape(-1, 4 + len(seats))
    outcomes = Outcomes(
        [bot.name for bot in bots], rows[:, 0], rows[:, 4:], rows[:, 1], rows[:, 2], rows[:, 3]
    )
    if kinds["kind of game"] == _PLAIN:
        return Exported(outcomes, [], error_rate)
    # A ladder's fit takes the versions in the order that they joined.
    joined = sorted(bots, key=lambda bot: bot.entry or 0)
    entries = [bot.entry for bot in joined if bot.entry is not None]
    outcomes = outcomes.among([bots[bot] for bot in joined])
    outcomes = replace(outcomes, entries=entries or range(len(joined)))
    return Exported(outcomes, [bot.version or 0 for bot in joined], error_rate)


def _check_same_kind(game: Export, kinds: dict[str, object]) -> None:
    """Refuses a game of another kind than the earlier ones, which `kinds` remembers."""
    keys = " and ".join(f"`{key}`" for key in _LADDER_KEYS if game.get(key) is not None)
    for what, value in [
        ("seat count", len(game["bots"])),
        ("edition", game.get("edition")),
        ("kind of game", f"one with {keys}" if keys else _PLAIN),
    ]:
        if value is not None and kinds.setdefault(what, value) != value:
            raise ValueError(
                f"the {what} changes from {kinds[what]} to {value}. Rate each on its own"
            )


def _numbers(game: Export, key: str) -> Sequence[int | None]:
    """The game's number for each seat under this key, or None for each."""
    seats, numbers = len(game["bots"]), game.get(key)
    if numbers is None:
        return [None] * seats
    is_a_list = isinstance(numbers, list) and len(numbers) == seats
    if not is_a_list or not all(map(_is_whole, numbers)):
        raise ValueError(f"`{key}` must list a whole number for each of the {seats} seats")
    return [int(each) for each in numbers]


def _is_whole(value: Any) -> bool:
    """Whether it is a whole number. Some programs write 2 as 2.0."""
    return type(value) in (int, float) and 0 <= value < 2**31 and value == int(value)


def _error_rate(game: Export) -> float:
    rate = game.get("error_rate", ERROR_RATE)
    if not isinstance(rate, float) or not 0 < rate <= ERROR_RATE:
        raise ValueError(f"`error_rate` must be above 0 and at most {ERROR_RATE}")
    return rate


def _outcome(game: Export) -> tuple[list[str], int, int]:
    bots = game.get("bots")
    if not isinstance(bots, list) or len(bots) not in SEAT_COUNTS:
        raise ValueError("`bots` must list 2 to 4 names")
    if not all(isinstance(bot, str) for bot in bots):
        raise ValueError("each name in `bots` must be text")

    def seat(value: object, what: str) -> int:
        if isinstance(value, bool) or value not in range(len(bots)):
            raise ValueError(f"{what} must be a seat from 0 to {len(bots) - 1}, not {value!r:.40}")
        return int(cast(int, value))

    if "winner" not in game:
        raise ValueError("`winner` is missing")
    winner = NO_WINNER if game["winner"] is None else seat(game["winner"], "`winner`")
    forfeits = game.get("forfeits") or []
    if not isinstance(forfeits, list) or not all(isinstance(each, dict) for each in forfeits):
        raise ValueError('`forfeits` must be a list, such as [{"seat": 1}]')
    return bots, winner, sum({1 << seat(each.get("seat"), "a forfeit") for each in forfeits})
