"""Reading zip and tar archives from strangers."""

import gzip
import io
import os
import re
import shutil
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, cast

from dos_referee.bundles.listing import MAX_LINK, Member, check_folders, select, write_out
from dos_referee.errors import BuildFailed, UserError
from dos_referee.limits import MIB, Limits

_MAX_ENTRIES = 100_000  # Clutter and folders included.
_MAX_ZIP_INDEX = 8 * MIB
_MAX_TAR_HEADER = MIB
_MAX_TAR_EXTENSIONS = 8 * MIB  # Over all files, beyond the one block that macOS writes for each.
_MAX_TAR_NAMES = 8 * MIB  # Over all files.
_MAX_TAR_NAME = 4096
_PAX = (tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.SOLARIS_XHDTYPE)
_MAX_TAR_GLOBALS = 256  # `git archive` writes 47 characters.
_TOO_MANY = "The archive has too many files, or an oversized header. Pack only the bot's files."
_UTF8_NAMES = 0x800
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, struct.error),
    *(EOFError, ValueError, IndexError, OverflowError, NotImplementedError, RecursionError),
)
_SPARSE = "The archive has a sparse file. Make it again without tar's --sparse."
_RECORD_START = re.compile(rb"(\d{1,8}) ([^=\n]{1,1000})=")
_LONG_NUMBER = re.compile(rb"(?<!\d)\d{100}")


class _Guarded(io.RawIOBase):
    """A stream that bounds how much a header can make the archive libraries read or skip."""

    def __init__(self, file: IO[bytes], most_at_once: int, furthest: int) -> None:
        self._file = file
        self._most_at_once = most_at_once
        self._furthest = furthest
        self._left = 3 * furthest  # A tar's files are passed twice: to list, and to copy.
        self.last_read = b""
        self.pax_is_next = False
        self.extensions = 0

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size if 0 <= size <= self._most_at_once else self._most_at_once + 1)
        self._left -= len(data)
        if len(data) > self._most_at_once or self._left < 0:
            raise UserError(_TOO_MANY)
        if self.pax_is_next:
            self.pax_is_next = False
            _check_pax_records(data)
        self.last_read = data
        return data

    def seek(self, offset: int, whence: int = 0) -> int:
        if offset > self._furthest:
            raise UserError(
                "The archive holds far more than a bot may. Leave out what it can spare."
            )
        if offset < 0 and whence == 0:
            raise ValueError("an offset is negative")
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def seekable(self) -> bool:
        return True


class _GuardedHeader(tarfile.TarInfo):
    def _proc_member(self, tar: tarfile.TarFile) -> tarfile.TarInfo:
        """Checks a header before its extensions are read. It is tarfile's hook for subclasses."""
        stream = cast(_Guarded, tar.fileobj)
        if self.size < 0:
            raise ValueError("a size is negative")
        if self.type == tarfile.GNUTYPE_SPARSE:
            raise UserError(_SPARSE)
        if self.type in (*_PAX, tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK):
            stream.pax_is_next = self.type in _PAX
            stream.extensions += tarfile.BLOCKSIZE + self.size
            if stream.extensions > _MAX_TAR_EXTENSIONS:
                raise UserError(_TOO_MANY)
        return cast(tarfile.TarInfo, super()._proc_member(tar))  # type: ignore[misc]


@contextmanager
def archive_members(file: IO[bytes], limits: Limits) -> Iterator[Iterator[Member]]:
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    furthest = 2 * max(limits.unpacked_mib, limits.packed_mib) * MIB + 2048 * limits.files
    try:
        if start.startswith(b"PK"):
            with zipfile.ZipFile(_Guarded(file, _MAX_ZIP_INDEX, furthest)) as zipped:
                yield _zip_members(zipped)
        elif start.startswith(b"\x1f\x8b") or start[257:262] == b"ustar":
            plain = file if start[257:262] == b"ustar" else gzip.GzipFile(fileobj=file, mode="rb")
            guarded = _Guarded(cast(IO[bytes], plain), _MAX_TAR_HEADER, furthest)
            with tarfile.TarFile(
                fileobj=cast(IO[bytes], guarded), encoding="utf-8", tarinfo=_GuardedHeader
            ) as tar:
                yield _tar_members(tar, guarded)
        else:
            raise UserError("This is not a .py file, a folder, a zip or a tar.gz.")
    except _DAMAGE as error:
        raise UserError(f"The archive is damaged ({error!r:.100}). Make it again.") from None


def _zip_members(zipped: zipfile.ZipFile) -> Iterator[Member]:
    for info in zipped.infolist():
        name = info.filename
        if not info.flag_bits & _UTF8_NAMES:
            with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without saying so.
                name = name.encode("cp437").decode()
        if name.endswith(("/", "\\")):
            continue
        if info.flag_bits & 1:
            raise UserError("The zip has a password. Make it again without one.")
        # zipfile puts no bound on what the other methods expand to in one read.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UserError("The zip uses an unusual compression. Make it again with Deflate.")
        kind = stat.S_IFMT(info.external_attr >> 16)
        if kind in (0, stat.S_IFREG):
            yield Member(name, info.file_size, partial(zipped.open, info))
        elif kind == stat.S_IFLNK and info.file_size <= MAX_LINK:
            with zipped.open(info) as link:
                yield Member(name, 0, None, link.read(MAX_LINK).decode(errors="replace"))
        else:
            yield Member(name, 0, None)


def _tar_members(tar: tarfile.TarFile, stream: _Guarded) -> Iterator[Member]:
    names = 0
    earlier: dict[str, Member] = {}
    for count, info in enumerate(tar):
        stream.extensions = max(0, stream.extensions - 2 * tarfile.BLOCKSIZE)
        names += len((info.name + info.linkname).encode(errors="replace"))
        if names > _MAX_TAR_NAMES or len(info.name) > _MAX_TAR_NAME:
            raise UserError(_TOO_MANY)
        # tarfile keeps every header in memory, each with its own copy of the global ones.
        shared = sum(len(key) + len(value) for key, value in tar.pax_headers.items())
        info.pax_headers = {}
        if count > _MAX_ENTRIES or shared > _MAX_TAR_GLOBALS:
            raise UserError(_TOO_MANY)
        if info.size < 0:
            raise ValueError("a size is negative")
        if info.isdir():
            continue
        if info.isreg():
            member = Member(info.name, info.size, partial(tar.extractfile, info), offset=count)
        elif info.islnk() and info.linkname in earlier:
            member = replace(earlier[info.linkname], name=info.name)
        else:
            is_link = info.issym() and len(info.linkname) <= MAX_LINK
            member = Member(info.name, 0, None, info.linkname if is_link else None)
        earlier[info.name] = member
        yield member
    # tarfile takes a broken or missing header for the end, and stops short of gzip's checksum.
    if stream.last_read != bytes(tarfile.BLOCKSIZE):
        raise EOFError("it ends too soon")
    while stream.read(_MAX_TAR_HEADER):
        pass


def extract_build_output(output: IO[bytes], folder: Path, limits: Limits) -> None:
    """Replace the sources in `folder` with the tar that a sandboxed build handed out."""
    try:
        with archive_members(output, limits) as members:
            chosen = select(members, limits)
            check_folders(chosen, limits, accepted=_files_in(folder))
            shutil.rmtree(folder)
            folder.mkdir()
            write_out(chosen, folder)
    except UserError as error:
        raise BuildFailed(f"The build's output cannot be used. {error}") from None


def _files_in(folder: Path) -> list[str]:
    start = len(str(folder)) + 1
    return [f"{parent}/{name}"[start:] for parent, _, names in os.walk(folder) for name in names]


def _check_pax_records(content: bytes) -> None:
    """Checks records of the form `LENGTH KEY=VALUE`. Raises ValueError for a damaged one.

    Before Python 3.11.10, tarfile takes quadratic time and memory over a long number, or over
    records that overlap. It also keeps all of a sparse file's map, however long.
    """
    content = content.rstrip(b"\0")
    if _LONG_NUMBER.search(content):
        raise ValueError("a header has a number of 100 digits or more")
    start = 0
    while start < len(content):
        record = _RECORD_START.match(content, start)
        end = start + int(record[1]) if record else start
        if not record or end <= record.end() or content[end - 1 : end] != b"\n":
            raise ValueError("a header is malformed")
        if record[2].startswith(b"GNU.sparse."):
            raise UserError(_SPARSE)
        start = end
