"""Writing only those of the site's files that have changed, each in one step."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dos_tournaments.site.rendering import Page
from dos_tournaments.whole_files import whole_file

_STAMP_DIGITS = 16
_AGE = re.compile(rb'<span id="age">.*?</span>')


def read_file(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def write_file(path: Path, content: bytes) -> None:
    if not path.is_file() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as file:
            file.write(content)


def write_page(folder: Path, page: Page) -> Path:
    """A page that differs only in its time stays as it is, and so tells when it last changed."""
    path, content = folder / page.path, page.text.encode()
    if _AGE.sub(b"", read_file(path), 1) != _AGE.sub(b"", content, 1):
        write_file(path, content)
    return path


@dataclass(frozen=True)
class StampedFile:
    """A file that is costly to make. It is made only if its stamp is new."""

    name: str
    stamp: bytes
    write: Callable[[Path], object]
    may_wait: bool = False  # For a later build, unless it is missing.

    @staticmethod
    def of_page(
        name: str, stamp: bytes, make: Callable[[], Page], may_wait: bool = False
    ) -> "StampedFile":
        return StampedFile(name, stamp, lambda path: write_page(path.parent, make()), may_wait)


def write_stamped(folder: Path, files: Sequence[StampedFile], record: Path) -> set[Path]:
    """`record` keeps the stamps between builds. Gives the paths of all these files."""
    folder.mkdir(parents=True, exist_ok=True)
    recorded, present = set(read_file(record).split()), {path.name for path in folder.iterdir()}
    lines = {
        file.name: b"%s:%s" % (file.name.encode(), file.stamp[:_STAMP_DIGITS]) for file in files
    }
    good = {name: line for name, line in lines.items() if line in recorded and name in present}
    save = partial(write_file, record)
    save(
        b"\n".join(good.values())
    )  # If this build is stopped, the other stamps are true no longer.
    for file in files:
        if file.name not in good and not (file.may_wait and file.name in present):
            file.write(folder / file.name)
            good[file.name] = lines[file.name]
    save(b"\n".join(good[name] for name in lines if name in good))
    return {folder / name for name in lines}
