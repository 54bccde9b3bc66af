"""Whether a command's bots get the sandbox."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dos_referee.sandbox.opening import NoSandboxHere, open_sandbox
from dos_referee.sandbox.plain import NoSandbox
from dos_referee.sandbox.process import Launcher
from dos_sdk.login import login_file
from dos_sdk.sources import HOUSE_PREFIX, source_of, split_params
from dos_tournaments.cli.output import note
from dos_tournaments.whole_files import write_secret

CAN_SANDBOX = sys.platform == "linux"


async def hosts_launcher(no_sandbox: bool, hidden: Iterable[Path]) -> Launcher:
    """The sandbox, unless it is turned off. It never falls back, as the code is strangers'."""
    if no_sandbox:
        note("Bots run without a sandbox: they can do all that you can.")
        return NoSandbox()
    try:
        return await open_sandbox([*hidden, login_file().parent])
    except NoSandboxHere as error:
        raise NoSandboxHere(f"{error}\nIf you trust every bot, add --no-sandbox.") from None


async def authors_launcher(no_sandbox: bool, hidden: Iterable[Path]) -> Launcher:
    """The sandbox if there is one. An author can do without, as they chose the code."""
    if not CAN_SANDBOX:
        _say_once_that_there_is_none()
        return NoSandbox()
    try:
        return await hosts_launcher(no_sandbox, hidden)
    except NoSandboxHere as error:
        cause = str(error).partition("\n")[0]
        note(f"{cause}\nGoing on without it: only the clock is enforced, and it counts wall time.")
        return NoSandbox()


def _say_once_that_there_is_none() -> None:
    """Only once, since the user cannot change it."""
    said = login_file().with_name("told-of-no-sandbox")
    if not said.exists():
        note(
            "There is no sandbox here, as it needs Linux. "
            "Bots can do all that you can, and their clock counts wall time."
        )
        with suppress(OSError):
            write_secret(said, b"")


def bot_files(bots: Iterable[str]) -> list[Path]:
    """The bots' own files, which the other bots must not see."""
    return [source_of(split_params(bot)[0]) for bot in bots if not bot.startswith(HOUSE_PREFIX)]
