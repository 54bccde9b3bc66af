import os
import stat

import pytest

from dos_tournaments.whole_files import write_secret


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_secret_and_its_new_folder_are_for_the_owner_alone(tmp_path):
    file = tmp_path / "config" / "dos" / "login"
    write_secret(file, b"token")
    assert (file.read_bytes(), mode(file), mode(file.parent)) == (b"token", 0o600, 0o700)


def test_a_secret_does_not_take_the_mode_of_files_that_were_there(tmp_path):
    for name in ("login", ".login.part"):
        (tmp_path / name).write_bytes(b"old")
        (tmp_path / name).chmod(0o644)
    write_secret(tmp_path / "login", b"token")
    assert mode(tmp_path / "login") == 0o600


def test_a_second_writer_in_the_middle_of_the_first_spoils_nothing(tmp_path, monkeypatch):
    def write_another(descriptor):
        monkeypatch.undo()
        write_secret(tmp_path / "login", b"the other writer's")

    monkeypatch.setattr(os, "fsync", write_another)
    write_secret(tmp_path / "login", b"mine")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"mine"]


def test_a_failed_write_leaves_no_copy_of_the_secret(tmp_path):
    (tmp_path / "login").mkdir()
    with pytest.raises(IsADirectoryError):
        write_secret(tmp_path / "login", b"token")
    assert list(tmp_path.iterdir()) == [tmp_path / "login"]
