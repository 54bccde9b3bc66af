"""Saving the files that a server streams."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Protocol

from dos_referee.errors import UserError


class FileChunk(Protocol):
    path: str
    chunk: bytes


def save_files(chunks: Iterable[FileChunk], folder: Path) -> set[Path]:
    """Saves the streamed files, and gives their paths."""
    previous, saved = None, set()
    for each in chunks:
        path = folder.joinpath(*PurePosixPath(each.path).parts)
        if not path.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"The server sent a file outside the folder: {each.path!r}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab" if path == previous else "wb") as file:
            file.write(each.chunk)
        previous = path
        saved.add(path)
    return saved


def save_site(chunks: Iterable[FileChunk], folder: Path) -> None:
    """Saves a site, and removes an earlier copy's pages that the server no longer publishes."""
    earlier = []
    if (folder / ".dos-site").exists():
        for home in {mark.parent for mark in folder.glob("tournament-*/.dos-*")}:
            earlier += [home, *home.rglob("*")]
        for pattern in ("competition-[0-9]*.html", "projector-[0-9]*.html", ".dos-front-*"):
            earlier += folder.glob(pattern)
    saved = save_files(chunks, folder)
    for path in sorted(set(earlier) - saved, reverse=True):  # A folder comes after its files.
        if not path.is_dir():
            path.unlink()
        elif not any(path.iterdir()):
            path.rmdir()
