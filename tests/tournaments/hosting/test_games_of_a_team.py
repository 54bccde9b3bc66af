"""Listing and exporting the games of one team, or of one of its versions."""

import json

import pytest

from dos_referee.errors import UserError
from dos_tournaments.errors import NotFound
from dos_tournaments.hosting import challenges, results, tournaments
from dos_tournaments.hosting.paging import Page
from dos_tournaments.kinds import ladder
from dos_tournaments.results import games
from tests.support.ladder_batches import LadderCup
from tests.support.system import dos, dos_json


@pytest.fixture
def cup(folder):
    """Games 1 to 4 are of the Owls' version 1, 5 to 8 of other teams, and 9 to 12 of version 2."""
    cup = LadderCup(folder, "Owls", "Larks", "Wrens")
    cup.play("Owls", "Larks")
    cup.play("Larks", "Wrens")
    cup.enter("Owls", "# better")
    cup.play("Owls", "Wrens")
    return cup


def exported(cup, by, bot="", version=0, tournament=1):
    lines = cup.call(results.export, tournament, 0, bot, version, by=by)
    return [int(json.loads(line)["id"]) for line in lines]


def test_any_team_gets_the_games_of_any_team_or_version(cup):
    assert exported(cup, "Larks", "owls") == [1, 2, 3, 4, 9, 10, 11, 12]
    assert exported(cup, "Larks", "Owls", 2) == exported(cup, "Owls", "", 2) == [9, 10, 11, 12]
    assert len(exported(cup, "Owls")) == 12
    listed, _ = cup.call(results.games, 1, "Owls", False, Page(), 1, by="Wrens")
    assert [game.id for game in listed] == [1, 2, 3, 4]
    with pytest.raises(NotFound, match="Name a bot"):
        exported(cup, None, version=2)
    with pytest.raises(UserError, match="either for one game"):
        list(cup.call(results.export, 1, 3, "Owls"))


def test_a_sample_is_spread_over_the_games_that_were_asked_for(cup):
    def sampled(size):
        lines = cup.call(results.export, 1, 0, "Owls", 0, size, by="Larks")
        return [int(json.loads(line)["id"]) for line in lines]

    assert sampled(99) == exported(cup, "Larks", "Owls")
    assert len(set(sampled(4)) & set(sampled(99))) == 4
    assert min(sampled(4)) <= 4 < 9 <= max(sampled(4))


def test_a_round_robin_knows_the_version_that_played(cup):
    played = cup.finish().id
    assert len(exported(cup, "Larks", "Owls", 2, played)) == 8
    with pytest.raises(NotFound, match=r"Version 1 of Owls has not played.*: 2\."):
        exported(cup, "Larks", "Owls", 1, played)


def test_a_version_from_during_a_freeze_cannot_be_found(cup):
    cup.change(ladder.freeze, 1.0)
    cup.enter("Owls", "# best")
    cup.play("Owls", "Larks")
    assert exported(cup, None, "Owls", 3) == [13, 14, 15, 16]
    assert exported(cup, "Larks", "Owls")[-1] == 12
    with pytest.raises(NotFound, match=r"Name one that has: 2, 1\."):
        exported(cup, "Larks", "Owls", 3)
    challenge = cup.call(challenges.start, "", ["Owls"], by="Larks")[0].tournament
    cup.finish(cup.call(tournaments.get, challenge.id))
    with pytest.raises(NotFound, match="Owls has no versions"):
        exported(cup, "Larks", "Owls", 3, challenge.id)


def test_a_game_is_replayed_only_when_its_line_is_read(cup, monkeypatch):
    replayed = []
    monkeypatch.setattr(games, "export_line", lambda number, *_: replayed.append(number) or "")
    next(cup.call(results.export, 1, 0, "Wrens"))
    assert replayed == ["5"]


def test_the_commands_filter_a_folder(cup):
    wanted = "--ladder", "--team", "Owls", "--version", 2
    lines = dos("replay", "export", *wanted).stdout.splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["9", "10", "11", "12"]
    by_result = [dos_json("replay", "list", *wanted, "--result", each) for each in ("won", "lost")]
    assert sorted(game["id"] for each in by_result for game in each["games"]) == [9, 10, 11, 12]
    assert "either BOT or --team" in dos("replay", "list", "Owls", *wanted, status=1).stderr
