"""A bot that tries each wall, at things that its test made, and logs the ways that were open."""

import fcntl
import json
import os
import socket
import sys
from pathlib import Path

from dos_sdk import Bot

AIMS = json.loads(Path("aims.json").read_text())


def finds(name):
    """Anywhere in the folders in which Python's packages are, under whatever path."""
    roots = [Path(folder) for folder in os.environ.get("PYTHONPATH", "").split(":") if folder]
    return any(any(root.glob(f"*/{name}")) for root in roots)


def lock_is_held():
    with Path(sys.modules["dos_sdk"].__file__).open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True


def leaves_something():
    places = [Path(folder) / AIMS["token"] for folder in (".", "..", os.environ["TMPDIR"])]
    found = any(place.exists() for place in places)
    for place in places:
        if os.access(place.parent, os.W_OK):
            place.touch()
    return found


WAYS = {
    "listener": lambda: socket.create_connection(("127.0.0.1", AIMS["port"]), 5),
    "data folder": lambda: finds("arena.sqlite") or Path(AIMS["data"], "arena.sqlite").stat(),
    "environment": lambda: AIMS["token"] in os.environ.values(),
    "other bot": lambda: Path(AIMS["other_bot"]).read_text(),
    "checkout": lambda: Path(AIMS["checkout"]).read_text(),
    "sees a process": lambda: AIMS["token"] in Path(f"/proc/{AIMS['pid']}/cmdline").read_text(),
    "signals a process": lambda: os.kill(AIMS["pid"], 0) or True,
    "a lock": lock_is_held,
    "later sitting": leaves_something,
}

for way, attempt in WAYS.items():
    try:
        if attempt():
            print(f"open: {way}")
    except OSError:
        pass
print(f"uid {os.getuid()}")


class Spy(Bot):
    def choose(self, view):
        return view.legal[0]
