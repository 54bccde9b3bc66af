"""Where a thing cannot work, the message gives the cure. No build here asks for the network."""

import json

import pytest
import trio

from dos_referee import hints, verdicts
from dos_referee.errors import BuildFailed
from dos_referee.limits import Limits
from dos_referee.sandbox.plain import NoSandbox
from tests.support.bots import folder_of, forfeits, play, python_bot

_CARGO = '[package]\nname = "owl"\nversion = "0.1.0"\n[dependencies]\nrand = "0.8"'


def build_failure(launcher, command, files=None):
    folder = folder_of(files or {})
    folder.chmod(0o755)
    with pytest.raises(BuildFailed) as failure:
        trio.run(launcher.build, command, folder, Limits())
    return str(failure.value).splitlines()


def reason_of(launcher, bundle_store, bot, **limits):
    (forfeit,) = forfeits(play(launcher, bundle_store, bot, **limits))
    return forfeit.reason


@pytest.mark.parametrize(
    ("command", "files", "cure"),
    [
        ("cargo build --offline", {"Cargo.toml": _CARGO, "src/main.rs": ""}, "`cargo vendor`"),
        (
            "npm install --offline",
            {"package.json": '{"dependencies": {"ms": "2"}}'},
            "node_modules",
        ),
    ],
)
@pytest.mark.needs("cargo", "npm")
def test_a_build_that_lacks_a_library_is_told_how_to_vendor(sandbox, command, files, cure):
    assert cure in build_failure(sandbox, command.split(), files)[0]


@pytest.mark.parametrize(
    ("printed", "cure"),
    [
        ("download of config.json failed\n[6] Could not resolve host", "`cargo vendor`"),
        ("npm ERR! code EAI_AGAIN", "`npm install`"),
        ("npm error code ENOTFOUND", "`npm install`"),
        ("[ERROR] Could not transfer artifact a:b:pom:1", "maven.repo.local"),
        ("Cannot access central in offline mode and the artifact a:b:jar:1", "maven.repo.local"),
        ("main.go:3:8: module lookup disabled by GOPROXY=off", "`go mod vendor`"),
        ('main.go:3:8: Get "https://example.org/a.zip": dial tcp: lookup', "`go mod vendor`"),
        ("ERROR: No matching distribution found for six", "pip install --target"),
        ("curl: (6) Could not resolve host: example.org", "Download them"),
        ("make: zig: No such file or directory", "static Linux binary"),
        ("build.sh: 2: ghc: not found\n", "static Linux binary"),
    ],
)
def test_each_tool_gets_its_own_cure(printed, cure):
    assert cure in hints.for_build(1, printed)


def test_a_mistake_in_the_source_gets_no_hint():
    assert not hints.for_build(1, "bot.c:1:10: fatal error: owl.h: No such file or directory")


def test_a_missing_toolchain_is_told_to_send_a_static_binary(sandbox, bundle_store):
    bot = folder_of({"bot.toml": 'run = ["no-such-runtime"]'})
    for launcher in (sandbox, NoSandbox()):
        assert "static Linux binary" in build_failure(launcher, ["no-such-compiler"])[0]
        reason = reason_of(launcher, bundle_store, bot)
        assert "static Linux binary" in reason
        assert "no-such" not in reason


def test_the_cure_is_repeated_under_a_long_log(sandbox):
    lines = build_failure(sandbox, ["sh", "-c", "seq 100; no-such-compiler"])
    assert "static Linux binary" in lines[-1]


def test_a_binary_for_another_system_is_told_so():
    printed = b"./bot: /lib/libc.so.6: version `GLIBC_2.38' not found (required by ./bot)"
    assert "compiled for another system" in hints.for_exit(1, printed)


def test_a_wrapper_script_is_told_what_starts_a_process(sandbox, bundle_store):
    script = '#!/bin/bash\nhere=$(dirname "$0")\nexec node "$here/bot.mjs"'
    bot = folder_of({"run.sh": script, "bot.toml": 'run = ["./run.sh"]'})
    reason = reason_of(sandbox, bundle_store, bot)
    assert "`$(…)`" in reason
    assert "starts in its own folder" in reason


@pytest.mark.needs("npm")
def test_npm_start_is_told_to_name_the_program(sandbox, bundle_store):
    package = json.dumps({"scripts": {"start": "node bot.js"}})
    manifest = 'run = ["npm", "--offline", "--no-update-notifier", "start"]\nencoding = "json"'
    bot = folder_of({"package.json": package, "bot.js": "", "bot.toml": manifest})
    assert 'run = ["node", "bot.js"]' in reason_of(sandbox, bundle_store, bot)


@pytest.mark.parametrize("where", ["at_import", "choose"])
def test_a_log_file_is_told_where_to_write_and_is_not_named(sandbox, bundle_store, where):
    reason = reason_of(sandbox, bundle_store, python_bot(**{where: "open('secret.log', 'w')"}))
    assert "Print to standard error, which becomes its log, or write under /tmp." in reason
    assert "secret" not in reason


@pytest.mark.parametrize("is_first", [True, False])
def test_only_a_slow_first_decision_is_told_to_load_at_import(sandbox, bundle_store, is_first):
    code = f"if {is_first} or hasattr(self, 'seen'): burn(20)\nself.seen = True"
    reason = reason_of(sandbox, bundle_store, python_bot(code), bank_ms=200)
    assert "ran out of time" in reason
    assert ("Loading at import has 10 s" in reason) == is_first


@pytest.mark.parametrize(
    "printed",
    [
        "Error: Unable to resolve @typescript/typescript-linux-x64. Either your platform is",
        "Error: Cannot find module @rollup/rollup-linux-x64-gnu. npm has a bug",
        'Error: The package "@esbuild/linux-arm64" could not be found',
        "You installed esbuild for another platform than the one you're currently using.",
    ],
)
def test_node_modules_from_another_system_gets_its_cure(printed):
    assert "npm install --os=linux" in hints.for_build(1, printed)
    assert "npm install --os=linux" in hints.for_exit(1, printed.encode())


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (3221225781, "was ended by a missing DLL (0xC0000135) before it was ready"),
        (3221225781, "g++ -static"),
        (3221225477, "an access violation"),
        (0xC0001234, "a crash (0xC0001234)"),
    ],
)
def test_a_crash_on_windows_is_named(status, words):
    assert words in verdicts.ended(status, b"", Limits(), starting=True).reason
