"""The wheel that a server's site offers: how to install it, and whether ours is out of date."""

import posixpath
import re
from functools import cache

from dos_proto.v1.referee_pb2 import Kit
from dos_referee.commands_to_type import command_line
from dos_tournaments.cli.output import note

BY_THE_SITE = 'Follow "How to enter" on the competition\'s site.'
_MARK = ".post"  # In a kit's version, what follows this stands for its source.


def install_commands(kit: Kit) -> list[str]:
    """Commands that install the kit only if it has its hash. None if its address is unknown.

    pip fetches the file, because `uv tool install` passes over a hash in an address.
    """
    if not kit.site:
        return []
    address = f"{kit.site}/{kit.path}#sha256={kit.sha256}"
    python, file = ["--python", kit.python], f"./{posixpath.basename(kit.path)}"
    return [
        command_line(["uvx", *python, "pip", "download", "--no-deps", address]),
        command_line(["uv", "tool", "install", *python, "--no-build", file]),
    ]


def to_send_with_invitations(kit: Kit) -> str:
    if not kit.site:
        return (
            "To get commands that install DOS Arena, to send with the invitations, give "
            "`dos serve` --http on a public address, or --public-site."
        )
    lead = "Send these too. With uv, they install DOS Arena, and check that the file is yours:"
    return "\n".join([lead, *_indented(kit)])


def how_to_renew(kit: Kit, own_version: str) -> str:
    """The advice for a client of this version. Empty if it is up to date."""
    if not kit.version or own_version == kit.version:
        return ""
    ours, theirs = _release(own_version), _release(kit.version)
    if ours < theirs:
        problem = f"Your DOS Arena, {own_version}, is older than the server's, {kit.version}."
    elif ours == theirs and _MARK in own_version:  # Without it, the user has a clone.
        problem = "The server now offers another build of DOS Arena than the one that you have."
    else:
        return ""
    if not kit.site:
        return f"{problem} To renew yours: {BY_THE_SITE}"
    by_pip = "Without uv, give that address to `pip install`."
    return "\n".join([f"{problem} To renew yours:", *_indented(kit), by_pip])


def say_if_outdated(kit: Kit) -> None:
    from importlib.metadata import version  # Slow to import.

    if advice := how_to_renew(kit, version("dos-arena")):
        _say_once(advice)


@cache
def _say_once(advice: str) -> None:
    note(advice)


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version.partition(_MARK)[0])]


def _indented(kit: Kit) -> list[str]:
    return [f"  {command}" for command in install_commands(kit)]
