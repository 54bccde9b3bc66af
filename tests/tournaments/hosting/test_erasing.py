"""What erasing a team does to a tournament that has not ended. The server's tests do the rest."""

from pathlib import Path

import pytest
from sqlmodel import select

from dos_proto.v1.results_pb2 import Goal
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import erasing
from dos_tournaments.hosting.access import HOST
from dos_tournaments.kinds import kind_of
from dos_tournaments.play import lifecycle
from dos_tournaments.results import Results
from dos_tournaments.store import sittings, stages, submissions, teams
from dos_tournaments.store.models import Competition, Entry, State, Tournament
from tests.support.stored import open_competition, play, stored_row


def erase(database, name):
    with database.write() as session:
        cup = session.get_one(Competition, 1)
        team = teams.find_or_add(session, cup, name)
        sent = submissions.add(session, team, f"1-{name}", 0)
        for entry in session.exec(select(Entry).where(Entry.name == name)).all():
            entry.submission_id = sent.id
    return erasing.erase_team(DataFolder(Path(), database), HOST, "", name)


def add_a_deal(database):
    with database.write() as session:
        playing = session.get_one(Tournament, 1)
        schedule = kind_of(session, playing).shape.stage(stages.deals_in(session, 1), 1)
        stages.add_stage(session, playing, schedule)


@pytest.mark.parametrize("seats", [2, 3])
def test_a_tournament_goes_on_without_it_in_this_stage_and_later_ones(database, seats):
    play(database, "abcd", seats=seats, competition=open_competition(database), finish=False)
    add_a_deal(database)
    lifecycle.stop_running(database, 1, State.PAUSED, "The build printed its secret.")
    assert erase(database, "b") == [1]
    add_a_deal(database)
    waiting = [sitting.bundles for _, sitting in sittings.unplayed_sittings(database, 1)]
    assert {bundle for lineup in waiting for bundle in lineup} == {"1-a", "1-c", "1-d"}
    assert len(waiting) == 2 * {2: 6, 3: 3}[seats]
    about = Results(database).tournament(1)
    assert (list(about.bots), "secret" in about.reason) == (["a", "c", "d"], False)


def test_a_tournament_with_too_few_left_is_cancelled(database):
    play(database, "ab", competition=open_competition(database), finish=False)
    erase(database, "b")
    assert stored_row(database, 1).state == State.CANCELLED


def test_one_that_had_finished_loses_only_the_stage_in_play(database):
    play(database, "abc", deals=4, competition=open_competition(database))
    before = Results(database).standings(1)
    with database.write() as session:
        lifecycle.add_stage(session, session.get_one(Tournament, 1), 5, Goal())
    erase(database, "a")
    after = Results(database).standings(1)
    assert (after.provisional, after.tournament.deals) == (False, 4)
    next(line for line in before.standings if line.bot == "a").bot = "(erased 1)"
    assert after.standings == before.standings
