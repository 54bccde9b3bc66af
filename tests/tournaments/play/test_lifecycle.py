import re

import pytest

from dos_proto.v1.results_pb2 import Goal
from dos_tournaments.errors import NotNow
from dos_tournaments.kinds import kind_of
from dos_tournaments.play import lifecycle
from dos_tournaments.results import Results
from dos_tournaments.store.models import Cause, State, Tournament
from tests.support.stored import on_sqlite_only, play, play_unplayed, stored_row
from tests.support.system import ROOT

pytestmark = on_sqlite_only


def towards_goal(session, tournament, contenders=None):
    return kind_of(session, tournament).add_stage_towards_goal(contenders)


def change(database, function, *arguments):
    with database.write() as session:
        return function(session, session.get_one(Tournament, 1), *arguments)


@pytest.mark.parametrize("earlier", [Goal(), Goal(places=1, max_deals=2)], ids=["none", "a goal"])
@pytest.mark.parametrize("added", [(0, Goal(places=2, max_deals=64)), (3, Goal())], ids=str)
def test_cancelling_an_added_stage_takes_back_what_it_did_to_the_goal(database, earlier, added):
    play(database, "abc", deals=2)
    if earlier.places:
        change(database, lifecycle.add_stage, 0, earlier)
        lifecycle.stop_running(database, 1, State.FINISHED)
    before = Results(database).standings(1)
    change(database, lifecycle.add_stage, *added)
    change(database, towards_goal)
    assert Results(database).tournament(1).deals > 2
    change(database, lifecycle.cancel, Cause.HOST_CANCELLED)
    assert Results(database).standings(1) == before


def test_the_goal_stays_if_one_of_its_stages_was_completed(database):
    play(database, "abc", deals=2)
    change(database, lifecycle.add_stage, 0, Goal(places=2, max_deals=64))
    change(database, towards_goal)
    play_unplayed(database, 1)
    change(database, towards_goal)
    change(database, lifecycle.cancel, Cause.HOST_CANCELLED)
    assert Results(database).tournament(1).goal == Goal(places=2, max_deals=4, looks=6)


@pytest.mark.parametrize("state", [State.PAUSED, State.RUNNING])
def test_no_stage_is_added_to_a_tournament_that_has_not_finished(database, state):
    play(database, "ab", finish=False)
    lifecycle.stop_running(database, 1, state)
    with pytest.raises(NotNow, match=f"is {state}, not finished"):
        lifecycle.add_stage_or_resume(database, 1, 50, Goal())


def test_only_the_same_request_resumes_an_added_stage(database):
    play(database, "ab")
    assert not lifecycle.add_stage_or_resume(database, 1, 5, Goal())
    lifecycle.stop_running(database, 1, State.PAUSED)
    for other in [(50, Goal()), (0, Goal(places=1))]:
        with pytest.raises(NotNow, match="is paused, not finished"):
            lifecycle.add_stage_or_resume(database, 1, *other)
    assert lifecycle.add_stage_or_resume(database, 1, 5, Goal())
    found = stored_row(database, 1)
    assert (found.state, Results(database).tournament(1).deals) == (State.RUNNING, 6)


def test_no_other_module_sets_a_tournaments_state(url):
    setting = re.compile(r"(?<![=!<>])= ?State\.[A-Z]+|tournament\.(state|expired)\b[\w., ]* = ")
    sources = (ROOT / "tournaments").rglob("*.py")
    found = {path.name for path in sources if setting.search(path.read_text())}
    assert found == {"lifecycle.py"}
