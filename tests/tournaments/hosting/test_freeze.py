"""The ladder's last hours, which only the host sees."""

import json
import time
from pathlib import Path

import pytest

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_PAUSED
from dos_tournaments.audit import MANIFEST
from dos_tournaments.audit.manifest import Manifest
from dos_tournaments.audit.verify_ladder import LadderAudit
from dos_tournaments.errors import NotFound
from dos_tournaments.hosting import erasing, ladders, publishing, results, submissions, tournaments
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.timetable import Timetable
from dos_tournaments.play.expiry import expire
from dos_tournaments.results import Results
from dos_tournaments.site.build import build_site
from dos_tournaments.store import games
from dos_tournaments.store.visibility import THE_PUBLIC
from tests.support.finals import move_clock
from tests.support.hosting import DAY
from tests.support.ladder_batches import LadderCup
from tests.support.site_files import files_in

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


def problems(cup, by):
    for path, file in cup.call(results.audit_files, cup.ladder().id, published_audit(cup), by=by):
        Path(f"audit-{by}").mkdir(exist_ok=True)
        Path(f"audit-{by}", path).write_bytes(file.read())
    audit = LadderAudit(Manifest(Path(f"audit-{by}", MANIFEST)))
    return list(audit.problems((), lambda games: None)), audit.games


def published_audit(cup):
    return lambda key: build_site(cup.database, Path("site")).parent / f"tournament-{key}/audit"


def games_of(cup, by):
    return [int(json.loads(line)["id"]) for line in cup.call(results.export, 1, 0, by=by)]


def freeze(cup):
    cup.set_deadline(60)
    look(cup)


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
    assert (hosts.tournament.id, games_of(cup, None)) == (1, [1, 2, 3, 4, 9, 10, 11, 12])
    assert games_of(cup, "Owls") == [1, 2, 3, 4]
    assert [log.version for log in cup.call(results.logs, 1, "", 0, by="Owls")] == [1, 1]
    for hidden in [
        (results.export, interim.id, 0),
        (results.export, 1, 9),
        (results.logs, 1, "", 9),
    ]:
        with pytest.raises(NotFound):
            list(cup.call(*hidden, by="Owls"))
    assert (problems(cup, "Owls"), problems(cup, None)) == (([], 4), ([], 8))

    monkeypatch.undo()
    cup.set_deadline(-1)
    look(cup)
    cup.finish(cup.tournaments()[0])
    look(cup)
    assert seen(cup, "Owls") == frozen
    cup.call(publishing.publish)
    assert seen(cup, "Owls").standings == hosts.standings
    assert cup.call(tournaments.get, interim.id, by="Owls")
    assert problems(cup, "Owls") == ([], 8)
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
    assert not seen(cup, "Owls").standings


def test_an_export_that_began_before_the_freeze_does_not_run_on_into_it(cup, monkeypatch):
    monkeypatch.setattr(games, "PAGE", 2)
    lines = cup.call(results.export, 1, 0, by="Owls")
    next(lines)
    freeze(cup)
    cup.play("Hawks", "Owls")
    assert len(list(lines)) == 3


def test_neither_play_nor_going_back_to_a_version_touches_a_file_of_the_site(cup):
    cup.enter("Owls", "# better")
    cup.play("Hawks", "Owls")
    cup.call(submissions.choose_version, "", 1, by="Owls")
    cup.play("Hawks", "Owls")
    freeze(cup)
    build_site(cup.database, Path("site"))
    before = files_in("site")
    cup.call(submissions.choose_version, "", 2, by="Owls")
    cup.add("Larks")
    cup.enter("Larks", "# new")
    cup.play("Larks", "Owls")
    cup.begin("Larks", "Hawks")
    cup.call(submissions.choose_version, "", 1, by="Owls")
    cup.ladder()
    cup.call(tournaments.control, 1, TOURNAMENT_STATE_PAUSED)
    build_site(cup.database, Path("site"))
    assert files_in("site") == before
    cup.change_team("Larks", disqualified=True)
    build_site(cup.database, Path("fresh"))
    for name in ("audit/tournament.json", "standings.json", "replay.html", "games/0/0.js"):
        assert (
            Path("fresh/tournament-1", name).read_text()
            == Path("site/tournament-1", name).read_text()
        )


def test_expiry_past_the_mark_does_not_tell_how_much_was_played(cup):
    freeze(cup)
    cup.play("Hawks", "Owls")
    cup.play("Hawks", "Owls")
    list(expire(cup.database, time.time() + 9 * DAY))
    assert problems(cup, "Owls") == ([], 0)
    manifest = json.loads(Path("audit-Owls", MANIFEST).read_text())
    assert (manifest["last_batch"], manifest["last_expired_batch"]) == (1, 1)
    assert "expiredThrough&#34;:4," in Path("site/tournament-1/replay.html").read_text()


def test_a_team_that_is_renamed_or_erased_meanwhile_is_so_in_the_frozen_standings(cup):
    freeze(cup)
    assert len(seen(cup, "Owls").standings) == 2
    cup.rename("Owls", "Barn Owls")
    cup.call(erasing.erase_team, "Hawks")
    assert [line.bot for line in seen(cup, "Owls").standings] == ["Barn Owls"]


def test_a_frozen_view_gives_no_figure_that_takes_in_all_stored_games(cup):
    freeze(cup)
    with Results(cup.database, audience=THE_PUBLIC).snapshot() as snapshot:
        view = snapshot.ladder()
        for read in (lambda: view.outcomes, lambda: view.drama(None), view.conduct, view.schedule):
            with pytest.raises(TypeError, match="batches"):
                read()


def test_a_frozen_views_stamp_follows_the_limits_that_its_pages_show(cup):
    def stamp():
        with Results(cup.database, audience=THE_PUBLIC).snapshot(exact=True) as snapshot:
            return snapshot.ladder().stamp

    freeze(cup)
    before = stamp()
    cup.change(lambda _, ladder: ladder.sqlmodel_update({"limits": ladder.limits | {"files": 7}}))
    assert stamp() != before
