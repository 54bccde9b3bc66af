"""Handing over to the Python that `dos` is installed in."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from itertools import dropwhile
from typing import NoReturn

import click

# Those of a bot's settings that change what it does, and that Python reads only as it starts.
_AS_A_BOT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


class _PassingAllOn(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if args in (["-h"], ["--help"]) else ["--", *args])


@click.command(cls=_PassingAllOn, epilog="Example: dos python -m pip install optuna")
@click.argument("arguments", nargs=-1)
def python(arguments: tuple[str, ...]) -> None:
    """Run the Python that has the SDK, for your scripts or pip.

    It takes Python's own arguments. Like a bot, it reads and writes files as UTF-8.
    """
    _hand_over(arguments, {"PYTHONUTF8": "1"})


def start_again_as_a_bot() -> None:
    """Repeats this command in a Python that is set up as a bot's, unless this one is.

    It stays in a process that is another program's, or that has an IDE's breakpoints.
    """
    is_debugged = sys.gettrace() or not sys.modules.keys().isdisjoint(("debugpy", "pydevd"))
    arguments = sys.argv[1:]
    # After Python's own flags, our script or module comes first, and not a profiler.
    started_with = list(dropwhile(lambda word: word.startswith("-"), sys.orig_argv[1:]))
    is_ours = started_with[1:] == arguments and not is_debugged
    if is_ours and as_a_bot_hint():
        _hand_over(["-P", "-m", "dos_tournaments", *arguments], _AS_A_BOT)


def as_a_bot_hint() -> str:
    """What to set in an IDE, so that this Python is as a bot's. Empty if it is."""
    unset = [f"{name}={value}" for name, value in _AS_A_BOT.items() if os.getenv(name) != value]
    return f"To run as in a game, set {' and '.join(unset)} for this run." if unset else ""


def _hand_over(arguments: Sequence[str], settings: dict[str, str]) -> NoReturn:
    command, environment = [sys.executable, *arguments], os.environ | settings
    if sys.platform == "win32":  # Its exec does not wait.
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the new process.
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)
