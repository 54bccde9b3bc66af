"""Where a data folder keeps its store, and how SQLite names that file. It needs no SQLAlchemy."""

import os
import re
from pathlib import Path, PurePath
from urllib.parse import quote

DATABASE = "arena.sqlite"
STANDINGS = "standings"


def onlookers_uri(file: Path) -> str:
    """Opens the database in a way that leaves its files as they are.

    On closing, a writer would fold in the log that a killed process left. Where there is no log,
    a read-only connection would leave an empty one behind.
    """
    mode = "ro" if Path(f"{file}-wal").exists() else "rw"
    return f"{uri_of(file.resolve())}?mode={mode}"


def uri_of(file: PurePath) -> str:
    """SQLite refuses a URI that names a host, so that of a network drive goes into the path."""
    return "file://" + quote(os.fsencode(re.sub("^(?!/)", "/", file.as_posix())), safe="/:")
