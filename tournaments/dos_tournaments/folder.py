"""The data folder: the database, the bundles and their builds."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from dos_referee.errors import UserError
from dos_tournaments.errors import NotFound
from dos_tournaments.store.address import Address
from dos_tournaments.store.database import Database
from dos_tournaments.store.files import DATABASE, STANDINGS
from dos_tournaments.store.postgres_link import PostgresLink

if TYPE_CHECKING:
    from dos_referee.bundles.store import BundleStore

CERTIFICATE = "certificate.pem"
LAST_BACKUP = "last-backup"  # An empty file, which each backup touches.


@dataclass(frozen=True)
class DataFolder:
    path: Path
    database: Database

    @cached_property
    def bundle_store(self) -> "BundleStore":
        from dos_referee.bundles.store import BundleStore  # It needs trio, and readers do not.

        return BundleStore(self.path)


@contextmanager
def open_folder(path: Path, *, playing: bool, url: str | None = None) -> Iterator[DataFolder]:
    """Any number of commands may read a folder, while at most one is `playing` in it.

    `url` names a PostgreSQL database, which the folder then remembers.
    """
    path = path.resolve()
    link = PostgresLink.of(path)
    address = Address(url) if url else link.address
    with ExitStack() as stack:
        database = stack.enter_context(
            closing(Database(address or path / DATABASE, path / STANDINGS))
        )
        _check(link, database, playing)  # Before anything is touched.
        if playing:
            stack.enter_context(folder_to_itself(path))
            if (
                PostgresLink.of(path).address != link.address
            ):  # While this command waited for the lock.
                raise UserError(f"Another command has just given {path} a database. Try again.")
            if not address:
                (path / DATABASE).touch(mode=0o600)  # It holds the secrets of running tournaments.
        with FileLock(path / "migrating.lock"):
            database.migrate(path)
        folder = DataFolder(path, database)
        if playing:
            if address:
                with database.write() as session:  # From here on, no other process can write.
                    _check(link, database, playing)
                    link.offer_key(session)
                link.remember(address)
            folder.bundle_store.sweep()
        yield folder


@contextmanager
def folder_to_itself(path: Path) -> Iterator[None]:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path / "playing.lock", timeout=1))
        except Timeout:
            raise UserError(
                f"Another `dos run`, `dos league` or `dos serve` is using {path}. Wait for it, or "
                "give this one its own folder with --data."
            ) from None
        yield


def _check(link: PostgresLink, database: Database, playing: bool) -> None:
    path, has_sqlite = link.folder, (link.folder / DATABASE).is_file()
    if isinstance(database.place, Address):
        if has_sqlite:
            raise UserError(
                f"{path} has its data in SQLite. Leave out --database and DOS_DATABASE, or move "
                "it: `dos backup`, and then `dos restore --database` into a new folder."
            )
        link.check(database)
    elif has_sqlite:
        database.revision()
    elif not playing:
        raise NotFound(f"{path} holds no tournaments. Play one with `dos run`, or give --data.")
