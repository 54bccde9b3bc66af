"""Which of an author's files belong in a bundle. All is judged before any file is read."""

import re
import shutil
import unicodedata
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from dos_referee.bundles.manifest import MANIFEST
from dos_referee.errors import UserError
from dos_referee.limits import MIB, Limits
from dos_referee.text import is_printable, tidy_spaces

IGNORE_FILE = ".dosignore"
MAX_LISTED = 200_000  # Files that are looked at, including those that are then left out.
UNLISTED = "…"  # Stands for the files of an ignored folder, which may be millions.
MAX_LINK = 1024
LEAVE_OUT = f"Name what the bot does not need in a {IGNORE_FILE} file."
_REPOSITORIES = {".git", ".hg", ".svn"}
_CLUTTER = {
    *_REPOSITORIES,
    *(".venv", "venv", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db"),
    *(".idea", ".vs", ".vscode", ".mypy_cache", ".pytest_cache", ".ruff_cache", "Icon\r"),
    *("dos-data", "dos-reviews", "dos-tuning"),
}
# `cargo vendor` puts this in each crate. A build fails if a file that it lists is changed or gone.
CRATE_CHECKSUMS = ".cargo-checksum.json"
_CRATE_MARK = f"/{CRATE_CHECKSUMS}"
_LIBRARIES = {"vendor", "node_modules"}
_MAX_PATH = 240  # In bytes, so that each file fits on any file system.
MAX_DEPTH = 40  # Folders within folders. Nested node_modules and Maven's trees reach about 15.
_FEWEST_FOLDERS_ALLOWED = 1000  # Otherwise, as many as files.
_LONG_NAME = re.compile("(?<![^/])[^/]{256}")
_DRIVE = re.compile("(?<![^/])[A-Za-z]:")


@dataclass(frozen=True)
class Member:
    """A file in a folder or an archive. `open` is None for a link, a device or the like."""

    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None
    link: str | None = None  # Where a symbolic link points.
    offset: int = 0  # In a tar, which is quick to read only from start to end.


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith("._")


def is_version_control(path: str) -> bool:
    """Such a file is never kept. Its settings could run a program wherever it is unpacked."""
    return not _REPOSITORIES.isdisjoint(path.lower().split("/"))


def in_crates(paths: Collection[str], kept: Collection[str] | None = None) -> set[str]:
    """The paths that are in a vendored Rust crate. No rule of ours may leave one of them out.

    With `kept`, a crate counts only if that has its checksums, and so it is not left out whole.
    """
    marked = set(paths if kept is None else kept)
    crates = (path.removesuffix(_CRATE_MARK) for path in marked if path.endswith(_CRATE_MARK))
    crates = (crate for crate in crates if f"{crate}/{MANIFEST}" not in marked)  # That is a bot.
    return set(paths).difference(outside(crates, paths))


def in_libraries(paths: Collection[str]) -> set[str]:
    """The paths of other people's code, whose content must stay as it is."""
    return in_crates(paths) | {n for n in paths if not _LIBRARIES.isdisjoint(n.split("/")[:-1])}


def select(members: Iterable[Member], limits: Limits, cure: str = "") -> dict[str, Member]:
    """The members by their tidy paths. Refuses unfit ones, and adds `cure` if there is too much."""
    chosen: dict[str, Member] = {}
    for member in members:
        path = "/".join(path_parts(member.name))
        if member.open is None:
            raise UserError(f"{path!r} is a link or a special file. Put a copy in its place.")
        if not is_printable(tidy_spaces(path)) or not 0 < len(path.encode()) <= _MAX_PATH:
            raise UserError(f"The path {path[:60]!r} is too long, or is not plain text. Rename it.")
        if path in chosen:
            raise UserError(f"{path!r} is there twice.")
        chosen[path] = member
    if len(chosen) > limits.files:
        raise UserError(
            f"There are more than {limits.files:,} files, which is the limit. "
            f"{_fullest_folders(chosen)} {cure}".strip()
        )
    sizes = {path: member.size for path, member in chosen.items()}
    if sum(sizes.values()) > limits.unpacked_mib * MIB:
        raise UserError(
            f"The files take more than {limits.unpacked_mib} MiB, the limit. "
            f"{largest_files(sizes)} {cure}".strip()
        )
    if both := _folders_of(chosen) & chosen.keys():
        raise UserError(f"{min(both)!r} is both a file and a folder.")
    return chosen


def largest_files(sizes: Mapping[str, int]) -> str:
    files = Counter(sizes).most_common(3)
    text = f"The largest: {', '.join(f'{path!r} ({size_text(size)})' for path, size in files)}."
    folders: Counter[str] = Counter()
    for path, size in sizes.items():
        if "/" in path:
            folders[path.partition("/")[0]] += size
    for folder, size in folders.most_common(1):
        if size > sum(size for _, size in files):  # Many small files are to blame.
            text += f" The folder {folder!r} takes {size_text(size)}."
    return text


def size_text(size: int) -> str:
    return f"{size / MIB:,.1f} MiB" if size >= MIB // 10 else f"{size:,} bytes"


def _fullest_folders(paths: Iterable[str]) -> str:
    counts = Counter(path.partition("/")[0] + "/" if "/" in path else "./" for path in paths)
    named = (f"{folder!r} ({count:,})" for folder, count in counts.most_common(3))
    return f"The folders with the most files: {', '.join(named)}."


def too_many_to_list() -> UserError:
    return UserError(f"There are far more files than a bot may have. {LEAVE_OUT}")


def names_by_folder(paths: Iterable[str]) -> dict[str, set[str]]:
    names: defaultdict[str, set[str]] = defaultdict(set)
    for path in paths:
        folder, _, name = path.rpartition("/")
        names[folder].add(name)
    return names


def outside(folders: Iterable[str], paths: Iterable[str]) -> Iterator[str]:
    """The paths that are in none of the folders."""
    outermost: list[str] = []
    for prefix in sorted(f"{folder}/" for folder in folders):
        if not (outermost and prefix.startswith(outermost[-1])):
            outermost.append(prefix)
    for path in paths:
        # None of them is inside another, so only the last one before the path can hold it.
        place = bisect(outermost, path)
        if not (place and path.startswith(outermost[place - 1])):
            yield path


def _folders_of(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def check_folders(paths: Collection[str], limits: Limits, accepted: Collection[str] = ()) -> None:
    """Refuses too many folders. They are cheap in an archive, but cost the disk as files do.

    Those of the `accepted` paths are not counted.
    """
    known = _folders_of(accepted)
    for path in paths:
        if path.count("/") > MAX_DEPTH and path.rpartition("/")[0] not in known:
            raise too_deep(path)
    most = max(limits.files, _FEWEST_FOLDERS_ALLOWED)
    if len(_folders_of(paths) - known) > most:
        raise UserError(
            f"There are more than {most:,} folders, which is the limit. "
            f"{_fullest_folders(paths)} {LEAVE_OUT}"
        )


def too_deep(path: str) -> UserError:
    return UserError(
        f"The path that starts {path[:60]!r} is more than {MAX_DEPTH} folders deep, which is the "
        "limit. Move its files nearer to the top."
    )


def path_parts(name: str) -> list[str]:
    name = name.replace("\\", "/")
    if _LONG_NAME.search(name):  # First, as normalizing a run of accents takes quadratic time.
        raise UserError(f"The path {name[:60]!r} is too long. Rename it.")
    name = unicodedata.normalize("NFC", name)
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or ".." in parts or _DRIVE.search(name):
        raise UserError(f"The path {name[:60]!r} leads out of the bot's folder.")
    return parts


def write_out(members: dict[str, Member], folder: Path) -> None:
    """Writes the files, readable by a bot's uid, and executable, as zips and Windows lose that."""
    for path in ["", *sorted(_folders_of(members))]:
        (folder / path).mkdir(exist_ok=True)
        (folder / path).chmod(0o755)
    written: dict[object, Path] = {}  # What several links share is read from the archive once.
    for path, member in sorted(members.items(), key=lambda pair: pair[1].offset):
        target = folder / path
        first = written.setdefault(member.open, target)
        source = (member.open and member.open()) if first == target else first.open("rb")
        assert source is not None
        with source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        target.chmod(0o755)
