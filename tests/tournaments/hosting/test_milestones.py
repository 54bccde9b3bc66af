import time

import pytest

from dos_proto.v1 import results_pb2
from dos_proto.v1.competition_pb2 import Team
from dos_referee.errors import UserError
from dos_tournaments.errors import NotFound, NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import overview, submissions, tournaments, version_files
from dos_tournaments.hosting.copying import search
from dos_tournaments.play.expiry import expire
from dos_tournaments.store.models import Trial
from tests.support.hosting import DAY
from tests.support.season import SeasonCup, at, seconds

SCHEME = """
per_day_late = 5
[[level]]
points = 40
[[level]]
points = 100
rank = 1
if_unclear = "estimate"
"""
TEAMS = ["Owls", "Hawks", "Wrens"]


@pytest.fixture
def folder(database, tmp_path):
    return DataFolder(tmp_path / "dos-data", database)


@pytest.fixture
def cup(folder):
    """Its milestone was due ten minutes ago. Larks has sent nothing."""
    cup = SeasonCup(folder, *TEAMS, hold_final=True, divisions=["first", "second"])
    cup.add("Larks")
    cup.set_milestone(-600)
    return cup


def versions_in(cup, tournament):
    return {team: row["version"] for team, row in cup.grades(tournament.id).items()}


def played(cup):
    (milestone,) = cup.started()
    return cup.play(milestone, TEAMS)


def test_it_starts_by_itself_once_and_is_no_final(folder):
    cup = SeasonCup(folder, *TEAMS)
    cup.set_milestone(600)
    assert cup.started() == []
    cup.set_milestone(-600)
    (milestone,) = cup.started()
    assert (milestone.milestone, milestone.final, len(milestone.bots)) == ("Week 3", False, 3)
    cup.play(milestone)
    assert cup.started() == []
    assert cup.play_the_final().final


def test_it_plays_the_entries_of_its_deadline_whatever_was_chosen_since(cup):
    with at(-3000):
        cup.enter("Owls", "# second")
    with at(-2000):
        cup.call(submissions.choose_version, "", 1, by="Owls")
        cup.enter("Hawks", "# second")
    cup.enter("Owls", "# third")
    cup.call(submissions.choose_version, "", 1, by="Owls")
    cup.submit("Hawks", "# second")  # The same files again, which chooses that version anew.
    cup.enter("Larks", "# too late")
    assert versions_in(cup, played(cup)) == {"Owls": "1", "Hawks": "2", "Wrens": "1", "Larks": ""}


def test_it_waits_only_for_the_trials_of_uploads_that_were_in_time(cup):
    with at(-700):
        in_time = cup.submit("Owls", "# in time")
    cup.submit("Hawks", "# too late")
    assert cup.started() == []
    (waiting,) = cup.call(overview.get).competitions[0].overdue
    assert (waiting.milestone, waiting.reason) == ("Week 3", "It waits for the last trials.")
    cup.decide(in_time.id)
    assert versions_in(cup, played(cup))["Owls"] == "2"


def test_a_team_cannot_withdraw_the_version_that_it_is_to_play(cup):
    cup.enter("Owls", "# for the final")
    with pytest.raises(NotNow, match="counts for a milestone"):
        cup.call(version_files.withdraw, "", 1, by="Owls")


def test_it_is_held_with_its_hash_in_the_open_until_it_is_published(cup):
    milestone = played(cup)
    (awaited,) = cup.status("Owls").awaited
    assert (awaited.milestone, awaited.commitment) == ("Week 3", milestone.stages[0].commitment)
    assert not cup.status("Owls").HasField("standing")
    with pytest.raises(NotFound):
        cup.standings(milestone.id, by="Owls")
    assert cup.publish().id == milestone.id
    assert (cup.status("Owls").standing.rank, list(cup.status("Owls").awaited)) == (1, [])


def test_the_end_of_a_freeze_does_not_publish_it(cup):
    cup.set(deadline=seconds(600), ladder_freeze={"seconds": 3600})
    milestone = played(cup)
    cup.set("ladder_freeze")
    cup.started()
    assert cup.call(tournaments.get, milestone.id).held


def test_publishing_asks_which_of_several_is_meant(cup):
    cup.set(milestones=[{"name": n, "deadline": seconds(-600)} for n in ("Week 3", "Week 4")])
    first, second = (cup.play(each) for each in cup.started())
    with pytest.raises(UserError, match=r"Several.*Week 3.*Week 4"):
        cup.publish()
    cup.publish(second.id)
    assert cup.publish().id == first.id


def test_an_extension_hides_it_and_then_brings_a_late_entry(cup):
    ends = seconds(600)
    cup.change_in_milestone("Larks", extension=ends, late_after=seconds(-600))
    milestone = played(cup)
    cup.publish()
    with pytest.raises(NotFound):
        cup.public.standings(milestone.id)
    before = cup.grades(milestone.id, SCHEME)
    assert before["Larks"]["points"] == ""
    assert cup.status("Larks").team.milestone_extensions[0].extension.seconds == ends["seconds"]

    cup.enter("Larks", "# within the extension")
    assert cup.started() == []
    with at(1200):
        cup.enter("Larks", "# for the final")
        (late,) = cup.started()
        assert (late.late_for, late.milestone, late.late_version) == (milestone.id, "Week 3", 1)
        cup.play(late, ["Larks", *TEAMS])
        assert cup.started() == []
        after = cup.grades(milestone.id, SCHEME)
        assert cup.public.standings(milestone.id).late_entries == []  # It is held in its turn.
    assert [after["Larks"][key] for key in ("version", "points", "penalty")] == ["1", "95", "5"]
    assert [after[team] for team in TEAMS] == [before[team] for team in TEAMS]


def test_an_extension_of_the_final_does_not_touch_it(cup):
    cup.set_deadline(600)
    cup.extend("Owls", 1200)
    milestone = played(cup)
    cup.publish()
    assert cup.public.standings(milestone.id).standings
    assert [cup.grades(milestone.id, SCHEME)["Owls"][n] for n in ("points", "extension")] == [
        "100",
        "",
    ]


def test_nothing_that_happens_afterwards_changes_its_export(cup):
    cup.add("Ducks", "Crows")
    cup.change_team("Owls", division="first")
    cup.set(anchor="Hawks")
    with at(-1000):
        cup.decide(cup.submit("Ducks", "# broken").id, Trial.FAILED)
        cup.enter("Crows", "# copied")
    cup.change_team("Crows", disqualified=True)
    milestone = played(cup)
    exported = cup.export(milestone.id, SCHEME)
    assert {team: row["status"] for team, row in cup.grades(milestone.id).items()} == {
        **dict.fromkeys(TEAMS, "played"),
        "Larks": "never submitted",
        "Ducks": "no version passed",
        "Crows": "disqualified",
    }

    for team in ("Owls", "Larks", "Ducks"):
        cup.enter(team, "# better")
    cup.add(Team(name="Newcomers", division="second"))
    cup.change_team("Hawks", disqualified=True)
    cup.change_team("Crows", disqualified=False)
    cup.change_team("Owls", division="second")
    cup.change_team("Larks", division="second")
    cup.set(anchor="Wrens", house_bots=["house:eager"], rules={"target": 2})
    cup.pass_all_trials()
    cup.set("milestones")
    cup.play_the_final()
    cup.publish()
    cup.extend("Wrens", 600)
    list(expire(cup.folder.database, time.time() + 100 * DAY))
    with pytest.raises(NotNow, match="whose grades stand"):
        cup.call(tournaments.add_stage, milestone.id, 0, results_pb2.Goal())
    assert cup.export(milestone.id, SCHEME) == exported


def test_judging_a_team_again_plays_its_version_of_then_and_changes_only_its_row(cup):
    milestone = played(cup)
    before = cup.grades(milestone.id, SCHEME)
    cup.enter("Wrens", "# for the final")
    late = cup.call(tournaments.judge, "Wrens", 0, milestone.id)
    assert late.late_version == 1
    cup.play(late, TEAMS[::-1])
    after = cup.grades(milestone.id, SCHEME)
    assert (before.pop("Wrens")["points"], after.pop("Wrens")["points"]) == ("40", "100")
    assert after == before

    assert cup.play(cup.call(tournaments.judge, "Wrens", 0, milestone.id, 2)).late_version == 2
    cup.enter(None, "# mended by the host", team="Wrens")
    assert cup.call(tournaments.judge, "Wrens", 0, milestone.id).late_version == 3


def test_a_team_can_be_disqualified_from_it_alone_and_readmitted(cup):
    with pytest.raises(NotNow, match="has not finished"):
        cup.change_in_milestone("Owls", disqualified=True)
    milestone = played(cup)
    before = cup.export(milestone.id, SCHEME)
    assert not cup.change_in_milestone("Owls", disqualified=True).disqualified
    grades = cup.grades(milestone.id, SCHEME)
    assert [grades[team]["points"] for team in TEAMS] == ["0", "100", "40"]
    cup.change_in_milestone("Owls", disqualified=False)
    assert cup.export(milestone.id, SCHEME) == before


def test_it_cancels_a_practice_run_and_plays_beside_the_final(cup):
    practice = cup.start()
    (milestone,) = cup.started()
    assert cup.call(tournaments.get, practice.id).reason == "A milestone took its place."
    cup.set_deadline(-5)
    (final,) = cup.started()
    assert all(cup.play(each).HasField("finished_at") for each in (final, milestone))


def test_a_cancelled_one_is_played_again_only_when_asked(cup):
    def again():
        return cup.call(tournaments.start, 0, "", False, 2, cup.uploads, "week 3")

    (first,) = cup.started()
    with pytest.raises(NotNow, match="Only one that was cancelled"):
        again()
    cup.call(tournaments.control, first.id, results_pb2.TOURNAMENT_STATE_CANCELLED)
    cup.enter("Owls", "# later")
    assert cup.started() == []
    assert versions_in(cup, cup.play(again()))["Owls"] == "1"


@pytest.mark.parametrize(
    ("milestones", "complaint"),
    [
        ([("Week 3", 60)], "has started, so its deadline stays"),
        ([("Week 9", 7200)], "due after the competition's deadline"),
        ([("12", 60)], "cannot be called 12"),
        ([("Final", 60)], "cannot be called Final"),
        ([("Demo", 60), ("DEMO", 90)], "Two milestones are called"),
        ([("", 60)], "1 to 40 characters"),
    ],
)
def test_a_list_that_cannot_be_is_refused(cup, milestones, complaint):
    cup.set_deadline(3600)
    played(cup)
    with pytest.raises(UserError, match=complaint):
        cup.set(milestones=[{"name": name, "deadline": seconds(n)} for name, n in milestones])


@pytest.mark.parametrize(
    ("until", "complaint"), [(-700, "must end after Week 3"), (7200, "cannot submit after")]
)
def test_an_extension_that_gives_no_time_is_refused(cup, until, complaint):
    cup.set_deadline(3600)
    with pytest.raises(UserError, match=complaint):
        cup.change_in_milestone("Owls", extension=seconds(until))


def test_the_search_for_copies_compares_the_versions_that_played_in_it(cup):
    milestone = played(cup)
    then = cup.call(search.arrange, 0).entries
    cup.enter("Owls", "# no longer a copy")
    assert cup.call(search.arrange, 0, milestone.id).entries == then
    assert cup.call(search.arrange, 0).entries != then


def test_a_later_disqualification_does_not_thin_the_field_of_a_late_entry(cup):
    milestone = played(cup)
    cup.change_in_milestone("Larks", extension=seconds(60))
    cup.enter("Larks", "# late")
    cup.change_team("Owls", disqualified=True)
    with at(200):
        cup.play(cup.started()[0], ["Owls", "Larks", *TEAMS])
        assert cup.grades(milestone.id)["Larks"]["rank"] == "2"


def test_a_team_that_is_readmitted_too_late_gets_no_zero(cup):
    (milestone,) = cup.started()
    cup.change_team("Wrens", disqualified=True)
    cup.play(milestone, TEAMS)
    cup.change_team("Wrens", disqualified=False)
    assert cup.grades(milestone.id, SCHEME)["Wrens"]["points"] == "0"
    cup.change_in_milestone("Wrens", disqualified=False)
    row = cup.grades(milestone.id, SCHEME)["Wrens"]
    assert (row["status"], row["points"]) == ("left out while disqualified", "")


def test_an_extension_after_a_judgement_plays_the_new_version_once(cup):
    milestone = played(cup)
    cup.enter("Wrens", "# just too late")
    cup.play(cup.call(tournaments.judge, "Wrens", 0, milestone.id))
    cup.change_in_milestone("Wrens", extension=seconds(60))
    with at(200):
        assert cup.play(cup.started()[0]).late_version == 2
        cup.play(cup.call(tournaments.judge, "Wrens", 0, milestone.id, 1))
        assert not cup.started()


def test_an_extension_that_is_given_afterwards_covers_an_upload_that_failed(cup):
    milestone = played(cup)
    cup.decide(cup.submit("Larks", "# broken").id, Trial.FAILED)
    cup.change_in_milestone("Larks", extension=seconds(60))
    assert cup.grades(milestone.id)["Larks"]["status"] == "no version passed"


def test_failing_under_later_rules_does_not_keep_a_version_out_of_it(cup):
    milestone = played(cup)
    cup.change_in_milestone("Larks", extension=seconds(60))
    cup.enter("Larks", "# late")
    cup.set(rules={"target": 2})
    for trial in cup.waiting():
        cup.decide(trial, Trial.FAILED)
    with at(200):
        assert [each.late_bot for each in cup.started()] == ["Larks"]
    for team, version in [("Owls", 0), ("Hawks", 1)]:
        assert cup.call(tournaments.judge, team, 0, milestone.id, version).late_version == 1


def test_a_new_name_keeps_the_extensions_and_never_plays_it_twice(cup):
    due = cup.set(deals=2).milestones[0].deadline
    cup.change_in_milestone("Larks", extension=seconds(60))
    cup.set(milestones=[{"name": "Week three", "deadline": due}])
    (extension,) = cup.status("Larks").team.milestone_extensions
    assert extension.milestone == "Week three"
    played(cup)
    with pytest.raises(NotNow, match="keeps its name"):
        cup.set(milestones=[{"name": "Week 3", "deadline": due}])
