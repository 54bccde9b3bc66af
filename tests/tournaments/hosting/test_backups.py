import json
import random
import shutil
import time
from pathlib import Path
from zipfile import ZipFile

import pytest
from sqlalchemy import delete, select, text
from sqlmodel import SQLModel

from dos_referee.errors import HostFault, UserError
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting.backups import write
from dos_tournaments.hosting.backups.restore import restore_backup
from dos_tournaments.hosting.backups.write import write_backup
from dos_tournaments.play.expiry import expire
from dos_tournaments.results import Results
from dos_tournaments.server.tls import own_certificate
from dos_tournaments.store.models import Tournament
from tests.support.stored import on_sqlite_only, open_competition, play

BACKUP, RESTORED = Path("backup.zip"), Path("restored")


def add_tournament(folder, names):
    (folder.path / "bundles").mkdir(exist_ok=True)
    for name in names:
        folder.bundle_store.zip_of(f"1-{name}").write_text(f"the code of {name}")
    play(folder.database, names)


def erase_tournament(folder, number, names):
    with folder.database.write() as session:
        session.execute(delete(Tournament).where(Tournament.id == number))
    for name in names:
        folder.bundle_store.zip_of(f"1-{name}").unlink()


def contents(path):
    with open_folder(path, playing=False) as folder, folder.database.read() as session:
        tables = [table for table in SQLModel.metadata.sorted_tables if table.name != "folder"]
        rows = [session.execute(select(t).order_by(*t.primary_key)).all() for t in tables]
    files = [*path.glob("bundles/*"), path / "certificate.pem"]
    return rows, {file.name: file.read_bytes() for file in files}


@pytest.fixture
def folder(url):
    with open_folder(Path("data"), playing=True, url=url) as opened:
        own_certificate(opened.path)
        open_competition(opened.database)
        add_tournament(opened, ["ann", "quitter"])
        yield opened


@pytest.mark.parametrize("into_postgresql", [False, pytest.param(True, marks=pytest.mark.extended)])
def test_either_kind_of_database_is_restored_into_either(folder, into_postgresql, request):
    add_tournament(folder, "cd")
    for _ in range(2):
        play(folder.database, "cd", competition=1)
    assert 3 in list(expire(folder.database, time.time() + 365 * 24 * 3600))
    add_tournament(folder, "gh")
    erase_tournament(folder, 5, "gh")
    write_backup(folder, BACKUP)
    target = request.getfixturevalue("postgresql").new_database() if into_postgresql else None
    restore_backup(BACKUP, RESTORED, target)

    assert contents(RESTORED) == contents(folder.path)
    assert (RESTORED / "arena.sqlite").exists() != into_postgresql
    for private in (BACKUP, RESTORED, RESTORED / "certificate.pem", *RESTORED.glob("*.sqlite")):
        assert private.stat().st_mode & 0o077 == 0
    with open_folder(RESTORED, playing=True) as restored:
        assert list(Results(restored.database).export()) == list(Results(folder.database).export())
        assert Results(restored.database).standings(3) == Results(folder.database).standings(3)
        play(restored.database, "ef")
        assert Results(restored.database).tournament().id == 6


@pytest.mark.parametrize("when", ["1-ann.zip", "1-c.zip"])
def test_bundles_may_come_and_go_during_a_backup(folder, monkeypatch, when):
    add_tournament(folder, "cd")
    usual = ZipFile.write

    def meanwhile(archive, path, *arguments, **options):
        usual(archive, path, *arguments, **options)
        if path.name == when:
            erase_tournament(folder, 2, "cd")
            add_tournament(folder, "ef")

    monkeypatch.setattr(ZipFile, "write", meanwhile)
    write_backup(folder, BACKUP)
    restore_backup(BACKUP, RESTORED)
    assert contents(RESTORED) == contents(folder.path)


def test_changes_while_the_rows_are_copied_are_left_out_whole(folder, monkeypatch):
    before, usual = contents(folder.path), write.copy_rows

    def meanwhile(*connections):
        erase_tournament(folder, 1, ["ann", "quitter"])
        add_tournament(folder, "cd")
        usual(*connections)

    monkeypatch.setattr(write, "copy_rows", meanwhile)
    write_backup(folder, BACKUP)
    restore_backup(BACKUP, RESTORED)
    assert contents(RESTORED) == before


def test_a_backup_that_fails_leaves_nothing(postgresql, monkeypatch):
    usual = write.copy_rows

    def in_an_outage(*connections):
        assert not BACKUP.exists()
        with postgresql.down():
            usual(*connections)

    monkeypatch.setattr(write, "copy_rows", in_an_outage)
    with (
        open_folder(Path("data"), playing=True, url=postgresql.new_database()) as folder,
        pytest.raises(HostFault, match="cannot be reached"),
    ):
        write_backup(folder, BACKUP)
    assert list(Path().iterdir()) == [Path("data")]


def test_nothing_is_overwritten(folder, url):
    write_backup(folder, BACKUP)
    add_tournament(folder, "cd")
    before = BACKUP.read_bytes(), contents(folder.path)
    with pytest.raises(UserError, match="replaces nothing"):
        write_backup(folder, BACKUP)
    for path in [folder.path, RESTORED] if url else [folder.path]:
        with pytest.raises(UserError, match="nothing is overwritten"):
            restore_backup(BACKUP, path, url)
    assert (BACKUP.read_bytes(), contents(folder.path)) == before


@on_sqlite_only
def test_a_damaged_backup_is_refused_unless_all_of_it_can_be_read(folder):
    write_backup(folder, BACKUP)
    whole, expected, rng = BACKUP.read_bytes(), contents(folder.path), random.Random(1)
    damaged = [b"", whole[:-30], whole[: len(whole) // 2], whole.replace(b"of ann", b"of bob")]
    directory = range(whole.index(b"PK\1\2"), len(whole))
    for place in [*rng.sample(range(len(whole)), 15), *rng.sample(directory, 25)]:
        damaged.append(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
    refusals = []
    for data in damaged:
        BACKUP.write_bytes(data)
        try:
            restore_backup(BACKUP, RESTORED)  # So a refusal also leaves the folder free.
        except UserError as refusal:
            refusals.append(str(refusal))
        else:
            assert contents(RESTORED) == expected
            shutil.rmtree(RESTORED)
    assert len(refusals) > 15
    assert all("is damaged" in refusal for refusal in refusals)


@on_sqlite_only
def test_a_backup_from_a_newer_release_is_refused(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(write, "FORMAT", 2)
        write_backup(folder, Path("format.zip"))
    with folder.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    folder.database.close()
    with ZipFile("schema.zip", "w") as archive:
        archive.write("data/arena.sqlite", "arena.sqlite")
        archive.writestr("backup.json", json.dumps({"format": 1, "files": ["arena.sqlite"]}))
    for name in ("format.zip", "schema.zip"):
        with pytest.raises(UserError, match="newer release"):
            restore_backup(Path(name), RESTORED)
    assert not (RESTORED / "arena.sqlite").exists()
