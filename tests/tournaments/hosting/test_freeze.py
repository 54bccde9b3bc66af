"""The ladder's last hours, which only the host sees."""

import time
from pathlib import Path

import pytest

from dos_tournaments.audit import MANIFEST
from dos_tournaments.audit.files import write_audit_files
from dos_tournaments.audit.manifest import Manifest
from dos_tournaments.audit.verify_ladder import LadderAudit
from dos_tournaments.errors import NotFound
from dos_tournaments.hosting import ladders, results, submissions, tournaments
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.timetable import Timetable
from dos_tournaments.play.expiry import expire
from tests.support.finals import move_clock
from tests.support.hosting import DAY
from tests.support.ladder_batches import LadderCup

HOUR = 3600


@pytest.fixture
def cup(folder):
    cup = LadderCup(folder, "Hawks", "Owls", ladder_freeze={"seconds": HOUR}, hold_final=True)
    cup.set_deadline(2 * HOUR)
    cup.play("Hawks", "Owls")
    return cup


def look(cup):
    Timetable(cup.database, cup.uploads, time.time).start_what_is_due(2)


def seen(cup, by):
    return cup.call(results.standings, cup.call(ladders.get, by=by).id, "", by=by)


def problems(cup, ladder):
    write_audit_files(cup.database, ladder.id, Path(f"audit-{ladder.id}"))
    return list(LadderAudit(Manifest(Path(f"audit-{ladder.id}", MANIFEST))).problems((), bool))


def test_teams_see_the_ladder_as_it_stood_until_the_final_is_published(cup, monkeypatch):
    look(cup)
    before = seen(cup, "Owls")
    assert not before.tournament.frozen
    in_play = cup.begin("Hawks", "Owls")
    move_clock(monkeypatch, HOUR + 1)
    look(cup)
    cup.end(in_play)
    frozen = seen(cup, "Owls")
    assert frozen.tournament.frozen
    assert frozen.standings == before.standings
    assert seen(cup, None).standings == before.standings

    assert cup.enter("Owls", "# better").is_entry
    cup.play("Owls", "Hawks")
    interim = cup.finish()
    hosts = seen(cup, None)
    assert hosts.tournament.held
    assert hosts.tournament.games == 2 * before.tournament.games
    assert seen(cup, "Owls") == frozen
    status, (new, old) = cup.status("Owls"), cup.call(submissions.listed, "", Page(), by="Owls")[0]
    assert status.ladder == frozen.tournament
    assert not status.HasField("ladder_standing")
    assert not new.HasField("rating")
    assert old.rating.games == 4
    for hidden in (hosts.tournament.id, interim.id):
        with pytest.raises(NotFound):
            cup.call(results.export, hidden, 0, by="Owls")

    monkeypatch.undo()
    cup.set_deadline(-1)
    look(cup)
    cup.finish(cup.tournaments()[0])
    look(cup)
    assert seen(cup, "Owls") == frozen
    cup.call(tournaments.publish)
    assert seen(cup, "Owls").standings == hosts.standings
    assert cup.call(tournaments.get, interim.id, by="Owls")
    assert problems(cup, frozen.tournament) == problems(cup, hosts.tournament) == []
    list(expire(cup.database, time.time() + 9 * DAY))
    assert seen(cup, "Owls").standings == hosts.standings


@pytest.mark.parametrize("change", ["ladder_freeze", "deadline"])
def test_the_freeze_ends_when_the_settings_no_longer_ask_for_it(cup, change):
    cup.set_deadline(60)
    look(cup)
    assert seen(cup, "Owls").tournament.frozen
    cup.set(change)
    look(cup)
    assert seen(cup, "Owls") == seen(cup, None)


def test_a_ladder_that_begins_in_the_freeze_is_hidden_too(cup):
    cup.set_deadline(60)
    look(cup)
    cup.set("rules.target", rules={"target": 2})
    cup.pass_all_trials()
    cup.play("Hawks", "Owls")
    assert (seen(cup, "Owls").tournament.games, seen(cup, None).tournament.games) == (0, 4)
