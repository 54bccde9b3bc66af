"""The command that gives a team the version that this server runs."""

import json
import re
import shlex
from dataclasses import dataclass
from importlib.metadata import distribution

# No user, password, port or query, which could be private. The host has a dot, and is no number.
_PUBLIC = re.compile(r"https://((?:[a-z0-9-]+\.)+[a-z]{2,})/[\w./+-]+", re.ASCII)
_PRIVATE = (".local", ".localhost", ".localdomain", ".internal", ".lan", ".home", ".arpa", ".corp")


@dataclass(frozen=True)
class Installing:
    version: str
    command: str
    wheel: str = ""  # The file to ask the host for, if there is nowhere public to get it.


def how_to_install() -> Installing:
    installed = distribution("dos-arena")
    return installing(installed.version, installed.read_text("direct_url.json"))


def installing(version: str, direct_url: str | None) -> Installing:
    """Never by name alone: no registry has this project, so that would run a stranger's code."""
    origin = json.loads(direct_url or "{}")
    address = origin.get("url", "")
    public = _PUBLIC.fullmatch(address)
    if not public or public[1].endswith(_PRIVATE):
        wheel = f"dos_arena-{version}-py3-none-any.whl"
        return Installing(version, f"pip install ./{wheel}", wheel)
    if vcs := origin.get("vcs_info"):
        address = f"{vcs['vcs']}+{address}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        address += f"#subdirectory={folder}"
    return Installing(version, f"pip install {shlex.quote(address)}")
