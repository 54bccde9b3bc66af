"""SQLite keeps deleted rows in its free space and its write-ahead log. This removes them."""

import sqlite3
from contextlib import closing
from pathlib import Path

from dos_referee.errors import HostFault
from dos_tournaments.store.database import Database


def rewrite(database: Database) -> None:
    """Writes the file anew. `secure_delete` would leave the copies that rebalancing makes."""
    _run(database, "VACUUM", patience=60)


def empty_log(database: Database) -> bool:
    """Empties the log. False while a reader needs it, as waiting would hold up every writer."""
    busy, *_ = _run(database, "PRAGMA wal_checkpoint(TRUNCATE)", patience=0.1) or [False]
    return not busy


def _run(database: Database, statement: str, patience: float) -> tuple[int, ...] | None:
    if not isinstance(file := database.place, Path):
        return None
    try:
        # Our writers wait for this lock as long as it takes, but for SQLite's only a minute.
        with database.write(), closing(sqlite3.connect(file, timeout=patience)) as connection:
            row: tuple[int, ...] | None = connection.execute(statement).fetchone()
            return row
    except sqlite3.Error as error:
        raise HostFault(f"The database could not be rewritten: {error}.") from error
