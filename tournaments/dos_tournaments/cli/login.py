"""Saving the invitation that the user's commands use, where only the user can read it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import click

from dos_referee.errors import UserError
from dos_sdk.invitation import Invitation
from dos_sdk.login import invitation_of, login_file, saved_invitation
from dos_tournaments.whole_files import write_secret


def log_in(invitation: Invitation) -> None:
    """Saves the invitation. The one that it replaces is kept, as a server shows it only once."""
    path = login_file()
    if path.is_file() and (old := saved_invitation()) != str(invitation):
        earlier = path.with_name("earlier-invitations")
        kept = earlier.read_bytes() if earlier.exists() else b""
        write_secret(earlier, kept + f"{old}\n".encode())
        click.echo(f"The invitation that you used until now is kept in {earlier}", err=True)
    save_invitation(invitation, path)


def save_invitation(invitation: Invitation, path: Path) -> None:
    write_secret(path, f"{invitation}\n".encode())


def remember_folder(invitation: Invitation, folder: Path) -> None:
    """Note that this invitation's server runs on this machine, from this data folder."""
    with suppress(OSError):  # A service may have no home. Commands then ask for --data.
        write_secret(_folder_note(invitation), os.fsencode(folder))


def folder_of_server(server: str | None) -> Path | None:
    """The data folder of the user's server, if the user has started that on this machine."""
    with suppress(UserError, OSError):
        folder = Path(os.fsdecode(_folder_note(invitation_of(server)).read_bytes()))
        if folder.is_dir():
            return folder
    return None


def _folder_note(invitation: Invitation) -> Path:
    return login_file().with_name("folders") / hashlib.sha256(invitation.token.encode()).hexdigest()
