import pytest

from dos_proto.v1.competition_pb2 import Team
from dos_referee.errors import UserError
from dos_tournaments.errors import AlreadyExists, OverLimit
from dos_tournaments.hosting import competitions, erasing, sign_up, teams
from dos_tournaments.hosting.access import make_host_token
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.rate_limits import RateLimit
from tests.support.hosting import DAY, Cup


@pytest.mark.parametrize("name", ["", "x" * 41, "a\nb", "a\x1b[31m", "a\u202eb", "House:greedy"])
def test_a_bad_name_is_refused_with_the_rest_of_its_list(folder, name):
    cup = Cup(folder)
    with pytest.raises(UserError) as refusal:
        cup.add("Fine", name)
    assert refusal.type is UserError
    assert cup.call(teams.listed, Page()) == ([], "")


@pytest.mark.parametrize("name", ["", "hawks", "House:greedy", "(Erased 1)"])
def test_a_team_cannot_take_a_name_that_is_not_free(folder, name):
    cup = Cup(folder, "Owls", "Hawks")
    with pytest.raises(UserError) as refusal:
        cup.rename("Owls", name)
    assert refusal.type is (AlreadyExists if name == "hawks" else UserError)
    assert cup.status("Owls").team.name == "Owls"


def test_only_renames_that_succeed_use_the_allowance(folder):
    cup = Cup(folder, "Owls", "Hawks")
    for _ in range(4):
        with pytest.raises(AlreadyExists):
            cup.rename("Owls", "Hawks")
    for name in "abc":
        cup.rename("Owls", name)
    with pytest.raises(OverLimit, match="3 new names an hour"):
        cup.rename("Owls", "d")
    assert cup.status("Owls").team.name == "c"


def test_only_joins_that_succeed_use_the_allowance(folder):
    cup = Cup(folder, "Owls")
    make_host_token(folder.database, replace=False)
    link = cup.caller_with(cup.call(competitions.set_link, True, str))
    cup.allowances.joins = RateLimit(1, DAY, "No more.")
    with pytest.raises(AlreadyExists):
        sign_up.join(folder, link, "Owls", "here", str, cup.allowances)
    assert sign_up.join(folder, link, "Hawks", "here", str, cup.allowances).team == "Hawks"
    with pytest.raises(OverLimit):
        sign_up.join(folder, link, "Larks", "here", str, cup.allowances)


def test_a_rate_limit_is_regained_evenly_and_is_each_callers_own():
    now = 0
    limit = RateLimit(3, 60, "Too many.", lambda: now)
    for now, allowed in [(0, 3), (19, 0), (20, 1), (1000, 3)]:  # noqa: B007
        for _ in range(allowed):
            limit.use("Owls")
        with pytest.raises(OverLimit, match="Too many"):
            limit.use("Owls")
    limit.use("Hawks")


def test_a_team_does_not_get_the_members_of_a_later_one_by_taking_its_name(folder):
    cup = Cup(folder, "Owls")
    cup.rename("Owls", "Hawks")
    with pytest.raises(AlreadyExists, match="Owls has taken the name Hawks"):
        cup.add(Team(name="Hawks", members="Ann"))
    assert not cup.status("Owls").team.members


def test_an_extension_must_extend_something(folder):
    cup = Cup(folder, "Owls")
    with pytest.raises(UserError, match="no deadline to extend"):
        cup.extend("Owls", DAY)
    cup.set_deadline(2 * DAY)
    with pytest.raises(UserError, match="must end after the deadline"):
        cup.extend("Owls", DAY)
    assert not cup.status("Owls").team.HasField("extension")


def test_a_status_follows_each_change_to_finished_standings_at_once(folder):
    names = ["Owls", "Hawks", "Larks", "Wrens"]
    cup = Cup(folder, *names, deals=1)
    for team in names:
        cup.enter(team)
    cup.finish()
    assert (cup.status("Owls").standing.bot, cup.status("Owls").standing.games) == ("Owls", 6)
    cup.change_team("Hawks", disqualified=True)
    assert cup.status("Owls").standing.games == 4
    cup.rename("Owls", "Barn Owls")
    assert cup.status("Owls").standing.bot == "Barn Owls"
    cup.call(erasing.erase_team, "Larks")
    assert "Larks" not in cup.status("Owls").tournament.bots
