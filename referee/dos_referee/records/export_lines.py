"""Reading an export file as people keep it, a line at a time."""

import gzip
import io
import json
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, cast

from dos_referee.errors import UserError
from dos_referee.limits import MIB
from dos_referee.records.export import Export
from dos_referee.text import encoding_of

_LONGEST_LINE = 32 * MIB  # A game to the highest target has about 12 MiB.
_MOST_PACKED = 50  # Games pack to about a sixth of their size.
_MOST_BLANK_LINES = 10_000
_SAMPLE = 4096


def read_export(path: Path) -> Iterator[tuple[int, Export]]:
    """Yields each game, with the number of its line. The path `-` is standard input."""
    number = last_filled = 0
    with ExitStack() as stack:
        try:
            lines = _open_text(path, stack)
            while line := lines.readline(MIB):
                number += 1
                if len(line) == MIB:
                    line = _long_line(line, lines)
                # A mark can also stand inside a file that was joined from several.
                if line := line.lstrip("\ufeff").strip().strip("\x1a"):
                    line.encode()
                    last_filled = number
                    yield number, _parse(line)
                elif number - last_filled > _MOST_BLANK_LINES:
                    raise ValueError(f"there are over {_MOST_BLANK_LINES:,} blank lines in a row")
        except UnicodeError:
            raise UserError(f"{path}, line {number or 1}: this is not UTF-8 text.") from None
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}.") from None
        except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError):
            raise UserError(f"{path} is damaged or cut short after line {number}.") from None


def _long_line(start: str, lines: IO[str]) -> str:
    """Reads on to the line's end, unless it is a gzip bomb: gigabytes of one pattern."""
    pieces = [start]
    while len(piece := pieces[-1]) == MIB and not piece.endswith("\n"):
        packed = zlib.compress(piece.encode(errors="replace"), 1)
        if len(pieces) * MIB >= _LONGEST_LINE or len(packed) * _MOST_PACKED < MIB:
            raise ValueError("this is too long for a game. An export has one game to a line")
        pieces.append(lines.readline(MIB))
    return "".join(pieces)


def _open_text(path: Path, stack: ExitStack) -> IO[str]:
    file: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
    if file.peek(2).startswith(b"\x1f\x8b"):
        file = gzip.GzipFile(fileobj=file)
    elif file.peek(6).startswith(b"\xfd7zXZ"):
        file = stack.enter_context(lzma.open(file))  # noqa: SIM115
    # Only the start is seen, which is too little to tell Windows-1252 from UTF-8.
    encoding = encoding_of(file.peek(_SAMPLE)[:_SAMPLE], otherwise="utf-8")
    return io.TextIOWrapper(file, encoding, errors="surrogateescape")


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
