"""dos backup and dos restore."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from dos_referee.commands_to_type import command_line
from dos_referee.errors import UserError
from dos_tournaments.cli import options
from dos_tournaments.cli.host.server_folder import folder_to_back_up, in_words
from dos_tournaments.cli.output import note
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting.backups.restore import restore_backup
from dos_tournaments.hosting.backups.write import write_backup
from dos_tournaments.hosting.lost_files import CURE


@click.command(epilog="Example: dos backup monday.zip")
@click.argument("file", type=options.FILE)
@options.data
def backup(file: Path, data: Path | None) -> None:
    """Save a data folder and its database as one file. The server can keep running.

    Without --data, it saves the folder of the server that you started on this machine.
    """
    path = data or folder_to_back_up()
    with _cleaning_up_when_stopped(), open_folder(path, playing=False) as folder:
        note(f"Saving {in_words(folder)}.")
        losses = write_backup(folder, file)
    note(f"Wrote {file}. It holds the teams' code and the server's secrets: keep it private.")
    _fail_if_any(losses, "All the rest was saved.")


@click.command(epilog="Example: dos restore monday.zip --data restored")
@click.argument("file", type=options.FILE)
@options.data
@options.database
def restore(file: Path, data: Path | None, database: str | None) -> None:
    """Make a new data folder from a backup. It is on SQLite, unless you give --database."""
    path = data or options.DEFAULT_DATA
    with _cleaning_up_when_stopped():
        losses = restore_backup(file, path, database)
    with open_folder(path, playing=False) as folder:
        note(f"Restored into {in_words(folder)}, on {'PostgreSQL' if database else 'SQLite'}.")
    note(f"To use it, run: {command_line(['dos', 'serve', '--data', str(path)])}")
    _fail_if_any(losses, "All the rest was restored, and can be served.")


def _fail_if_any(losses: list[str], the_rest: str) -> None:
    if losses:
        raise UserError("\n".join([*losses, f"{the_rest} To mend each file:", CURE]))


@contextmanager
def _cleaning_up_when_stopped() -> Iterator[None]:
    """Makes SIGTERM act like Ctrl-C, so that no half of a file is left."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
