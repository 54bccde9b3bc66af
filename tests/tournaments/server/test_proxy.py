"""The server behind real nginx, with the configuration that the manual gives."""

import random
import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from queue import SimpleQueue

import grpc
import pytest

from dos_proto.v1 import referee_pb2 as rpc
from dos_proto.v1.competition_pb2 import Team
from dos_referee.errors import UserError
from dos_sdk.connection import Connection
from dos_sdk.invitation import Invitation
from dos_tournaments.hosting.rate_limits import RateLimit
from dos_tournaments.server import serve
from dos_tournaments.server.proxy import callers_address, proxy_network
from dos_tournaments.server.tls import own_certificate
from tests.support.bots import python_bot
from tests.support.certificates import make_certificate
from tests.support.server import arena_in, refused
from tests.support.system import until
from tests.support.tools import unavailable

CONFIGURATION = Path(__file__).parents[3] / "docker/nginx.conf"
LOOPBACK = proxy_network("127.0.0.1")


@pytest.mark.parametrize(
    ("peer", "forwarded", "proxy", "address"),
    [
        ("ipv4:127.0.0.1:5", ["192.0.2.1"], None, "127.0.0.1"),
        ("ipv4:192.0.2.9:5", ["192.0.2.1"], "127.0.0.1", "192.0.2.9"),
        ("ipv4:127.0.0.1:5", [], "127.0.0.1", "127.0.0.1"),
        ("ipv4:127.0.0.1:5", ["192.0.2.7", "192.0.2.8, 192.0.2.1"], "127.0.0.0/8", "192.0.2.1"),
        ("ipv6:%5B::1%5D:5", ["2001:db8::1"], "[::1]", "2001:db8::1"),
        ("ipv6:%5B::1%5D:5", ["2001:db8::1"], "127.0.0.1", "::1"),
    ],
)
def test_a_forwarded_address_is_believed_only_from_the_proxy(peer, forwarded, proxy, address):
    assert callers_address(peer, forwarded, proxy and proxy_network(proxy)) == address


def test_a_proxy_needs_addresses_and_its_invitations_pin_nothing(tmp_path):
    with pytest.raises(UserError, match="IP address"):
        proxy_network("nginx")
    with pytest.raises(UserError, match="--public-address"):
        serve.ListenConfig("127.0.0.1:0", proxy=LOOPBACK)
    own = own_certificate(tmp_path)
    listening = serve.ListenConfig("127.0.0.1:0", own, public_address="a.test:443", proxy=LOOPBACK)
    assert str(listening.invitation(1)) == "dos+tls://@a.test:443"


@contextmanager
def reserved_address():
    """The kernel picks the port. As we do not listen on it, nginx can bind it too."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"


@contextmanager
def nginx(folder, changes):
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        unavailable("nginx is not installed")
    servers = CONFIGURATION.read_text()
    for old, new in changes.items():
        assert old in servers
        servers = servers.replace(old, str(new))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}\n"
        f"http {{ access_log off; {paths}\n{servers} }}"
    )
    command = [program, "-p", folder, "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            until(lambda: process.poll() is not None or (folder / "pid").exists())
            assert process.poll() is None
            yield
        finally:
            process.kill()


@pytest.fixture(scope="module")
def proxied(sandbox, tmp_path_factory):
    """`arena.strict` is a second nginx, which has the default limit on a request's size."""
    folder = tmp_path_factory.mktemp("proxy")
    chain, key = make_certificate(folder)
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        credentials = grpc.ssl_channel_credentials(chain.read_bytes())
        patch.setattr(grpc, "ssl_channel_credentials", lambda _: credentials)
        ports, bind = [], serve._bind
        patch.setattr(serve, "_bind", lambda *given: ports.append(bind(*given)) or ports[0])
        pairs = [[stack.enter_context(reserved_address()) for _ in range(2)] for _ in range(2)]
        listening = {"public_address": pairs[0][1], "http": "127.0.0.1:0", "live_site": True}
        arena = stack.enter_context(arena_in(folder / "data", sandbox, proxy=LOOPBACK, **listening))
        for (plain, secure), more in zip(pairs, [{}, {"client_max_body_size 0;": ""}], strict=True):
            changes = {
                "127.0.0.1:7433": f"127.0.0.1:{ports[0]}",
                "http://127.0.0.1:8080": arena.site,
                "listen 80": f"listen {plain}",
                "listen 443": f"listen {secure}",
                "/etc/letsencrypt/live/arena.example.org/fullchain.pem": chain,
                "/etc/letsencrypt/live/arena.example.org/privkey.pem": key,
            }
            place = tmp_path_factory.mktemp("nginx")
            stack.enter_context(nginx(place, changes | more))
        arena.plain, arena.strict = pairs[0][0], pairs[1][1]
        arena.trust = ssl.create_default_context(cafile=chain)
        yield arena


@pytest.fixture
def large_bot():
    bot = Path(python_bot())
    (bot / "weights").write_bytes(random.Random(0).randbytes(3 << 20))
    return bot


def test_a_large_bot_goes_through_and_refusals_keep_their_words(proxied, large_bot):
    host, owls = proxied.competition("Owls")
    assert owls.invitation.startswith("dos+tls://")
    assert owls.submit(large_bot).version == 1
    host.update_team(Team(name="Owls", disqualified=True), ["disqualified"])
    with refused("FAILED_PRECONDITION", "Owls has been disqualified"):
        owls.submit(large_bot)


def test_a_proxys_limit_on_size_is_explained(proxied, large_bot):
    _, owls = proxied.competition("Owls")
    strict = replace(Invitation.parse(owls.invitation), address=proxied.strict)
    with pytest.raises(UserError, match=r"proxy .* too large .*client_max_body_size"):
        proxied.client(str(strict)).submit(large_bot)


@pytest.mark.needs("curl")
def test_teams_count_by_their_own_address_and_cannot_claim_another(proxied, monkeypatch):
    (host,) = proxied.competition()
    link, seen = Invitation.parse(host.set_link()), []
    monkeypatch.setattr(RateLimit, "use", lambda _, who: seen.append(who))
    # grpc cannot choose the address that it calls from, but curl can.
    request = rpc.JoinRequest(team="Wrens").SerializeToString()
    headers = ["content-type: application/grpc", "te: trailers", "x-forwarded-for: 192.0.2.1"]
    command = ["curl", "-sSk", "--http2", "--noproxy", "*", "--interface", "127.0.0.2"]
    command += [f"-H{line}" for line in (*headers, f"authorization: Bearer {link.token}")]
    command += ["--data-binary", "@-", f"https://{link.address}/dos_proto.v1.RefereeService/Join"]
    subprocess.run(command, input=len(request).to_bytes(5) + request, check=True, timeout=60)
    assert seen[-1] == "127.0.0.2"


def test_a_stream_that_the_server_ends_is_one_to_try_again(proxied):
    host, owls = proxied.competition("Owls")
    link, outgoing = Connection(Invitation.parse(owls.invitation)), SimpleQueue()
    outgoing.put(rpc.PlayRemoteRequest(table=rpc.RemoteTable(opponents=["house:random"])))
    with link.channel:
        answers = link.stream(link.stub.PlayRemote, iter(outgoing.get, None))
        next(answers)
        host.replace_token("Owls")
        with refused("CANCELLED", "The server ended the call"):
            next(answers)
    outgoing.put(None)


def test_the_site_is_served_over_https(proxied):
    def get(connection, path):
        connection.request("GET", path)
        answer = connection.getresponse()
        connection.close()
        return answer.status, answer.getheader("location") or answer.getheader("cache-control")

    address = proxied.invitation.address
    secure = HTTPSConnection(address, context=proxied.trust)
    until(lambda: get(secure, "/") == (200, "no-cache"))
    assert get(HTTPConnection(proxied.plain), "/a.html") == (301, "https://127.0.0.1/a.html")
    (proxied.folder.path / "site/assets/index.html").touch()
    assert get(secure, "/assets") == (307, f"https://{address}/assets/")
