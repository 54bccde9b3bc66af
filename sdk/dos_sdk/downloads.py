"""Saving the files that a server streams."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Protocol

from dos_referee.bundles.source import copy_source
from dos_referee.errors import UserError
from dos_referee.fresh_files import temporary_folder
from dos_referee.limits import MIB, Limits

SITE_MANIFEST = ".dos-site"  # It also marks a folder as a site.
STANDINGS_JSON = "standings.json"  # It is the first file of a tournament's folder, and the last.
# A site's folder may hold a user's files too, so only these names are ever removed.
_SITE_FILE = re.compile(
    r"""(competition|projector|front)-\d+\.html | feed-\d+\.xml | \.dos-(replays | front-\d+)
    | \.([\w-]+\.(html|xml) | \.dos-site)\.part
    | guides/(dos_arena-.*\.whl | \.dos-.*)
    | tournament-\d+/([^/]*\.html | bracket\.css | standings\.(csv|json) | (audit|games)/.*)
    | tournament-\d+/(\.dos-.* | \..*\.part)""",
    re.VERBOSE,
)
# Generous, since a competition's limits may have been higher when it took the version.
_LARGEST_BOT = Limits(packed_mib=4096, unpacked_mib=4096, files=100_000)
_PROGRAM_STARTS = (b"#!", b"\x7fELF")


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


def save_bot(chunks: Iterable[bytes], folder: Path) -> None:
    """Unpacks a streamed zip into an empty or new folder. A zip that is refused leaves nothing."""
    with temporary_folder() as scratch:
        packed, files = scratch / "bot.zip", scratch / "files"
        with packed.open("wb") as file:
            for chunk in chunks:
                file.write(chunk)
                if file.tell() > _LARGEST_BOT.packed_mib * MIB:
                    raise UserError("The server sent far more than a bot can have. Tell the host.")
        try:
            copy_source(packed, files, _LARGEST_BOT)
        except UserError as flaw:
            raise UserError(f"What the server sent was not saved. Tell the host: {flaw}") from None
        for path in filter(Path.is_file, files.rglob("*")):
            with path.open("rb") as unpacked:  # A bundle does not keep which files are programs.
                path.chmod(0o755 if unpacked.read(4).startswith(_PROGRAM_STARTS) else 0o644)
        check_is_vacant(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for path in list(files.iterdir()):
            shutil.move(path, folder)


def check_is_vacant(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(
            f"{folder} is not empty, and the old files would mix with the new. Name a new folder."
        )


def save_site(chunks: Iterable[FileChunk], folder: Path) -> None:
    """Saves a site, and removes the pages of an earlier copy that are no longer published."""
    was_a_site = (folder / SITE_MANIFEST).exists()
    earlier = [file for path in folder.glob("*") if was_a_site for file in site_files(folder, path)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SITE_MANIFEST).touch()
    saved = save_files(chunks, folder)
    remove_files(folder, [file for file in earlier if file not in saved])


def site_files(site: Path, path: Path) -> Iterator[Path]:
    """The files at or below `path` that a site could have written, in the order for removing."""
    is_a_top_folder = path.parent == site and path.is_dir()
    if is_a_top_folder and path.name != "guides" and not _is_a_tournament(path):
        return
    files = path.rglob("*") if path.is_dir() else [path]
    for file in sorted(files, key=lambda file: file.name == STANDINGS_JSON):
        if file.is_file() and _SITE_FILE.fullmatch(file.relative_to(site).as_posix()):
            yield file


def remove_files(site: Path, files: Iterable[Path]) -> None:
    """Removes the files, and the folders of the site that this leaves empty."""
    for file in files:
        file.unlink(missing_ok=True)
        for folder in file.relative_to(site).parents[:-1]:
            with suppress(OSError):
                (site / folder).rmdir()


def _is_a_tournament(folder: Path) -> bool:
    standings = folder / STANDINGS_JSON
    return standings.is_file() and b'"settled_places":' in standings.read_bytes()
