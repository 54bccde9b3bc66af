import pytest
from google.protobuf.field_mask_pb2 import FieldMask

from dos_proto.v1.competition_pb2 import Member, Settings, Team
from dos_proto.v1.results_pb2 import Goal
from dos_referee.errors import UserError
from dos_referee.sandbox.plain import NoSandbox
from dos_tournaments.errors import NotAllowed, NotNow, Unauthenticated
from dos_tournaments.hosting import (
    competitions,
    erasing,
    ladders,
    rosters,
    submissions,
    teams,
    tournaments,
    version_files,
)
from dos_tournaments.hosting.access import HOST, Tokens
from dos_tournaments.hosting.paging import Page
from dos_tournaments.results import Results
from tests.support.hosting import archive_of
from tests.support.season import SeasonCup, at, seconds

ANN, BO = (Member(name=name, key=f"{name}@example.org") for name in ("Ann", "Bo"))


@pytest.fixture
def cup(folder):
    cup = SeasonCup(folder, "Hawks", "Wrens", deadline=seconds(600), divisions=["open"])
    (owls,) = cup.add(Team(name="Owls", division="open", roster=[ANN]))
    cup.token = owls.invitation
    return cup


def follow_with(cup, **settings):
    wanted = Settings(**settings), NoSandbox(), "cup", FieldMask(paths=settings)
    return competitions.create(cup.folder, HOST, "Next", *wanted)


def caller(cup, token, competition=""):
    return Tokens(cup.folder.database).holder_of(token, competition).caller


def submit(cup, competition=""):
    upload = submissions.Upload(competition, "", "bot", [archive_of("# work")])
    sender = caller(cup, cup.token, competition)
    return submissions.submit(cup.folder, sender, upload, cup.uploads, cup.allowances)


def team_in(cup, token, competition):
    return teams.status(cup.folder, caller(cup, token, competition), competition, "").team.name


def test_it_has_the_settings_and_the_teams_but_no_date_version_or_verdict(cup):
    cup.enter(None, "# private", team="house:staff")
    cup.set(
        house_bots=["house:staff", "house:eager"],
        milestones=[{"name": "M", "deadline": seconds(60)}],
    )
    cup.extend("Owls", 1200)
    cup.change_team("Hawks", disqualified=True)
    settings = follow_with(cup, deals=7).settings
    assert (settings.deals, settings.rules.target, settings.divisions) == (7, 1, ["open"])
    assert (settings.HasField("deadline"), list(settings.milestones)) == (False, [])
    listed, _ = teams.listed(cup.folder, HOST, "Next", Page())
    assert [(n.name, n.division, n.members, n.entry) for n in listed] == [
        *[("Hawks", "", "", 0), ("Wrens", "", "", 0)],
        ("Owls", "open", "Ann", 0),
    ]
    assert not any(n.disqualified or n.extension.seconds for n in listed)
    staff = [
        submissions.listed(cup.folder, HOST, n, "house:staff", Page())[0] for n in ("Cup", "Next")
    ]
    assert [each.bundle for each in staff[0]] == [each.bundle for each in staff[1]]


def test_work_is_not_taken_while_two_competitions_could_be_meant(cup):
    follow_with(cup)
    with pytest.raises(UserError, match="--competition Next or --competition Cup"):
        submit(cup)
    with pytest.raises(UserError, match="Say which"):
        version_files.withdraw(cup.folder, caller(cup, cup.token), "", "", 1)
    assert [submit(cup, name).competition for name in ("cup", "Next")] == ["Cup", "Next"]
    with pytest.raises(NotAllowed, match="for Next and Cup alone"):
        submit(cup, "Third")


def test_after_the_earlier_deadline_it_goes_to_the_next_unless_the_team_has_an_extension(cup):
    cup.set_deadline(-5)
    follow_with(cup)
    assert submit(cup).competition == "Next"
    teams.update(cup.folder, HOST, "Cup", Team(name="Owls", extension=seconds(60)), ["extension"])
    with pytest.raises(UserError, match="Say which"):
        submit(cup)


def test_late_work_does_not_fall_back_to_an_earlier_competition(cup):
    follow_with(cup, deadline=seconds(-5))
    with pytest.raises(UserError, match="Say which"):
        submit(cup)


def test_a_new_invitation_replaces_the_old_one_in_both(cup):
    follow_with(cup)
    fresh = teams.replace_token(cup.folder, HOST, "Next", "Owls", str).invitation
    assert [team_in(cup, fresh, name) for name in ("Cup", "Next")] == ["Owls", "Owls"]
    with pytest.raises(Unauthenticated):
        caller(cup, cup.token)


def test_other_people_in_a_team_get_nothing_of_its_earlier_work(cup):
    follow_with(cup)
    rosters.import_roster(cup.folder, HOST, "Next", [Team(name="Owls", roster=[BO])], str)
    fresh = teams.replace_token(cup.folder, HOST, "Next", "Owls", str).invitation
    for token, own, other in [(fresh, "Next", "Cup"), (cup.token, "Cup", "Next")]:
        assert team_in(cup, token, own) == "Owls"
        with pytest.raises(NotAllowed):
            team_in(cup, token, other)


def test_a_student_who_changes_teams_keeps_their_invitation_and_their_old_team(cup):
    roster = [Team(name="Owls", roster=[ANN])]
    token = (
        rosters.import_roster(cup.folder, HOST, "", roster, str, False, True)
        .teams[0]
        .roster[0]
        .invitation
    )
    follow_with(cup)
    rosters.import_roster(cup.folder, HOST, "Next", [Team(name="Hawks", roster=[ANN])], str)
    assert [team_in(cup, token, name) for name in ("Cup", "Next", "")] == ["Owls", "Hawks", "Hawks"]
    erasing.erase_competition(cup.folder, HOST, "Cup")
    assert team_in(cup, token, "") == "Hawks"


def test_a_closed_competition_can_be_read_and_not_changed(cup):
    cup.set(ladder=True)
    ladders.keep_in_step(cup.folder.database)
    played = cup.start()
    with pytest.raises(NotNow, match="is running"):
        cup.call(competitions.set_closed, True)
    cup.play(played)
    assert cup.call(competitions.set_closed, True).closed
    ladders.keep_in_step(cup.folder.database)
    assert Results(cup.folder.database).ladder().reason == "The competition is closed."

    assert cup.standings(by="Hawks").standings
    assert cup.grades()["Hawks"]["status"] == "played"
    with cup.call(version_files.download, "", 1, by="Hawks") as (version, _):
        assert version.is_entry
    for change in (
        lambda: submit(cup),
        lambda: cup.submit(None, team="Owls"),
        lambda: cup.call(submissions.choose_version, "", 1, by="Hawks"),
        lambda: cup.add("Larks"),
        lambda: cup.set(deals=3),
        lambda: cup.change_team("Hawks", disqualified=True),
        lambda: cup.call(tournaments.add_stage, played.id, 0, Goal()),
        lambda: cup.start_knockout(2),
        cup.start,
    ):
        with pytest.raises(NotNow, match="is closed"):
            change()
    with at(1200):
        assert cup.started() == []

    cup.call(competitions.set_closed, False)
    assert not Results(cup.folder.database).ladder().reason
    assert submit(cup).version == 1


def test_closing_does_not_cut_off_a_final_that_is_about_to_start(cup):
    cup.set_deadline(-5)
    with pytest.raises(NotNow, match="about to start"):
        cup.call(competitions.set_closed, True)


def test_once_the_earlier_one_is_closed_nobody_needs_to_say_which(cup):
    follow_with(cup)
    competitions.set_closed(cup.folder, HOST, "Cup", True)
    assert cup.call(competitions.get).name == submit(cup).competition == "Next"
