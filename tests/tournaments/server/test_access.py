import threading
from dataclasses import replace
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from dos_proto.v1 import referee_pb2 as rpc
from dos_proto.v1.referee_pb2_grpc import RefereeServiceStub
from dos_referee.errors import UserError
from dos_sdk.client import Client
from dos_sdk.invitation import Invitation
from dos_tournaments.server.call_limits import CallLimits
from dos_tournaments.server.serve import ListenConfig
from dos_tournaments.server.tls import own_certificate
from tests.support.bots import like, python_bot
from tests.support.certificates import make_certificate
from tests.support.server import arena_in, enter, finish, refused
from tests.support.system import dos, serving, until
from tests.support.traces import traces

SERVICE = rpc.DESCRIPTOR.services_by_name["RefereeService"]
HOST, OWNERS = {"host"}, {"host", "team"}
INSIDERS = OWNERS | {"other team"}
# Who may make each call about the team Owls. "outsider" is a team of another competition.
ALLOWED = {
    "CreateCompetition": HOST,
    "UpdateCompetition": HOST,
    "SetClosed": HOST,
    "GetCompetition": INSIDERS | {"link"},
    "ListCompetitions": HOST,
    "SetLink": HOST,
    "ExportCompetition": HOST,
    "PostAnnouncement": HOST,
    "WithdrawAnnouncement": HOST,
    "GetOverview": HOST,
    "FindSimilar": HOST,
    "AddTeams": HOST,
    "ImportRoster": HOST,
    "Join": {"link"},
    "ListTeams": HOST,
    "UpdateTeam": HOST,
    "RenameTeam": OWNERS,
    "ReplaceToken": HOST,
    "GetStatus": OWNERS,
    "Submit": OWNERS,
    "FollowSubmission": OWNERS,
    "ListSubmissions": OWNERS,
    "ChooseVersion": OWNERS,
    "DownloadVersion": OWNERS,
    "WithdrawVersion": OWNERS,
    "PlayRemote": INSIDERS,
    "StartChallenge": OWNERS,
    "ListChallenges": OWNERS,
    "StartTournament": HOST,
    "StartKnockout": HOST,
    "ControlTournament": HOST,
    "AddStage": HOST,
    "GetFinalReport": HOST,
    "PublishTournament": HOST,
    "JudgeTeam": HOST,
    "FollowTournament": INSIDERS,
    "ListTournaments": INSIDERS,
    "GetLadder": INSIDERS,
    "GetStandings": INSIDERS,
    "ListGames": INSIDERS,
    "ExportGames": INSIDERS,
    "GetLogs": OWNERS,
    "DownloadAudit": INSIDERS,
    "DownloadSite": INSIDERS,
    "EraseTeam": HOST,
    "EraseCompetition": HOST,
}


def bearer(invitation):
    return [("authorization", f"Bearer {Invitation.parse(invitation).token}")]


def status_of(channel, method, metadata, about):
    request = getattr(rpc, method.input_type.name)()
    for name, field in method.input_type.fields_by_name.items():
        if name in about and field.message_type is None:
            setattr(request, name, about[name])
    if method.name == "PlayRemote":
        request.table.competition = about["competition"]
    call = getattr(RefereeServiceStub(channel), method.name)
    try:
        answer = call(iter([request]) if method.client_streaming else request, metadata=metadata)
        if method.server_streaming:
            list(answer)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def test_every_call_as_every_kind_of_caller(arena):
    assert set(ALLOWED) == set(SERVICE.methods_by_name)
    host, owls, hawks = arena.competition("Owls", "Hawks", ladder=True, ladder_precision=2000)
    submission = enter(owls, python_bot("print('secret plan')"))
    enter(hawks, like("random"))
    finish(host, host.start_tournament())
    about = {"competition": host.competition, "team": "Owls", "bot": "Owls", "version": 1}
    about |= {"submission": submission.id, "rounds": 1, "dry_run": True}
    about["number"] = host.announce("To be withdrawn").number
    callers = {
        "stranger": [],
        "forger": [("authorization", "Bearer 0123")],
        "link": bearer(host.set_link()),
        "outsider": bearer(arena.competition("Owls")[1].invitation),
        "other team": bearer(hawks.invitation),
        "team": bearer(owls.invitation),
        "host": bearer(host.invitation),  # Last, since its calls replace the others' tokens.
    }
    with grpc.insecure_channel(arena.invitation.address) as channel:
        for who, metadata in callers.items():
            for method in SERVICE.methods:
                status = status_of(channel, method, metadata, about)
                if who in ALLOWED[method.name]:
                    fine = {"OK", "INVALID_ARGUMENT", "ALREADY_EXISTS", "FAILED_PRECONDITION"}
                else:
                    fine = {
                        "UNAUTHENTICATED" if who in ("stranger", "forger") else "PERMISSION_DENIED"
                    }
                assert status in fine, (who, method.name)


def test_tokens_are_stored_only_as_hashes_and_can_be_replaced(arena):
    host, owls = arena.competition("Owls")
    tokens = [Invitation.parse(client.invitation).token for client in (host, owls)]
    assert traces(arena.folder.path, host.competition, *tokens).keys() == {host.competition}
    fresh = arena.client(host.replace_token("owls").invitation)
    assert fresh.status().team.name == "Owls"
    with refused("UNAUTHENTICATED"):
        owls.status()


def test_anyone_with_the_link_can_join_until_it_is_withdrawn(arena):
    (host,) = arena.competition()
    link = host.set_link()
    assert "--team" in dos("join", link, status=1).stderr
    assert "teammates" in dos("join", link, "--team", "Wrens").stdout
    assert Path("config/invitation").stat().st_mode & 0o777 == 0o600
    assert arena.client(Path("config/invitation").read_text()).status().team.name == "Wrens"
    with refused("ALREADY_EXISTS"):
        arena.client(link).join("WRENS")
    host.set_link(False)
    with refused("UNAUTHENTICATED"):
        arena.client(link).join("Late")


def test_lists_come_in_pages(arena):
    (host,) = arena.competition()
    names = [f"Team {number}" for number in range(120)]
    host.add_teams(names)
    with grpc.insecure_channel(arena.invitation.address) as channel:
        call, request = RefereeServiceStub(channel).ListTeams, {"competition": host.competition}
        first = call(rpc.ListTeamsRequest(**request), metadata=bearer(host.invitation))
        request["page_token"] = first.next_page_token
        second = call(rpc.ListTeamsRequest(**request), metadata=bearer(host.invitation))
    assert (len(first.teams), second.next_page_token) == (100, "")
    assert [team.name for team in (*first.teams, *second.teams)] == names


def test_a_flood_of_calls_is_refused_for_that_team_alone(arena, monkeypatch):
    _, owls, hawks = arena.competition("Owls", "Hawks")
    monkeypatch.setattr(arena.interceptor, "limits", CallLimits(burst=5, per_second=0.01))
    for _ in range(4):
        owls.status()
    with refused("RESOURCE_EXHAUSTED", "Too many calls"):
        owls.status(), owls.status()
    assert hawks.status().team.name == "Hawks"


def stalled_calls(channel, path, metadata, count, release):
    def never():
        release.wait(60)
        yield from ()

    return [channel.stream_stream(path)(never(), metadata=metadata) for _ in range(count)]


def test_stalled_calls_cannot_starve_the_rest_and_are_ended(sandbox, tmp_path):
    release = threading.Event()
    with arena_in(tmp_path / "data", sandbox, stall_seconds=4) as arena:
        host, owls, hawks = arena.competition("Owls", "Hawks")
        with grpc.insecure_channel(arena.invitation.address) as channel:
            upload, unary = (f"/{SERVICE.full_name}/{name}" for name in ("Submit", "GetStatus"))
            strangers = stalled_calls(channel, unary, [], 20, release)
            uploads = stalled_calls(channel, upload, bearer(owls.invitation), 12, release)
            assert {call.code().name for call in strangers} == {"UNAUTHENTICATED"}
            until(lambda: sum(call.done() for call in uploads) >= 4)
            assert (hawks.status().team.name, len(list(host.teams()))) == ("Hawks", 2)
            ends = sorted(call.code().name for call in uploads)
            release.set()
        assert ends == ["CANCELLED"] * 8 + ["RESOURCE_EXHAUSTED"] * 4
        until(lambda: not any(tmp_path.glob("data/scratch/*")))
        assert owls.status().team.name == "Owls"


def test_health_and_reflection_need_no_token(arena):
    with grpc.insecure_channel(arena.invitation.address) as channel:
        health = health_pb2_grpc.HealthStub(channel)
        request = health_pb2.HealthCheckRequest(service=SERVICE.full_name)
        assert health.Check(request).status == health_pb2.HealthCheckResponse.SERVING
        assert next(health.Watch(request)).status == health_pb2.HealthCheckResponse.SERVING
        described = ProtoReflectionDescriptorDatabase(channel).FindFileContainingSymbol(
            SERVICE.full_name
        )
    assert {method.name for method in described.service[0].method} == ALLOWED.keys()


def test_beyond_loopback_needs_tls_or_a_flag(tmp_path):
    """Only the settings are made. Nothing listens."""
    with pytest.raises(UserError, match="Add --tls"):
        ListenConfig("0.0.0.0:7433")
    assert (
        not ListenConfig("0.0.0.0:7433", insecure=True, public_address="a.test:1").invitation(1).tls
    )
    listening = ListenConfig(
        "0.0.0.0:7433", own_certificate(tmp_path), public_address="arena.test:443"
    )
    assert str(listening.invitation(7433)).startswith("dos+tls://@arena.test:443/")


def test_invitations_pin_the_servers_own_certificate_which_outlasts_a_restart(sandbox, tmp_path):
    with serving("data", "--tls") as server, Client(server.invitation) as host:
        host.create_competition("Cup")
        (invited,) = host.add_teams(["Owls"])
    pinned = Invitation.parse(invited.invitation)
    with serving("data", "--tls", listen=server.address):
        with Client(invited.invitation) as owls:
            assert owls.status().team.name == "Owls"
        with refused("UNAUTHENTICATED", "not the one that made this invitation"):
            Client(str(replace(pinned, pin=own_certificate(tmp_path).pin)))
        with Client(str(replace(pinned, tls=False, pin=""))) as plain, refused("UNAVAILABLE"):
            plain.status()


def test_the_servers_own_certificate_is_private_and_a_damaged_one_is_named(tmp_path):
    own_certificate(tmp_path)
    file = tmp_path / "certificate.pem"
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_bytes(b"")
    with pytest.raises(UserError, match=r"certificate\.pem is damaged"):
        own_certificate(tmp_path)


def test_the_hosts_own_certificate_is_checked_against_the_authorities(sandbox, monkeypatch):
    make_certificate(Path(), "rsa:2048")
    with serving("data", "--tls-cert", "cert", "--tls-key", "key") as server:
        listing = ["competition", "list", "--server", server.invitation]
        assert "cannot be reached" in dos(*listing, status=1, own_process=True).stderr
        monkeypatch.setenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "cert")
        assert dos(*listing, own_process=True).stdout.startswith("Name")
