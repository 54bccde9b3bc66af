"""Real gRPC, real sandbox, real database."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Settings
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED
from dos_referee.protocol.messages import rules_message
from dos_referee.records.export import replay_export
from dos_sdk import Rules
from dos_sdk.client import Client
from tests.support.bots import python_bot
from tests.support.system import ROOT, dos, dos_json, exported, serving

pytestmark = pytest.mark.slow

HOUSE = ["house:greedy", "house:eager", "house:random"]


@pytest.mark.parametrize(("edition", "deals"), [("first", 12), ("second", 30)])
def test_greedy_is_above_eager_is_above_random(sandbox, tmp_path, edition, deals):
    with serving("data") as server, Client(server.invitation) as client:
        rules = rules_message(Rules.of(edition, target=60))
        client.create_competition("Cup", Settings(rules=rules, ladder=False))
        for submitted in [client.submit(bot) for bot in HOUSE]:
            *_, tried = client.follow_submission(submitted.id)
            assert (tried.state, tried.is_entry) == (SUBMISSION_STATE_PASSED, True)
        started = client.start_tournament(deals, seed="whole path")
        *_, ended = client.follow_tournament(started.id)
        standings = client.standings().standings
        (game,) = client.export(game=5)
        index = client.download_site(tmp_path / "site")

    assert (ended.state, ended.games_played) == (TOURNAMENT_STATE_FINISHED, 6 * deals)
    assert (started.stages[0].secret, len(ended.stages[0].secret)) == ("", 64)
    assert [line.bot for line in standings] == HOUSE
    assert all(line.low < line.elo < line.high and not line.forfeits for line in standings)
    replay = replay_export(json.loads(game))
    assert list(replay)
    assert replay.game.scores == json.loads(game)["scores"]
    assert re.findall(r'scope="row">.*<bdi>(house:\w+)', index.read_text()) == HOUSE


def test_the_same_seed_gives_the_same_export_with_one_worker_and_with_two(sandbox):
    for data, seed, workers in [("one", "a", 1), ("two", "a", 2), ("other", "b", 2)]:
        settings = ["--deals", 40, "--target", 1, "--seed", seed, "--workers", workers]
        dos("run", *HOUSE[1:], *settings, "--data", data, own_process=data == "one")
    games = exported("one")
    assert len(games) == 80
    assert games == exported("two") != exported("other")


def test_bots_that_crash_hang_or_talk_nonsense_forfeit_and_the_tournament_goes_on(sandbox):
    faulty = {"crash": "os._exit(3)", "timeout": "burn(30)", "illegal_move": "return 'nonsense'"}
    bots = [python_bot(code).rename(verdict) for verdict, code in faulty.items()]
    short = "--deals=1", "--target=1", "--limit=bank_ms=400"
    standings = dos_json("run", *bots, "house:eager", *short)["standings"]
    assert (standings[0]["bot"], standings[0]["wins"], standings[0]["forfeits"]) == (
        "house:eager",
        6,
        0,
    )
    for game in exported("dos-data"):
        (forfeit,) = game["forfeits"]
        assert forfeit["verdict"] == game["bots"][forfeit["seat"]]
        assert forfeit["reason"].startswith("It ")


@pytest.mark.extended
def test_the_demo_says_so_and_goes_on_where_there_is_no_sandbox(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "arena.sqlite").write_text("left by an earlier run")
    command = [sys.executable, ROOT / "scripts" / "demo.py", tmp_path, "first"]
    printed = subprocess.check_output(command, env=os.environ | {"PATH": ""}, text=True)
    assert "goes on without a sandbox" in printed
    assert (printed.count("95% interval"), printed.count(", ladder ")) == (2, 1)
    assert "hasty" in Path(printed.rpartition("Open ")[2].strip()).read_text()
