import sys
from pathlib import Path

import pytest

from dos_referee import fresh_files
from dos_referee.fresh_files import move, temporary_folder

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="Only it locks an open file.")


@on_windows
def test_a_file_is_moved_once_a_scanner_has_let_go_of_it(monkeypatch):
    Path("new").write_text("whole")
    with Path("new").open() as scanned:
        monkeypatch.setattr(fresh_files.time, "sleep", lambda _: scanned.close())
        move(Path("new"), Path("placed"))
        assert scanned.closed
    assert Path("placed").read_text() == "whole"


@on_windows
def test_a_lock_that_stays_is_an_error_but_not_in_clearing_up(monkeypatch):
    monkeypatch.setattr(fresh_files.time, "sleep", lambda _: None)
    with temporary_folder(Path()) as folder:
        scanned = (folder / "new").open("w")
        with pytest.raises(PermissionError):
            move(folder / "new", Path("placed"))
    scanned.close()


def test_another_refusal_is_not_waited_for(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(fresh_files.time, "sleep", pytest.fail)
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError):
        move(Path("new"), Path("placed"))


def test_a_failure_to_clear_up_is_passed_over_only_if_the_folder_may_stay(monkeypatch):
    def refuse(*_, **__):
        raise OSError("busy")

    monkeypatch.setattr("os.rmdir", refuse)
    with temporary_folder(Path(), may_stay=True) as folder:
        pass
    assert folder.is_dir()
    with pytest.raises(OSError, match="busy"), temporary_folder(Path(), may_stay=False):
        pass
