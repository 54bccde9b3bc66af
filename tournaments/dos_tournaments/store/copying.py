"""Copying all that one database holds into an empty one, whatever the kind of each."""

from sqlalchemy import Connection, Table, func, insert, select, text
from sqlmodel import SQLModel

from dos_tournaments.store.models import Folder

_PAGE = 200  # A row may hold a whole log.


def copy_rows(source: Connection, target: Connection) -> None:
    for table in SQLModel.metadata.sorted_tables:
        if table.name == Folder.__tablename__:  # The copy will have a folder of its own.
            continue
        with source.execute(select(table).execution_options(yield_per=_PAGE)) as rows:
            for page in rows.mappings().partitions():
                target.execute(insert(table), list(map(dict, page)))
        # The last ids may have been erased, and even so must never be given again.
        if table.kwargs.get("sqlite_autoincrement") and (last := _last_id(source, table)):
            _set_last_id(target, table, last)
    if target.dialect.name == "postgresql":  # Or it would plan for empty tables at first.
        names = map(target.dialect.identifier_preparer.quote, SQLModel.metadata.tables)
        target.exec_driver_sql(f"ANALYZE {', '.join(names)}")


def _last_id(connection: Connection, table: Table) -> int | None:
    query = (
        "SELECT seq FROM sqlite_sequence WHERE name = :name"
        if connection.dialect.name == "sqlite"
        else "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))"
    )
    last: int | None = connection.scalar(text(query), {"name": table.name})
    return last


def _set_last_id(connection: Connection, table: Table, last: int) -> None:
    if connection.dialect.name == "sqlite":
        values = {"name": table.name, "last": last}
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    else:
        connection.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))
