"""Finding the invitation that `dos join` has saved, for the commands and for `Client()`."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from dos_referee.commands_to_type import quoted
from dos_referee.errors import UserError
from dos_referee.text import decode
from dos_sdk.invitation import Invitation


def login_file() -> Path:
    return Path(os.environ.get("DOS_CONFIG") or click.get_app_dir("dos-arena")) / "invitation"


def saved_invitation() -> str:
    return decode(login_file().read_bytes(), "utf-8-sig").strip()  # We wrote it.


def has_joined(server: str | None) -> bool:
    return bool(server) or login_file().is_file()


def invitation_of(server: str | None) -> Invitation:
    """The invitation that --server gives, or else the saved one."""
    if not has_joined(server):
        raise UserError("You have joined no server. Run `dos join INVITATION`, or give --server.")
    return Invitation.parse(server or saved_invitation())


def usual_invitation() -> Invitation:
    """The invitation in $DOS_SERVER, or else the saved one."""
    server = os.environ.get("DOS_SERVER")
    if not has_joined(server):
        raise UserError(
            "You have joined no server. Run `dos join INVITATION`, or give Client an invitation."
        )
    return invitation_of(server)


def which_competition(names: Sequence[str]) -> str:
    """The refusal for a team whose work could be meant for several competitions."""
    flags = " or ".join(f"--competition {quoted(name)}" for name in names)
    return f"Your invitation is for {' and '.join(names)}. Say which this is for: add {flags}"
