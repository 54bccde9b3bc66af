"""Which data folder `dos serve` and `dos backup` mean, when --data does not say."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from sqlmodel import col, select

from dos_referee.errors import UserError
from dos_sdk.login import has_joined, invitation_of
from dos_tournaments.cli import questions
from dos_tournaments.cli.login import folder_of_server, remember_folder
from dos_tournaments.cli.options import DEFAULT_DATA
from dos_tournaments.errors import NotFound
from dos_tournaments.folder import DataFolder, open_folder
from dos_tournaments.hosting.access import Tokens
from dos_tournaments.store.models import Competition, Server

_NAMES_SHOWN = 10


def folder_to_serve() -> Path:
    """The default folder. It asks first if that would start a second, empty server."""
    own = _folder_of_joined_server()
    if not own or own == DEFAULT_DATA.resolve() or _was_served(DEFAULT_DATA):
        return DEFAULT_DATA
    situation = f"This could serve your server's folder {own}, or begin anew in ./{DEFAULT_DATA}."
    return _choose(situation, ["server", "anew"], own)


def folder_to_back_up() -> Path:
    """The folder of the server that the user has joined. A practice run never passes for it."""
    own = _folder_of_joined_server()
    if own and DEFAULT_DATA.is_dir() and own != DEFAULT_DATA.resolve():
        situation = f"This could save your server's folder {own}, or ./{DEFAULT_DATA} here."
        return _choose(situation, ["server", "here"], own)
    if own:
        return own
    name_it = "Run this on the server's machine, with --data and the folder that `dos serve` uses."
    if not DEFAULT_DATA.is_dir():
        raise UserError(f"There is no ./{DEFAULT_DATA} here. {name_it}")
    if has_joined(os.environ.get("DOS_SERVER")) and not _was_served(DEFAULT_DATA):
        raise UserError(
            f"./{DEFAULT_DATA} holds only practice runs, and nothing of the server that you "
            f"joined. {name_it} To save the practice runs, add --data {DEFAULT_DATA}."
        )
    return DEFAULT_DATA


def remember_if_joined(folder: DataFolder, addresses: Iterable[str]) -> None:
    """Notes a started server's folder, if the user's invitation leads to these addresses.

    A copy of the folder knows the same tokens, but runs on another port while the original does.
    """
    with suppress(UserError, OSError):  # The user has joined no server, or another one.
        joined = invitation_of(None)
        Tokens(folder.database).holder_of(joined.token)
        if _port(joined.address) in map(_port, addresses):
            remember_folder(joined, folder.path)


def in_words(folder: DataFolder) -> str:
    """The folder's whole path, and the competitions that it holds."""
    with folder.database.read() as session:
        names = session.exec(select(Competition.name).order_by(col(Competition.id).desc())).all()
    if not names:
        return f"{folder.path}, with no competition"
    kind = "competition" if len(names) == 1 else "competitions"
    more = " and more" if len(names) > _NAMES_SHOWN else ""
    return f"{folder.path}, with the {kind} {', '.join(names[:_NAMES_SHOWN])}{more}"


def _port(address: str) -> str:
    return address.rpartition(":")[2]


def _folder_of_joined_server() -> Path | None:
    return folder_of_server(os.environ.get("DOS_SERVER"))


def _choose(situation: str, answers: Sequence[str], own: Path) -> Path:
    """Asks which folder is meant. The first answer is for the server's own."""
    answer = questions.choose(situation, answers, f"--data {own} or --data {DEFAULT_DATA}")
    return own if answer == answers[0] else DEFAULT_DATA


def _was_served(path: Path) -> bool:
    try:
        with open_folder(path, playing=False) as folder, folder.database.read() as session:
            return session.exec(select(Server)).first() is not None
    except NotFound:
        return False
