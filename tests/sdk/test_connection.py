import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
from grpc import StatusCode

from dos_proto.v1 import referee_pb2, referee_pb2_grpc
from dos_sdk import connection
from dos_sdk.connection import BUSY, REASON_KEY, Connection, Reason, ServerError
from dos_sdk.invitation import Invitation

FULL = StatusCode.RESOURCE_EXHAUSTED


class RefusesOnce(referee_pb2_grpc.RefereeServiceServicer):
    def __init__(self, refusal):
        self.refusals = [refusal]

    def GetCompetition(self, request, context):
        if self.refusals:
            refuse(context, *self.refusals.pop())
        return referee_pb2.GetCompetitionResponse()


def refuse(context, code, reason, message="No."):
    if reason:
        context.set_trailing_metadata([(REASON_KEY, reason)])
    context.abort(code, message)


@contextmanager
def served(servicer, **options):
    server = grpc.server(ThreadPoolExecutor(1), **options)
    referee_pb2_grpc.add_RefereeServiceServicer_to_server(servicer, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    link = Connection(Invitation(address=f"127.0.0.1:{port}", token="token", tls=False))
    request = referee_pb2.GetCompetitionRequest()
    try:
        yield lambda: link.insist(lambda: link.call(link.stub.GetCompetition, request))
    finally:
        link.channel.close()
        server.stop(None)


@pytest.fixture
def pauses(monkeypatch):
    """Patience for two pauses, which take no time."""
    taken = []

    def wait(self, quietly):
        taken.append(quietly)
        return len(taken) < 2

    monkeypatch.setattr(connection._Patience, "wait", wait)
    return taken


@pytest.mark.parametrize(
    ("refusal", "quietly"),
    [
        ((FULL, Reason.BUSY), True),
        ((StatusCode.UNAVAILABLE, Reason.DATABASE_DOWN), False),
    ],
    ids=["busy", "database down"],
)
def test_a_passing_refusal_is_tried_again_whatever_its_words(pauses, refusal, quietly):
    with served(RefusesOnce(refusal)) as call:
        call()
    assert pauses == [quietly]


@pytest.mark.parametrize(
    "refusal",
    [
        (FULL, Reason.REFUSED, BUSY),
        (StatusCode.INVALID_ARGUMENT, Reason.REFUSED, "The server's database is down."),
        (FULL, "from-a-later-release", "No."),
        (FULL, None, "Bandwidth exhausted"),
    ],
)
def test_any_other_refusal_is_final_whatever_its_words(pauses, refusal):
    with served(RefusesOnce(refusal)) as call, pytest.raises(ServerError) as raised:
        call()
    assert (raised.value.code, str(raised.value), pauses) == (refusal[0], refusal[2], [])


def test_a_server_with_no_room_for_any_call_is_busy(pauses):
    full = served(RefusesOnce(None), maximum_concurrent_rpcs=0)
    with full as call, pytest.raises(ServerError, match=BUSY):
        call()
    assert pauses == [True] * 3  # The call gives up at the second, and `insist` at the third.


def test_a_server_that_does_not_answer_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        link = Connection(Invitation(f"127.0.0.1:{silent.getsockname()[1]}", "token"), 0.2)
        with link.channel, pytest.raises(ServerError, match=r"did not answer in time.*Try again"):
            link.call(link.stub.GetCompetition, referee_pb2.GetCompetitionRequest())


@pytest.mark.skipif(sys.platform == "win32", reason="Its resolver does not know the short form.")
def test_names_are_looked_up_by_the_system_even_if_grpc_was_imported_first():
    # The system reads 127.1 as 127.0.0.1, and grpc's own resolver does not.
    settings = {name: value for name, value in os.environ.items() if name != "GRPC_DNS_RESOLVER"}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        invitation = f"dos://token@127.1:{listener.getsockname()[1]}"
        code = f"import grpc, dos_sdk.client as c; c.Client({invitation!r}).is_host()"
        with subprocess.Popen([sys.executable, "-c", code], env=settings) as client:
            try:
                with listener.accept()[0] as accepted:
                    assert accepted.recv(3) == b"PRI"
            finally:
                client.kill()
