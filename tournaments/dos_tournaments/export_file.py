"""Export files: written whole or not at all, and read as people keep them, a line at a time."""

import codecs
import gzip
import io
import json
import lzma
import sys
import zlib
from array import array
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from dos_referee.errors import UserError
from dos_referee.limits import MIB
from dos_referee.records.export import Export
from dos_referee.rules.settings import SEAT_COUNTS
from dos_referee.text import folded, tidy
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.whole_files import whole_file

_LONGEST_LINE = 256 * MIB
_MAX_BOTS = 2_000


def write_export(lines: Iterable[str], path: Path | None) -> None:
    """With no path, to standard output."""
    if path is None:
        sys.stdout.writelines(f"{line}\n" for line in lines)
        return
    # A link, a pipe or a device must stay what it is.
    special = path.is_symlink() or (path.exists() and not path.is_file())
    with (
        path.open("wb") if special else whole_file(path) as file,
        gzip.GzipFile(path, "wb", 6, file) if path.suffix == ".gz" else nullcontext(file) as output,
    ):
        for line in lines:
            output.write(f"{line}\n".encode())


def read_export(path: Path) -> Iterator[tuple[int, Export]]:
    """Each game, with the number of its line. The path `-` is standard input."""
    number = 0
    with ExitStack() as stack:
        try:
            lines = _open_text(path, stack)
            while line := lines.readline(_LONGEST_LINE):
                number += 1
                # A mark can also stand inside a file that was joined from several.
                if line := line.lstrip("\ufeff").strip().strip("\x1a"):
                    line.encode()
                    yield number, _parse(line)
        except UnicodeError:
            raise UserError(f"{path}, line {number or 1}: this is not UTF-8 text.") from None
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}.") from None
        except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError):
            raise UserError(f"{path} is damaged or cut short after line {number}.") from None


def _open_text(path: Path, stack: ExitStack) -> IO[str]:
    file: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
    if file.peek(2).startswith(b"\x1f\x8b"):
        file = gzip.GzipFile(fileobj=file)
    elif file.peek(6).startswith(b"\xfd7zXZ"):
        file = stack.enter_context(lzma.open(file))  # noqa: SIM115
    utf16 = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return io.TextIOWrapper(file, "utf-16" if utf16 else "utf-8", errors="surrogateescape")


def _parse(line: str) -> Export:
    try:
        game = json.loads(line)
    except (ValueError, RecursionError):
        raise ValueError(
            "this is not a line of JSON. An export has one whole game to a line"
        ) from None
    if not isinstance(game, dict):
        raise ValueError("this is not a JSON object. An export has one game to a line")
    return cast(Export, game)


class _Names(dict[str, int]):
    """Each spelling's bot. Spaces and the form of accents make no difference."""

    def __init__(self) -> None:
        self.bots: list[str] = []
        self._by_folded_name: dict[str, int] = {}

    def __missing__(self, spelling: str) -> int:
        name = tidy(spelling)
        if not name.isprintable():
            raise ValueError(f"the name {name!r:.60} is not plain text")
        bot = self._by_folded_name.setdefault(folded(name), len(self.bots))
        if bot == _MAX_BOTS:
            raise ValueError(f"there are more than {_MAX_BOTS:,} bots, which is the limit")
        if bot == len(self.bots):
            self.bots.append(name)
        elif self.bots[bot] != name:
            raise ValueError(f"is {name!r} the same bot as {self.bots[bot]!r}? Spell each one way")
        self[spelling] = bot
        return bot


def read_outcomes(path: Path) -> Outcomes:
    names = _Names()
    deals: dict[object, int] = {}
    kinds: dict[str, object] = {}
    columns = array("i")
    for number, game in read_export(path):
        try:
            bots, winner, forfeited = _outcome(game)
            for what, value in [("seat count", len(bots)), ("edition", game.get("edition"))]:
                if value is not None and kinds.setdefault(what, value) != value:
                    raise ValueError(
                        f"the {what} changes from {kinds[what]} to {value}. Rate each on its own"
                    )
            seats = [names[bot] for bot in bots]
            if len(set(seats)) < len(seats):
                raise ValueError("`bots` has the same name twice")
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}.") from None
        shared = game.get("deal")
        deal = deals.setdefault(number if shared is None else str(shared), len(deals))
        columns.extend([number, winner, deal, forfeited, *seats])
    if not columns:
        raise UserError(f"{path} holds no games.")
    table = np.frombuffer(columns, np.int32).reshape(-1, 4 + len(bots))
    return Outcomes(names.bots, table[:, 0], table[:, 4:], table[:, 1], table[:, 2], table[:, 3])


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
