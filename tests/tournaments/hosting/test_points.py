"""Grades, from a tournament whose winners are made up so that its ratings are known."""

import csv
import time
from pathlib import Path

import pytest
from sqlmodel import select

from dos_proto.v1.competition_pb2 import Team
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_CANCELLED
from dos_referee.errors import UserError
from dos_referee.seats.report import SeatReport
from dos_referee.sitting import SittingResult
from dos_tournaments.hosting import tournaments
from dos_tournaments.hosting.grading.export import export_files
from dos_tournaments.play import lifecycle
from dos_tournaments.spreadsheets.roster import Choices, read_roster
from dos_tournaments.store import models, sittings
from tests.support.finals import FinalCup, move_clock
from tests.support.hosting import DAY, Cup, read_files
from tests.support.stored import STYLE, game

SAMPLES = Path(__file__).parents[1] / "spreadsheets" / "rosters"
# Of 20 deals, in how many the first wins from both seats. They split the others.
LEADS = {("Strong", other): 16 for other in ("house:eager", "Ahead", "Behind", "Weak")}
LEADS |= {(other, "Weak"): 16 for other in ("house:eager", "Ahead", "Behind")}
LEADS |= {("Ahead", "house:eager"): 1, ("Ahead", "Behind"): 1, ("house:eager", "Behind"): 1}
TEAMS = ["Strong", "Ahead", "Behind", "Weak"]


def play(cup, final=False):
    started, database = cup.start(deals=20, final=final), cup.folder.database
    with database.read() as session:
        entries = session.exec(select(models.Entry).filter_by(tournament_id=started.id))
        name_of = {entry.bundle: entry.name for entry in entries}
    report, played = SeatReport("", 1, 0.0, 0.0, 0.0, 0, STYLE), {}
    for place, sitting in sittings.unplayed_sittings(database, started.id):
        first, second = (name_of[bundle] for bundle in sitting.bundles)
        results = []
        for deal in sitting.deals:
            number = played[first, second] = played.get((first, second), 0) + 1
            loser = number % 2
            loser = 1 if number <= LEADS.get((first, second), 0) else loser
            loser = 0 if number <= LEADS.get((second, first), 0) else loser
            results.append(won_by(sitting.rules, deal, 1 - loser))
        sittings.save_sitting(database, started.id, place, SittingResult(results, [report] * 2))
    lifecycle.stop_running(database, started.id, models.State.FINISHED)
    return started.id


def won_by(rules, deal, seat):
    return game(rules, deal, 0, 1 - seat)


def exported(cup, scheme="", tournament=0, file="grades.csv"):
    text = read_files(cup.call(export_files, tournament, scheme))[file]
    return list(csv.DictReader(text.decode("utf-8-sig").splitlines()))


def column(rows, heading):
    return [row[heading] for row in rows]


@pytest.fixture
def cup(folder):
    cup = Cup(folder, *TEAMS, "Absent", house_bots=["house:eager"])
    for team in TEAMS:
        cup.enter(team, f"# {team}")
    cup.set_deadline(-1)
    return cup


def level(threshold, if_unclear):
    return f'[[level]]\npoints = 70\n{threshold}\nif_unclear = "{if_unclear}"\n'


PLAYED = "[[level]]\npoints = 40\n"


def test_a_threshold_treats_an_interval_that_straddles_it_as_it_says(cup):
    play(cup, final=True)
    between = sum(map(float, column(exported(cup), "elo")[1:3])) / 2
    for threshold in ('beats = "House:Eager"', "rank = 2", f"elo = {between}"):
        for if_unclear, points in [("pass", "70 70"), ("estimate", "70 40"), ("fail", "40 40")]:
            rows = exported(cup, PLAYED + level(threshold, if_unclear))
            assert column(rows, "points") == ["70", *points.split(), "40", "0"], threshold
            assert list(map(bool, column(rows, "unclear"))) == [False, True, True, False, False]
    assert column(rows, "rank") == ["1", "2", "4", "5", ""]
    assert column(rows, "team_rank") == ["1", "2", "3", "4", ""]
    with pytest.raises(UserError, match=r"'house:greedy', which has no rating.*are: house:eager"):
        exported(cup, level('beats = "house:greedy"', "pass"))


LATE = "per_day_late = 7.5\n" + PLAYED


def lateness(cup, tournament=0):
    rows = exported(cup, LATE, tournament)[:4]
    return [(round(float(row["hours_late"])), row["penalty"]) for row in rows]


def upload_after_the_deadline(cup, monkeypatch, hours):
    """Each team does. Only the extension of Strong is free all the way, and Weak has none."""
    deadline = int(time.time()) - 1
    cup.set(deadline={"seconds": deadline})
    end = {"seconds": deadline + 3 * DAY}
    cup.change_team("Strong", extension=end)
    cup.change_team("Ahead", extension=end, late_after={"seconds": deadline})
    cup.change_team("Behind", extension=end, late_after={"seconds": deadline + DAY})
    move_clock(monkeypatch, hours * 3600)
    for team in TEAMS[:3]:
        cup.enter(team, f"# {team} again")
    cup.enter(None, "# after a dispute", "Weak")
    move_clock(monkeypatch, 3 * DAY)


def test_only_time_that_the_host_called_late_costs_points(cup, monkeypatch):
    upload_after_the_deadline(cup, monkeypatch, 36)
    play(cup, final=True)
    assert lateness(cup) == [(0, "0"), (36, "15"), (12, "7.5"), (0, "0")]

    cup.extend("Absent", DAY)
    cup.change_team("Weak", disqualified=True)
    rows = exported(cup, 'heading = "Bot"\nexcused = ["behind"]\n' + LATE)
    assert column(rows, "Bot") == ["40", "25", "40", "0", ""]
    assert rows[1]["points_for"] == "played, less 15 for 2 days late"
    with pytest.raises(UserError, match="excuses 'Duks'"):
        exported(cup, 'excused = ["Duks"]\n' + PLAYED)
    with pytest.raises(UserError, match="has a column elo"):
        exported(cup, 'heading = "elo"\n' + PLAYED)


def test_lateness_goes_by_the_deadline_of_that_final(cup, monkeypatch):
    upload_after_the_deadline(cup, monkeypatch, 36)
    first = play(cup, final=True)
    then = lateness(cup)
    for moved in (-30 * DAY, -1):
        cup.set_deadline(moved)
        assert lateness(cup, first) == then
    play(cup, final=True)
    assert (lateness(cup, first), lateness(cup)) == (then, [(0, "0")] * 4)


def test_an_upload_that_was_in_time_stays_so_when_the_deadline_is_put_earlier(cup):
    cup.set_deadline(DAY)
    cup.enter("Strong", "# in time")
    cup.set_deadline(-2 * DAY)
    play(cup, final=True)
    assert lateness(cup) == [(0, "0")] * 4


def test_a_rehearsal_is_not_graded_in_place_of_a_final_that_still_plays(cup):
    rehearsal = play(cup)
    cup.start(final=True)
    with pytest.raises(UserError, match="The final, tournament 2, is running"):
        exported(cup, PLAYED)
    assert column(exported(cup, PLAYED, rehearsal, "students.csv"), "tournament")[0] == "1"


def test_a_late_entry_counts_in_place_of_its_teams_line_and_moves_nobody_else(folder, monkeypatch):
    cup = FinalCup(folder, "Hawks", "Owls", "Wrens", hold_final=True, deals=4)
    cup.extend("Owls", DAY)
    (final,) = cup.play_what_is_due()
    sent = cup.enter("Owls", "# late")
    move_clock(monkeypatch, DAY + 1)
    scheme = PLAYED + level('beats = "Hawks"', "pass") + level("rank = 1", "estimate")
    before = {row["team"]: row for row in exported(cup, scheme)}
    assert (before.pop("Owls")["points"], before["Hawks"]["tournament"]) == ("", str(final.id))
    (late,) = cup.play_what_is_due()
    after = {row["team"]: row for row in exported(cup, scheme)}
    owls = after.pop("Owls")
    assert after == before
    assert (owls["tournament"], owls["hash"], owls["points"]) == (str(late.id), sent.bundle, "70")
    (result,) = cup.standings().late_entries
    assert (float(owls["elo"]), int(owls["team_rank"])) == (
        result.standing.elo,
        result.standing.rank,
    )


def test_the_export_can_name_a_tournament_and_then_has_the_sources_that_played_it(folder):
    cup = Cup(folder, "Owls", house_bots=["house:eager"])
    played = cup.enter("Owls", "# first")
    with pytest.raises(UserError, match="No tournament has finished"):
        exported(cup, PLAYED)
    first = cup.finish().id
    cup.enter("Owls", "# second")
    cup.finish()
    (row,) = exported(cup, tournament=first)
    assert (row["tournament"], row["hash"], row["status"]) == (str(first), played.bundle, "played")
    cancelled = cup.start().id
    cup.call(tournaments.control, 0, TOURNAMENT_STATE_CANCELLED)
    for number, complaint in [(cancelled, "is cancelled"), (2**32 - 1, "has no tournament")]:
        with pytest.raises(UserError, match=complaint):
            exported(cup, tournament=number)


@pytest.mark.parametrize(
    ("sample", "choices"),
    [
        ("canvas-groups-unassigned.csv", Choices()),
        ("canvas-gradebook.csv", Choices("Student")),
    ],
)
def test_canvas_gets_its_own_headings_from_either_of_its_exports(folder, sample, choices):
    cup = Cup(folder, house_bots=["house:eager"])
    cup.enter(cup.add(*read_roster(SAMPLES / sample, choices).teams)[0].team)
    cup.finish()
    rows = exported(cup, 'heading = "DOS bot (991)"\n' + PLAYED, file="canvas.csv")
    assert list(rows[0].items()) == [
        ("Student", "Adler, Ann"),
        ("ID", "101"),
        ("SIS User ID", "S101"),
        ("SIS Login ID", "aadler@example.edu"),
        ("Section", "CS101-A"),
        ("DOS bot (991)", "40"),
    ]


def test_each_student_has_a_row_that_begins_with_the_rosters_own_cells(folder):
    Path("class.csv").write_text(
        "ID number,Name,team,Note,Note\n007,=Ann,Owls,a,b\n008,Bo,Owls,,\n"
    )
    cup = Cup(folder, *read_roster(Path("class.csv"), Choices()).teams)
    cup.add(Team(name="Older", members="Adler, Cy c@x.org, Di"))
    ann, bo, older = exported(cup, file="students.csv")
    assert list(ann.items())[:5] == [
        ("ID number", "007"),
        ("Name", "'=Ann"),
        ("team", "Owls"),
        ("Note", "a"),
        ("Note_2", "b"),
    ]
    assert (bo["student"], bo["team_2"], bo["status"]) == ("Bo", "Owls", "never submitted")
    assert (older["student"], older["team_2"]) == ("Adler, Cy c@x.org, Di", "Older")
