import os
import re
from pathlib import Path

import pytest

from dos_referee.sandbox.plain import NoSandbox
from dos_tournaments.cli.author.play import folder_for_pages
from tests.support.bots import folder_of, forfeits, play, python_bot
from tests.support.system import dos, dos_json
from tests.support.tools import posix_only

pytestmark = pytest.mark.slow

RANDOM = "return self.rng.choice(view.legal)"
SHORT = ["--target", 1, "--seed", "s"]


def test_check_tries_every_edition_and_seat_count_and_finds_the_one_that_fails(sandbox):
    bot = python_bot("assert (view.rules.edition, view.rules.seats) != ('second', 3)", tables=4)
    report = dos_json("check", bot, status=1)
    assert [(t["edition"], t["seats"]) for t in report["trials"] if t["forfeit"]] == [("second", 3)]
    assert len(report["trials"]) == 6
    assert all(0 < t["peak_memory"] < 200 << 20 and t["seconds"] for t in report["trials"])
    assert "AssertionError" in report["trials"][4]["log"]
    assert not report["warnings"]


def test_check_goes_on_without_a_sandbox_and_warns_of_unseeded_chance():
    bot = python_bot("print('héllo ♠'); return random.choice(view.legal)", "import random", 4)
    done = dos("check", bot, "--edition", "first", "--seats", 2, env=os.environ | {"PATH": ""})
    assert "counts wall time" in done.stderr
    assert re.search(r"Allowed +10 s +50 ms +2 s +1024 MiB", done.stdout)
    assert "héllo ♠" in done.stdout
    assert "did not give the same moves" in done.stdout
    assert done.stdout.endswith("Passed.\n")


@posix_only
def test_without_a_sandbox_dot_slash_bot_finds_bot_exe(bundle_store):
    manifest = 'build = ["cp", "script", "bot.exe"]\nrun = ["./bot"]'
    script = f"#!/bin/sh\nexec {NoSandbox().executable} -m dos_sdk.runner real.py"
    real = (python_bot() / "bot.py").read_text()
    bot = folder_of({"bot.toml": manifest, "script": script, "real.py": real})
    assert not forfeits(play(NoSandbox(), bundle_store, bot))


def test_play_tells_the_game_in_colour_only_on_a_terminal(monkeypatch):
    bots = ["house:eager", "house:greedy", "house:random"]
    monkeypatch.setenv("NO_COLOR", "1")
    plain = dos("play", *bots, *SHORT).stdout
    monkeypatch.delenv("NO_COLOR")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    coloured = dos("play", *bots, *SHORT).stdout
    assert "first edition, 3 seats" in plain
    assert plain.endswith("wins the game.\n")
    assert "\x1b[31mred" in coloured
    assert re.sub("\x1b.*?m", "", coloured) == plain


def test_play_shows_a_bots_notes_among_the_moves():
    bot = python_bot("self.note(f'I hold {len(view.hand)} cards')")
    assert "I hold 7 cards" in dos("play", bot, "house:eager", *SHORT).stdout


def test_a_person_plays_by_number_or_notation_and_sees_only_their_own_cards():
    shown = dos("play", "me", "house:eager", *SHORT, input="99\ndraw\n" + "1\n" * 300).stdout
    assert shown.count("That is not one of the moves") == 1
    assert "Player draws." in shown
    assert "Player is dealt" in shown
    assert not re.search("house:eager (is dealt|gets)", shown)
    assert shown.endswith("wins the game.\n")


def test_a_person_resigns_when_the_input_ends():
    assert "Player forfeits" in dos("play", "house:eager", "me", *SHORT, input="").stdout


@posix_only
def test_open_gives_the_browser_one_whole_page(tmp_path):
    browser = folder_of({"browser": f'#!/bin/sh\necho "$1" > {tmp_path}/opened'}) / "browser"
    browser.chmod(0o755)
    settings = {"BROWSER": str(browser), "TMPDIR": str(tmp_path)}
    dos("play", "house:eager", "house:random", *SHORT, "--open", env=os.environ | settings)
    page = Path(Path("opened").read_text().strip().removeprefix("file://")).read_text()
    assert "wins the game" in page
    assert not re.search('(href|src)="(?!data:|#)', page)


@posix_only
def test_a_browser_that_is_a_snap_gets_its_page_in_a_plain_folder_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert folder_for_pages(snaps=tmp_path) is None
    (tmp_path / "firefox").symlink_to("/usr/bin/snap")
    assert folder_for_pages(snaps=tmp_path).samefile(tmp_path / "dos-games")


def test_compare_stops_when_it_is_clear_and_names_deals_that_show_it():
    bots = ["house:random", "house:greedy"]
    result = dos_json("compare", *bots, *SHORT, "--workers", 2)
    assert result == dos_json("compare", *bots, *SHORT, "--workers", 1, "--fail-if-worse", status=3)
    assert (result["finding"], result["low"] < result["elo"] < result["high"] < 0) == (
        "worse",
        True,
    )
    assert result["deals"] < 100
    deal = ["--deal", result["lost_twice"][0]]
    assert dos_json("play", *bots, *SHORT, *deal)["winner"] == 1
    assert dos_json("play", *bots[::-1], *SHORT, *deal)["winner"] == 0


def test_a_bot_is_no_different_from_itself():
    printed = dos(
        "compare", "house:eager", "house:eager", *SHORT, "--margin", 100, "--fail-if-worse"
    ).stdout
    assert "no more than 100 Elo apart: +0 Elo" in printed


def test_in_a_field_both_meet_each_opponent_and_the_hints_repeat_a_setback():
    field = "--against", "house:eager", "--against", "house:greedy"
    printed = dos(
        "compare", "house:random", "house:greedy", *field, *SHORT, "--seats", 3, "--deals", 3
    ).stdout
    assert re.findall(r"(?m)^(\S+) +\d+ +[\d.]+% +[\d.]+%", printed) == list(field[1::2])
    lost, won = (dos_json(*line.split()) for line in re.findall("  dos (.*)", printed))
    assert lost["winner"] != won["winner"] == lost["bots"].index("house:random")


def test_in_a_field_a_bot_plays_just_the_games_that_its_twin_does():
    bots = "house:random", "house:random", "--against", "house:eager"
    result = dos_json("compare", *bots, *SHORT, "--deals", 8, "--by", "points")
    (met,) = result["against"]
    assert (result["points"], met["games"], met["wins"][0]) == (0, 16, met["wins"][1])
