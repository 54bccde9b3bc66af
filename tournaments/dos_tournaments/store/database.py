"""Opening the database, bringing its schema up to date, and transactions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, event, inspect, text
from sqlalchemy.exc import DatabaseError, IntegrityError, ProgrammingError
from sqlmodel import Session, create_engine

from dos_referee.errors import HostFault, UserError

MIGRATIONS = Path(__file__).parent / "migrations"
_REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


class Database:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.engine = create_engine(
            URL.create("sqlite", database=str(file)), connect_args={"timeout": 60}, max_overflow=-1
        )
        event.listen(self.engine, "connect", _set_up_sqlite)
        self._reading: Engine | Connection = self.engine
        # One process writes. With this lock, what a transaction has read stays true until it ends.
        self._writing = threading.Lock()

    def migrate(self) -> None:
        with _host_faults(), self.engine.begin() as connection:
            if _is_current(connection):
                return
            from alembic import command, config  # Slow to import, and seldom needed.

            # Python's sqlite3 opens no transaction for DDL, so a kill would leave half a schema.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(settings, "head")

    @contextmanager
    def read(self) -> Iterator[Session]:
        with _host_faults(), Session(self._reading, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def snapshot(self) -> Iterator["Database"]:
        """For one thread to read from. It shows one moment, whatever is written meanwhile."""
        if self._reading is not self.engine:
            yield self
            return
        with _host_faults(), self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")  # Python's sqlite3 opens none for reading.
            frozen = copy(self)
            frozen._reading = connection
            yield frozen

    @contextmanager
    def write(self) -> Iterator[Session]:
        with self._writing, self.read() as session:
            yield session
            session.commit()

    def close(self) -> None:
        self.engine.dispose()


def _set_up_sqlite(connection: Any, _: Any) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision not in (None, *_REVISIONS):
        raise UserError("This data was written by a newer release of DOS Arena. Upgrade it.")
    return bool(revision == _REVISIONS[-1])


@contextmanager
def _host_faults() -> Iterator[None]:
    try:
        yield
    except (IntegrityError, ProgrammingError):
        raise  # Our own mistake, not the machine's.
    except DatabaseError as error:
        raise HostFault(f"The database failed: {error.orig}.") from error
