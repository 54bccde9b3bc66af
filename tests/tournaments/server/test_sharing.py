"""No caller can shut out the others. Every load here is bounded, and goes to our own server."""

import resource
import socket
import subprocess
import sys
import threading
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import SimpleQueue
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import grpc
import psutil
import pytest

from dos_proto.v1 import referee_pb2 as rpc
from dos_proto.v1.competition_pb2 import Team
from dos_proto.v1.referee_pb2_grpc import RefereeServiceStub
from dos_referee.bundles.store import BundleStore
from dos_sdk import connection
from dos_sdk.client import Client
from dos_sdk.invitation import Invitation
from dos_tournaments.errors import OverLimit
from dos_tournaments.hosting.uploads import Uploads
from dos_tournaments.server import call_limits, open_call
from tests.support import system
from tests.support.bots import python_bot
from tests.support.server import arena_in, enter, refused
from tests.support.system import serving, until


def bearer(invitation):
    return [("authorization", f"Bearer {Invitation.parse(invitation).token}")]


@contextmanager
def silent_calls(arena):
    """Gives a function that opens a call. It sends only what is put in its queue `outgoing`."""

    def start(method, invitation):
        path, outgoing = f"/dos_proto.v1.RefereeService/{method}", SimpleQueue()
        call = channel.stream_stream(path)(iter(outgoing.get, None), metadata=bearer(invitation))
        call.add_done_callback(lambda _: outgoing.put(None))
        call.outgoing = outgoing
        return call

    until(lambda: not arena.interceptor._open)
    with grpc.insecure_channel(arena.invitation.address) as channel:
        yield start
    until(lambda: not arena.interceptor._open)


def test_six_teams_with_eight_uploads_each_leave_room_for_a_seventh(arena):
    _, *teams, last = arena.competition(*"ABCDEFG")
    with silent_calls(arena) as start:
        calls = [start("Submit", team.invitation) for team in teams for _ in range(8)]
        until(lambda: len(arena.interceptor._open) + sum(call.done() for call in calls) == 48)
        assert 24 <= len(arena.interceptor._open) < 24 + 6
        ended = {dict(call.trailing_metadata())["dos-reason"] for call in calls if call.done()}
        assert ended == {"busy"}
        assert last.submit(python_bot()).version == 1


def test_calls_that_find_the_server_busy_wait_for_room_and_are_done_once(arena, monkeypatch):
    host, owls = arena.competition("Owls")
    enter(owls, python_bot())
    pause, pauses = connection._Patience.wait, []

    def make_room_after_two_pauses(patience, quietly):
        pauses.append(quietly)
        if len(pauses) % 2 == 0:
            room.undo()
        return pause(patience, quietly)

    def while_busy(call):
        room.setattr(call_limits, "_IN_ALL", dict.fromkeys(call_limits._IN_ALL, 0))
        return call()

    monkeypatch.setattr(connection._Patience, "wait", make_room_after_two_pauses)
    with pytest.MonkeyPatch.context() as room:
        assert while_busy(owls.status).team.entry == 1
        assert [each.version for each in while_busy(lambda: list(owls.submissions()))] == [1]
        assert while_busy(lambda: owls.download_version(1, "files")).version == 1
        assert while_busy(lambda: owls.rename_team("Hawks")).name == "Hawks"
    assert pauses == [True] * 8
    assert [team.name for team in host.teams()] == ["Hawks"]


def test_a_call_gives_up_if_the_server_stays_busy(arena, monkeypatch):
    _, owls = arena.competition("Owls")
    monkeypatch.setattr(call_limits, "_IN_ALL", dict.fromkeys(call_limits._IN_ALL, 0))
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0.1)
    with refused("RESOURCE_EXHAUSTED", "busy"):
        owls.status()
    with refused("RESOURCE_EXHAUSTED", "busy"):
        next(owls.logs())


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(open_call, "time", clock)
    return clock


def upload(clock, sizes):
    def every_20_seconds():
        for size in sizes:
            clock.now += 20
            yield rpc.SubmitRequest(chunk=bytes(size))

    return len(list(open_call.OpenCall("Submit", None, 30).receive(every_20_seconds())))


def test_an_upload_may_be_slow_but_not_slower_than_the_least_rate(clock):
    assert upload(clock, [20 * 8192] * 50) == 50
    for sizes in ([0, 0], [10 * 8192] * 4, [3 << 20, 0, 0]):
        with pytest.raises(OverLimit, match="slower than 8 KiB a second"):
            upload(clock, sizes)


def test_a_download_has_the_same_least_rate(clock):
    call = open_call.OpenCall("DownloadSite", None, 30)

    def read_in_20_seconds():
        for _ in call.send(rpc.DownloadSiteResponse(chunk=b"a small file")):
            clock.now += 20

    read_in_20_seconds()
    with pytest.raises(OverLimit, match="slower than"):
        read_in_20_seconds()


def test_an_upload_of_empty_messages_is_told_why_it_was_ended(arena, clock):
    _, owls = arena.competition("Owls")
    with silent_calls(arena) as start:
        call = start("Submit", owls.invitation)
        for _ in range(2):
            until(lambda: any(c._stalls_at == clock.now + 30 for c in [*arena.interceptor._open]))
            clock.now += 20
            call.outgoing.put(b"")
        assert "slower than 8 KiB a second" in call.details()


def test_a_teams_uploads_take_one_unpacking_place_between_them():
    uploads, release, inside = Uploads(), threading.Event(), []

    def unpack(team):
        with uploads.turn_to_unpack(team):
            inside.append(team)
            release.wait(60)

    threads = [threading.Thread(target=unpack, args=[team]) for team in "AAAAAAAAB"]
    for thread in threads:
        thread.start()
    until(lambda: "B" in inside, 30)
    assert sorted(inside) == ["A", "B"]
    release.set()
    until(lambda: len(inside) == 9)


REVOCATIONS = {
    "replaced": lambda host: host.replace_token("Owls"),
    "disqualified": lambda host: host.update_team(
        Team(name="Owls", disqualified=True), ["disqualified"]
    ),
    "erased": lambda host: host.erase_team("Owls"),
}


@pytest.mark.parametrize("revoke", REVOCATIONS.values(), ids=REVOCATIONS)
def test_revoking_a_token_ends_its_open_calls_and_no_others(arena, revoke):
    host, owls, hawks = arena.competition("Owls", "Hawks")
    with silent_calls(arena) as start:
        ended = [start(method, owls.invitation) for method in ("Submit", "PlayRemote")]
        spared = start("Submit", hawks.invitation)
        until(lambda: len(arena.interceptor._open) == 3)
        calls = list(arena.interceptor._open)
        revoke(host)
        assert sum(call._ended for call in calls) == 2  # At once, and not for stalling.
        assert [call.code().name for call in ended] == ["CANCELLED"] * 2
        assert not spared.done()


def test_withdrawing_a_link_ends_its_open_calls(arena):
    (host,) = arena.competition()
    with silent_calls(arena) as start:
        joining = start("Join", host.set_link())
        until(lambda: any(call.method == "Join" for call in arena.interceptor._open.copy()))
        host.set_link(False)
        assert joining.exception(timeout=20).code().name == "CANCELLED"


def test_an_upload_is_not_stored_if_its_token_is_replaced_while_it_is_unpacked(arena, monkeypatch):
    host, owls = arena.competition("Owls")
    add = BundleStore.add

    def replace_and_add(store, source, limits, **options):
        if source.name == "upload":
            host.replace_token("Owls")
        return add(store, source, limits, **options)

    monkeypatch.setattr(BundleStore, "add", replace_and_add)
    with refused("UNAUTHENTICATED", "Ask the host for a new invitation"):
        owls.submit(python_bot())
    until(lambda: not arena.interceptor._open)
    assert list(host.submissions("Owls")) == []


def test_a_burst_of_wrong_tokens_fails_no_call_of_the_host(arena):
    (host,) = arena.competition()
    request, wrong = rpc.GetStatusRequest(), [("authorization", "Bearer 0123")]
    with ExitStack() as stack:
        burst = []
        for _ in range(6):
            options = [("grpc.use_local_subchannel_pool", 1)]
            channel = stack.enter_context(grpc.insecure_channel(arena.invitation.address, options))
            call = RefereeServiceStub(channel).GetStatus
            burst += [call.future(request, metadata=wrong) for _ in range(200)]
            assert list(host.teams()) == []
        ends = Counter((call.code().name, *dict(call.trailing_metadata())) for call in burst)
    assert ends == {("UNAUTHENTICATED", "dos-reason"): 1200}


def test_idle_connections_cannot_use_up_the_servers_files(sandbox):
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 400))

    with (
        serving("data", "--http=127.0.0.1:0", preexec_fn=few_files) as server,
        Client(server.invitation, "Cup") as host,
    ):
        process = psutil.Process(server.pid)
        assert process.rlimit(resource.RLIMIT_NOFILE) == (400, 400)
        host.create_competition("Cup")
        until(Path("data/site/index.html").exists)
        with ExitStack() as idle:
            for address in (server.address, server.site) * 400:
                port = int(address.rpartition(":")[2])
                idle.enter_context(socket.create_connection(("127.0.0.1", port)))
            assert build_opener(ProxyHandler({})).open(server.site).status == 200
            assert host.submit(python_bot(), "Owls").version == 1
            assert process.num_fds() < 300
        options = [("grpc.use_local_subchannel_pool", 1)]
        with grpc.insecure_channel(server.address, options) as fresh:
            grpc.channel_ready_future(fresh).result(60)


def test_idle_connections_are_closed_and_a_client_just_connects_again(sandbox, tmp_path):
    with arena_in(tmp_path / "data", sandbox, stall_seconds=3) as arena:
        (host,) = arena.competition()
        port = int(arena.invitation.address.rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port), timeout=60) as silent:
            while silent.recv(4096):
                pass
        with grpc.insecure_channel(arena.invitation.address) as channel:
            grpc.channel_ready_future(channel).result(60)
            states = []
            channel.subscribe(states.append)
            until(lambda: grpc.ChannelConnectivity.IDLE in states[1:])
        assert list(host.teams()) == []


SLOW_TO_UNPACK = """
import pathlib, threading
from dos_referee.bundles.store import BundleStore
def slow_add(store, source, limits, add=BundleStore.add, **options):
    if source.name == "upload":
        pathlib.Path("unpacking").touch()
        threading.Event().wait(60)
    return add(store, source, limits, **options)
BundleStore.add = slow_add
from dos_tournaments.cli import main
main()
"""


def test_sigterm_stops_the_server_while_an_upload_is_unpacked(sandbox, monkeypatch):
    monkeypatch.setattr(system, "DOS", [sys.executable, "-c", SLOW_TO_UNPACK])
    with serving("data", stderr=subprocess.PIPE) as server, Client(server.invitation) as host:
        host.create_competition("Cup")
        with grpc.insecure_channel(server.address) as channel:
            requests = iter([rpc.SubmitRequest(team="Owls", chunk=b"PK")])
            call = RefereeServiceStub(channel).Submit.future(
                requests, metadata=bearer(server.invitation)
            )
            until(Path("unpacking").exists)
            server.terminate()
            assert server.wait(30) == 143
            assert call.code().name in ("CANCELLED", "UNAVAILABLE")
        assert "Traceback" not in server.stderr.read()
