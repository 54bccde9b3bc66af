"""What git knows about a bot's files. With no git or no repository, it knows nothing."""

import getpass
import subprocess
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dos_referee.bundles.listing import is_clutter
from dos_referee.bundles.manifest import MANIFEST, SCRIPT

_SECONDS = 10
_NO_ANSWER = OSError, subprocess.SubprocessError  # git is missing, fails or takes too long.


class Commit(NamedTuple):
    hash: str = ""
    has_changes: bool = False  # Whether the bot's files differ from it.


def users_name(source: Path) -> str:
    """The name that git would put on a commit of this bot, or else the login name."""
    with suppress(*_NO_ANSWER):
        if name := _git(_folder_of(source), "config", "user.name").strip():
            return name
    with suppress(ImportError, KeyError, OSError):
        return getpass.getuser()
    return ""


def is_in_a_repository(source: Path) -> bool:
    folder = _folder_of(source)
    return any((each / ".git").exists() for each in (folder, *folder.parents))


def commit_of(source: Path, sent: Collection[str]) -> Commit:
    """The commit that a bot is at, if git tracks it. `sent` has the paths in its bundle.

    It is only for one's own bots, since a repository's settings can make git run programs.
    """
    git, name = partial(_git, _folder_of(source)), source.resolve().name
    is_a_folder = source.is_dir() or name == MANIFEST
    try:
        git("ls-files", "--error-unmatch", "--", "." if is_a_folder else name)
        head = git("rev-parse", "--verify", "HEAD").strip()
        listed = git("diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD", "--")
        listed += git("ls-files", "--others", "--exclude-standard", "-z")
    except _NO_ANSWER:
        return Commit()
    changed = {path for path in listed.split("\0") if path}
    if is_a_folder:
        changed = {path for path in changed if not any(map(is_clutter, path.split("/")))}
    else:
        changed &= {name, *(path for path in sent if path != SCRIPT)}  # It is sent as bot.py.
    return Commit(head, bool(changed))


def _folder_of(source: Path) -> Path:
    return source.resolve() if source.is_dir() else source.resolve().parent


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "--literal-pathspecs", "-C", str(folder), *arguments]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True
    )
    return done.stdout.decode(errors="replace")
