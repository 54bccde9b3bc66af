"""Connecting to PostgreSQL."""

from typing import Any

from sqlalchemy import Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from dos_referee.commands_to_type import installing
from dos_referee.errors import UserError
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.store.address import Address

try:
    import psycopg
    from psycopg.errors import InsufficientPrivilege, InvalidSchemaName, LockNotAvailable
    from psycopg.types.string import StrDumperUnknown
except ImportError:
    raise UserError(
        f"PostgreSQL needs psycopg. Install it: {installing('psycopg[binary]')}"
    ) from None

_READERS = 20  # Calls have far more threads, but PostgreSQL allows 100 connections by default.
_WRITERS_LOCK = int.from_bytes(b"dosarena")
# Without these, a machine that vanished would be waited for, at either end, for hours.
_CLIENT_TIMEOUTS = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
_SERVER_TIMEOUTS = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5"


def reader(address: Address) -> Engine:
    return _engine(address, _READERS)


def writer(address: Address) -> Engine:
    """One connection, which holds a lock while it lasts. So only one process can ever write."""

    def take_the_lock(connection: psycopg.Connection[Any], _: Any) -> None:
        connection.execute(_SERVER_TIMEOUTS)
        connection.execute("SET LOCAL lock_timeout = '1s'")  # The last holder may be just leaving.
        try:
            connection.execute("SELECT pg_advisory_lock(%s)", [_WRITERS_LOCK])
        except LockNotAvailable:
            connection.close()
            raise DatabaseDown(
                f"Another `dos run` or `dos serve` is using {address}. Stop it first."
            ) from None
        connection.commit()

    made = _engine(address, 1)
    event.listen(made, "connect", take_the_lock)
    return made


def explained(error: DBAPIError, address: Address) -> Exception | None:
    """Explains the failures that only PostgreSQL has. None for any other."""
    cause = str(error.orig).partition("\n")[0].rstrip(".")
    if isinstance(error.orig, InsufficientPrivilege | InvalidSchemaName):
        return UserError(f"{address} says: {cause}. Make this user the database's owner.")
    if error.connection_invalidated or (error.statement is None and not _has_code(error)):
        return DatabaseDown(f"The database {address} cannot be reached: {cause}.")
    return None


def _has_code(error: DBAPIError) -> bool:
    """A failure to connect has none."""
    return bool(getattr(error.orig, "sqlstate", None))


def _engine(address: Address, connections: int) -> Engine:
    defaults = {key: n for key, n in _CLIENT_TIMEOUTS.items() if key not in address.url.query}
    made = create_engine(
        address.url,
        connect_args=defaults | {"client_encoding": "utf8"},
        pool_size=connections,
        max_overflow=0,
        pool_pre_ping=True,  # After a restart, no call fails for being given a dead connection.
        hide_parameters=True,
    )

    @event.listens_for(made, "connect")
    def set_up(connection: psycopg.Connection[Any], _: Any) -> None:
        connection.adapters.register_dumper(str, _TextWithoutNul)
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            connection.close()
            raise UserError(
                f"{address} is in {encoding}, which cannot hold every name. "
                "Make it with: createdb --encoding UTF8 --template template0"
            )
        # For games newer than its statistics, it would fetch and sort them all for each page.
        connection.execute("SET enable_bitmapscan = off")
        connection.commit()

    return made


class _TextWithoutNul(StrDumperUnknown):
    """PostgreSQL cannot store it, and anyone can send it."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))
