"""A real server on loopback, in this process, which saves each test the seconds of a start."""

import threading
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import count
from unittest.mock import patch

import pytest
import trio

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Settings
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED
from dos_sdk.client import Client, ServerError
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting.access import make_host_token
from dos_tournaments.server import dispatcher
from dos_tournaments.server.interceptor import Interceptor
from dos_tournaments.server.publisher import Publisher
from dos_tournaments.server.serve import ListenConfig, serve
from tests.support.hosting import PLAIN


class Arena:
    def __init__(self, folder, invitation, site, clients, interceptor):
        self.folder, self.invitation, self.site = folder, invitation, site
        self.interceptor = interceptor
        self._clients = clients
        self._numbers = count(1)

    def client(self, invitation=None, competition=""):
        client = self._clients.enter_context(
            Client(invitation or str(self.invitation), competition)
        )
        client.invitation = invitation or str(self.invitation)
        return client

    def competition(self, *teams, **settings):
        """A new one of single rounds. Gives a client for its host, and one for each team."""
        host = self.client(competition=f"Cup {next(self._numbers)}")
        length = {} if "time_budget" in settings else {"deals": 2}
        host.create_competition(host.competition, Settings(**PLAIN | length | settings))
        return host, *(self.client(invited.invitation) for invited in host.add_teams(teams))


class _OnlyWhenAsked(Publisher):
    def catch_up(self, tasks):
        """A download or an erasure still writes the site."""


@contextmanager
def arena_in(path, launcher, stall_seconds=30, url=None, live_site=False, **listening):
    """Only a `live_site` is written after each change, which takes more time than most tests."""
    ready, scope = Future(), trio.CancelScope()

    def on_ready(blank, address, site):
        invitation = replace(blank, token=make_host_token(folder.database, replace=True))
        ready.set_result((invitation, site, trio.lowlevel.current_trio_token()))

    async def run():
        with scope:
            await serve(
                folder, launcher, ListenConfig("127.0.0.1:0", **listening), 2, on_ready, interceptor
            )

    with open_folder(path, playing=True, url=url) as folder:
        interceptor = Interceptor(folder.database, stall_seconds)
        thread = threading.Thread(target=trio.run, args=[run], daemon=True)
        with patch.object(dispatcher, "Publisher", Publisher if live_site else _OnlyWhenAsked):
            thread.start()
            invitation, site, token = ready.result(60)
        try:
            with ExitStack() as clients:
                yield Arena(folder, invitation, site, clients, interceptor)
        finally:
            token.run_sync_soon(scope.cancel)
            thread.join()


def tried(client, bot, team=""):
    *_, submission = client.follow_submission(client.submit(bot, team).id)
    return submission


def enter(client, bot, team=""):
    submission = tried(client, bot, team)
    assert submission.state == SUBMISSION_STATE_PASSED, submission
    return submission


def finish(client, tournament):
    *_, last = client.follow_tournament(tournament.id)
    assert last.state == TOURNAMENT_STATE_FINISHED, last
    return last


@contextmanager
def refused(code, words=""):
    with pytest.raises(ServerError, match=words or None) as refusal:
        yield
    assert refusal.value.code.name == code
