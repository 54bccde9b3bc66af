"""Ending a competition or an extension at once, and following the games that this starts."""

import time
from contextlib import ExitStack

from dos_proto.v1.competition_pb2 import Settings
from dos_tournaments.cli.host import awaiting, tournament
from tests.support.bots import PATIENT, held, holdable_bot
from tests.support.server import enter
from tests.support.system import dos, dos_json, until

HOUSE = ["house:eager", "house:random"]


def to(host):
    return "--server", host.invitation, "--competition", host.competition


def follow(host, which=None):
    tournament.follow.callback(
        server=host.invitation, competition=host.competition, tournament=which, as_json=False
    )


def test_follow_waits_for_a_final_that_waits_for_a_trial(arena, monkeypatch, capsys):
    host, owls = arena.competition("Owls", house_bots=HOUSE, limits=PATIENT)
    with ExitStack() as holding:
        holding.enter_context(held(bot := holdable_bot(), arena.folder.bundle_store))
        owls.submit(bot)
        dos("competition", "set", "--deadline", "now", *to(host))
        monkeypatch.setattr(awaiting, "note", lambda words: (print(words), holding.close()))
        follow(host, "final")
    printed = capsys.readouterr().out
    assert printed.startswith("The final is due. It waits for the last trials.\n")
    assert "(final)" in printed
    assert "Owls" in printed


def test_follow_says_why_a_final_cannot_start_and_does_not_wait(arena):
    (host,) = arena.competition(deadline={"seconds": 1000})
    (overdue,) = host.overview().competitions[0].overdue
    assert overdue.needs_the_host
    said = dos("tournament", "follow", *to(host), status=1).stderr
    assert f"The final is due. {overdue.reason}" in said


def test_follow_waits_for_a_late_entry(arena, monkeypatch, capsys):
    host, owls = arena.competition("Owls", house_bots=HOUSE, limits=PATIENT)
    host.update_competition(Settings(deadline={"seconds": 1000}), ["deadline"])
    assert dos_json("tournament", "follow", *to(host))["tournament"]["final"]
    dos("team", "extend", "Owls", "2099-01-01 12:00 UTC", *to(host))
    entered = enter(owls, bot := holdable_bot())
    until(lambda: time.time() > entered.uploaded_at.seconds + 1)
    with ExitStack() as holding:
        holding.enter_context(held(bot, arena.folder.bundle_store))
        dos("team", "extend", "Owls", "now", *to(host))
        until(lambda: any(each.late_for for each in host.tournaments()))
        monkeypatch.setattr(tournament, "note", lambda _: holding.close())
        follow(host)
    assert "Owls" in capsys.readouterr().out


def test_now_must_be_confirmed_once_the_deadline_has_passed(arena):
    (host,) = arena.competition(deadline={"seconds": 1000})
    refusal = dos("competition", "set", "--deadline", "now", *to(host), status=1).stderr
    assert "every grade may change" in refusal
    assert host.get_competition()[0].settings.deadline.seconds == 1000


def test_an_extension_says_before_the_deadline_that_it_hides_the_final(arena):
    host, _ = arena.competition("Owls", deadline={"seconds": 4_000_000_000})
    said = dos("team", "extend", "Owls", "2099-01-01 12:00 UTC", *to(host)).stderr
    assert "Until it ends, only you see the final." in said
