"""The invitation that the user's commands use, kept where only the user can read it."""

import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dos_referee.errors import UserError
from dos_referee.text import decode
from dos_sdk.invitation import Invitation

if TYPE_CHECKING:
    from dos_sdk.client import Client


def login_file() -> Path:
    return Path(os.environ.get("DOS_CONFIG") or click.get_app_dir("dos-arena")) / "invitation"


def save_login(invitation: Invitation) -> None:
    path = login_file()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:  # Mode 0600.
        file.write(f"{invitation}\n")
    Path(file.name).replace(path)


def connect(server: str | None, competition: str) -> "Client":
    from dos_sdk.client import Client

    if not server and not login_file().is_file():
        raise UserError("You have joined no server. Run `dos join INVITATION`, or give --server.")
    return Client(server or decode(login_file().read_bytes()), competition)
