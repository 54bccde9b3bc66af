"""Looking for a word in every byte of a folder, however it is packed."""

import gzip
import re
import subprocess
import zipfile
import zlib
from contextlib import suppress


def _contents(path):
    if "sqlite" in path.name:  # Closing it in the server's process would drop SQLite's locks.
        data = subprocess.run(["cat", path], capture_output=True, check=False).stdout
    else:
        data = path.read_bytes()
    yield path.name.encode() + data
    if path.suffix == ".gz":
        yield gzip.decompress(data)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.read, archive.namelist())
    if "sqlite" in path.name:  # Logs are deflated, also those in pages that are free.
        for header in re.finditer(b"\x78\x9c", data):
            with suppress(zlib.error):
                yield zlib.decompressobj().decompress(data[header.start() : header.end() + 4096])


def traces(folder, *words):
    """For each word that is there in any case, the files that hold it."""
    found = {}
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            # Environments are large, and hold only packages.
            if path.is_file() and "environments" not in path.parts:
                whole = b"".join(_contents(path)).lower()
                for word in words:
                    if word.lower().encode() in whole:
                        found.setdefault(word, set()).add(path.relative_to(folder).as_posix())
    return found
