"""The one writer of the site. Pages yield their targets to it, and it keeps one manifest.

A target's stamp stands for all that it is made from. A target is made again only if its stamp is
new, or if something has touched it since: another program, or a build that was cut short.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from dos_sdk.downloads import SITE_MANIFEST, remove_files, site_files
from dos_tournaments.whole_files import whole_file, write_export

_RELEASE = version("dos-arena")
_STAMP_DIGITS = 16
_IN_PART = "?"  # After the stamp of a folder in which something waits.
_AGE = re.compile(rb'<span id="age">.*?</span>')
_DESIGN = [Path(__file__).parent, Path(__file__).parents[1] / "wording"]

# By name: a stamp, the time of the last change, and for a folder, the records of what is in it.
_Records = dict[str, list[Any]]


class Page(NamedTuple):
    """A file that is made whenever its folder is."""

    path: str
    text: str


@dataclass(frozen=True)
class File:
    """A file that is costly to make. `make` gives its content, or its lines."""

    path: str
    stamp: object
    make: Callable[[], str | bytes | Iterable[str]]
    may_wait: bool = False  # If it is there, a quick build leaves it for a whole one.


@dataclass(frozen=True)
class Folder:
    """A folder. `make` gives all that belongs in it, and the site's other files there go."""

    path: str
    stamp: object
    make: Callable[[], Iterable["Target"]]
    may_wait: bool = False


Target = Page | File | Folder


def digest(stamp: object) -> str:
    return hashlib.sha256(repr((_RELEASE, stamp)).encode()).hexdigest()[:_STAMP_DIGITS]


@cache
def design() -> str:
    """A part of every page's stamp. It changes with any template, asset or code of the site."""
    paths = sorted(path for folder in _DESIGN for path in folder.rglob("*.*"))
    sources = (path.read_bytes() for path in paths if "__pycache__" not in path.parts)
    return hashlib.sha256(b"".join(sources)).hexdigest()


class SiteWriter:
    def __init__(self, site: Path, quick: bool = False) -> None:
        self._site, self._quick = site, quick
        self._records: _Records = {}
        self.options: dict[str, str] = {}  # They are kept for later builds.
        with suppress(OSError, ValueError, LookupError, TypeError):  # Then all is made anew.
            manifest = json.loads((site / SITE_MANIFEST).read_bytes())
            self._records, self.options = dict(manifest["files"]), dict(manifest["options"])

    def write(self, targets: Iterable[Target]) -> None:
        """Makes the site hold these targets, and none of its earlier ones."""
        self._site.mkdir(parents=True, exist_ok=True)
        (self._site / SITE_MANIFEST).touch()
        try:
            self._fill(self._site, targets, self._records)
        finally:
            manifest = {"options": self.options, "files": self._records}
            _write(self._site / SITE_MANIFEST, json.dumps(manifest, separators=(",", ":")))

    def _fill(self, folder: Path, targets: Iterable[Target], records: _Records) -> bool:
        """Brings a folder up to date. False if something in it was left waiting."""
        folder.mkdir(exist_ok=True)
        wanted, is_whole = set(), True
        for target in targets:
            wanted.add(target.path)
            if isinstance(target, Page):
                _write(folder / target.path, target.text)
            else:
                is_whole &= self._renew(folder / target.path, target, records)
        for name in {*records, *(path.name for path in folder.iterdir())} - wanted:
            recorded = _recorded_files(folder / name, records.pop(name, None))
            remove_files(self._site, [*recorded, *site_files(self._site, folder / name)])
        folder.mkdir(parents=True, exist_ok=True)  # It may have been left empty.
        return is_whole

    def _renew(self, path: Path, target: File | Folder, records: _Records) -> bool:
        stamp, record = digest(target.stamp), records.get(target.path)
        good_enough = (stamp, stamp + _IN_PART) if self._quick else (stamp,)
        if record and record[0] in good_enough and _is_untouched(path, record):
            return bool(record[0] == stamp)
        if self._quick and target.may_wait and path.exists():
            return False
        if isinstance(target, File):
            _write(path, target.make())
            records[target.path] = [stamp, path.stat().st_mtime_ns]
            return True
        inner = record[2] if record and record[2:] else {}
        records[target.path] = ["", 0, inner]
        is_whole = self._fill(path, target.make(), inner)
        stamp += "" if is_whole else _IN_PART
        records[target.path] = [stamp, path.stat().st_mtime_ns, inner]
        return is_whole


def _is_untouched(path: Path, record: list[Any]) -> bool:
    """Whether it is as it was written. Replacing or deleting a file changes its folder's time."""
    _, changed_at, *inner = record
    folders = [(name, each) for name, each in inner[0].items() if each[2:]] if inner else []
    is_same = path.exists() and path.stat().st_mtime_ns == changed_at
    return is_same and all(_is_untouched(path / name, each) for name, each in folders)


def _recorded_files(path: Path, record: list[Any] | None) -> list[Path]:
    if record is None or not record[2:]:
        return [path] if record else []
    return [file for name, each in record[2].items() for file in _recorded_files(path / name, each)]


def _write(path: Path, content: str | bytes | Iterable[str]) -> None:
    """Replaces a file if it differs. A page keeps its time until more than that time changes."""
    if not isinstance(content, str | bytes):
        write_export(content, path)
        return
    new = content.encode() if isinstance(content, str) else content
    if not path.is_file() or _AGE.sub(b"", path.read_bytes(), 1) != _AGE.sub(b"", new, 1):
        with whole_file(path) as file:
            file.write(new)
