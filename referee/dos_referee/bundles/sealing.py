"""Flushing a finished folder to the disk, and noticing later if it is damaged.

A folder's seal is a file inside it that lists the size of every other file. Only sizes are
compared, because that is done before each sitting, and a power cut leaves files short or missing.
"""

import ctypes
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

SEAL = "._sizes.json"  # No bundle has such a name, as it counts as clutter.
# Each flush waits for the disk, so many files are flushed in one call. That call also waits for
# what other programs have written, so a few files are quicker one by one.
_FEW_FILES = 64


def seal(folder: Path) -> None:
    """Records the sizes of a folder's files, and flushes it all. Nobody may be using it yet."""
    shutil.rmtree(folder / SEAL, ignore_errors=True)  # A build may leave anything.
    sizes = dict(_sizes_in(folder))
    (folder / SEAL).write_text(json.dumps(sizes), encoding="ascii")
    (folder / SEAL).chmod(0o644)
    if sys.platform == "linux" and len(sizes) > _FEW_FILES:
        _flush_file_system(folder)
        return
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if path.is_file():
                flush(path)
        flush(Path(parent))


def sealed_sizes(folder: Path) -> dict[str, int]:
    """The file sizes that the seal records. Empty if it is missing or damaged."""
    try:
        sizes = json.loads((folder / SEAL).read_bytes())
    except (FileNotFoundError, IsADirectoryError, ValueError):
        return {}
    return sizes if isinstance(sizes, dict) else {}


def matches_seal(folder: Path) -> bool:
    sizes = sealed_sizes(folder)
    try:
        # Without pathlib, which would make this three times slower.
        sizes_now = {path: os.lstat(f"{folder}/{path}").st_size for path in sizes}
    except (FileNotFoundError, NotADirectoryError):
        return False
    return bool(sizes) and sizes_now == sizes


def _sizes_in(folder: Path) -> Iterator[tuple[str, int]]:
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if path != folder / SEAL:
                yield path.relative_to(folder).as_posix(), path.lstat().st_size


def flush(path: Path) -> None:
    """Flushes a file's content, or a folder's list of names, to the disk."""
    windows = sys.platform == "win32"  # It flushes only files that are open for writing.
    if windows and (path.is_dir() or not os.access(path, os.W_OK)):
        return
    opened = os.open(path, os.O_RDWR if windows else os.O_RDONLY)
    try:
        os.fsync(opened)
    finally:
        os.close(opened)


def _flush_file_system(folder: Path) -> None:
    """Flushes everything on the folder's file system, with Linux's syncfs."""
    opened = os.open(folder, os.O_RDONLY)
    try:
        if ctypes.CDLL(None, use_errno=True).syncfs(opened):
            code = ctypes.get_errno()
            raise OSError(code, os.strerror(code), str(folder))
    finally:
        os.close(opened)
