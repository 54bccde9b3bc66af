"""The host's commands for teams, against a real server."""

import csv
import io
import sys
import time
from pathlib import Path

import click
import pytest

from dos_proto.v1.competition_pb2 import Settings, Team
from dos_tournaments.cli.author.submitting import submit
from tests.support.server import enter, finish, refused
from tests.support.system import dos, dos_json, until

SAMPLES = Path(__file__).parents[1] / "formats" / "rosters"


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


def test_an_extension_warns_of_what_it_does_to_everyones_final(arena):
    host, _ = arena.competition("Owls", deals=1, deadline={"seconds": int(time.time()) + 3600})
    extend = "team", "extend", "Owls", "2099-01-01 12:00 UTC", *to(host)
    assert "Everyone's final now waits until 2099-01-01" in dos(*extend).stderr
    assert "waits" not in dos("team", "extend", "Owls", "none", *to(host)).stderr
    for bot in ("eager", "random"):
        enter(host, f"house:{bot}", bot)
    host.update_competition(Settings(deadline={"seconds": int(time.time()) - 5}), ["deadline"])
    finish(host, until(lambda: next(host.tournaments(), None)))
    assert "played again for everyone" in dos(*extend).stderr
    host.update_competition(Settings(late_entries=True), ["late_entries"])
    assert len(dos(*extend).stderr.splitlines()) == 1  # It names the server, and warns of nothing.


def test_the_host_is_asked_before_a_slip_of_the_pen_makes_a_team(arena, monkeypatch, capsys):
    host, _ = arena.competition("Ducks")
    terminal = io.StringIO("n\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)
    with pytest.raises(click.Abort):
        submit.main(["house:eager", "--team", "Duks", *to(host)], standalone_mode=False)
    assert "There is a team Ducks, but no Duks." in capsys.readouterr().err
    assert [team.name for team in host.teams()] == ["Ducks"]
