"""A team's versions through a real server. Their rules are tested in `hosting`."""

import re
import shlex
from pathlib import Path

import pytest

from dos_referee.errors import UserError
from dos_sdk.client import Client
from tests.support.bots import committed, folder_of, like, python_bot, source
from tests.support.server import arena_in, enter, finish
from tests.support.system import dos, dos_json
from tests.support.traces import traces

MOODY = {"bot.py": source("assert self.params['mood'] != 'cross'"), "data/weights.txt": "1"}
MOODY["bot.toml"] = 'name = "owl"\n[params]\nmood = "calm"\ndepth = 2'


def test_a_version_says_what_it_is_and_comes_back_the_same(arena):
    host, owls = arena.competition("Owls")
    dos("join", owls.invitation)
    bot = folder_of(MOODY)
    commit = committed(bot)
    (bot / "data/weights.txt").write_text("2")
    sent = dos_json("submit", f"{bot}@depth=3", "-m", "Thinks [bold]deeper")
    assert (
        '\n         "Thinks [bold]deeper"\n         by Ann Example (unverified); '
        f"commit {commit[:7]} with uncommitted changes; depth=3,mood=calm\n"
    ) in dos("status").stdout

    assert "Saved version 1 of Owls in old." in dos("download", 1, "--out", "old").stdout
    assert Path("old/data/weights.txt").read_text() == "2"
    assert "old is not empty" in dos("download", 1, "--out", "old", status=1).stderr
    host.download_version(1, "for-host", "Owls")
    with Client() as joined:
        for same in ("old", "for-host", "version:1"):
            assert joined.submit(same).id == sent["id"]
        changed = joined.submit("version:1@depth=4", message="Deeper")
    assert (changed.version, changed.message, changed.params["depth"]) == (2, "Deeper", "4")
    of_the_host = host.submit(bot, "Owls")
    assert (of_the_host.sender, of_the_host.git_commit) == ("the host", "")


def test_a_client_takes_the_environments_server_before_the_joined_one(arena, monkeypatch):
    _, owls, larks = arena.competition("Owls", "Larks")
    with pytest.raises(UserError, match="joined no server"):
        Client()
    dos("join", owls.invitation)
    monkeypatch.setenv("DOS_SERVER", larks.invitation)
    with Client() as client:
        assert client.status().team.name == "Larks"


def test_a_version_is_a_bot_in_every_command(arena):
    host, owls = arena.competition("Owls")
    enter(owls, folder_of(MOODY))
    bots = "version:1", "version:1@mood=cross"
    assert "version:1: You have joined no server" in dos("play", *bots, status=1).stderr
    assert dos_json("play", *bots, "--server", owls.invitation)["bots"] == list(bots)
    as_host = "--server", host.invitation, "--competition", host.competition
    assert "dos download 1 --team NAME" in dos("play", *bots, *as_host, status=1).stderr

    dos("join", owls.invitation)
    assert "version:2: Owls has no version 2" in dos("check", "version:2", status=1).stderr
    assert "as in version:3" in dos("check", "version:last", status=1).stderr
    assert "data/weights.txt" in dos("check", "version:1", "--list").stdout
    refusal = dos("compare", *bots, "--deals", 1, "--workers", 1, status=1).stderr
    assert refusal.count("Downloaded version 1") == 1
    again = shlex.split(re.search("To repeat it: dos (.*)", refusal)[1])
    assert "version:1@mood=cross forfeited" in dos(*again).stderr
    standings = dos_json("run", *bots, "--deals", 1)["standings"]
    assert {line["bot"] for line in standings} == set(bots)
    crash = dos("debug", 1, bots[1], status=1, crashes=True).stderr
    assert "assert self.params['mood'] != 'cross'" in crash


def test_what_a_version_says_stays_private_and_what_is_withdrawn_leaves_no_trace(sandbox, tmp_path):
    data = tmp_path / "data"
    with arena_in(data, sandbox) as arena:
        host, owls, larks = arena.competition("Owls", "Larks")
        dos("join", owls.invitation)
        old = enter(owls, python_bot("print('zzprinted')  # zzsource"))
        dos("submit", python_bot(), "-m", "zzmessage")
        enter(larks, like("random"))
        assert traces(data, "zzprinted", "zzsource").keys() == {"zzprinted", "zzsource"}

        assert "is the entry" in dos("withdraw", 2, status=1).stderr
        assert "add --yes" in dos("withdraw", 1, status=1).stderr
        assert "Version 1 of Owls is withdrawn" in dos("withdraw", 1, "--yes").stdout
        assert not traces(data, "zzprinted", "zzsource")
        assert re.search(f"{old.bundle[:8]}  withdrawn", dos("status").stdout)
        assert "has been withdrawn" in dos("check", "version:1", status=1).stderr

        enter(owls, python_bot("pass"))
        second = owls.withdraw_version(2).bundle  # While the server rests from the first wipe.
        assert not list(data.glob(f"bu*/{second}*"))

        finish(host, host.start_tournament())
        larks.download_site("public")
        larks.download_audit("public/audit")
        Path("public/export").write_text("".join(larks.export()))
        assert not traces(Path("public"), "zzmessage")
        host.erase_team("Owls")
        assert not traces(data, "zzmessage")
