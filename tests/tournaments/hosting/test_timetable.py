"""Which tournaments start by themselves, and when."""

import time

import pytest
from sqlalchemy import event

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_CANCELLED, TOURNAMENT_STATE_PAUSED
from dos_tournaments.errors import NotNow
from dos_tournaments.hosting import submissions, tournaments
from dos_tournaments.hosting.timetable import Timetable
from dos_tournaments.play import lifecycle
from dos_tournaments.store.models import Tournament
from tests.support.hosting import DAY, HOUSE, Cup
from tests.support.system import until


@pytest.fixture
def started(folder):
    """Gives the tournament that a cup starts, if it looks so many seconds from now."""
    ahead, timetables = 0, {}

    def look(cup, seconds=0):
        nonlocal ahead
        ahead, before = seconds, len(cup.tournaments())
        new = Timetable(folder.database, cup.uploads, lambda: time.time() + ahead)
        timetables.setdefault(cup, new).start_what_is_due(2)
        return cup.tournaments()[0] if len(cup.tournaments()) > before else None

    with folder.database.announcing(lambda _: [each.outdate() for each in timetables.values()]):
        yield look


def test_tournaments_start_by_themselves_only_when_the_entries_have_changed(folder, started):
    cup = Cup(folder, "Owls", house_bots=["house:eager"], interval={"seconds": DAY})
    assert not started(cup)
    cup.enter("Owls")
    cup.finish(started(cup))
    assert not started(cup, 2 * DAY)

    cup.enter("Owls", "# changed")
    assert not started(cup)
    interim = started(cup, DAY + 1)
    cup.call(tournaments.control, interim.id, TOURNAMENT_STATE_PAUSED)
    cup.enter("Owls", "# changed again")
    assert not started(cup, 3 * DAY)  # They never pile up.

    cup.set_deadline(-1)
    assert started(cup).final
    assert cup.call(tournaments.get, interim.id).reason == "The final took its place."


def test_the_final_waits_for_the_trial_of_a_timely_upload(folder, started):
    cup = Cup(folder, "Owls", "Hawks", house_bots=HOUSE)
    cup.set_deadline(-60)
    cup.extend("Hawks", DAY)
    with pytest.raises(NotNow, match="The deadline was"):
        cup.submit("Owls")
    timely = cup.submit("Hawks")
    with pytest.raises(NotNow, match="after the deadline and the last trials"):
        cup.start(final=True)

    cup.extend("Hawks", -1)
    assert not started(cup)
    cup.decide(timely.id)
    with cup.uploads.receiving(1):
        assert not started(cup)
    final = cup.finish(started(cup))
    assert (final.final, final.bots) == (True, ["Hawks", *HOUSE])
    assert not started(cup)
    with pytest.raises(NotNow, match="The deadline was"):
        cup.call(submissions.choose_version, "", 1, by="Hawks")

    again = cup.finish(cup.start(final=True))
    assert again.final
    assert again.stages[0].secret != final.stages[0].secret


@pytest.mark.parametrize("entries", [1, 3], ids=["too few entries", "unchanged entries"])
def test_an_idle_timetable_leaves_the_store_alone(folder, entries):
    cup = Cup(folder, *"abc", interval={"seconds": 1})
    for team in "abc"[:entries]:
        cup.enter(team)
    if entries > 1:
        cup.finish()
    timetable = Timetable(folder.database, cup.uploads, lambda: time.time() + DAY)
    statements = []
    event.listen(folder.database.engine, "before_cursor_execute", lambda *_: statements.append(1))
    timetable.start_what_is_due(2)
    at_first = len(statements)
    for _ in range(3):
        timetable.start_what_is_due(2)
    assert 0 < at_first == len(statements)


@pytest.fixture
def move_clock(monkeypatch):
    """The wall clock of the services, in seconds from the real one."""
    real = time.time

    def move(seconds):
        monkeypatch.setattr(time, "time", lambda: real() + seconds)
        monkeypatch.setattr(lifecycle, "time", time.time)

    return move


def ahead_of_time(cup, tournament, seconds):
    with cup.folder.database.write() as session:
        session.get_one(Tournament, tournament.id).started_at += seconds
    return tournament


def test_the_last_choice_is_the_entry_though_the_clock_went_back(folder, move_clock):
    cup = Cup(folder, "Owls")
    cup.enter("Owls", "# 1")
    move_clock(-600)
    assert cup.enter("Owls", "# 2").is_entry
    move_clock(-1200)
    assert cup.call(submissions.choose_version, "", 1, by="Owls").is_entry
    move_clock(-1800)
    assert cup.submit("Owls", "# 2").is_entry


@pytest.mark.parametrize("meanwhile", ["nothing", "an upload", "a revert", "cancelled"])
def test_a_final_that_was_played_too_early_is_played_again(folder, started, meanwhile):
    cup = Cup(folder, "Owls", house_bots=HOUSE)
    cup.enter("Owls", "# 1")
    cup.enter("Owls", "# 2")
    cup.set_deadline(DAY)
    early = ahead_of_time(cup, started(cup, 2 * DAY), 2 * DAY)
    if meanwhile == "cancelled":
        cup.call(tournaments.control, 0, TOURNAMENT_STATE_CANCELLED)
    else:
        cup.finish(early)
    if meanwhile == "an upload":
        cup.enter("Owls", "# 3")
    elif meanwhile == "a revert":
        cup.call(submissions.choose_version, "", 1, by="Owls")
    assert not started(cup)
    real = started(cup, DAY + 1)
    assert bool(real) == (meanwhile != "nothing")
    if real:
        assert cup.finish(ahead_of_time(cup, real, DAY + 1)).final
        assert not started(cup, DAY + 2)


def test_what_the_host_changes_after_the_deadline_brings_no_final(folder, started):
    cup = Cup(folder, "Owls", "Hawks", house_bots=HOUSE)
    cup.enter("Owls")
    cup.enter("Hawks")
    cup.change_team("Hawks", disqualified=True)
    cup.set_deadline(1)
    until(lambda: started(cup))
    cup.finish(cup.tournaments()[0])
    cup.enter(None, "# late", "Owls")
    cup.change_team("Hawks", disqualified=False)
    assert not started(cup)


def test_a_clock_that_was_far_ahead_holds_up_neither_uploads_nor_tournaments(
    folder, started, move_clock
):
    cup = Cup(folder, "Owls", house_bots=HOUSE, submissions_per_day=1, interval={"seconds": 60})
    move_clock(365 * DAY)
    cup.enter("Owls", "# 1")
    move_clock(0)
    cup.finish(ahead_of_time(cup, started(cup), 365 * DAY))
    cup.enter("Owls", "# 2")
    assert started(cup)
