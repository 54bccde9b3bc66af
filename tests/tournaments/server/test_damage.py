"""Builds and files that go bad after their trial, and teams that are disqualified in play."""

import shutil
from pathlib import Path

from sqlmodel import select

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, SUBMISSION_STATE_WAITING, Team
from dos_referee.bundles.store import BundleStore
from dos_tournaments.audit import GAMES, MANIFEST
from dos_tournaments.audit.verify import Audit
from dos_tournaments.store.models import SeatReport, Submission
from tests.support.bots import PATIENT, builds_only_once, held, holdable_bot, python_bot
from tests.support.server import enter, finish, tried
from tests.support.stored import write_audit
from tests.support.system import ignore


def problems(arena, number):
    write_audit(arena.folder.database, number, Path("audit"))
    return list(Audit(Path("audit", MANIFEST)).problems(Path("audit", GAMES), [], ignore))


def test_a_build_that_fails_when_made_again_forfeits_and_a_damaged_one_is_mended(arena, caplog):
    host, owls, larks = arena.competition("Owls", "Larks")
    bundle_store = arena.folder.bundle_store
    bot = builds_only_once(bundle_store)
    shutil.rmtree(bundle_store.build_of(enter(owls, bot).bundle))
    (bundle_store.build_of(enter(larks, python_bot("'cut'")).bundle) / "bot.py").write_text("")

    number = finish(host, host.start_tournament()).id
    lines = {line.bot: (line.wins, line.forfeits) for line in host.standings(number).standings}
    assert lines == {"Larks": (4, 0), "Owls": (0, 4)}
    assert not problems(arena, number)
    assert "Owls forfeits its games" in caplog.text
    assert "had to be made again, and failed" in next(owls.submissions()).reason
    assert all("zztoo late" in log.text for log in owls.logs("Owls", number))
    assert list(owls.logs("Owls", number))
    assert "zztoo late" not in caplog.text + Path("audit", MANIFEST).read_text()


def test_a_lost_upload_waits_until_the_same_files_come_again(arena, monkeypatch):
    def lose(bundle_store, packed, bundle):
        if bundle_store != arena.folder.bundle_store:
            keep(bundle_store, packed, bundle)

    _, owls = arena.competition("Owls")
    bot, keep = python_bot("'lost'"), BundleStore.keep
    with monkeypatch.context() as patch:
        patch.setattr(BundleStore, "keep", lose)
        sent = owls.submit(bot)
    told = next(each for each in owls.follow_submission(sent.id) if each.reason)
    assert (told.state, "has lost its files" in told.reason) == (SUBMISSION_STATE_WAITING, True)
    again = tried(owls, bot)
    assert (again.id, again.state, again.reason) == (sent.id, SUBMISSION_STATE_PASSED, "")


def test_a_disqualification_stops_the_sittings_in_play(arena):
    host, owls = arena.competition("Owls", limits=PATIENT)
    for name in ("Hawks", "Larks"):
        enter(host, "house:eager", name)
    enter(owls, bot := holdable_bot())

    with held(bot, arena.folder.bundle_store):
        started = host.start_tournament()
        next(each for each in host.follow_tournament(started.id) if each.games_played)
        host.update_team(Team(name="Owls", disqualified=True), ["disqualified"])
        last = finish(host, started)
    assert (last.games_played, last.games) == (4, 4)
    with arena.folder.database.read() as session:
        seated = select(SeatReport.entry).where(SeatReport.tournament_id == started.id)
        assert 2 not in set(session.exec(seated))
    host.update_team(Team(name="Owls"), ["disqualified"])
    assert not problems(arena, started.id)


def test_a_bot_that_sleeps_is_planned_with_its_sleep(arena):
    _, owls = arena.competition("Owls")
    sent = enter(owls, python_bot("time.sleep(0.002)"))
    with arena.folder.database.read() as session:
        seconds = session.get_one(Submission, sent.id).game_seconds
    assert seconds >= 5 * 0.002  # A round has more decisions than that.
