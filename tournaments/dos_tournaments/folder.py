"""The data folder: the database, the bundles and their builds."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from dos_referee.bundles.shelf import Shelf
from dos_referee.errors import UserError
from dos_tournaments.errors import NotFound
from dos_tournaments.store.database import Database

DATABASE = "arena.sqlite"


@dataclass(frozen=True)
class DataFolder:
    path: Path
    database: Database
    shelf: Shelf


@contextmanager
def open_folder(path: Path, *, playing: bool) -> Iterator[DataFolder]:
    """Any number of commands may read a folder, while at most one is `playing` in it."""
    path = path.resolve()
    shelf = Shelf(path)
    with ExitStack() as stack:
        if playing:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(path / "playing.lock", timeout=1))
            except Timeout:
                raise UserError(
                    f"Another `dos run` or `dos serve` is using {path}. Wait for it, or give "
                    "this one its own folder with --data."
                ) from None
            shelf.sweep()
            (path / DATABASE).touch(mode=0o600)  # It holds the secrets of running tournaments.
        elif not (path / DATABASE).is_file():
            raise NotFound(f"{path} holds no tournaments. Play one with `dos run`, or give --data.")
        database = Database(path / DATABASE)
        stack.callback(database.close)
        with FileLock(path / "migrating.lock"):
            database.migrate()
        yield DataFolder(path, database, shelf)
