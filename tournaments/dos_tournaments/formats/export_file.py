"""Writing an export file, whole or not at all."""

import gzip
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from dos_tournaments.formats.whole_files import whole_file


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
