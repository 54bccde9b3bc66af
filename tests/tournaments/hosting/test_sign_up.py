import json
import time
from pathlib import Path

import pytest

from dos_proto.v1.competition_pb2 import Team
from dos_referee.errors import UserError
from dos_tournaments.errors import NotNow
from dos_tournaments.hosting import challenges, competitions, overview, sign_up, teams
from dos_tournaments.hosting.paging import Page
from tests.support.season import SeasonCup
from tests.support.stored import write_audit
from tests.support.system import dos


def join(cup, name, address="192.0.2.1", **told):
    link = cup.caller_with(cup.call(competitions.set_link, True, str))
    invited = sign_up.join(cup.folder, link, name, address, str, cup.allowances, **told)
    cup.callers[name] = cup.caller_with(invited.invitation)


def test_the_host_sees_who_joined_and_when(folder):
    cup = SeasonCup(folder, "Invited", divisions=["students", "open"])
    join(cup, "Owls", contact=" ann@example.org\n\x1b", division="OPEN")
    invited, owls = cup.call(teams.listed, Page())[0]
    assert (owls.contact, owls.division) == ("ann@example.org \ufffd", "open")
    assert abs(owls.joined_at.seconds - time.time()) < 600
    assert not invited.HasField("joined_at")
    assert cup.enter("Owls").is_entry


def test_teams_with_one_contact_or_one_network_are_pointed_out(folder):
    cup = SeasonCup(folder)
    join(cup, "A", "192.0.2.1", contact="Ann@example.org")
    join(cup, "B", "2001:db8::1", contact="ann+2@example.org ")
    join(cup, "C", "2001:db8::2", contact="cy@example.org")
    join(cup, "D", "::ffff:192.0.2.1")
    join(cup, "E", "2001:db8:1::1")
    alike = cup.call(overview.get).competitions[0].signed_up_alike
    assert [(each.same, *each.teams) for each in alike] == [
        ("contact", "A", "B"),
        ("network address", "A", "D"),
        ("network address", "B", "C"),
    ]


def test_a_team_plays_only_once_it_is_approved(folder):
    cup = SeasonCup(folder, "Invited", approve_teams=True)
    join(cup, "Owls", contact="ann@example.org")
    assert cup.call(overview.get).competitions[0].awaiting_approval == ["Owls"]
    for play in (
        lambda: cup.submit("Owls"),
        lambda: cup.call(challenges.start, "", ["Invited"], by="Owls"),
    ):
        with pytest.raises(NotNow, match="yet to approve"):
            play()
    cup.change_team("Owls", awaits_approval=False)
    assert cup.enter("Owls").is_entry


@pytest.mark.parametrize(
    ("told", "complaint"),
    [
        ({"division": "open"}, "with --contact"),
        ({"contact": "a"}, "--division: students, open"),
        ({"contact": "a", "division": "staff"}, "no division 'staff'"),
        ({"contact": "a" * 201, "division": "open"}, "200 characters"),
    ],
)
def test_an_incomplete_sign_up_makes_no_team(folder, told, complaint):
    cup = SeasonCup(folder, approve_teams=True, divisions=["students", "open"])
    with pytest.raises(UserError, match=complaint):
        join(cup, "Owls", **told)
    assert cup.call(teams.listed, Page())[0] == []


def test_a_move_shows_in_past_results_and_a_division_with_teams_stays(folder):
    cup = SeasonCup(folder, "Owls", "Hawks", divisions=["students", "open"])
    cup.play(cup.start(), ["Owls", "Hawks"])
    assert not cup.standings().standings[1].division
    cup.change_team("Hawks", division="open")
    assert cup.standings().standings[1].in_division.rank == 1
    assert [cup.grades()["Hawks"][n] for n in ("team_rank", "division", "division_rank")] == [
        "2",
        "open",
        "1",
    ]
    with pytest.raises(NotNow, match="Hawks is in the division open"):
        cup.set(divisions=["students"])


def test_verify_checks_the_places_in_a_division_with_a_late_entry(folder):
    teams = [Team(name=name, division="open") for name in ("Owls", "Hawks", "Wrens")]
    cup = SeasonCup(folder, *teams, divisions=["open"], house_bots=["house:eager"], deals=5)
    final = cup.play_the_final(["house:eager", "Owls", "Hawks", "Wrens"])
    cup.play(cup.judge("Wrens"))
    write_audit(folder.database, final.id, Path("audit"))
    assert "Verified" in dos("verify", "audit").stdout
    manifest = Path("audit/tournament.json")
    fields = json.loads(manifest.read_text())
    fields["standings"][2]["in_division"]["rank"] = 1
    manifest.write_text(json.dumps(fields))
    assert "Hawks.in_division.rank is given as 1" in dos("verify", "audit", status=1).stdout
