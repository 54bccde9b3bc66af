"""Saving the files that a server streams."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Protocol

from dos_referee.errors import UserError


class FileChunk(Protocol):
    path: str
    chunk: bytes


def save_files(chunks: Iterable[FileChunk], folder: Path) -> None:
    previous = None
    for each in chunks:
        path = folder.joinpath(*PurePosixPath(each.path).parts)
        if not path.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"The server sent a file outside the folder: {each.path!r}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab" if path == previous else "wb") as file:
            file.write(each.chunk)
        previous = path
