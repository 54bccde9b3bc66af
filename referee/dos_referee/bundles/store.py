"""A folder of bundles, each a zip named by the hash of its files, and of their builds."""

import errno
import hashlib
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import trio
from filelock import FileLock

from dos_referee import blame
from dos_referee.bundles import sealing
from dos_referee.bundles.earlier_builds import clear_earlier_builds, restore_program
from dos_referee.bundles.listing import LEAVE_OUT, largest_files
from dos_referee.bundles.manifest import MANIFEST, Manifest, parse_manifest, read_manifest
from dos_referee.bundles.params import Params
from dos_referee.bundles.secret_files import Secrets, remove_secrets
from dos_referee.bundles.source import copy_source, default_name
from dos_referee.errors import BuildFailed, BuildKilled, HostFault, UserError
from dos_referee.fresh_files import move, temporary_folder
from dos_referee.limits import MIB, Limits
from dos_referee.sandbox.process import Launcher

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_UNREADABLE = (None, errno.ENOENT, errno.EISDIR, errno.EACCES, errno.EINVAL, errno.EIO)
_BUILDS_IF_KILLED = 3


class BundleLost(HostFault):
    """A stored zip is missing or damaged. Its author cannot have caused that."""

    def __init__(self, bundle: str) -> None:
        super().__init__(bundle)
        self.bundle = bundle

    def __str__(self) -> str:
        return f"The data folder's file bundles/{self.bundle}.zip is missing or damaged."


@dataclass(frozen=True)
class Bundle:
    hash: str
    name: str
    secrets: Secrets = field(default=Secrets(), compare=False)  # Those among its author's files.


@dataclass(frozen=True)
class Program:
    """A built bundle, ready to start."""

    folder: Path
    manifest: Manifest

    def with_params(self, values: Params) -> "Program":
        """The same build, with these values in place of its defaults."""
        params = {**self.manifest.params, **values}
        return Program(self.folder, replace(self.manifest, params=params))


@dataclass(frozen=True)
class BundleStore:
    root: Path

    def zip_of(self, bundle: str) -> Path:
        return self.root / "bundles" / f"{bundle}.zip"

    def build_of(self, bundle: str) -> Path:
        return self.root / "builds" / bundle

    def add(
        self, source: Path, limits: Limits, is_new: bool = True, is_own: bool = False
    ) -> Bundle:
        """Stores a bot as a bundle. The UserError for an unfit one does not name the source."""
        with self.scratch() as scratch:
            files, packed = scratch / "files", scratch / "bundle.zip"
            files.mkdir()
            copy_source(source, files, limits, is_new, is_own)
            secrets = remove_secrets(files) if is_own else Secrets()
            name = read_manifest(files).name or default_name(source)
            bundle = Bundle(_pack(files, packed), name, secrets)
            if packed.stat().st_size > limits.packed_mib * MIB:
                with zipfile.ZipFile(packed) as archive:
                    sizes = {info.filename: info.compress_size for info in archive.infolist()}
                raise UserError(
                    f"Packed, it is larger than {limits.packed_mib} MiB, the limit. "
                    f"{largest_files(sizes)} {LEAVE_OUT}"
                )
            self.keep(packed, bundle.hash)
        return bundle

    def keep(self, packed: Path, bundle: str) -> None:
        """Move in a zip that is on the disk, so that its name too outlasts a power cut."""
        place = self.zip_of(bundle)
        place.parent.mkdir(exist_ok=True)
        move(packed, place)
        sealing.flush(place.parent)

    def sizes_in(self, bundle: str) -> dict[str, int]:
        """The bytes of each of its files, by path."""
        with zipfile.ZipFile(self.zip_of(bundle)) as archive:
            return {info.filename: info.file_size for info in archive.infolist()}

    def manifest_of(self, bundle: str) -> Manifest:
        with zipfile.ZipFile(self.zip_of(bundle)) as archive:
            has_manifest = MANIFEST in archive.namelist()
            return parse_manifest(archive.read(MANIFEST)) if has_manifest else Manifest()

    def is_whole(self, bundle: str) -> bool:
        """Whether its zip is there, and holds the files that it is named for. This reads it all."""
        whole = hashlib.sha256()
        try:
            with zipfile.ZipFile(self.zip_of(bundle)) as archive:
                for path in sorted(archive.namelist()):
                    with archive.open(path) as file:
                        digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
                    whole.update(_hashed_line(digest, path))
        except _DAMAGE:
            return False
        except OSError as error:
            if error.errno not in _UNREADABLE:  # Such as too many open files, which passes.
                raise
            return False
        return whole.hexdigest() == bundle

    async def build(self, bundle: str, launcher: Launcher, limits: Limits) -> Program:
        """Unpack and build the bundle, unless that has been done and is undamaged.

        Raises BuildFailed, or BundleLost if the zip is needed and cannot be used.
        """
        built = self.build_of(bundle)
        if not await trio.to_thread.run_sync(self._is_built, bundle, launcher.sandboxed):
            try:
                await self._build_despite_kills(bundle, launcher, limits)
            except (UserError, BundleLost):
                if not sealing.matches_seal(built):  # Another worker may have had more luck.
                    raise
        return Program(built, read_manifest(built))

    def _is_built(self, bundle: str, sandboxed: bool) -> bool:
        built = self.build_of(bundle)
        # Without a sandbox, a bot may change its files.
        return built.is_dir() and (not sandboxed or sealing.matches_seal(built))

    async def _build_despite_kills(self, bundle: str, launcher: Launcher, limits: Limits) -> None:
        """Builds again if killed. Repeated kills are the bot's fault, unless memory ran out."""
        for attempt in range(1, _BUILDS_IF_KILLED + 1):
            kills_before = blame.kills_for_memory()
            try:
                await self._build_anew(bundle, launcher, limits)
                return
            except BuildKilled:
                if blame.kills_for_memory() > kills_before:
                    raise HostFault(
                        "A build was killed, because the machine ran out of memory."
                    ) from None
                if attempt == _BUILDS_IF_KILLED:
                    raise

    async def _build_anew(self, bundle: str, launcher: Launcher, limits: Limits) -> None:
        if not await trio.to_thread.run_sync(self.is_whole, bundle):
            raise BundleLost(bundle)
        with self.scratch() as scratch:
            files = scratch / "files"
            files.mkdir()
            await trio.to_thread.run_sync(copy_source, self.zip_of(bundle), files, limits)
            manifest = read_manifest(files)
            if manifest.build:
                written = (files / MANIFEST).read_bytes()
                aside = scratch / "program"
                await trio.to_thread.run_sync(clear_earlier_builds, files, manifest, aside)
                await launcher.build(manifest.build, files, limits)
                restore_program(files, manifest, aside)
                _restore_manifest(files, written)
            await trio.to_thread.run_sync(self.move_in, files, self.build_of(bundle))

    def move_in(self, finished: Path, place: Path) -> None:
        """Put a finished folder in its place, so that nobody sees it half made.

        A damaged one is replaced. A whole one stays, as another worker has just made it.
        """
        sealing.seal(finished)
        place.parent.mkdir(exist_ok=True)
        with self.scratch() as bin_, FileLock(self.root / "building.lock"):
            if sealing.matches_seal(place):
                return
            if place.exists():
                move(place, bin_ / "damaged")
            move(finished, place)
        sealing.flush(place.parent)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder on the same file system, so that results can be moved into place."""
        (self.root / "scratch").mkdir(parents=True, exist_ok=True)
        with temporary_folder(self.root / "scratch") as folder:
            yield folder

    def sweep(self) -> None:
        """Remove what a killed process left. Only for one that has the folder to itself."""
        shutil.rmtree(self.root / "scratch", ignore_errors=True)


def _restore_manifest(files: Path, written: bytes) -> None:
    """Writes the submitted bot.toml back, whatever the build did to it."""
    try:
        (files / MANIFEST).write_bytes(written)
        read_manifest(files)
    except (UserError, IsADirectoryError) as error:
        raise BuildFailed(f"The build left no bot to run. {error}") from None


def _pack(folder: Path, packed: Path) -> str:
    """Zips the folder and gives its hash, which depends on paths and contents alone."""
    paths = sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
    whole = hashlib.sha256()
    with packed.open("wb") as output:
        with zipfile.ZipFile(output, "w") as archive:
            for path in paths:
                info = zipfile.ZipInfo(path)
                info.compress_type = zipfile.ZIP_DEFLATED
                with (folder / path).open("rb") as file, archive.open(info, "w") as entry:
                    digest = hashlib.file_digest(file, "sha256").hexdigest()
                    file.seek(0)
                    shutil.copyfileobj(file, entry)
                whole.update(_hashed_line(digest, path))
        output.flush()
        os.fsync(output.fileno())
    return whole.hexdigest()


def _hashed_line(digest: str, path: str) -> bytes:
    return f"{digest}  {path}\n".encode()
