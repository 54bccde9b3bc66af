import shutil
from pathlib import Path

import pytest
import trio

from dos_referee.limits import Limits
from dos_referee.sandbox.plain import NoSandbox
from dos_tournaments.authoring.entrants import prepare_entrants
from dos_tournaments.authoring.tuning.progress import open_progress
from tests.support.bots import folder_of, source
from tests.support.system import dos, dos_json


def test_a_league_keeps_its_versions_and_rules_and_can_be_read(sandbox):
    assert "holds no league. Name the first bots" in dos("league", status=1).stderr
    assert not Path("dos-data").exists()
    Path("owl.py").write_text(source("print('first', self.params.get('mood'))"))
    alone = dos("league", "owl.py@mood=calm", "--target", 1, "--limit", "bank_ms=9000")
    assert "Added owl@mood=calm, version 1.\nA game needs two different bots." in alone.stderr

    Path("owl.py").write_text(source("print('second')"))
    printed = dos_json("league", "owl.py", "--games", 2, "--workers", 1)
    lines = {(line["bot"], line["version"], line["games"]) for line in printed["standings"]}
    assert lines == {("owl@mood=calm", 1, 2), ("owl", 2, 2)}
    assert dos_json("standings") == dos_json("standings", "--ladder") == printed
    assert dos("standings").stdout.startswith("League: first edition")
    assert "first calm" in dos("logs", "owl@mood=calm").stdout
    assert "owl v2" in dos("replay", "list").stdout
    assert "Verified: 2 games" in dos("verify").stdout
    dos("site", "--out", "site")
    page = Path("site/tournament-1/index.html").read_text()
    assert "League" in page
    assert "the final" not in page

    refusal = dos("league", "house:eager", "--limit", "bank_ms=5", status=1).stderr
    assert "other rules or limits: bank_ms=9000." in refusal
    again = dos("league", "owl.py", "--games", 0)
    assert "owl.py is there already, as owl, version 2." in again.stderr
    assert "house:eager" not in again.stdout


def test_where_two_versions_meet_a_result_is_that_of_the_version_asked_for():
    for version in "12":
        Path("owl.py").write_text(source(f"print({version})"))
        dos("league", "owl.py", "--target", 1, "--games", 2, "--workers", 1, "--no-sandbox")
    won, lost = (
        dos_json("replay", "list", "owl", "--version", version, "--result", result)["games"]
        for version, result in [(1, "won"), (2, "lost")]
    )
    assert won == lost != []
    assert {game["versions"][game["winner"]] for game in won} == {1}


def test_no_folder_of_ours_inside_the_bot_makes_a_new_version(sandbox):
    bot = folder_of({"bot.py": source(), "bot.toml": "[params]\nx = 1"})
    league = ["league", ".", "house:eager", "--data", "league", "--target", 1, "--games", 2]
    assert "Added" in dos(*league, cwd=bot).stderr
    dos("site", "--data", "league", "--out", "pages", cwd=bot)
    with open_progress(bot / "searches", {}, None) as search:
        search.save()
    assert "Added" not in dos(*league, cwd=bot).stderr
    for command in ("league .", "run bot.toml house:eager", "tune . x=0:1"):
        assert "own folder" in dos(*command.split(), "--data", ".", cwd=bot, status=1).stderr


@pytest.mark.parametrize("command", ["league .", "run . house:eager", "tune . x=0:1"])
def test_a_folder_with_the_bots_weights_does_not_become_a_data_folder(command):
    bot = folder_of({"bot.py": source(), "data/weights.json": "[]"})
    assert "has files of ." in dos(*command.split(), "--data", "data", cwd=bot, status=1).stderr
    assert [path.name for path in (bot / "data").iterdir()] == ["weights.json"]


def test_two_versions_of_one_bot_are_told_apart_in_their_games(sandbox):
    for games, word in (0, "zzold"), (2, "zznew"):
        Path("owl.py").write_text(source(f"self.note('{word}')"))
        dos("league", "owl.py", "--target", 1, "--games", games, "--workers", 1)

    story = dos("replay", "show", 1).stdout
    assert "owl v2 against owl v1" in story
    assert story.count("zznew") == dos("logs", "owl", "--game", 1).stdout.count("zznew") > 0
    assert "0 (owl v2), 1 (owl v1)" in dos("debug", 1, "owl.py", status=1).stderr
    assert "PYTHONHASHSEED" not in dos("debug", 1, "house:eager", "--seat", 0).stderr


@pytest.mark.parametrize(
    ("bots", "names"),
    [
        ("owl old-owl", "owl old-owl"),
        ("old-owl owl/bot.toml house:eager", "old-owl owl house:eager"),
        ("owl/bot.py old-owl/bot.py", "owl old-owl"),
        ("v1/owl v2/owl/", "v1/owl v2/owl"),
        ("v1/owl/bot.py owl/../v2/owl/bot.py", "v1/owl v2/owl"),
        ("owl ./owl old-owl@depth=2", "owl owl-2 old-owl@depth=2"),
        ("owl house:eager", "Hoot house:eager"),
    ],
)
def test_namesakes_are_named_by_their_folders(bundle_store, bots, names):
    folder_of({"bot.py": source(), "bot.toml": "name = 'Hoot'\n[params]\ndepth = 1"}).rename("owl")
    for copy in ("old-owl", "v1/owl", "v2/owl"):
        shutil.copytree("owl", copy)
    found = trio.run(prepare_entrants, bots.split(), bundle_store, NoSandbox(), Limits())
    assert [each.name for each in found] == names.split()
