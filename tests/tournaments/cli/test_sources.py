"""Whether a command uses the data folder or the server."""

import io
import json
import shutil
import sys
from pathlib import Path

import click
import pytest

from dos_proto.v1.results_pb2 import Goal
from dos_referee.errors import UserError
from dos_sdk.invitation import Invitation
from dos_tournaments.audit import MANIFEST
from dos_tournaments.cli.login import log_in, remember_folder
from dos_tournaments.cli.options import DEFAULT_DATA, FolderOptions
from dos_tournaments.cli.sources import choose_folder, open_source
from dos_tournaments.folder import open_folder
from dos_tournaments.play import lifecycle
from tests.support.server import arena_in, enter, finish
from tests.support.system import dos, dos_json

BOTS = ["house:eager", "house:random"]
RUN = ["run", *BOTS, "--deals=1", "--target=1"]
INVITATION = "dos://unused@127.0.0.1:1"  # It is never called.
SERVER = None
for_reading_and_changing = pytest.mark.parametrize("verb", ["", "change"])


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def both():
    DEFAULT_DATA.mkdir()
    log_in(Invitation.parse(INVITATION))


def stages(standings):
    return [stage["deals"] for stage in standings["tournament"]["stages"]]


@for_reading_and_changing
def test_a_flag_decides(both, verb):
    assert choose_folder(Path("other"), None, False, verb=verb) == Path("other")
    assert choose_folder(Path("other"), INVITATION, False, verb=verb) == Path("other")
    assert choose_folder(None, INVITATION, False, verb=verb) is SERVER
    assert choose_folder(None, None, True, verb=verb) is SERVER
    assert choose_folder(None, None, False, "Spring", verb) is SERVER
    with pytest.raises(UserError, match="either --data or --remote"):
        choose_folder(Path("other"), None, True, verb=verb)


@for_reading_and_changing
def test_without_a_flag_it_is_whichever_there_is(verb):
    with pytest.raises(UserError, match="holds no tournaments, and you have joined no server"):
        choose_folder(None, None, False, verb=verb)
    DEFAULT_DATA.mkdir()
    assert choose_folder(None, None, False, verb=verb) == DEFAULT_DATA
    DEFAULT_DATA.rmdir()
    log_in(Invitation.parse(INVITATION))
    assert choose_folder(None, None, False, verb=verb) is SERVER


def test_there_is_nothing_to_ask_in_the_servers_own_folder(both):
    remember_folder(Invitation.parse(INVITATION), DEFAULT_DATA.resolve())
    assert choose_folder(None, None, False, verb="verify") == DEFAULT_DATA
    assert choose_folder(None, None, False, verb="change") is SERVER


@pytest.mark.parametrize("command", [["verify"], ["site", "--out=site"]])
def test_with_both_nothing_is_vouched_for_or_published_on_a_guess(both, command):
    refusal = dos(*command, status=1).stderr
    assert "./dos-data, or the server at 127.0.0.1:1. To say which" in refusal


def test_a_trials_log_is_not_passed_off_as_a_folders(both):
    assert "Leave out --data" in dos("logs", "--version=1", "--data=other", status=1).stderr


@pytest.mark.parametrize(("typed", "chosen"), [("folder\n", DEFAULT_DATA), ("\nServer\n", SERVER)])
def test_with_both_a_change_asks_on_a_terminal(both, monkeypatch, typed, chosen):
    monkeypatch.setattr(sys, "stdin", Keyboard(typed))
    assert choose_folder(None, None, False, verb="change") == chosen


def test_a_change_does_not_go_ahead_without_an_answer(both, monkeypatch):
    monkeypatch.setattr(sys, "stdin", Keyboard("\n"))
    with pytest.raises(click.Abort):
        choose_folder(None, None, False, verb="change")


@pytest.mark.parametrize("flag", ["replays", "cluster"])
def test_a_flag_for_a_folder_is_refused_for_a_server(flag):
    source = open_source(None, INVITATION, "", False, for_folder=FolderOptions(**{flag: "1"}))
    with pytest.raises(UserError, match=f"--{flag}"), source:
        pass


def test_with_a_folder_and_a_login_add_stage_changes_only_the_one_that_is_named(sandbox, tmp_path):
    dos(*RUN)
    with arena_in(tmp_path / "server", sandbox) as arena:
        (host,) = arena.competition()
        for bot in BOTS:
            enter(host, bot)
        finish(host, host.start_tournament())
        dos("join", host.invitation)

        refusal = dos("tournament", "add-stage", status=1).stderr
        assert "add --data dos-data or --remote" in refusal
        assert stages(dos_json("tournament", "add-stage", "--remote", "--deals=1")) == [2, 1]
        assert stages(dos_json("standings")) == [1]

        at_home, remote = (dos("replay", "export", 1, *flag) for flag in ([], ["--remote"]))
    assert json.loads(at_home.stdout)["id"] == json.loads(remote.stdout)["id"] == "1"
    assert f"Reading the folder {DEFAULT_DATA.resolve()}. For the server" in at_home.stderr
    assert "\nTournament 1: " in at_home.stderr
    assert f"the server at {arena.invitation.address}.\nCup 1, tournament 1: " in remote.stderr


def test_add_stage_says_so_when_it_only_carries_on(sandbox):
    dos(*RUN)
    with open_folder(DEFAULT_DATA, playing=True) as folder:
        lifecycle.add_stage_or_resume(folder.database, 1, 2, Goal())

    assert "not finished" in dos("tournament", "add-stage", "--deals=50", status=1).stderr
    carried_on = dos("tournament", "add-stage", "--deals=2")
    assert (
        "Carrying on with tournament 1's unfinished stage. Nothing was added" in carried_on.stderr
    )
    assert "6 games on 3 deals" in carried_on.stdout


def test_a_bare_verify_never_passes_over_the_files_beside_it(sandbox):
    dos(*RUN, "--site=site")
    assert "`dos verify site/tournament-1/audit`" in dos("verify", status=1).stderr
    assert dos_json("verify", "--data", DEFAULT_DATA)["tournament"] == 1

    manifest = Path(shutil.copy("site/tournament-1/audit/games.jsonl.gz", ".")).with_name(MANIFEST)
    Path("site").rename(DEFAULT_DATA / "site")
    assert "put its tournament.json beside it" in dos("verify", status=1).stderr
    fields = json.loads((DEFAULT_DATA / "site/tournament-1/audit" / MANIFEST).read_text())
    fields["standings"][0]["elo"] += 100
    manifest.write_text(json.dumps(fields))
    altered = dos("verify", status=1)
    assert altered.stdout.endswith("Not verified.\n")
    assert f"Reading {manifest.resolve()}" in altered.stderr

    for flag in ("--tournament=2", "--ladder", "--competition=Spring"):
        assert "not of the tournament that you asked for" in dos("verify", flag, status=1).stderr
    assert "Leave out --data" in dos("verify", ".", "--remote", status=1).stderr
