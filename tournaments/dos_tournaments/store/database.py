"""Opening the database, bringing its schema up to date, and transactions."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from sqlalchemy import Connection, Engine, event, exc, inspect, text
from sqlalchemy.orm import ORMExecuteState
from sqlmodel import Session, SQLModel

from dos_referee.errors import HostFault, UserError
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.store import models, sqlite  # noqa: F401 (the models make the schema)
from dos_tournaments.store.address import Address
from dos_tournaments.store.read_limiter import ReadLimiter

MIGRATIONS = Path(__file__).parent / "migrations"
_REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


@dataclass
class Changes:
    """What one transaction wrote. A table is given as its model."""

    tables: set[type] = field(default_factory=set)


class _WritingSession(Session):
    changes: Changes


@event.listens_for(_WritingSession, "after_flush")
def _note_objects(session: _WritingSession, _: object) -> None:
    session.changes.tables.update(map(type, [*session.new, *session.dirty, *session.deleted]))


@event.listens_for(_WritingSession, "do_orm_execute")
def _note_statement(state: ORMExecuteState) -> None:
    if (state.is_insert or state.is_update or state.is_delete) and state.bind_mapper:
        cast(_WritingSession, state.session).changes.tables.add(state.bind_mapper.class_)


class Database:
    def __init__(self, place: Path | Address, standings_folder: Path | None = None) -> None:
        """A SQLite file, or a PostgreSQL database. Nothing is opened yet."""
        self.place = place
        self.standings_folder = standings_folder  # Where its readers share their cache.
        if isinstance(place, Path):
            self.engine = self._writer = sqlite.engine(place)
        else:
            from dos_tournaments.store import postgresql  # Its driver is an extra.

            self.engine, self._writer = postgresql.reader(place), postgresql.writer(place)
        self._reading: Engine | Connection = self.engine
        # One process writes. With this lock, what a transaction has read stays true until it ends.
        self._writing = threading.Lock()
        # A read of PostgreSQL mostly waits for another process, without the GIL.
        self._read_limiter = ReadLimiter(at_once=2 if isinstance(place, Path) else 6)
        self._listeners: list[Callable[[Changes], None]] = []

    def revision(self) -> str | None:
        """The schema's revision, or None if empty. It refuses foreign data, and changes nothing."""
        place = self.place
        engine = sqlite.onlooker(place) if isinstance(place, Path) else self.engine
        with self._host_faults(), engine.connect() as connection:
            if not (tables := inspect(connection).get_table_names()):
                return None
            stored = ""
            if "alembic_version" in tables:
                stored = connection.scalar(text("SELECT version_num FROM alembic_version")) or ""
        if stored in _REVISIONS:
            return stored
        if len(stored) == 4 and stored.isdecimal():
            raise UserError("This data was written by a newer release of DOS Arena. Upgrade it.")
        raise UserError(f"{place} holds another program's tables. Give an empty database.")

    def migrate(self, folder: Path | None = None) -> None:
        """Brings the data up to date, and with it the builds of its data `folder`."""
        revision = self.revision()
        if revision is None and isinstance(self.place, Path):
            self._create()
        elif revision != _REVISIONS[-1]:
            self.run_migrations(folder)

    def _create(self) -> None:
        """The schema that the migrations would give, without the time that Alembic takes."""
        with self._host_faults(), self._writer.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # So that a kill leaves no half.
            SQLModel.metadata.create_all(connection, checkfirst=False)
            connection.exec_driver_sql(
                "CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL, "
                "CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num))"
            )
            connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (_REVISIONS[-1],))

    def run_migrations(self, folder: Path | None = None) -> None:
        from alembic import command, config  # Slow to import, and seldom needed.

        with self._host_faults(), self._writer.begin() as connection:
            if isinstance(self.place, Path):
                # Python's sqlite3 opens no transaction for DDL: a kill would leave half a schema.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            settings = config.Config(attributes={"connection": connection, "folder": folder})
            settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(settings, "head")

    @contextmanager
    def read(self) -> Iterator[Session]:
        session = Session(self._reading, expire_on_commit=False)
        with self._read_limiter.take(), self._host_faults(), session:
            yield session

    @contextmanager
    def snapshot(self) -> Iterator["Database"]:
        """A copy for one thread, which shows the moment of its first read whatever is written."""
        if self._reading is not self.engine:
            yield self
            return
        # The turn comes first, or those who queue for one would hold all the pool's connections.
        with self._read_limiter.take(), self._host_faults(), self.engine.connect() as connection:
            if isinstance(self.place, Path):
                connection.exec_driver_sql("BEGIN")  # Python's sqlite3 opens none for reading.
            else:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            moment = copy(self)
            moment._reading = connection
            yield moment

    def let_others_read(self) -> None:
        """Call this within a read that is about to wait for long, such as for a rating."""
        self._read_limiter.let_lapse()

    @contextmanager
    def write(self, *, announce: bool = True) -> Iterator[Session]:
        """A transaction. Only the routine writes of play, which need no action, go unannounced."""
        session = _WritingSession(self._writer, expire_on_commit=False)
        session.changes = Changes()
        with self._writing, self._read_limiter.take(ahead=True), self._host_faults(), session:
            yield session
            session.commit()
        if announce and session.changes.tables:
            for listener in self._listeners.copy():  # Another thread may remove one meanwhile.
                listener(session.changes)

    @contextmanager
    def announcing(self, listener: Callable[[Changes], None]) -> Iterator[None]:
        """Meanwhile it hears of every write that changes something, once that is committed."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def close(self) -> None:
        self.engine.dispose()
        self._writer.dispose()

    @contextmanager
    def _host_faults(self) -> Iterator[None]:
        try:
            yield
        except exc.TimeoutError:
            raise DatabaseDown("All connections to the database are busy.") from None
        except exc.DBAPIError as error:
            if isinstance(self.place, Address):
                from dos_tournaments.store import postgresql

                if explained := postgresql.explained(error, self.place):
                    raise explained from error
            if isinstance(error, exc.IntegrityError | exc.ProgrammingError | exc.InterfaceError):
                raise  # Our own mistake, not the machine's.
            raise HostFault(f"The database failed: {error.orig}.") from error
