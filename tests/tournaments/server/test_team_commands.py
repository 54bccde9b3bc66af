"""The host's commands for teams, against a real server."""

import csv
import io
import sys
from pathlib import Path

import click
import pytest

from dos_proto.v1.competition_pb2 import Team
from dos_tournaments.cli.author.submitting import submit
from tests.support.bots import python_bot
from tests.support.server import enter, refused
from tests.support.system import dos, dos_json, until

SAMPLES = Path(__file__).parents[1] / "spreadsheets" / "rosters"


@pytest.fixture
def host(arena):
    return arena.competition()[0]


def to(host):
    return "--server", host.invitation, "--competition", host.competition


def add(host, *arguments, **options):
    return dos("team", "add", *arguments, *to(host), **options)


def test_a_dry_run_shows_the_members_and_a_merge_must_be_confirmed(host):
    form = SAMPLES / "forms-teamname.csv"
    shown = add(host, form, "--dry-run").stdout
    assert "Ann Adler; Bo Böhm; Ed Eze; Flo Fox" in shown
    assert "'Owls' in line 2 and 'owls' in line 4 become one team." in shown
    assert "become one team. To confirm it, add --yes." in add(host, form, status=1).stderr
    assert not list(host.teams())
    assert "Ann Adler; Bo Böhm; Ed Eze; Flo Fox  dos://" in add(host, form, "--yes").stdout


def test_guessed_letters_must_be_confirmed_and_the_kept_columns_are_named(host):
    roster = SAMPLES / "cp1250.csv"
    assert "--encoding cp1250" in add(host, roster, status=1).stderr
    assert not list(host.teams())
    done = add(host, roster, "--encoding", "cp1250")
    assert "Kept for you alone are the columns Team; Student." in done.stderr


def test_a_call_that_is_too_large_gets_a_plain_message(host):
    with refused("RESOURCE_EXHAUSTED", "^This is more than a server takes in one call"):
        host.import_roster([Team(name="Owls", members="x" * (5 << 20))])


def test_a_second_roster_says_what_has_changed(host):
    add(host, SAMPLES / "week1.csv")
    done = add(host, SAMPLES / "week2.csv")
    assert "Dov moved from Gamma to Beta." in done.stdout
    assert "Bea is no longer listed, and has left Alpha." in done.stdout
    assert "No longer listed: Gamma." in done.stdout
    assert "may still know the shared invitation of Gamma; Alpha" in done.stderr
    assert "No longer listed" not in add(host, "Delta").stdout

    Path("other.csv").write_text("Team,Member\nBeta,Xi\n")
    assert "All members of Beta are replaced" in add(host, "other.csv", status=1).stderr
    both = dos_json("team", "add", SAMPLES / "week2.csv", "other.csv", "--dry-run", *to(host))
    assert both["to_confirm"][0].endswith("and in other.csv become one team.")


def test_each_member_gets_an_invitation_in_a_private_file_that_is_never_overwritten(arena, host):
    roster = Path("class.csv")
    roster.write_text((SAMPLES / "moodle-de-name.csv").read_text("cp1252"), "utf-8")
    add(host, roster, "--invitations", "nowhere/mail.csv", status=1)
    assert not list(host.teams())
    assert "dos://" not in add(host, roster, "--invitations", "mail.csv").stdout
    assert "mail.csv exists" in add(host, roster, "--invitations", "mail.csv", status=1).stderr
    assert "was not written" in add(host, roster, "--invitations", "more.csv").stderr
    assert (Path("mail.csv").stat().st_mode & 0o777, Path("more.csv").exists()) == (0o600, False)
    ann, bo, cy = csv.DictReader(Path("mail.csv").read_text("utf-8-sig").splitlines())
    assert (cy["name"], cy["email"], cy["team"]) == ("Cy Müller", "cmueller@example.edu", "Füchse")

    (new,) = dos_json("team", "reinvite", "Eulen", "--member", "ann müller", *to(host))["teams"]
    with refused("UNAUTHENTICATED"):
        arena.client(ann["invitation"]).status()
    assert {arena.client(each["invitation"]).status().team.name for each in (new, bo)} == {"Eulen"}

    Path("less.csv").write_text("Team,Email\nEulen,bboehm@example.edu\n")
    assert "loses their invitation to Eulen" in add(host, "less.csv", status=1).stderr


def test_a_team_sees_why_it_was_disqualified(arena):
    host, owls = arena.competition("Owls")
    dos("team", "disqualify", "Owls", "--reason", "It is a copy.", *to(host))
    assert "The reason: It is a copy." in dos("status", "--server", owls.invitation).stdout


def test_an_extension_is_free_unless_the_host_calls_it_late(arena):
    host, owls = arena.competition("Owls", deadline={"seconds": 4_000_000_000})

    def extend(day, *flags):
        dos("team", "extend", "Owls", f"{day} 12:00 UTC", *flags, *to(host))
        return dos("status", "--server", owls.invitation).stdout

    assert "An upload after 2096-10-02 07:06:40+00:00 counts as late" in extend(
        "2097-01-01", "--late"
    )
    assert "late" not in extend("2098-01-01")
    for day in ("2098-02-01", "2098-03-01"):
        assert "An upload after 2098-01-01 12:00:00+00:00 counts as late" in extend(day, "--late")


def test_a_deadline_that_is_long_past_must_be_confirmed(arena):
    (host,) = arena.competition()
    wrong_year = "--deadline", "2020-01-31 23:59 UTC"
    for command in (["set"], ["create", "Slip"]):
        refusal = dos("competition", *command, *wrong_year, *to(host), status=1).stderr
        assert "the final would start at once. To confirm it, add --yes." in refusal
    assert not host.get_competition()[0].settings.HasField("deadline")
    dos("competition", "set", *wrong_year, "--yes", *to(host))
    dos("competition", "set", *wrong_year, "--deals", 5, *to(host))  # It is no change.
    assert host.get_competition()[0].settings.deals == 5


def test_a_new_competition_says_what_to_expect_of_its_final(arena):
    (host,) = arena.competition()
    said = dos("competition", "create", "Expected", *to(host)).stdout
    assert "A final of 60 teams" in said
    assert "Quick bots: 354,000 games" in said
    (slow,) = (line for line in said.splitlines() if "whole clock" in line)
    assert "about 12 h" in slow
    assert "There is no final until you set a deadline" in said


def test_an_entry_that_fails_under_new_rules_is_tried_again_and_its_team_is_told(arena):
    host, owls = arena.competition("Owls")
    enter(owls, python_bot())
    enter(owls, python_bot("assert view.rules.edition is Edition.FIRST, 'Only the first.'"))
    assert "tried again" in dos("competition", "set", "--edition", "second", *to(host)).stderr
    until(lambda: owls.status().team.entry == 1)
    for told in (dos("status", "--server", owls.invitation), dos("overview", *to(host))):
        assert "Version 2: It failed a new trial" in told.stdout
    assert "Version 1 is now the entry" in dos("revert", 1, "--server", owls.invitation).stdout
    assert not owls.status().not_working


def test_the_host_is_asked_before_a_slip_of_the_pen_makes_a_team(arena, monkeypatch, capsys):
    host, _ = arena.competition("Ducks")
    terminal = io.StringIO("n\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)
    with pytest.raises(click.Abort):
        submit.main(["house:eager", "--team", "Duks", *to(host)], standalone_mode=False)
    assert "There is a team Ducks, but no Duks." in capsys.readouterr().err
    assert [team.name for team in host.teams()] == ["Ducks"]
