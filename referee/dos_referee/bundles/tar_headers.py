"""Checking a tar's extension headers before tarfile parses them.

Before Python 3.11.10, it takes quadratic time and memory over a long number, or over records
that overlap. It also keeps all of a sparse file's map, however long.
"""

import re

from dos_referee.errors import UserError

SPARSE = "The archive has a sparse file. Make it again without tar's --sparse."
_RECORD_START = re.compile(rb"(\d{1,8}) ([^=\n]{1,1000})=")
_LONG_NUMBER = re.compile(rb"(?<!\d)\d{100}")


def check_pax_records(content: bytes) -> None:
    """Checks records of the form `LENGTH KEY=VALUE`. Raises ValueError for a damaged one."""
    content = content.rstrip(b"\0")
    if _LONG_NUMBER.search(content):
        raise ValueError("a header has a number of 100 digits or more")
    start = 0
    while start < len(content):
        record = _RECORD_START.match(content, start)
        end = start + int(record[1]) if record else start
        if not record or end <= record.end() or content[end - 1 : end] != b"\n":
            raise ValueError("a header is malformed")
        if record[2].startswith(b"GNU.sparse."):
            raise UserError(SPARSE)
        start = end
