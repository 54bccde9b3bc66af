"""Small workbooks that stand for far more than a roster."""

import io
import zipfile

import pytest

from dos_referee.errors import UserError
from dos_tournaments.spreadsheets import workbook
from dos_tournaments.spreadsheets.workbook import workbook_rows

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
LINKS = f"{SCHEMAS}/officeDocument/2006/relationships"
TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
SHARED = '<row><c t="s"><v>0</v></c></row>'


def packed(rows=SHARED, text="Owls", sheets=1, styles="", doctype="", method=zipfile.ZIP_DEFLATED):
    """All its sheets have the same part."""
    listed = "".join(f'<sheet name="{n}" sheetId="{n + 1}" r:id="a"/>' for n in range(sheets))
    parts = {
        "[Content_Types].xml": (
            f'<Types><Override PartName="/book.xml" ContentType="{TYPE}.sheet.main+xml"/>'
            f'<Override PartName="/texts.xml" ContentType="{TYPE}.sharedStrings+xml"/></Types>'
        ),
        "book.xml": f'<workbook {MAIN} xmlns:r="{LINKS}"><sheets>{listed}</sheets></workbook>',
        "_rels/book.xml.rels": (
            f'<Relationships><Relationship Id="a" Type="{LINKS}/worksheet" Target="/sheet.xml"/>'
            "</Relationships>"
        ),
        "sheet.xml": f"<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>",
        "texts.xml": f"{doctype}<sst {MAIN}><si><t>{text}</t></si></sst>",
        "xl/styles.xml": f"<styleSheet {MAIN}>{styles}</styleSheet>",
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_cells_can_share_a_text():
    assert workbook_rows(packed(SHARED * 2)) == [("0", 1, ["Owls"]), ("0", 2, ["Owls"])]


EXCESSES = {
    "a long shared text": ({"text": "x" * 500_000, "rows": SHARED * 10}, "too much text"),
    "sheets": ({"sheets": 101}, "too many sheets"),
    "sheets of one part": ({"sheets": 5}, "too many sheets"),
    "a wide row": ({"rows": f"<row>{'<c/>' * 1001}</row>"}, "too many cells"),
    "far cells": ({"rows": '<row><c r="XFD1"/></row>' * 40}, "too many cells"),
    "a far row": ({"rows": '<row r="2000000000"/>'}, "too many cells"),
    "styles": ({"styles": f"<cellXfs>{'<xf/>' * 30_000}</cellXfs>"}, "too much formatting"),
    "a long format": ({"styles": f'<numFmt formatCode="{"[" * 256}"/>'}, "too much formatting"),
    "entities": ({"doctype": '<!DOCTYPE a [<!ENTITY a "x">]>', "text": "&a;"}, "too complex"),
    "bzip2": ({"method": zipfile.ZIP_BZIP2}, "no .xlsx workbook"),
    "a large part": ({"text": " " * (11 << 20)}, "more than 10 MiB"),
}


@pytest.mark.parametrize("excess", EXCESSES)
def test_it_is_refused(excess, monkeypatch):
    for limit in ("_MAX_OF_EACH", "_MAX_ROWS"):
        monkeypatch.setattr(workbook, limit, 1000)
    parts, complaint = EXCESSES[excess]
    with pytest.raises(UserError, match=complaint):
        workbook_rows(packed(**parts))
