import json
import re
from pathlib import Path

import pytest

from tests.support.bots import folder_of, python_bot, source
from tests.support.system import dos, dos_json, exported, serving

NASTY = "<script>&[bold]"


@pytest.fixture(scope="module")
def played(sandbox, tmp_path_factory):
    home = tmp_path_factory.mktemp("played")
    (home / "bot").mkdir()
    (home / "bot" / "bot.py").write_text(source("print('private words')"))
    (home / "bot" / "bot.toml").write_text(f"name = '{NASTY}'")
    bots = ["bot", "house:random", "house:random"]
    return home, dos_json("run", *bots, "--deals", 3, "--target", 30, "--site", "site", cwd=home)


def test_run_standings_and_rate_agree(played):
    home, printed = played
    assert {line["bot"] for line in printed["standings"]} == {
        NASTY,
        "house:random",
        "house:random-2",
    }
    assert printed["standings"][0].keys() >= {
        "rank",
        "elo",
        "low",
        "high",
        "games",
        "wins",
        "forfeits",
    }
    assert dos_json("standings", cwd=home) == printed
    dos("replay", "export", "--data", home / "dos-data", "--out", "games.jsonl.gz")
    rated = dos_json("rate", "games.jsonl.gz")
    assert (rated["standings"], rated["rating_method"]) == (printed["standings"], 3)
    assert NASTY in dos("standings", cwd=home).stdout


def test_a_pinned_bot_has_1500_and_the_gaps_stay(played):
    home, printed = played
    pinned = dos_json("standings", "--anchor", "HOUSE:random", cwd=home)["standings"]
    shifts = [
        new["elo"] - old["elo"] for new, old in zip(pinned, printed["standings"], strict=True)
    ]
    assert max(shifts) - min(shifts) < 0.03
    assert [(s["low"], s["high"]) for s in pinned if s["bot"] == "house:random"] == [(1500, 1500)]
    assert "no bot 'nobody'" in dos("standings", "--anchor", "nobody", cwd=home, status=1).stderr


def test_every_pairing_plays_the_same_deals_from_both_seats(played):
    decks = {}
    for game in exported(played[0] / "dos-data"):
        decks.setdefault((game["deal"], *game["rounds"][0]["deck"]), set()).add(tuple(game["bots"]))
    assert [len(seatings) for seatings in decks.values()] == [6, 6, 6]


def test_a_game_is_shown_move_by_move(played):
    shown = dos("replay", "show", 2, cwd=played[0]).stdout
    game = json.loads(dos("replay", "export", 2, cwd=played[0]).stdout)
    steps = sum(len(each["steps"]) for each in game["rounds"])
    assert re.findall(r"^ *(\d+)  ", shown, re.MULTILINE) == [str(n + 1) for n in range(steps)]
    assert shown.endswith(f"{game['bots'][game['winner']]} wins the game.\n")


def test_the_site_stands_alone_and_keeps_names_as_text(played):
    site = played[0] / "site"
    reached, unread = set(), [site / "index.html"]
    while unread:
        reached.add(page := unread.pop())
        text = page.read_text() if page.suffix == ".html" else ""
        assert "<script>&" not in text
        assert "private words" not in text
        links = re.findall(r'(?:href|src)="(?!data:)([^"#]+)', text)
        unread += {(page.parent / to).resolve() for to in links} - reached
    pieces = set(site.glob("*/games/*/*.js"))  # The viewer loads these by their number.
    assert reached == {path for path in site.rglob("[!.]*") if path.is_file()} - pieces
    assert sum(page.match("game-*.html") for page in reached) == 18


def test_the_site_leaves_other_peoples_files_alone(played):
    mine = folder_of({"index.html": "mine"})
    assert "another site's" in dos("site", "--out", mine, cwd=played[0], status=1).stderr
    notes = folder_of({"notes.txt": "mine"})
    dos("site", "--out", notes, cwd=played[0])
    assert (mine / "index.html").read_text() == (notes / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run house:eager", "at least 2 bots"),
        ("run house:eager house:clever --no-sandbox", "The house bots are house:eager"),
        ("run house:eager missing.py --no-sandbox", "missing.py: There is no such file"),
        ("run house:eager greedy --no-sandbox", "Did you mean house:greedy?"),
        ("run a b --house-rule wild_dos_on_anything", "needs the second edition"),
        ("standings", "holds no tournaments"),
        ("replay show 19 --data {data}", "has no game 19"),
        ("standings --tournament 7 --data {data}", "no tournament 7"),
        ("rate nothing.jsonl", "nothing.jsonl: No such file"),
        ("submit house:eager", "dos join"),
        ("team add M\udcfcller", "not UTF-8"),
    ],
)
def test_a_mistake_gets_one_plain_message(played, command, message):
    failed = dos(*command.format(data=played[0] / "dos-data").split(), status=1)
    assert message in failed.stderr.splitlines()[-1]
    assert not failed.stdout


def test_a_host_runs_a_competition_from_the_command_line(sandbox):
    with serving("data") as server:
        dos("competition", "create", "Cup", "--target", 1, "--deals", 2)
        assert "Passed" in dos("submit", "house:eager").stdout
        added = dos("submit", python_bot(), "--team", "Owls")
        assert "Passed" in added.stdout
        assert "no team Owls" in added.stderr
        failed = dos("submit", python_bot("1 / 0"), "--team", "owls", status=1)
        assert "ZeroDivisionError" in failed.stderr
        assert "no team" not in failed.stderr
        standings = dos_json("tournament", "start")
        assert {(s["bot"], s["forfeits"]) for s in standings["standings"]} == {
            ("Owls", 0),
            ("house:eager", 0),
        }
        assert dos_json("standings") == standings == dos_json("standings", "--data", "data")
        assert "wins the game" in dos("replay", "show", 1).stdout
        dos("site", "--out", "site")
        assert "Owls" in Path("site/index.html").read_text()
        stranger = f"dos://wrong@{server.address}"
        assert "token" in dos("standings", "--server", stranger, status=1).stderr
        dos("join", dos_json("team", "reinvite", "Owls")["teams"][0]["invitation"])
        assert "Only the host can do that" in dos("team", "list", status=1).stderr
        earlier = Path("config/earlier-invitations")
        assert earlier.read_text().split() == [server.invitation]
        assert earlier.stat().st_mode & 0o077 == 0
        taken = dos("serve", "--data", "other", "--listen", server.address, status=1)
        assert "Is the port taken?" in taken.stderr
    assert "cannot be reached" in dos("standings", status=1).stderr
