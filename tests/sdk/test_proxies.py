"""A client behind a proxy, on loopback. Only the proxy knows the server's name."""

import base64
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
import pytest

from dos_proto.v1 import referee_pb2, referee_pb2_grpc
from dos_sdk.client import Client, ServerError
from dos_sdk.proxies import Proxy
from dos_tournaments.server.tls import own_certificate, server_credentials

NAME = "arena.invalid"


class Answers(referee_pb2_grpc.RefereeServiceServicer):
    def GetCompetition(self, request, context):
        return referee_pb2.GetCompetitionResponse(competition={"name": "Cup"})


class Tunnels(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.asked.append(self.path)
        login = "Basic " + base64.b64encode(b"ann:p@ss").decode()
        if self.headers["Proxy-Authorization"] != login:
            self.send_error(407)
            return
        with socket.create_connection(("127.0.0.1", self.path.rpartition(":")[2])) as server:
            self.send_response(200)
            self.end_headers()
            other = {server: self.connection, self.connection: server}
            while ready := select.select(other, [], [], 30)[0]:
                if not (data := ready[0].recv(1 << 16)):
                    return
                other[ready[0]].sendall(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(monkeypatch):
    for name in ("no_proxy", "NO_PROXY", "HTTPS_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnels) as server:
        server.asked, server.address = [], f"127.0.0.1:{server.server_port}"
        monkeypatch.setenv("https_proxy", f"http://ann:p%40ss@{server.address}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def ask(tmp_path):
    """Asks a server for its competition's name. The server has a port with TLS, and one without."""

    def ask(host, tls=True):
        invitation = f"dos+tls://token@{host}:{secure}/{certificate.pin}"
        with Client(invitation if tls else f"dos://token@{host}:{plain}") as client:
            return client.get_competition()[0].name

    certificate, server = own_certificate(tmp_path), grpc.server(ThreadPoolExecutor(1))
    referee_pb2_grpc.add_RefereeServiceServicer_to_server(Answers(), server)
    secure = server.add_secure_port("127.0.0.1:0", server_credentials(certificate))
    plain = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield ask
    server.stop(None)


@pytest.fixture
def as_if_far_away(monkeypatch):
    monkeypatch.setattr("dos_sdk.proxies.is_loopback", lambda _: False)


def test_the_certificate_and_the_calls_go_through_the_proxy(proxy, ask):
    assert ask(NAME) == "Cup"
    assert {each.partition(":")[0] for each in proxy.asked} == {NAME}


def test_loopback_goes_past_it(proxy, ask):
    assert (ask("127.0.0.1"), proxy.asked) == ("Cup", [])


@pytest.mark.usefixtures("as_if_far_away")
def test_a_token_in_the_clear_and_what_no_proxy_names_go_past_it(proxy, ask, monkeypatch):
    assert ask("127.0.0.1", tls=False) == "Cup"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert (ask("127.0.0.1"), proxy.asked) == ("Cup", [])


@pytest.mark.usefixtures("as_if_far_away")
def test_a_proxy_that_refuses_is_passed_over_and_named_if_that_fails(proxy, ask, monkeypatch):
    monkeypatch.setenv("https_proxy", f"ann:secret@{proxy.address}")
    assert ask("127.0.0.1") == "Cup"
    assert len(proxy.asked) == 1
    with socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))
        with pytest.raises(ServerError, match=f"Your proxy, {proxy.address}, .* 407") as failure:
            Client(f"dos+tls://token@127.0.0.1:{nobody.getsockname()[1]}/{'0' * 32}")
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize(
    ("setting", "url"), [("cache.invalid", "http://cache.invalid:80"), ("http://a:b", None)]
)
def test_a_proxy_is_read_as_people_write_it(proxy, monkeypatch, setting, url):
    monkeypatch.setenv("https_proxy", setting)
    assert getattr(Proxy.for_host(NAME), "url", None) == url
