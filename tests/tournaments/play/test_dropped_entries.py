"""Disqualifying an entry whose sittings are not all played, and undoing that."""

from itertools import islice
from pathlib import Path

import pytest

from dos_proto.v1.results_pb2 import Goal
from dos_referee.seats.report import SeatReport
from dos_referee.sitting import SittingResult
from dos_tournaments.audit import GAMES, MANIFEST
from dos_tournaments.audit.verify import Audit
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting import erasing, tournaments
from dos_tournaments.hosting.grading.export import export_files
from dos_tournaments.play.expiry import expire
from dos_tournaments.results import Results
from dos_tournaments.store import sittings
from tests.support.hosting import DAY, Cup, read_files
from tests.support.stored import game, write_audit
from tests.support.system import ignore

TEAMS = ["Hawks", "Larks", "Owls", "Swans"]


@pytest.fixture
def cup(url):
    with open_folder(Path("data"), playing=True, url=url) as folder:
        cup = Cup(folder, *TEAMS)
        cup.names = {cup.enter(name, f"# {name}").bundle: name for name in TEAMS}
        yield cup


def waiting(cup):
    unplayed = sittings.unplayed_sittings(cup.folder.database, 1)
    return [{cup.names[bundle] for bundle in sitting.bundles} for _, sitting in unplayed]


def play_one(cup):
    ((number, sitting),) = islice(sittings.unplayed_sittings(cup.folder.database, 1), 1)
    games = [game(sitting.rules, deal, 0, None) for deal in sitting.deals]
    report = SeatReport("", 1, 0.1, 0.0, 0.0, 0, {})
    sittings.save_sitting(cup.folder.database, 1, number, SittingResult(games, [report] * 2))


def verified_bots(cup):
    write_audit(cup.folder.database, 1, Path("audit"))
    audit = Audit(Path("audit", MANIFEST))
    assert not list(audit.problems(Path("audit", GAMES), [], ignore))
    return sorted(line.bot for line in audit.published.standings)


def test_undoing_while_the_secret_is_closed_gives_back_just_what_was_dropped(cup):
    started = cup.start()
    play_one(cup)
    before = waiting(cup)
    for name in ("Hawks", "Owls"):
        cup.change_team(name, disqualified=True)
    assert waiting(cup) == [{"Larks", "Swans"}] * 2
    cup.change_team("Hawks", disqualified=False)
    assert waiting(cup) == [lineup for lineup in before if "Owls" not in lineup]
    cup.change_team("Owls", disqualified=False)
    assert waiting(cup) == before
    cup.finish(started)
    assert verified_bots(cup) == TEAMS


def test_once_the_secret_is_open_it_stays_out_of_that_tournament_alone(cup, caplog):
    started = cup.start()
    cup.change_team("Owls", disqualified=True)
    while waiting(cup):
        play_one(cup)
    assert cup.call(tournaments.get, 1).stages[0].secret  # Though it still counts as running.
    cup.change_team("Owls", disqualified=False)
    assert not waiting(cup)
    assert "Tournament 1: Owls stays out of it" in caplog.text
    cup.finish(started)
    assert verified_bots(cup) == ["Hawks", "Larks", "Swans"]
    grades = read_files(cup.call(export_files))["grades.csv"].decode()
    assert "Owls,Owls,,left out while disqualified" in grades
    assert "Owls" in cup.start().bots

    cup.call(erasing.erase_team, "Owls")
    assert verified_bots(cup) == ["Hawks", "Larks", "Swans"]


def test_an_added_stage_leaves_it_out_until_that_is_undone(cup):
    finished = cup.finish()
    cup.change_team("Owls", disqualified=True)
    cup.call(tournaments.add_stage, 1, 1, Goal())
    assert len(waiting(cup)) == 6
    assert not any("Owls" in lineup for lineup in waiting(cup))
    cup.change_team("Owls", disqualified=False)
    assert len(waiting(cup)) == 12
    cup.finish(finished)
    assert verified_bots(cup) == TEAMS


def test_undoing_after_expiry_does_not_rate_it_on_part_of_its_games(cup):
    started = cup.start()
    play_one(cup)
    cup.change_team("Hawks", disqualified=True)
    cup.finish(started)
    later = cup.finish()
    assert 1 in list(expire(cup.folder.database, later.finished_at.seconds + 9 * DAY))
    cup.change_team("Hawks", disqualified=False)
    assert "Hawks" not in Results(cup.folder.database).tournament(1).bots
