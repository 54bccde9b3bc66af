"""Writing a file so that neither a reader nor a kill meets half of it."""

import gzip
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from dos_referee.fresh_files import move

UNFINISHED = ".part"  # The suffix of a file that is being written, or that a kill has left.


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """Opens a file that replaces `path` if the block ends well. It is for one writer at a time."""
    unfinished = path.with_name(f".{path.name}{UNFINISHED}")
    try:
        with unfinished.open("wb") as file:
            yield file
        move(unfinished, path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_secret(path: Path, content: bytes) -> None:
    """Write a file that only its owner can read. Of two writers at once, the later one wins."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # mkstemp makes a file with a new name and mode 0600, whatever an earlier writer has left.
    descriptor, name = tempfile.mkstemp(UNFINISHED, f".{path.name}.", path.parent)
    unfinished = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)  # A secret cannot be made again, so it must outlast a power cut.
        move(unfinished, path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_export(lines: Iterable[str], path: Path | None) -> None:
    """Writes the lines to a file, which may be a .gz, or with no path to standard output."""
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
