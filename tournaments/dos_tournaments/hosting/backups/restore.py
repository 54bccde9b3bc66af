"""Making a data folder of a backup."""

import errno
import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from dos_referee.bundles.sealing import flush
from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.fresh_files import move
from dos_tournaments.folder import CERTIFICATE, folder_to_itself
from dos_tournaments.hosting.backups import FORMAT, MANIFEST
from dos_tournaments.hosting.lost_files import loss_of, owners_of_bundles
from dos_tournaments.store.address import Address
from dos_tournaments.store.copying import copy_rows
from dos_tournaments.store.database import Database
from dos_tournaments.store.files import DATABASE
from dos_tournaments.store.postgres_link import PostgresLink, key_in
from dos_tournaments.store.submissions import kept_bundles

_BESIDE_THE_DATABASE = ("bundles", CERTIFICATE)


def restore_backup(file: Path, path: Path, url: str | None = None) -> list[str]:
    """The database comes last, so a folder that has one is complete.

    Gives a sentence for each bundle that was already missing or damaged when the backup was made.
    """
    path, address = path.resolve(), Address(url) if url else None
    with ExitStack() as stack:
        target = stack.enter_context(closing(Database(address))) if address else None
        _check_vacant(path, target)
        with _refusing_damage(file):
            archive = stack.enter_context(ZipFile(file))
            names = _listed_files(archive)
        stack.enter_context(folder_to_itself(path))
        _check_vacant(path, target)
        BundleStore(path).sweep()
        unpacked = stack.enter_context(BundleStore(path).scratch())
        with closing(Database(unpacked / DATABASE)) as store:
            with _refusing_damage(file):
                _unpack(archive, names, store, unpacked)
            losses = _losses(store, BundleStore(unpacked))
            if target:
                _fill(target, store, unpacked, PostgresLink.of(path))
                return losses
        _move(unpacked, path, *_BESIDE_THE_DATABASE, DATABASE)
    return losses


def _losses(store: Database, bundle_store: BundleStore) -> list[str]:
    with store.read() as session:
        owners = owners_of_bundles(session)
    return [
        loss_of(each, whose) for each, whose in owners.items() if not bundle_store.is_whole(each)
    ]


def _check_vacant(path: Path, target: Database | None) -> None:
    taken = (DATABASE, f"{DATABASE}-wal", *_BESIDE_THE_DATABASE)
    if PostgresLink.of(path).address or any((path / name).exists() for name in taken):
        raise UserError(
            f"{path} is in use, and nothing is overwritten. Name a new one with --data."
        )
    if target and key_in(target):
        raise UserError(
            f"{target.place} is in use, and nothing is overwritten. Give an empty database."
        )


def _listed_files(archive: ZipFile) -> list[str]:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise UserError("This backup was written by a newer release of DOS Arena. Upgrade it.")
    return [archive.getinfo(name).filename for name in manifest["files"]]


def _unpack(archive: ZipFile, names: list[str], store: Database, into: Path) -> None:
    _extract(archive, DATABASE, into)
    if store.revision() is None:
        raise ValueError("Its database is empty")
    store.migrate()
    with store.read() as session:
        known = kept_bundles(session)
    for name in names:
        # Any other bundle was erased or withdrawn while the backup was being made.
        bundle = Path(name).stem
        if name == CERTIFICATE or (name == f"bundles/{bundle}.zip" and bundle in known):
            _extract(archive, name, into)


def _extract(archive: ZipFile, name: str, into: Path) -> None:
    (into / name).parent.mkdir(exist_ok=True)
    (into / name).touch(mode=0o600)
    with archive.open(name) as packed, (into / name).open("wb") as file:
        shutil.copyfileobj(packed, file)  # At its end, zipfile compares the checksum.
        file.flush()
        os.fsync(file.fileno())


def _fill(target: Database, store: Database, unpacked: Path, link: PostgresLink) -> None:
    assert isinstance(target.place, Address)
    target.migrate()
    with store.read() as source, target.write() as session:
        _check_vacant(link.folder, target)  # Now that no other process can write to it.
        copy_rows(source.connection(), session.connection())
        link.offer_key(session)
        _move(unpacked, link.folder, *_BESIDE_THE_DATABASE)
    link.remember(target.place)


def _move(source: Path, folder: Path, *names: str) -> None:
    for name in names:
        if (source / name).exists():
            flush(source / name)
            move(source / name, folder / name)
            flush(folder)


@contextmanager
def _refusing_damage(file: Path) -> Iterator[None]:
    complaint = f"{file} is damaged, or is not what `dos backup` writes. Try an earlier backup."
    try:
        yield
    except (BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError, zlib.error):
        raise UserError(complaint) from None
    except OSError as error:
        if error.errno not in (None, errno.EINVAL):  # These come of a wrong method or offset.
            raise
        raise UserError(complaint) from None
