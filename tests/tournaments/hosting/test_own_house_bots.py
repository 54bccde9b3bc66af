import pytest

from dos_proto.v1.competition_pb2 import Settings, Team
from dos_referee.errors import UserError
from dos_referee.sandbox.plain import NoSandbox
from dos_tournaments.errors import NotAllowed, NotNow
from dos_tournaments.hosting import (
    challenges,
    competitions,
    overview,
    results,
    submissions,
    teams,
    tournaments,
    version_files,
)
from dos_tournaments.hosting.access import HOST
from dos_tournaments.hosting.paging import Page
from dos_tournaments.store.models import Trial
from tests.support.season import SeasonCup

SHARE = """
[[level]]
points = 10
[[level]]
points = 50
share = 0.5
against = "house:staff"
if_unclear = "{}"
"""


def with_staff(folder, *names, **settings):
    cup = SeasonCup(folder, *names, **settings)
    cup.staff = cup.enter(None, "# the solution", team="house:staff")
    cup.set(house_bots=[*settings.get("house_bots", ()), "house:staff"])
    return cup


def test_it_plays_and_takes_no_rank_among_the_teams(folder):
    cup = with_staff(folder, "Owls", "Hawks")
    cup.play(cup.start(), ["house:staff", "Owls", "Hawks"])
    assert {team: row["team_rank"] for team, row in cup.grades().items()} == {
        "Owls": "1",
        "Hawks": "2",
    }
    assert cup.status("Owls").standing.among_teams.rank == 1
    assert [each.name for each in cup.call(teams.listed, Page())[0]] == ["Owls", "Hawks"]
    assert not any(b"the solution" in content for content in cup.export().values())


def test_it_does_not_count_among_the_places_to_settle(folder):
    cup = with_staff(folder, "Owls", "Hawks", settle=1, deals=40)
    cup.set(settle_games=200)
    cup.set_deadline(-5)
    (final,) = cup.started()
    # It beats both teams. Between them, each deal is won from one seat.
    final = cup.play_with(
        final, lambda names: names.index("house:staff") if "house:staff" in names else None
    )
    assert cup.standings().settled_places == 1
    assert len(final.stages) > 1
    assert {tuple(stage.contenders) for stage in final.stages[1:]} == {(0, 1)}


def test_a_team_can_challenge_it_but_gets_neither_its_code_nor_its_log(folder):
    cup = with_staff(folder, "Owls")
    challenge, _ = cup.call(challenges.start, "", ["house:staff"], by="Owls")
    cup.play(challenge.tournament)
    for peek in (
        lambda: cup.call(version_files.download, "house:staff", 1, by="Owls").__enter__(),
        lambda: cup.call(submissions.listed, "house:staff", Page(), by="Owls"),
        lambda: cup.call(results.logs, challenge.tournament.id, "house:staff", 0, by="Owls"),
        lambda: submissions.get(folder, cup.callers["Owls"], cup.staff.id),
        lambda: cup.submit("Owls", team="house:staff"),
    ):
        with pytest.raises(NotAllowed):
            peek()
    with pytest.raises(UserError, match="for the house bots"):
        cup.add(Team(name="house:staff"))


def test_it_plays_only_while_the_settings_name_it_and_a_misspelt_name_is_refused(folder):
    cup = with_staff(folder, "Owls", "Hawks")
    with pytest.raises(UserError, match=r"no house:gredy.*give its path"):
        cup.set(house_bots=["gredy"])
    cup.set("house_bots")
    assert cup.start().bots == ["Hawks", "Owls"]


def test_a_share_against_it_is_not_changed_by_any_classmate(folder):
    cup = with_staff(folder, "Owls", "Hawks", "Wrens", deals=10)
    cup.play(cup.start(), ["Owls", "house:staff", "Hawks"])  # Wrens win half of their games.

    def points(if_unclear):
        return {
            team: row["points"] for team, row in cup.grades(0, SHARE.format(if_unclear)).items()
        }

    assert points("estimate") == points("pass") == {"Owls": "50", "Hawks": "10", "Wrens": "50"}
    assert points("fail") == {"Owls": "50", "Hawks": "10", "Wrens": "10"}
    before = cup.grades(0, SHARE.format("fail"))["Wrens"]
    assert before["unclear"] == "wins 50% against house:staff"
    for classmate in ("Owls", "Hawks"):
        cup.change_team(classmate, disqualified=True)
    assert points("fail")["Wrens"] == before["points"]


def test_with_more_seats_a_table_with_a_classmate_does_not_count(folder):
    cup = with_staff(folder, "Owls", "Hawks", rules={"seats": 3, "target": 1})
    cup.play(cup.start())
    with pytest.raises(UserError, match="At 3 seats that needs 2 house bots"):
        cup.grades(0, SHARE.format("pass"))
    cup.set(house_bots=["house:staff", "house:eager"], deals=20)
    cup.pass_all_trials()
    cup.play(cup.start())
    assert cup.grades(0, SHARE.format("pass"))["Owls"]["points"] != ""


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("house:staff", "Hawks", "`against` takes a house bot"),
        ("0.5", "50", "such as 0.6 for 60%"),
        ('against = "house:staff"', "", "needs both `share` and `against`"),
    ],
)
def test_a_share_that_cannot_be_measured_is_refused(folder, old, new, complaint):
    cup = with_staff(folder, "Owls", "Hawks")
    cup.play(cup.start())
    with pytest.raises(UserError, match=complaint):
        cup.export(0, SHARE.format("pass").replace(old, new))


def test_if_it_fails_in_the_next_assignment_the_host_is_told_and_the_final_waits(folder):
    cup = with_staff(folder, "Owls", "Hawks")
    competitions.create(folder, HOST, "Next", Settings(), NoSandbox(), "cup")
    cup.decide(*cup.waiting(), Trial.FAILED)
    assert list(overview.get(folder, HOST, "Next").competitions[0].not_working) == ["house:staff"]
    with pytest.raises(NotNow, match="Your bot house:staff cannot play"):
        tournaments.propose(folder, HOST, "Next", 0, 1)
