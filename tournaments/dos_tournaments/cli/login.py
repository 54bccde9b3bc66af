"""The invitation that the user's commands use, kept where only the user can read it."""

import os
import tempfile
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dos_referee.errors import UserError
from dos_referee.text import decode
from dos_tournaments.cli import options

if TYPE_CHECKING:
    from dos_sdk.client import Client
    from dos_sdk.invitation import Invitation


def login_file() -> Path:
    return Path(os.environ.get("DOS_CONFIG") or click.get_app_dir("dos-arena")) / "invitation"


def log_in(invitation: "Invitation") -> None:
    """The one that it replaces is kept, since a server shows an invitation only once."""
    path = login_file()
    if path.is_file() and (old := decode(path.read_bytes()).strip()) != str(invitation):
        earlier = path.with_name("earlier-invitations")
        earlier.touch(mode=0o600)
        with earlier.open("a", encoding="utf-8") as file:
            file.write(f"{old}\n")
        click.echo(f"The invitation that you used until now is kept in {earlier}", err=True)
    save_invitation(invitation, path)


def save_invitation(invitation: "Invitation", path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:  # Mode 0600.
        file.write(f"{invitation}\n")
    Path(file.name).replace(path)


def has_joined(server: str | None) -> bool:
    return bool(server) or login_file().is_file()


def with_client(command: options.Command) -> options.Command:
    """The flags that choose a server, given to the command as a connected `client`."""

    @options.server
    @wraps(command)
    def connected(server: str | None, competition: str, **rest: Any) -> Any:
        with connect(server, competition) as client:
            return command(client, **rest)

    return connected


def connect(server: str | None, competition: str) -> "Client":
    from dos_sdk.client import Client

    if not has_joined(server):
        raise UserError("You have joined no server. Run `dos join INVITATION`, or give --server.")
    return Client(server or decode(login_file().read_bytes()), competition)
