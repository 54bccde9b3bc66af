"""The `dos` command. It runs one command, and turns a user's mistake into one plain message."""

import atexit
import gc
import io
import os
import sys

import click

from dos_referee.errors import HostFault, UserError, first_error
from dos_referee.text import harmless
from dos_tournaments.cli.commands import LazyGroup
from dos_tournaments.cli.windows_pipes import notice_closed_pipes


@click.group(
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: dos new mybot",
)
@click.version_option(package_name="dos-arena")
def dos() -> None:
    """A referee and tournament server for bots that play the card game DOS.

    Add --help to any command, to see its options and an example.
    """


def main() -> None:
    atexit.register(gc.freeze)  # Collecting the libraries at exit took a sixth of a short command.
    if sys.argv[1:2] != ["python"]:  # The user's own scripts are left as they are.
        os.environ.setdefault("GRPC_VERBOSITY", "NONE")
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The cores are for the bots.
    if sys.argv[1:2] == ["debug"]:
        from dos_tournaments.cli.own_python import start_again_as_a_bot

        start_again_as_a_bot()
    if sys.platform == "win32":
        notice_closed_pipes()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if any("\udc80" <= letter <= "\udcff" for word in sys.argv[1:] for letter in word):
        sys.exit("Error: An argument is not UTF-8 text. Set your terminal or script to UTF-8.")
    try:
        try:
            dos(prog_name="dos")
        finally:
            _flush_output()
    except (UserError, HostFault, OSError, ExceptionGroup) as raised:
        error = first_error(raised)
        if not isinstance(error, UserError | HostFault | OSError):
            raise
        if isinstance(error, BrokenPipeError):  # The reader has seen enough, as `head` does.
            sys.exit(1)
        message = str(error)
        if isinstance(error, OSError) and error.strerror:
            message = f"{error.filename}: {error.strerror}." if error.filename else error.strerror
        sys.exit(f"Error: {harmless(message)}")


def _flush_output() -> None:
    """Flushes now. At exit, Python would report a closed pipe or a full disk in its own words."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
