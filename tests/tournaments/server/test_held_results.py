"""Nothing of a held final, a late entry or a frozen ladder shows, by any call or on the site."""

import gzip
import re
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
from tests.support.system import dos, dos_json, until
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
    late = next(host.tournaments())
    assert answers(arena, owls, ()) == before
    signs = [late.stages[0].commitment, final.stages[0].secret]
    signs += [f"tournament-{each.id}" for each in (final, late)]

    def check_hidden_from(client, hidden, signs):
        given = answers(arena, client, (*hidden, UNUSED))
        for (method, number), answer in given.items():
            if number in hidden:  # It is as if there were no such tournament.
                code, words = given[method, UNUSED]
                assert answer == (code, words.replace(str(UNUSED), str(number))), method
        del given["DownloadSite", 0]
        text = repr(given) + site_text(client, "site")
        assert "tournament-2/" in text
        assert not [sign for sign in (*signs, " final: true", "held: true") if sign in text]

    check_hidden_from(owls, (final.id, late.id), signs)
    assert "until the last extension ends" in command(host, "tournament", "publish", "--yes")
    assert not owls.ladder().frozen
    check_hidden_from(owls, (final.id, late.id), signs)

    host.update_team(Team(name="Larks"), ["extension"])
    table = command(owls, "standings")
    assert re.findall(r"(?m)^ +\d+  Owls .*?(tournament \d+)?$", table) == [f"tournament {late.id}"]
    for team, title in [(owls, "(late entry)"), (host, "(final)")]:
        assert title in dos("replay", "export", 1, "--server", team.invitation).stderr
    assert "with the late entries" in command(owls, "verify", "--tournament", late.id)
    assert signs[1] in site_text(larks, "public")
    assert "with the late entries" in dos("verify", f"public/tournament-{final.id}").stdout


def test_no_call_and_no_page_changes_with_what_is_played_in_a_freeze(arena):
    host, owls, latecomers = arena.competition(
        *("Owls", "Latecomers"),
        house_bots=["house:eager"],
        ladder=True,
        ladder_precision=2000,
        ladder_freeze={"seconds": HOUR},
    )
    enter(owls, like("random"))
    ladder = until(lambda: (now := owls.ladder()).games_played and now.reason and now)
    host.update_competition(Settings(deadline={"seconds": int(time.time()) + 1800}), ["deadline"])
    until(lambda: owls.ladder().frozen)

    def seen():
        given = answers(arena, owls, [ladder.id])
        return given, [list(owls.games(ladder.id, bot)) for bot in ladder.bots]

    before = seen()
    enter(latecomers, like("greedy"))
    until(lambda: (now := host.ladder()).games_played > ladder.games_played and now.reason)
    assert (host.ladder().id, len(host.ladder().bots)) == (ladder.id, 3)
    assert seen() == before
    assert "Latecomers" not in site_text(owls, "site")
    for client in (owls, host):
        verified = dos_json("verify", "--ladder", "--server", client.invitation)
        assert (verified["games"], verified["expired_games"]) == (client.ladder().games_played, 0)
