"""Backing up a folder, which a server may be changing."""

import json
import os
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from sqlmodel import Session, select

from dos_referee.bundles.sealing import flush
from dos_referee.errors import UserError
from dos_referee.fresh_files import move
from dos_tournaments.folder import CERTIFICATE, LAST_BACKUP, DataFolder
from dos_tournaments.hosting.backups import FORMAT, MANIFEST
from dos_tournaments.hosting.lost_files import loss_of, owners_of_bundles
from dos_tournaments.store.copying import copy_rows
from dos_tournaments.store.database import Database
from dos_tournaments.store.files import DATABASE
from dos_tournaments.store.models import Server


def write_backup(folder: DataFolder, file: Path) -> list[str]:
    """Saves all that is whole, and gives a sentence for each bundle that is not."""
    if file.exists():
        raise UserError(f"{file} exists, and a backup replaces nothing. Choose another name.")
    if not file.parent.is_dir():
        raise UserError(f"There is no folder {file.parent}. Make it first.")
    with TemporaryDirectory(".part", ".dos-backup-", file.parent) as scratch:
        store, unfinished = Path(scratch, DATABASE), Path(scratch, "unfinished")
        for private in (store, unfinished):
            private.touch(mode=0o600)
        with unfinished.open("wb") as output:
            with ZipFile(output, "w", strict_timestamps=False) as archive:
                with closing(Database(store)) as copy:
                    copy.migrate()
                    with copy.write() as session:
                        whole = _take_one_moment(folder, archive, session)
                        owners = owners_of_bundles(session)
                archive.write(store, DATABASE, ZIP_DEFLATED, compresslevel=1)
                if (folder.path / CERTIFICATE).exists():
                    archive.write(folder.path / CERTIFICATE, CERTIFICATE)
                manifest = {"format": FORMAT, "files": archive.namelist()}
                archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
            output.flush()
            os.fsync(output.fileno())
        move(unfinished, file)
    flush(file.parent)
    with suppress(OSError):  # A full disk is a reason to back up, and must not fail the backup.
        (folder.path / LAST_BACKUP).touch()
    return [loss_of(bundle, whose) for bundle, whose in owners.items() if bundle not in whole]


def _take_one_moment(folder: DataFolder, archive: ZipFile, copy: Session) -> set[str]:
    """The bundles come first, and then the rows of a moment at which there were no others.

    The other way round, a bundle that those rows need could be deleted before its turn.
    Gives the bundles that were saved whole.
    """
    is_whole: dict[str, bool] = {}
    while True:
        for bundle in sorted(_stored(folder) - is_whole.keys()):
            path = folder.bundle_store.zip_of(bundle)
            is_whole[bundle] = folder.bundle_store.is_whole(bundle)
            try:
                archive.write(path, f"bundles/{path.name}")  # Part of a damaged one may be of use.
            except FileNotFoundError:
                del is_whole[bundle]
            except OSError:
                if is_whole[bundle]:
                    raise
        with folder.database.snapshot() as moment, moment.read() as session:
            session.exec(select(Server)).all()  # The first read fixes the moment.
            if _stored(folder) <= is_whole.keys():
                copy_rows(session.connection(), copy.connection())
                return {bundle for bundle, whole in is_whole.items() if whole}


def _stored(folder: DataFolder) -> set[str]:
    return {path.stem for path in folder.path.glob("bundles/*.zip") if path.is_file()}
