"""The `dos` command. Each command imports what it needs when it runs, so that help is quick."""

import io
import os
import sys

import click

from dos_referee.errors import HostFault, UserError, first_error
from dos_referee.text import harmless
from dos_tournaments.cli import (
    backups,
    check,
    compare,
    competition,
    debug,
    doctor,
    new,
    play,
    reading,
    running,
    serve,
    submitting,
    team,
    tournament,
    verify,
)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: dos run mybot.py house:greedy house:eager --site site",
)
@click.version_option(package_name="dos-arena")
def dos() -> None:
    """A referee and tournament server for bots that play the card game DOS."""


_AUTHORS = (new, check, play, compare, debug, submitting)
_HOSTS = (running, serve, competition, team, tournament, backups, doctor)
for module in (*_AUTHORS, *_HOSTS, reading, verify):
    for command in module.COMMANDS:
        dos.add_command(command)


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The cores are for the bots.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if any("\udc80" <= letter <= "\udcff" for word in sys.argv[1:] for letter in word):
        sys.exit("Error: An argument is not UTF-8 text. Set your terminal or script to UTF-8.")
    try:
        dos(prog_name="dos")
    except (UserError, HostFault, OSError, ExceptionGroup) as raised:
        error = first_error(raised)
        if not isinstance(error, UserError | HostFault | OSError):
            raise
        message = str(error)
        if isinstance(error, OSError) and error.strerror:
            message = f"{error.filename}: {error.strerror}." if error.filename else error.strerror
        sys.exit(f"Error: {harmless(message)}")
