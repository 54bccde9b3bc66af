"""Nothing of a held final, a late entry or a frozen ladder shows, by any call or on the site."""

import gzip
import time
from functools import partial
from pathlib import Path

import grpc
import pytest

from dos_proto.v1 import referee_pb2 as rpc
from dos_proto.v1.competition_pb2 import Settings, Team
from dos_proto.v1.referee_pb2_grpc import RefereeServiceStub
from dos_tournaments.server.call_limits import CallLimits
from tests.support.bots import like
from tests.support.server import arena_in, enter, finish
from tests.support.system import dos, until
from tests.tournaments.server.test_access import SERVICE, bearer

HOUR = 3600
UNUSED = 999  # As a tournament's id.


@pytest.fixture
def arena(sandbox, tmp_path):
    """Its own, since the site shows every competition."""
    with arena_in(tmp_path / "arena", sandbox) as running:
        running.interceptor.limits = CallLimits(burst=10_000)  # Every call is tried, often.
        yield running


def answers(arena, client, numbers):
    """What every call gives or how it is refused, for the latest tournament and for these."""
    submission = next(client.submissions()).id

    def ask(method, number):
        about = {"tournament": number, "submission": submission}
        named = about.keys() & method.input_type.fields_by_name.keys()
        request = getattr(rpc, method.input_type.name)(**{name: about[name] for name in named})
        sent = iter([request]) if method.client_streaming else request
        try:
            answer = getattr(stub, method.name)(sent, metadata=bearer(client.invitation))
            return "OK", list(answer) if method.server_streaming else answer
        except grpc.RpcError as error:
            too_quick = error.code() is grpc.StatusCode.RESOURCE_EXHAUSTED
            return None if too_quick else (error.code(), error.details())

    with grpc.insecure_channel(arena.invitation.address) as channel:
        stub = RefereeServiceStub(channel)
        return {
            (method.name, number): until(partial(ask, method, number))
            for method in SERVICE.methods
            for number in (0, *numbers)
            if not number or "tournament" in method.input_type.fields_by_name
        }


def site_text(client, folder):
    client.download_site(folder)
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    read = [gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files]
    return b"\n".join(read).decode(errors="replace")


def test_nothing_shows_until_the_host_publishes(arena):
    past = {"seconds": int(time.time()) - HOUR}
    host, owls, larks = arena.competition(
        *("Owls", "Larks"),
        house_bots=["house:eager"],
        deals=1,
        hold_final=True,
        ladder=True,
        ladder_precision=2000,
        ladder_freeze={"seconds": HOUR},
    )

    def command(client, *words):
        return dos(*words, "--server", client.invitation).stdout

    enter(owls, like("random"))
    until(lambda: len(owls.ladder().bots) == 2)
    finish(host, host.start_tournament())
    soon = {"seconds": int(time.time()) + HOUR // 2}
    host.update_competition(Settings(deadline=soon), ["deadline"])
    until(lambda: owls.ladder().frozen)
    later = "competition", "set", "--deadline", "2099-01-01 12:00 UTC", "--server", host.invitation
    assert (
        "This lifts the freeze" in dos(*later, "--competition", host.competition, status=1).stderr
    )
    submitted = command(larks, "submit", like("random"), "--rating")
    assert "Passed." in submitted
    assert "The ladder is frozen" in submitted

    host.update_team(Team(name="Larks", extension={"seconds": 2**31}), ["extension"])
    host.update_competition(Settings(deadline=past), ["deadline"])
    final = finish(host, until(lambda: next((e for e in host.tournaments() if e.final), None)))
    assert "Only the host sees this" in command(host, "standings")
    assert command(host, "verify").startswith("Verified")
    assert f"still to come. The hash of its secret is {final.stages[0].commitment}." in command(
        owls, "status"
    )

    before = answers(arena, owls, ())
    assert "(late entry)" in command(host, "tournament", "judge", "Owls")
    late, ladder = next(host.tournaments()), host.ladder()
    assert answers(arena, owls, ()) == before
    signs = [late.stages[0].commitment, final.stages[0].secret]
    signs += [f"tournament-{each.id}" for each in (final, late, ladder)]

    def check_hidden_from(client, hidden, signs):
        given = answers(arena, client, (*hidden, UNUSED))
        for (method, number), answer in given.items():
            if number in hidden:  # It is as if there were no such tournament.
                code, words = given[method, UNUSED]
                assert answer == (code, words.replace(str(UNUSED), str(number))), method
        del given["DownloadSite", 0]
        text = repr(given) + site_text(client, f"site-{len(signs)}")
        assert "tournament-2/" in text
        assert not [sign for sign in (*signs, " final: true", "held: true") if sign in text]

    check_hidden_from(owls, (final.id, late.id, ladder.id), signs)
    assert "until the last extension ends" in command(host, "tournament", "publish", "--yes")
    assert owls.ladder().id == ladder.id
    check_hidden_from(owls, (final.id, late.id), signs[:-1])

    host.update_team(Team(name="Larks"), ["extension"])
    assert "Late entries" in command(owls, "standings")
    assert "with the late entries" in command(owls, "verify", "--tournament", late.id)
    assert signs[1] in site_text(larks, "public")
    assert "with the late entries" in dos("verify", f"public/tournament-{final.id}").stdout
