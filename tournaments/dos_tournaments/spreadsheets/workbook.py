"""Reading an Excel workbook within limits, since a small one can stand for gigabytes."""

import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any, NoReturn
from xml.parsers import expat

from dos_referee.errors import UserError
from dos_referee.limits import MIB

_MAX_UNPACKED_MIB = 10
_MAX_SHEETS = 100
_MAX_READS = 4  # Of one part. The library reads a sheet twice, and sheets have a part each.
# Over all the sheets:
_MAX_ROWS = 2**21  # With the empty ones. One sheet can have half as many.
_MAX_CELLS = 500_000  # With the empty ones before a row's last.
_MAX_CHARACTERS = 4 * MIB
# Of XML elements, over all the parts. The library makes large objects of all but the cells' own.
_OF_CELLS = frozenset(["row", "c", "v", "f", "is", "si", "t"])
_MAX_OF_EACH = 200_000
_MAX_OTHERS = 30_000
_MAX_ATTRIBUTES = 100
_MAX_NUMBER_FORMAT = 255  # Excel's own limit.


def workbook_rows(data: bytes) -> list[tuple[str, int, list[str]]]:
    """The rows of the visible sheets, each with its sheet's title and its line."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles that it would not save.
            return list(_rows(data))
    except UserError:
        raise
    except Exception:  # A damaged file can make the library raise nearly anything.
        raise UserError("it is no .xlsx workbook that can be read. Save it as CSV.") from None


def _rows(data: bytes) -> Iterator[tuple[str, int, list[str]]]:
    from openpyxl.reader.excel import ExcelReader  # Here, since it is slow to load.

    archive = _CheckedArchive(data)
    reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    reader.archive = archive
    reader.read()
    sheets: list[Any] = [each for each in reader.wb.worksheets if each.sheet_state == "visible"]
    rows = cells = characters = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs state a wrong size, and rows would then be lost.
        for line, row in enumerate(sheet.iter_rows(), 1):
            rows, cells = rows + 1, cells + len(row)
            if rows > _MAX_ROWS or cells > _MAX_CELLS:
                _refuse("too many cells")
            if row and any(texts := list(map(_as_shown, row))):
                # Any number of cells can share one long text, which is stored only once.
                if (characters := characters + sum(map(len, texts))) > _MAX_CHARACTERS:
                    _refuse("too much text")
                yield sheet.title, line, texts


def _as_shown(cell: Any) -> str:
    """The cell's text, with the leading zeros that a student's number may have as a format."""
    value = cell.value
    if type(value) in (int, float) and value % 1 == 0:
        zeros = re.fullmatch("0+", cell.number_format)
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return "" if value is None else str(value)


def _refuse(what: str) -> NoReturn:
    raise UserError(f"it has {what} for a roster. Save the roster's sheet as CSV.")


class _CheckedArchive(zipfile.ZipFile):
    """A zip that checks each part with a quick parser, before the library builds from it."""

    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self._reads = Counter[str]()
        self._elements = Counter[str]()
        if sum(part.file_size for part in self.infolist()) > _MAX_UNPACKED_MIB * MIB:
            raise UserError(f"it unpacks to more than {_MAX_UNPACKED_MIB} MiB, which is the limit.")

    def open(self, name: Any, *_: Any, **__: Any) -> IO[bytes]:
        part = self.getinfo(name)
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile  # Python unpacks the others whole, whatever size they state.
        with super().open(part) as file:
            content = file.read(part.file_size)
        self._reads[name] += 1
        if self._reads[name] > _MAX_READS:
            _refuse("too many sheets")
        if self._reads[name] == 1:
            parser = expat.ParserCreate()
            parser.StartElementHandler = self._count
            parser.StartDoctypeDeclHandler = lambda *_: _refuse("XML that is too complex")
            parser.Parse(content, True)
        return io.BytesIO(content)

    def _count(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        kind = tag if tag in _OF_CELLS or tag == "sheet" else ""
        self._elements[kind] += 1
        count = self._elements[kind]
        if kind in _OF_CELLS and count > _MAX_OF_EACH:
            _refuse("too many cells")
        if kind == "sheet" and count > _MAX_SHEETS:
            _refuse("too many sheets")
        if (
            (not kind and count > _MAX_OTHERS)
            or len(attributes) > _MAX_ATTRIBUTES
            or len(attributes.get("formatCode", "")) > _MAX_NUMBER_FORMAT
        ):
            _refuse("too much formatting")
