import json
import time
from urllib.request import ProxyHandler, build_opener

import pytest

from dos_proto.v1 import results_pb2
from dos_proto.v1.competition_pb2 import (
    SUBMISSION_STATE_BUILDING,
    Settings,
    Team,
)
from dos_tournaments.folder import open_folder
from dos_tournaments.play import lifecycle
from dos_tournaments.store import tournaments
from dos_tournaments.store.models import State
from tests.support.bots import (
    PATIENT,
    faulty_after_its_trial,
    folder_of,
    held,
    holdable_bot,
    python_bot,
)
from tests.support.server import arena_in, enter, finish, refused
from tests.support.stored import open_competition, play
from tests.support.system import dos_json, until

HOUSE = ["house:eager", "house:random"]


def seated(host):
    """Waits for the house bots' trials."""
    for bot in host.get_competition()[0].settings.house_bots:
        list(host.follow_submission(next(host.submissions(bot)).id))


def set_deadline(host, seconds):
    host.update_competition(Settings(deadline={"seconds": int(seconds)}), ["deadline"])


def test_a_running_tournament_is_frozen_closed_and_behind_trials(arena):
    host, owls = arena.competition("Owls", house_bots=HOUSE)
    first = enter(owls, faulty_after_its_trial("print('old'); time.sleep(0.02)"))
    seated(host)
    started = host.start_tournament(2000)
    try:
        assert started.games == 12_000
        assert enter(owls, python_bot("print('new')")).is_entry  # Though every worker is busy.
        with refused("FAILED_PRECONDITION", "is running"):
            host.start_tournament()
        assert host.pause_tournament().state == results_pb2.TOURNAMENT_STATE_PAUSED
        for closed in (owls.export, owls.logs, owls.games):
            with refused("FAILED_PRECONDITION", "closed until it ends"):
                list(closed())
        assert owls.standings().provisional
        assert not owls.standings().tournament.stages[0].secret
    finally:
        host.cancel_tournament()
    with refused("FAILED_PRECONDITION", "cancelled"):
        host.resume_tournament()
    with arena.folder.database.read() as session:
        frozen = tournaments.entries_of(session, started.id)
    assert frozen[0].bundle == first.bundle


def test_pausing_changes_no_game(arena):
    host, zebras = arena.competition("zebras", house_bots=HOUSE, limits=PATIENT)
    enter(zebras, bot := holdable_bot())  # By its name, its sittings come last.
    seated(host)
    undisturbed = finish(host, host.start_tournament(5, "same"))
    with held(bot, arena.folder.bundle_store):
        again = host.start_tournament(5, "same")
        until(lambda: host.standings().tournament.games_played)
        assert 0 < host.pause_tournament().games_played < again.games
    assert list(host.follow_tournament())[-1].reason == "The host paused it."
    host.resume_tournament()
    finish(host, again)
    assert list(host.export(again.id)) == list(host.export(undisturbed.id))


def test_an_interim_tournament_and_the_final_start_by_themselves(arena):
    (host,) = arena.competition(house_bots=HOUSE, interval={"seconds": 1})
    interim = finish(host, until(lambda: next(host.tournaments(), None)))
    assert interim.expected.seconds  # From the times of the real trials.
    set_deadline(host, time.time() + 1)
    finish(host, until(lambda: next((each for each in host.tournaments() if each.final), None)))


@pytest.fixture
def published(sandbox, tmp_path):
    with arena_in(tmp_path / "data", sandbox, live_site=True, http="127.0.0.1:0") as arena:
        yield arena


def test_disqualifying_drops_every_game_that_it_sat_in_from_the_site_too(published):
    host, owls = published.competition("Rule Breakers", house_bots=HOUSE)
    enter(owls, python_bot())
    seated(host)
    played = finish(host, host.start_tournament())
    before = host.standings()

    def page():
        address = f"{published.site}/tournament-{played.id}/"
        return build_opener(ProxyHandler({})).open(address).read().decode()

    host.download_site("site")
    assert "Rule Breakers" in page()
    host.update_team(Team(name="rule breakers", disqualified=True), ["disqualified"])
    assert {(s.bot, s.games) for s in host.standings().standings} == {(bot, 4) for bot in HOUSE}
    assert {bot for line in host.export() for bot in json.loads(line)["bots"]} == set(HOUSE)
    assert host.start_tournament(dry_run=True).bots == HOUSE
    until(lambda: "Rule Breakers" not in page())
    host.update_team(Team(name="Rule Breakers"), ["disqualified"])
    assert host.standings() == before


def test_the_site_follows_changes_that_end_no_play(sandbox, tmp_path):
    with open_folder(tmp_path / "data", playing=True) as folder:
        play(folder.database, "ab", competition=open_competition(folder.database), finish=False)
        lifecycle.stop_running(folder.database, 1, State.PAUSED)
    index = folder.path / "site/index.html"
    with arena_in(folder.path, sandbox, live_site=True) as arena:
        until(index.exists)
        assert "is paused" in index.read_text()
        arena.client().cancel_tournament()
        until(lambda: "is paused" not in index.read_text())
        arena.client().create_competition("Autumn")
        until(lambda: "Autumn" in index.read_text())


def test_the_host_adds_a_stage_and_a_team_verifies_the_whole(arena):
    host, owls, hawks = arena.competition("Owls", "Hawks", house_bots=HOUSE, anchor="house:eager")
    enter(owls, python_bot())
    enter(hawks, python_bot())
    seated(host)
    first = finish(host, host.start_tournament())
    reopened = host.add_stage(deals=3)
    assert [bool(stage.secret) for stage in reopened.stages] == [True, False]
    assert finish(host, reopened).games == first.games + 36
    host.update_team(Team(name="Hawks", disqualified=True), ["disqualified"])
    promised = [f"--hash={stage.commitment}" for stage in reopened.stages]
    verdict = dos_json("verify", "--server", owls.invitation, *promised)
    assert (verdict["verified"], verdict["games"]) == (True, 30)
    assert [line.high for line in owls.standings().standings if line.bot == "house:eager"] == [1500]


def test_cancelling_an_added_stage_leaves_the_tournament_as_it_was(arena):
    (host,) = arena.competition(house_bots=HOUSE)
    seated(host)
    finish(host, host.start_tournament())
    before, games = host.standings(), list(host.export())
    host.add_stage(deals=50_000)
    until(lambda: host.standings().tournament.games_played > 4)
    host.cancel_tournament()
    assert (host.standings(), list(host.export())) == (before, games)
    assert finish(host, host.add_stage(deals=1)).games_played == 6


def test_a_slow_build_does_not_stop_a_tournament(arena):
    host, owls = arena.competition("Owls", house_bots=HOUSE, limits={"build_s": 45})
    seated(host)
    slow = owls.submit(folder_of({"bot.toml": 'build = ["sleep", "45"]\nrun = ["true"]'}))
    next(s for s in owls.follow_submission(slow.id) if s.state == SUBMISSION_STATE_BUILDING)
    finish(host, host.start_tournament())
    assert next(owls.submissions()).state == SUBMISSION_STATE_BUILDING
