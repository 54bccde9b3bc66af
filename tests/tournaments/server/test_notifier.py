import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dos_proto.v1.competition_pb2 import Settings
from dos_tournaments.hosting import recipients
from dos_tournaments.server import notifier
from tests.support.server import arena_in
from tests.support.system import until


class Listener(HTTPServer):
    """A chat service on loopback."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.status, self.refused, self.heard = 200, 0, []

    def address(self, path):
        return f"json://127.0.0.1:{self.server_port}/{path}"

    def at(self, path):
        return [
            f"{sent['title']} | {sent['message']}" for to, sent in self.heard if to == f"/{path}"
        ]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent, status = (
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
            self.server.status,
        )
        if status == 200:
            self.server.heard.append((self.path, sent))
        else:
            self.server.refused += 1
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def listener(monkeypatch):
    monkeypatch.setattr(notifier, "_ROUND_SECONDS", 0.05)
    monkeypatch.setattr(notifier, "_PATIENCE_SECONDS", 600)
    monkeypatch.setattr(notifier, "_FIRST_PAUSE_SECONDS", 0.05)
    with Listener() as listener:
        threading.Thread(target=listener.serve_forever, args=[0.05], daemon=True).start()
        yield listener
        listener.shutdown()


def test_news_and_alerts_arrive_once_beside_an_address_that_hangs(sandbox, tmp_path, listener):
    with socket.create_server(("127.0.0.1", 0)) as silent:  # It never answers.
        hanging = f"json://127.0.0.1:{silent.getsockname()[1]}/?rto=600"
        addresses = {
            "news_to": [hanging, listener.address("news")],
            "alerts_to": [listener.address("alerts")],
        }
        with arena_in(tmp_path / "data", sandbox) as arena:
            (host,) = arena.competition(approve_teams=True, **addresses)
            host.announce("Welcome")
            arena.client(host.set_link()).join("@everyone <!here>", contact="ann@example.org")
            until(lambda: len(listener.heard) == 4)
            assert host.overview().faults == 0  # The other address is still hanging.
            until(lambda: len(recipients.outboxes(arena.folder, time.time())) == 1)
        with arena_in(tmp_path / "data", sandbox) as arena:
            arena.client().announce("After a restart")
            until(lambda: len(listener.heard) >= 5)
    assert listener.at("news") == [
        "Cup 1: DOS Arena | Its news will come here.",
        "Cup 1: From the host | Welcome",
        "Cup 1: From the host | After a restart",
    ]
    assert listener.at("alerts")[1].startswith("Cup 1: \uff20everyone \uff1c!here\uff1e waits for")


def test_an_address_that_fails_is_reported_and_gets_its_news_when_it_is_back(
    sandbox, tmp_path, listener
):
    listener.status = 500
    with arena_in(tmp_path / "data", sandbox) as arena:
        (host,) = arena.competition()
        host.update_competition(Settings(news_to=[listener.address("password")]), ["news_to"])
        host.announce("Welcome")
        until(lambda: listener.refused > 1)
        (fault,) = host.overview().recent_faults
        assert "address 1 of `news_to` in Cup 1" in fault.text
        assert "password" not in fault.text
        listener.status = 200
        until(lambda: len(listener.heard) == 2)
    assert listener.at("password")[1] == "Cup 1: From the host | Welcome"
