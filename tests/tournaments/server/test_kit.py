"""The wheel that the site offers: how it is fetched, and when a client is told to renew it."""

import csv
import hashlib
import ssl
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from dos_proto.v1.referee_pb2 import Kit
from dos_referee.sandbox.plain import NoSandbox
from dos_sdk.invitation import Invitation
from dos_tournaments.cli import kit as advice
from dos_tournaments.server.proxy import proxy_network
from dos_tournaments.server.serve import ListenConfig
from dos_tournaments.server.tls import hosts_certificate
from dos_tournaments.site import portable_wheel
from tests.support.certificates import make_certificate
from tests.support.server import arena_in
from tests.support.system import dos, dos_json, until

pytestmark = pytest.mark.slow


def fetched(address, trusted=None):
    context = trusted and ssl.create_default_context(cadata=trusted)
    with urllib.request.urlopen(address, context=context, timeout=60) as answer:
        return answer.url, answer.read()


def test_the_host_is_given_commands_that_take_only_the_servers_own_file():
    with arena_in(Path("data"), NoSandbox(), live_site=True, http="127.0.0.1:0") as arena:
        host = ["--server", arena.invitation]
        dos("competition", "create", "Cup", *host)
        download, install = commands = dos_json("competition", "show", *host)["install"]
        Path("class.csv").write_text("Name,Email,Team\nAnn,ann@example.org,Owls\n")
        told = dos("team", "add", "class.csv", "--invitations", "mail.csv", *host).stderr
        assert all(line in told for line in commands)
        assert all(line in dos("competition", "link", *host).stderr for line in commands)
        (row,) = csv.DictReader(Path("mail.csv").read_text(encoding="utf-8-sig").splitlines(True))
        assert row["install"].splitlines() == commands

        address = download.split('"')[1]
        wheel = until(lambda: next(Path("data/site/guides").glob("*.whl"), None))
        assert install.endswith(f" ./{wheel.name}")
        assert address.endswith(f"#sha256={hashlib.sha256(fetched(address)[1]).hexdigest()}")
        with wheel.open("ab") as swapped:
            swapped.write(b"!")
        pip = [sys.executable, "-m", *download.replace('"', "").split()[3:]]
        refusal = subprocess.run(pip, capture_output=True, text=True).stderr
        assert "DO NOT MATCH THE HASHES" in refusal
        assert not list(Path().glob("*.whl"))


def test_with_a_real_certificate_the_site_is_on_https_and_follows_a_renewal(tmp_path):
    chain, key = make_certificate(tmp_path / "live")
    options = {"http": "127.0.0.1:0", "certificate": hosts_certificate(chain, key)}
    with arena_in(Path("data"), NoSandbox(), **options) as arena:
        Path("data/site").mkdir(exist_ok=True)
        Path("data/site/page.html").write_text("Hello")
        page = f"{arena.site}/page.html"
        assert page.startswith("https://")
        assert fetched(page.replace("https:", "http:"), chain.read_text()) == (page, b"Hello")
        old = chain.read_text()
        make_certificate(tmp_path / "live")
        assert fetched(page, chain.read_text()) == (page, b"Hello")
        with pytest.raises(OSError, match="CERTIFICATE_VERIFY_FAILED"):
            fetched(page, old)


@pytest.mark.parametrize(
    ("public", "served", "proxy", "site"),
    [
        ("a.example:7433", "https://0.0.0.0:8080", None, "https://a.example:8080"),
        ("127.0.0.1:7433", "http://127.0.0.1:8080", None, "http://127.0.0.1:8080"),
        ("a.example:7433", "http://127.0.0.1:8080", None, ""),
        ("a.example:443", "http://127.0.0.1:8080", "127.0.0.1", "https://a.example"),
    ],
)
def test_the_sites_address_is_the_one_that_teams_reach(public, served, proxy, site):
    trusted = proxy and proxy_network(proxy)
    listening = ListenConfig("127.0.0.1:7433", public_address=public, proxy=trusted)
    assert listening.site_for_teams(Invitation(public, ""), served) == site


def test_with_no_address_for_the_site_nobody_is_sent_a_command(arena):
    host, _ = arena.competition("Owls")
    where = ["--server", arena.invitation, "--competition", host.competition]
    Path("class.csv").write_text("Name,Email,Team\nAnn,ann@example.org,Larks\n")
    told = dos("team", "add", "class.csv", "--invitations", "mail.csv", *where).stderr
    assert "--public-site" in told
    assert "How to enter" in Path("mail.csv").read_text()
    assert dos_json("competition", "show", *where)["install"] == []
    elsewhere = ListenConfig("127.0.0.1:7433", public_site="https://a.example/cup/")
    assert elsewhere.site_for_teams(arena.invitation, None) == "https://a.example/cup"


def test_the_site_has_the_servers_wheel_even_if_the_source_has_changed_since(monkeypatch):
    with monkeypatch.context() as as_it_was:  # The process that writes the site does not see this.
        as_it_was.setattr(portable_wheel, "source_files", dict)
        as_it_was.setattr(portable_wheel, "version", portable_wheel.version.__wrapped__)
        as_it_was.setattr(portable_wheel, "wheel", portable_wheel.wheel.__wrapped__)
        with arena_in(Path("data"), NoSandbox()) as arena:
            (host,) = arena.competition()
            kit, site = host.kit(), host.download_site("copy").parent
    assert kit.version != portable_wheel.version()
    assert hashlib.sha256((site / kit.path).read_bytes()).hexdigest() == kit.sha256
    assert kit.path in (site / "competition-1.html").read_text()


def test_the_version_changes_with_any_file_and_with_nothing_else(monkeypatch):
    def version_with(text):
        Path("a.py").write_text(text)
        return portable_wheel.version.__wrapped__()

    monkeypatch.setattr(portable_wheel, "source_files", lambda: {"a.py": Path("a.py")})
    assert version_with("1") == version_with("1") != version_with("2")


@pytest.mark.parametrize(
    ("own", "words"),
    [
        ("0.9.0.post7", "is older than the server's"),
        ("0.9.0", "is older than the server's"),
        ("0.10.0.post7", "another build"),
        ("0.10.0.post5", ""),
        ("0.10.0", ""),
        ("0.11.0.post7", ""),
    ],
)
def test_only_an_outdated_client_is_told_to_renew(own, words):
    said = advice.how_to_renew(
        Kit(version="0.10.0.post5", path="guides/a.whl", site="http://a"), own
    )
    assert words in said
    assert ("uv tool install" in said) == bool(words)


@pytest.mark.parametrize("command", [["status"], ["competition", "show"]])
def test_a_teams_command_says_so_once(arena, monkeypatch, command):
    _, team = arena.competition("Owls")
    assert "renew" not in dos(*command, "--server", team.invitation).stderr
    advice._say_once.cache_clear()
    monkeypatch.setattr("importlib.metadata.version", lambda _: "0.1.0")
    assert dos(*command, "--server", team.invitation).stderr.count("To renew yours") == 1


def test_without_cryptography_only_tls_is_refused():
    code = "import sys; sys.modules['cryptography'] = None\n"
    code += "from dos_tournaments.cli import main; main()"
    serve = [sys.executable, "-c", code, "serve", "--no-sandbox", "--listen", "127.0.0.1:0"]
    refusal = subprocess.run([*serve, "--tls"], capture_output=True, text=True, timeout=120).stderr
    assert "dos python -m pip install --only-binary :all: cryptography" in refusal
    with subprocess.Popen([*serve, "--http", "127.0.0.1:0"], stdout=subprocess.PIPE) as server:
        try:
            assert any(line.startswith(b"Listening") for line in server.stdout)
        finally:
            server.terminate()
