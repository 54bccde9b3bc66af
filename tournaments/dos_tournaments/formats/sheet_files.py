"""Reading the rows of a CSV file or an Excel workbook, as text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from dos_referee.errors import UserError
from dos_referee.limits import MIB
from dos_referee.text import encoding_of, folded

_MAX_UNPACKED_MIB = 10
_MAX_CELLS = 500_000
_MAX_ROWS = 2**20  # Excel's own limit.


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet(NamedTuple):
    readings: list[list[Row]]  # Text has one for each separator that it may use.
    is_guessed: bool = False  # Whether its encoding is.


def read_sheet(
    path: Path, encoding: str, title: str, has_headings: Callable[[list[Row]], bool]
) -> Sheet:
    """Without its empty rows. Of a workbook's sheets, the titled one, or the one with headings."""
    with path.open("rb") as file:
        data = file.read(MIB + 1)
    if len(data) > MIB:
        raise UserError("it is larger than 1 MiB, which is the limit.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return Sheet([_workbook_rows(data, title, has_headings)])
    found = encoding or encoding_of(data)
    text = _text_of(data, found).rstrip("\x1a")
    is_guessed = not (encoding or found.lower().startswith("utf") or data.isascii())
    try:
        return Sheet([_text_rows(text, separator) for separator in ",;\t|"], is_guessed)
    except csv.Error as error:
        raise UserError(f"{error}.") from None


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
    rows = [Row(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader]
    if rows[-1].cells and text.count('"') % 2:  # A cell swallowed the empty line that we added.
        line = rows[-2].line + 1 if rows[1:] else 1
        raise UserError(f"line {line} opens a quote that is never closed.")
    return [row for row in rows if _has_content(row)]


def _has_content(row: Row) -> bool:
    return any(row.cells) and not row.cells[0].startswith(("# ", "```", "sep="))


def _workbook_rows(
    data: bytes, wanted: str, has_headings: Callable[[list[Row]], bool]
) -> list[Row]:
    try:
        sheets = _sheets_of(data)
    except UserError:
        raise
    except Exception:  # A damaged file can make the library raise nearly anything.
        raise UserError("it is no .xlsx workbook that can be read. Save it as CSV.") from None
    chosen = [rows for title, rows in sheets.items() if folded(wanted) in ("", folded(title))]
    if chosen[1:]:
        chosen = list(filter(has_headings, chosen))
    if len(chosen) != 1 and sheets:
        titles = ", ".join(map(repr, sheets))
        raise UserError(f"its sheets are {titles:.300}. Name one of them with --sheet.")
    return chosen[0] if chosen else []


def _sheets_of(data: bytes) -> dict[str, list[Row]]:
    """Those that are visible and not empty, by their titles."""
    import openpyxl  # Here, since it is slow to load.

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_MIB * MIB:
            raise UserError(f"it unpacks to more than {_MAX_UNPACKED_MIB} MiB, which is the limit.")
    with warnings.catch_warnings(action="ignore"):  # They are about styles that it would not save.
        workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        return {sheet.title: rows for sheet in visible if (rows := _sheet_rows(sheet))}


def _sheet_rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # Some programs state a wrong size, and rows would then be lost.
    rows, size = [], 0
    for line, cells in enumerate(sheet.iter_rows(), 1):
        size += len(cells)
        if size > _MAX_CELLS or line > _MAX_ROWS:
            raise UserError(f"a sheet has more than {_MAX_CELLS:,} cells, which is the limit.")
        if cells and _has_content(row := Row(line, list(map(_as_shown, cells)))):
            rows.append(row)
    return rows


def _as_shown(cell: Any) -> str:
    """A student's number is often stored as a number, and its leading zeros as a format."""
    value = cell.value
    if type(value) in (int, float) and value % 1 == 0:
        zeros = re.fullmatch("0+", cell.number_format)
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return "" if value is None else " ".join(str(value).split())
