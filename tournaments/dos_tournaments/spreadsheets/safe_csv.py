"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # Without the mark, Excel garbles accents.
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows({key: _inert(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """Puts a quote before text that a spreadsheet would run, also after a semicolon."""
    return re.sub(r"(^|;)(?=\s*[=+\-@])", r"\1'", value) if isinstance(value, str) else value
