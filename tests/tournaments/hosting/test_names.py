"""A public name gives nobody away, and passes for nobody else."""

import pytest

from dos_proto.v1.competition_pb2 import Team
from dos_referee.errors import UserError
from dos_tournaments.hosting import competitions, sign_up, teams
from tests.support.hosting import Cup


@pytest.fixture
def cup(folder):
    cup = Cup(folder, "Alpha", "Owls", Team(roster_name="Ann Adler"))
    cup.link = cup.caller_with(cup.call(competitions.set_link, True, str))
    return cup


def join(cup, name):
    invited = sign_up.join(cup.folder, cup.link, name, "127.0.0.1", str, cup.allowances)
    cup.callers[name] = cup.caller_with(invited.invitation)
    return invited


def rename(cup, name):
    return cup.rename("Owls", name)


each_way = pytest.mark.parametrize("choose", [join, rename])


@each_way
@pytest.mark.parametrize("name", ["ann@example.edu", "Ann (ann@example.edu)"])
def test_a_mail_address_is_not_published(cup, choose, name):
    with pytest.raises(UserError, match="cannot be a mail address"):
        choose(cup, name)


@each_way
@pytest.mark.parametrize(
    "name", ["\u0410lpha", "al\u0440ha", "\u0391L\u03a1HA", "AIpha", "Al\u3164pha", "Alpha\ufe0f"]
)
def test_a_name_that_looks_like_anothers_is_refused(cup, choose, name):
    with pytest.raises(UserError, match="looks like that of the team Alpha"):
        choose(cup, name)


@each_way
def test_a_name_cannot_look_like_a_house_bots(cup, choose):
    with pytest.raises(UserError, match="for the house bots"):
        choose(cup, "h\u043euse:greedy")


def test_a_roster_may_number_its_teams_in_any_way_but_not_mix_scripts_to_pass_as_another(cup):
    names = ["Team 1", "Team I", "Team l", "Müller", "Muller", "Совы"]
    assert [each.team for each in cup.add(*names)] == names
    with pytest.raises(UserError, match="looks like that of the team Alpha"):
        cup.add("\u0410lpha")


def test_a_team_cannot_find_out_who_is_on_the_roster(cup):
    assert join(cup, "Ann Adler").team == "Ann Adler"
    assert cup.rename("Ann Adler", "Wrens").roster_name == "Ann Adler"
    assert cup.call(teams.status, "Ann Adler", by="Ann Adler").team.name == "Wrens"
    assert rename(cup, "Ann Adler").name == "Ann Adler"


def test_the_host_is_asked_which_team_a_shared_name_means(cup):
    listed = cup.call(teams.status, "Ann Adler").team.name
    rename(cup, "Ann Adler")
    for act in (
        lambda: cup.change_team("Ann Adler", disqualified=True),
        lambda: cup.submit(None, "", "Ann Adler"),
    ):
        with pytest.raises(UserError, match=f"Write '{listed}' for the first, or '#2' for the"):
            act()
    assert cup.call(teams.status, "#2").team.roster_name == "Owls"
    assert cup.add(Team(roster_name="Ann Adler"))[0].team == listed
