from pathlib import Path

import pytest

from dos_proto.v1.competition_pb2 import Member, Team
from dos_referee.errors import UserError
from dos_tournaments.errors import NotFound, NotNow, Unauthenticated
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting import erasing, rosters, teams
from dos_tournaments.hosting.access import Tokens
from dos_tournaments.hosting.backups.restore import restore_backup
from dos_tournaments.hosting.backups.write import write_backup
from dos_tournaments.hosting.paging import Page
from dos_tournaments.spreadsheets.roster import Choices, read_roster
from dos_tournaments.store import models
from tests.support.hosting import Cup

SAMPLES = Path(__file__).parents[1] / "spreadsheets" / "rosters"


def load(cup, dry_run=False, invite_members=True, **listed):
    """Each person is a name, or a name and a key with a colon between."""
    wanted = [Team(name=team, roster=map(person, text.split())) for team, text in listed.items()]
    return cup.call(rosters.import_roster, wanted, str, dry_run, invite_members)


def person(word):
    name, _, key = word.partition(":")
    return Member(name=name, key=key, cells=[{"heading": "Name", "value": name}])


def invitations(answer):
    return {one.name: one.invitation for team in answer.teams for one in team.roster}


def moves(answer):
    return [(move.member.name, move.from_team, move.to_team) for move in answer.moves]


def stored(cup):
    listed, _ = cup.call(teams.listed, Page())
    return {team.name: (team.members, [one.name for one in team.roster]) for team in listed}


def team_of(cup, token):
    return teams.status(cup.folder, cup.caller_with(token), "", "").team


@pytest.fixture
def cup(folder):
    return Cup(folder)


def test_a_second_import_says_who_moved_and_which_teams_are_gone(cup):
    assert not load(cup, Alpha="Ann Bea", Beta="Cal", Gamma="Dov").moves
    answer = load(cup, Alpha="Ann", Beta="Cal Dov Eve")
    assert moves(answer) == [("Dov", "Gamma", "Beta"), ("Eve", "", "Beta"), ("Bea", "Alpha", "")]
    assert (answer.new_teams, answer.unlisted_teams) == ([], ["Gamma"])
    assert stored(cup) == {
        "Alpha": ("Ann", ["Ann"]),
        "Beta": ("Cal, Dov, Eve", ["Cal", "Dov", "Eve"]),
        "Gamma": ("", []),
    }
    assert not load(cup, Alpha="Ann", Beta="Cal Dov Eve").moves


def test_a_dry_run_says_the_same_and_changes_nothing(cup):
    token = invitations(load(cup, Alpha="Ann Bea"))["Bea"]
    before = stored(cup)
    planned = load(cup, dry_run=True, Alpha="Ann", Beta="Cal")
    assert (stored(cup), team_of(cup, token).name) == (before, "Alpha")
    assert not any([*invitations(planned).values(), *(each.invitation for each in planned.teams)])
    done = load(cup, Alpha="Ann", Beta="Cal")
    assert (moves(planned), planned.new_teams) == (moves(done), done.new_teams)


def test_an_invitation_follows_a_key_but_not_a_mere_name_and_ends_with_the_listing(cup):
    tokens = invitations(load(cup, Alpha="Ann:a Bea Cal:c Dov"))
    checker = Tokens(cup.folder.database)
    in_a_call = checker.holder_of(tokens["Ann"])
    with cup.folder.database.announcing(checker.outdate):
        again = invitations(load(cup, Alpha="Dov:d", Beta="Anna:A Bea"))
    assert checker.is_revoked(in_a_call)
    assert [name for name, token in again.items() if token] == ["Bea"]
    assert [team_of(cup, tokens[name]).name for name in ("Ann", "Dov")] == ["Beta", "Alpha"]
    for name in ("Bea", "Cal"):
        with pytest.raises(Unauthenticated):
            team_of(cup, tokens[name])


def test_namesakes_are_kept_apart(cup):
    load(cup, Alpha="Wei:1 Li Li", Beta="Li")
    assert not load(cup, Alpha="Wei:1 Li Li", Beta="Li").moves
    assert not load(cup, Gamma="Wei:2 Li").moves


def test_replacing_one_invitation_locks_out_nobody_else(cup):
    (shared,) = cup.add("Owls")
    tokens = invitations(load(cup, Owls="Ann:a@x.org Bo"))
    checker = Tokens(cup.folder.database)
    checker.holder_of(tokens["Ann"])
    with cup.folder.database.announcing(checker.outdate):
        new = cup.call(teams.replace_token, "Owls", str, "A@x.org").invitation
    with pytest.raises(Unauthenticated):
        checker.holder_of(tokens["Ann"])
    assert {team_of(cup, each).name for each in (new, tokens["Bo"], shared.invitation)} == {"Owls"}
    with pytest.raises(NotFound, match=r"no member 'Cy'. It has 'a@x.org', 'Bo'"):
        cup.call(teams.replace_token, "Owls", str, "Cy")


def test_a_team_whose_members_have_their_own_invitations_gets_no_shared_one(cup):
    assert not load(cup, Owls="Ann").teams[0].invitation
    assert not load(cup, invite_members=False, Owls="Ann Bo").teams[0].invitation
    assert load(cup, Hawks="").teams[0].invitation


def test_a_team_is_never_given_the_records(cup):
    cup.callers["Owls"] = cup.caller_with(invitations(load(cup, Owls="Ann"))["Ann"])
    assert not cup.status("Owls").team.roster
    assert not cup.rename("Owls", "Larks").roster


def test_only_a_new_text_alone_replaces_the_records(cup):
    load(cup, Owls="Ann", Hawks="Bo")
    cup.add("Owls", Team(name="Hawks", members="Bo"))
    cup.change_team("Owls", members="Ann")
    assert stored(cup) == {"Owls": ("Ann", ["Ann"]), "Hawks": ("Bo", ["Bo"])}
    cup.add(Team(name="Hawks", members="Cy"))
    cup.change_team("Owls", members="Di")
    assert stored(cup) == {"Owls": ("Di", ["Di"]), "Hawks": ("Cy", ["Cy"])}
    cup.change_team("Owls", members="")
    assert stored(cup)["Owls"] == ("", [])


@pytest.mark.parametrize(
    ("sample", "column", "names"),
    [
        ("private-columns.csv", "", "Ann Adler, Bo Böhm"),
        ("moodle-grades-de.csv", "", "Ann Adler, Bo Bohm"),
        ("brightspace-grades.csv", "Project Groups", "Ann Adler, Bo Böhm"),
        ("blackboard-grades.xls", "Team", "Ann Adler, Bo Böhm"),
        ("blackboard-grades.xls", "Team [Total Pts: 0 Text] |81240", "Ann Adler, Bo Böhm"),
        ("github-classroom-grades.csv", "", "Adler, Ann, Böhm, Bo"),
        ("no-heading.csv", "11", ""),
    ],
)
def test_a_team_is_told_only_the_names_of_its_members(cup, sample, column, names):
    first, *_ = cup.add(*read_roster(SAMPLES / sample, Choices(column)).teams)
    told = cup.status(first.team).team
    assert told == Team(name=first.team, roster_name=first.roster_name, members=names)


@pytest.mark.parametrize(
    ("text", "for_host"),
    [
        ("Team,Spieler,Note\nOwls,Ann,ill\n", "Ann ill"),
        ("Team,Student ID\nOwls,40001\n", "40001"),
        ("Team,Student\nOwls,s40001\n", "s40001"),
        ("Team,Member 1\nOwls,a@x.org\n", "a@x.org"),
    ],
)
def test_what_stands_in_for_a_name_is_for_the_host_alone(cup, text, for_host):
    Path("class.csv").write_text(text)
    cup.add(*read_roster(Path("class.csv"), Choices()).teams)
    assert (cup.status("Owls").team.members, stored(cup)["Owls"][0]) == ("", for_host)


def test_members_that_were_given_as_one_text_are_for_the_host_alone(cup):
    cup.add(Team(name="Owls", members="Ann ill"), "Hawks")
    assert cup.change_team("Hawks", members="Bo ill").members == "Bo ill"
    assert not any(cup.status(team).team.members for team in ("Owls", "Hawks"))


@pytest.mark.parametrize(
    ("listed", "complaint"),
    [
        ({"Hawks": "Bo:A"}, "'A' is listed twice, in Owls and in Hawks"),
        ({"Hawks": ":b"}, "has no name"),
        ({"Hawks": "Bo:" + "b" * 20_000}, "more than 20,000 bytes about Hawks"),
    ],
)
def test_a_bad_roster_adds_nobody(cup, listed, complaint):
    with pytest.raises(UserError, match=complaint):
        load(cup, Owls="Ann:a", **listed)
    assert not stored(cup)


def test_members_are_backed_up_and_erased_with_their_team(url):
    with open_folder(Path("data"), playing=True, url=url) as folder:
        cup = Cup(folder)
        tokens = invitations(load(cup, Owls="Ann:a\0", Hawks="Bo"))
        before = cup.call(teams.listed, Page())
        write_backup(folder, Path("backup.zip"))
        cup.call(erasing.erase_team, "Owls")
        with folder.database.read() as session:
            assert [session.get(models.Member, key) is None for key in (1, 2)] == [True, False]
    restore_backup(Path("backup.zip"), Path("restored"), None)
    with open_folder(Path("restored"), playing=True) as cup.folder:
        assert cup.call(teams.listed, Page()) == before
        assert team_of(cup, tokens["Ann"]).name == "Owls"


@pytest.mark.parametrize(
    "name",
    [
        "👩\u200d💻 Coders",
        "🏳\ufe0f\u200d🌈",
        "\u0645\u06cc\u200c\u0631\u0648\u0645",
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    ],
)
def test_a_name_may_need_a_joiner_but_cannot_differ_by_one_alone(cup, name):
    assert cup.add(name)[0].team == name
    assert cup.add(name.replace("\u200c", "").replace("\u200d", ""))[0].team == name
    with pytest.raises(UserError, match="invisible"):
        cup.add("Ow\u200dls")


def test_only_a_private_name_may_be_long(cup):
    address = "a" * 50 + "@example.org"
    assert cup.add(Team(roster_name=address))[0].team.startswith("Team ")
    assert cup.submit(None, team=address).team.startswith("Team ")
    with pytest.raises(UserError, match="1 to 40"):
        cup.add("b" + address)


def test_a_team_is_told_why_it_was_disqualified_until_that_is_undone(folder):
    cup = Cup(folder, "Owls")
    cup.change_team("Owls", disqualified=True, disqualification_reason="Copied\n\x1bcode.")
    assert cup.status("Owls").team.disqualification_reason == "Copied \ufffdcode."
    for refused in (lambda: cup.submit("Owls"), lambda: cup.rename("Owls", "Larks")):
        with pytest.raises(NotNow, match=r"disqualified. The reason: Copied"):
            refused()
    assert not cup.change_team("Owls", disqualified=False).disqualification_reason
