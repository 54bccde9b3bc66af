import base64
import gzip
import json
import shutil
from pathlib import Path

import pytest

from dos_referee.records.record import pack_moves, unpack_moves
from dos_tournaments.audit.verify import Audit
from tests.support.bots import source
from tests.support.system import dos, dos_json, exported, ignore


@pytest.fixture(scope="module")
def published(sandbox, tmp_path_factory):
    """Three seats, a budget of games and some forfeits. The data folder is gone afterwards."""
    home = tmp_path_factory.mktemp("published")
    (home / "shaky.py").write_text(source("assert self.rng.random() > 0.15"))
    bots = ["shaky.py", "house:eager", "house:greedy", "house:random", "house:random"]
    settings = ["--seats=3", "--target=1", "--deals=1", "--max-games=18", "--seed=audit"]
    done = dos("run", *bots, *settings, "--site=site", cwd=home)
    full = exported(home / "dos-data")
    shutil.rmtree(home / "dos-data")
    return home / "site" / "tournament-1", full, done


def problems(published, alter_games=bool, alter_manifest=bool, full=False, promised=()):
    folder = published[0] / "audit"
    manifest = json.loads((folder / "tournament.json").read_text())
    short = gzip.decompress((folder / "games.jsonl.gz").read_bytes()).splitlines()
    games = json.loads(json.dumps(published[1])) if full else list(map(json.loads, short))
    alter_games(games)
    alter_manifest(manifest)
    Path("manifest").write_text(json.dumps(manifest))
    Path("games").write_text("\n".join(map(json.dumps, games)))
    return list(Audit(Path("manifest")).problems(Path("games"), promised, ignore))


def test_the_published_files_verify_with_no_database(published):
    folder, full, run = published
    assert any(game["forfeits"] for game in full)
    promised = run.stderr.partition("secret is ")[2].split()[0]
    assert dos("verify", folder, "--hash", promised).stdout.startswith("Verified: all 18 games")
    assert problems(published, full=True) == problems(published, list.reverse) == []
    assert not dos_json("verify", folder, "--hash", "0" * 64, status=1)["verified"]
    assert "Pairs of bots met in" in run.stdout


def swap_two_cards(games):
    deck = games[3]["rounds"][0]["deck"]
    other = next(place for place, card in enumerate(deck) if card != deck[0])
    deck[0], deck[other] = deck[other], deck[0]


def change_a_decision(games):
    first, *rest = unpack_moves(base64.b64decode(games[3]["moves"]))
    games[3]["moves"] = base64.b64encode(pack_moves([first + 50, *rest])).decode()


def change_a_winner(games):
    games[3]["winner"] = (games[3]["winner"] + 1) % 3


@pytest.mark.parametrize(
    ("alter", "full", "named"),
    [
        (swap_two_cards, True, "Game 4: card 1 of round 1 is"),
        (
            lambda games: games[3]["rounds"][0]["steps"][2].update(move="lay RS"),
            True,
            "Game 4: step 3: lay RS is not legal",
        ),
        (
            lambda games: games[3]["rounds"][0]["steps"][0]["legal"].append("call"),
            True,
            "Game 4: `steps` of round 1",
        ),
        (change_a_decision, False, "Game 4: step"),
        (change_a_winner, True, "Game 4: its winner is seat"),
        (change_a_winner, False, "Game 4: its winner is seat"),
        (lambda games: games[3]["bots"].reverse(), False, "Game 4: its bots are"),
        (lambda games: games[3].pop("moves"), False, "Game 4: it is not a whole game"),
        (lambda games: games.pop(3), False, "Game 4 is missing"),
        (lambda games: games.append(games[3]), False, "Game 4 is there twice"),
        (lambda games: games.append(games[3] | {"id": "19"}), False, "Line 19 has game 19"),
    ],
)
def test_an_altered_game_is_caught_and_named(published, alter, full, named):
    (problem,) = problems(published, alter, full=full)
    assert problem.startswith(named)


@pytest.mark.parametrize(
    ("alter", "named"),
    [
        (lambda m: m["standings"][0].update(elo=m["standings"][0]["elo"] + 1), ".elo is given as"),
        (lambda m: m["standings"][0].update(worst_rank=1), ".worst_rank is given as 1"),
        (lambda m: m["head_to_head"].clear(), "head_to_head is given as []"),
        (lambda m: m["standings"].reverse(), "The standings list"),
        (lambda m: m.update(settled_places=4), "settled_places is given as 4"),
        (lambda m: m["tournament"]["stages"][0].update(secret="ab" * 32), "The secret of stage 1"),
        (lambda m: m["sittings"].pop(), "The schedule does not give each"),
        (lambda m: m["sittings"][0][0].reverse(), "The schedule does not play each"),
    ],
)
def test_altered_standings_secrets_and_schedules_are_caught_and_named(published, alter, named):
    (problem,) = problems(published, alter_manifest=alter)
    assert named in problem
