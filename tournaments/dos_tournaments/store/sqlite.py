"""Connecting to SQLite."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, NullPool, create_engine, event

from dos_tournaments.store.files import onlookers_uri


def engine(file: Path) -> Engine:
    made = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": 60},
        max_overflow=-1,
        hide_parameters=True,
    )
    event.listen(made, "connect", _set_up)
    return made


def onlooker(file: Path) -> Engine:
    """An engine that leaves the files as they are."""
    uri = onlookers_uri(file)
    return create_engine(
        "sqlite://", creator=lambda: sqlite3.connect(uri, timeout=60, uri=True), poolclass=NullPool
    )


def _set_up(connection: Any, _: Any) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
