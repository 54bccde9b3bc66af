"""Windows reports a pipe whose reader has gone as "Invalid argument"."""

import errno
import io
import os
import stat
import sys
from typing import Any


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, "The reader has gone") from None
            raise


def notice_closed_pipes() -> None:
    """Makes standard output raise BrokenPipeError, as it does on other systems."""
    if sys.stdout is sys.__stdout__ is not None and stat.S_ISFIFO(os.fstat(1).st_mode):
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(_Pipe(1, "w", closefd=False)))
