"""Which folder `dos backup` and `dos serve` take, when --data does not say."""

import io
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from dos_referee.errors import UserError
from dos_sdk.invitation import Invitation
from dos_tournaments.cli.host.server_folder import folder_to_serve, remember_if_joined
from dos_tournaments.cli.login import folder_of_server, log_in, remember_folder
from dos_tournaments.cli.options import DEFAULT_DATA
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting.access import make_host_token
from tests.support.system import dos, serving

ADDRESS = "127.0.0.1:1"  # It is never called.


def practise(path=DEFAULT_DATA):
    with open_folder(path, playing=True):
        pass


def served(path):
    """A server's folder. Gives its host's invitation."""
    with open_folder(Path(path), playing=True) as folder:
        return Invitation(ADDRESS, make_host_token(folder.database, replace=False))


def joined(path):
    log_in(invitation := served(path))
    remember_folder(invitation, Path(path).resolve())


def test_a_host_backs_up_the_server_from_any_folder_and_never_a_practice_run(sandbox):
    elsewhere = Path("elsewhere")
    elsewhere.mkdir()
    with serving("arena") as server:
        dos("competition", "create", "Spring", cwd=elsewhere)
        said = dos("team", "add", "Owls", cwd=elsewhere).stderr
        assert f"the server at {server.address}, which holds Spring." in said
        said = dos("backup", "first.zip", cwd=elsewhere).stderr
    assert f"Saving {Path('arena').resolve()}, with the competition Spring." in said
    with ZipFile(elsewhere / "first.zip") as archive:
        assert b"Owls" in archive.read("arena.sqlite")
    assert "with the competition Spring" in dos("restore", elsewhere / "first.zip").stderr

    practise(elsewhere / DEFAULT_DATA)
    refusal = dos("backup", "second.zip", cwd=elsewhere, status=1).stderr
    assert f"add --data {Path('arena').resolve()} or --data dos-data" in refusal
    assert not (elsewhere / "second.zip").exists()


def test_a_practice_run_does_not_pass_for_a_server_on_another_machine():
    practise()
    assert "with no competition" in dos("backup", "at-home.zip").stderr
    joined("an-earlier-server")
    log_in(Invitation(ADDRESS, "another"))
    assert "holds only practice runs" in dos("backup", "arena.zip", status=1).stderr


def test_the_default_folder_is_saved_if_a_server_has_used_it():
    assert "There is no ./dos-data" in dos("backup", "arena.zip", status=1).stderr
    log_in(served(DEFAULT_DATA))
    assert f"Saving {DEFAULT_DATA.resolve()}" in dos("backup", "arena.zip").stderr


def test_a_bare_serve_does_not_begin_anew_beside_the_users_server(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    assert folder_to_serve() == DEFAULT_DATA
    joined("arena")
    practise()
    with pytest.raises(UserError, match=r"add --data .*arena or --data dos-data"):
        folder_to_serve()
    served(DEFAULT_DATA)
    assert folder_to_serve() == DEFAULT_DATA


def test_a_later_start_is_remembered_only_if_the_invitation_leads_to_it():
    def start(path, address):
        with open_folder(Path(path), playing=True) as folder:
            remember_if_joined(folder, [address])
        return folder_of_server(None)

    log_in(served("arena"))
    served("other")
    assert start("other", ADDRESS) is None
    assert start("arena", "127.0.0.1:2") is None
    assert start("arena", "0.0.0.0:1") == Path("arena").resolve()
