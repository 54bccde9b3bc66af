"""Reading the rows of a CSV file or an Excel workbook, as text."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dos_referee.errors import UserError
from dos_referee.limits import MIB
from dos_referee.text import encoding_of, folded
from dos_tournaments.spreadsheets.workbook import workbook_rows

_MAX_CELLS = 500_000
_MAX_COLUMNS = 2_000
_MAX_ROWS = 20_000
_WORDS_SHOWN = 5


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet(NamedTuple):
    readings: list[list[Row]]  # Text has one for each separator that it may use.
    guessed_words: Sequence[str] = ()  # If its encoding is a guess, some that depend on it.


def read_sheet(
    path: Path, encoding: str, title: str, has_headings: Callable[[list[Row]], bool]
) -> Sheet:
    """Reads the rows that are not empty.

    In a workbook, it takes the sheet with this title, or the one with headings.
    """
    with path.open("rb") as file:
        data = file.read(MIB + 1)
    if len(data) > MIB:
        raise UserError("it is larger than 1 MiB, which is the limit.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return Sheet([_workbook_rows(data, title, has_headings)])
    codec = encoding or encoding_of(data)
    text = _text_of(data, codec).rstrip("\x1a")
    is_guessed = not (encoding or codec.lower().startswith("utf"))
    try:
        readings = [_text_rows(text, separator) for separator in ",;\t|"]
    except csv.Error as error:
        raise UserError(f"{error}.") from None
    return Sheet(readings, _words_beyond_ascii(text) if is_guessed else ())


def check_cells(count: int) -> None:
    if count > _MAX_CELLS:
        raise UserError(f"it has more than {_MAX_CELLS:,} cells, which is the limit.")


def _words_beyond_ascii(text: str) -> list[str]:
    words = dict.fromkeys(re.findall(r'[^\s,;|"]+', text))
    return list(islice((f"{word!r:.40}" for word in words if not word.isascii()), _WORDS_SHOWN))


def _text_of(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise UserError(f"there is no encoding {encoding!r:.40}. Try cp1250.") from None
    except UnicodeError:
        raise UserError(
            f"it is not in {encoding}. Save it as CSV UTF-8, or name its encoding with --encoding."
        ) from None


def _text_rows(text: str, separator: str) -> list[Row]:
    lines = io.StringIO(text + "\n\n", newline=None)  # It takes any line end.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, before, last = [], Row(0, []), Row(0, [])
    for cells in reader:
        before, last = last, _row(reader.line_num, cells)
        if _has_content(last):
            rows.append(last)
            _check_rows(rows)
    if last.cells and text.count('"') % 2:  # A cell swallowed the empty line that we added.
        raise UserError(f"line {before.line + 1} opens a quote that is never closed.")
    return rows


def _row(line: int, cells: list[str]) -> Row:
    if any(cells[_MAX_COLUMNS:]):
        raise UserError(f"line {line} has more than {_MAX_COLUMNS:,} cells, which is the limit.")
    return Row(line, [" ".join(cell.split()) for cell in cells[:_MAX_COLUMNS]])


def _check_rows(rows: list[Row]) -> None:
    if len(rows) > _MAX_ROWS:
        raise UserError(f"it has more than {_MAX_ROWS:,} rows, which is the limit.")


def _has_content(row: Row) -> bool:
    return any(row.cells) and not row.cells[0].startswith(("# ", "```", "sep="))


def _workbook_rows(
    data: bytes, wanted: str, has_headings: Callable[[list[Row]], bool]
) -> list[Row]:
    sheets: dict[str, list[Row]] = {}
    for title, line, cells in workbook_rows(data):
        if _has_content(row := _row(line, cells)):
            sheets.setdefault(title, []).append(row)
            _check_rows(sheets[title])
    chosen = [rows for title, rows in sheets.items() if folded(wanted) in ("", folded(title))]
    if len(chosen) > 1:
        chosen = list(filter(has_headings, chosen))
    if len(chosen) != 1 and sheets:
        titles = ", ".join(map(repr, sheets))
        raise UserError(f"its sheets are {titles:.300}. Name one of them with --sheet.")
    return chosen[0] if chosen else []
