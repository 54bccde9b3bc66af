"""The server may be killed at any moment, and its clients wait for it."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Settings
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED
from dos_referee.bundles.store import BundleStore
from dos_sdk import connection
from dos_sdk.client import Client
from dos_sdk.invitation import Invitation
from dos_tournaments.server import call_limits
from tests.support.bots import PATIENT, held, holdable_bot, like, python_bot
from tests.support.hosting import PLAIN
from tests.support.server import enter, finish, refused
from tests.support.system import dos, serving, until


def test_after_kills_a_trial_a_passed_deadline_and_its_final_are_taken_up_and_followed(sandbox):
    bundle_store, owl, hawk = BundleStore(Path("data")), holdable_bot(), holdable_bot()
    with Path("log").open("a") as log, ThreadPoolExecutor(1) as thread:
        with serving("data", "--tls", stderr=log) as first, held(hawk, bundle_store):
            host = Client(first.invitation)
            host.create_competition("Cup", Settings(**PLAIN, deals=2, limits=PATIENT))
            invited = [each.invitation for each in host.add_teams(["Owls", "Hawks"])]
            owls, hawks = map(Client, invited)
            enter(owls, owl)
            sent = hawks.submit(hawk)
            deadline = int(time.time()) + 1
            host.update_competition(Settings(deadline={"seconds": deadline}), ["deadline"])
            first.kill()
            first.wait()
        trial = thread.submit(list, hawks.follow_submission(sent.id))
        until(lambda: time.time() > deadline)

        with (
            held(owl, bundle_store),
            serving("data", "--tls", listen=first.address, stderr=log) as second,
        ):
            watcher = Client(first.invitation)  # The others may sit out the final, backing off.
            until(lambda: list(watcher.tournaments()))
            updates = watcher.follow_tournament()
            assert next(updates).state != TOURNAMENT_STATE_FINISHED
            until(lambda: "Tournament 1: the final" in Path("log").read_text())
            second.kill()
        following = thread.submit(list, updates)

        with serving("data", "--tls", listen=first.address, stderr=log):
            assert trial.result()[-1].state == SUBMISSION_STATE_PASSED
            final = following.result()[-1]
            assert (final.state, final.final) == (TOURNAMENT_STATE_FINISHED, True)
            assert (final.bots, final.games_played) == (["Hawks", "Owls"], 4)
            with refused("FAILED_PRECONDITION"):
                owls.submit(python_bot())
            until(lambda: "Tournament 1: finished." in Path("log").read_text())

    logged = first.printed + Path("log").read_text()
    for line in (
        "Submission 1: version 1 of Owls in Cup",
        "Submission 2: passed.",
        "Tournament 1: the final of Cup, with 2 bots",
        "An upload by Owls was refused. 'The deadline was",
    ):
        assert line in logged
    for invitation in (first.invitation, *invited):
        assert Invitation.parse(invitation).token not in logged
    assert Path("data/host-invitation").stat().st_mode & 0o077 == 0


def test_a_knockout_goes_on_from_its_stored_matches_after_a_kill(sandbox):
    bundle_store, slow = BundleStore(Path("data")), holdable_bot()
    with serving("data") as first, Client(first.invitation) as host, ExitStack() as holding:
        host.create_competition("Cup", Settings(**PLAIN, deals=20, limits=PATIENT))
        for team, bot in {"Owls": like("greedy"), "Hawks": slow, "Wrens": like("eager")}.items():
            enter(host, bot, team)
        finish(host, host.start_tournament())
        holding.enter_context(held(slow, bundle_store))
        started = host.start_knockout(3, deals=2)
        until(lambda: host.overview().busy_workers)
        first.kill()
        first.wait()
    with serving("data", listen=first.address), Client(first.invitation) as host:
        ended = finish(host, started)
        assert [line.rank for line in host.standings().standings] == [1, 2, 3]
        assert (ended.games_played, ended.bracket.seeds) == (8, started.bracket.seeds)
        dos("verify", "--server", first.invitation, "--hash", started.stages[0].commitment)


def test_a_client_gives_up_in_the_end_and_at_once_if_the_server_never_answered(
    sandbox, monkeypatch, caplog
):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.2)
    with serving("data") as server, Client(server.invitation) as known:
        known.create_competition("Cup")
        server.kill()
        server.wait()
        with Client(server.invitation) as new, refused("UNAVAILABLE", "cannot be reached"):
            list(new.follow_tournament())
        assert "Trying again" not in caplog.text
        with refused("UNAVAILABLE", "cannot be reached"):
            list(known.follow_tournament())
        assert caplog.text.count("Trying again") == 1


def test_followers_cannot_shut_out_an_upload_and_wait_their_own_turn(arena, monkeypatch):
    _, owls = arena.competition("Owls")
    monkeypatch.setitem(call_limits._IN_ALL, "stream", 0)
    sent = owls.submit(python_bot())
    pauses = []

    def make_room(self, quietly):
        pauses.append(quietly)
        call_limits._IN_ALL["stream"] = 1
        return True

    monkeypatch.setattr(connection._Patience, "wait", make_room)
    assert list(owls.follow_submission(sent.id))[-1].state == SUBMISSION_STATE_PASSED
    assert pauses == [True]
