"""Writing small bots, and seating them."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent, indent
from uuid import uuid4

import trio

from dos_referee.limits import Limits
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_referee.sandbox.plain import NoSandbox
from dos_referee.sitting import Sitting
from dos_sdk.sources import store_bot
from tests.support.tools import unavailable

SINGLE_ROUNDS = Rules.of(target=1)


def folder_of(files):
    folder = Path(tempfile.mkdtemp(prefix="bot-", dir=".")).resolve()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def committed(folder):
    """Makes the folder a git repository of Ann Example's, and gives its one commit."""

    def git(*words):
        return subprocess.check_output(["git", "-C", folder, *words], text=True).strip()

    if not shutil.which("git"):
        unavailable("git is not installed")
    git("init", "--quiet")
    git("config", "user.name", "Ann Example")
    git("config", "user.email", "ann@example.org")
    git("add", ".")
    git("commit", "--quiet", "--no-gpg-sign", "--message", "Begin")
    return git("rev-parse", "HEAD")


def source(choose="", at_import="", tables=1):
    """A bot that runs `choose` before each decision, and then takes the first legal move."""
    return f"""\
import ctypes, mmap, os, signal, socket, subprocess, sys, threading, time
from dos_sdk import *

def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass

{dedent(at_import)}

class Tested(Bot):
    tables = {tables}

    def choose(self, view):
{indent(dedent(choose), " " * 8)}
        return view.legal[0]
"""


def python_bot(*arguments, **options):
    return folder_of({"bot.py": source(*arguments, **options)})


_KNOWING_THE_TRIAL = """
from random import Random
from dos_referee.rules.deal import Deal
deals = (Deal.of(b"trial", 1000 * scene + game) for scene in range(5) for game in range(60))
IN_TRIAL = {Random(deal.seed(seat)).getstate()[1][1] for deal in deals for seat in range(4)}
"""


def faulty_after_its_trial(fault):
    """It knows a trial's games by their seeds. In any other it runs `fault`."""
    choose = f"if self.rng.getstate()[1][1] not in IN_TRIAL:\n{indent(fault, '    ')}"
    return python_bot(choose, _KNOWING_THE_TRIAL)


_WAITING = """
def wait_while_held():
    end = time.monotonic() + 55
    while os.path.exists("held") and time.monotonic() < end:
        time.sleep(0.02)
"""
PATIENT = {"bank_ms": 60_000, "startup_ms": 60_000}  # Limits under which it may be held.


def holdable_bot(choose="wait_while_held()"):
    """A bot that a test can stop where it calls `wait_while_held`, for up to a minute."""
    return python_bot(f"# {uuid4()}\n{choose}", _WAITING)  # No other test has the same build.


@contextmanager
def held(bot, bundle_store):
    """Meanwhile the bot waits, wherever it is started from this store."""
    bundle = bundle_store.add(bot, Limits()).hash
    sign = trio.run(bundle_store.build, bundle, NoSandbox(), Limits()).folder / "held"
    sign.touch()
    try:
        yield
    finally:
        sign.unlink(missing_ok=True)  # Erasing its team removes the build.


def builds_only_once(bundle_store):
    """A bot that is built already, and whose build fails from now on. No test waits for a date."""
    manifest = 'build = ["sh", "-c", "echo zztoo late; test $(date +%s) -lt 1000000000"]'
    bot = folder_of({"bot.py": source(), "bot.toml": manifest})
    bundle = bundle_store.add(bot, Limits()).hash
    with bundle_store.scratch() as scratch:
        built = shutil.copytree(bot, scratch / "built")
        built.chmod(0o755)
        bundle_store.move_in(built, bundle_store.build_of(bundle))
    return bot


class Builder:
    """Stands in for a launcher, and counts its builds."""

    sandboxed, builds = True, 0

    async def build(self, command, folder, limits):
        self.builds += 1
        (folder / "out").mkdir()
        (folder / "out/bot").write_text("built")


def json_bot(on_request="", tables=1):
    """A bot with no SDK. `on_request` may change `reply` before it is sent."""
    script = f"""\
import json, os, sys, time

def send(message):
    print(json.dumps(message), flush=True)

sys.stdin.readline()
send({{"ready": {{"tables": {tables}}}}})
for line in sys.stdin:
    request = json.loads(line)["request"]
    answers = [{{"table": decision["table"], "index": 0}} for decision in request["decisions"]]
    reply = {{"reply": {{"id": request["id"], "answers": answers}}}}
{indent(dedent(on_request), "    ")}
    send(reply)
"""
    manifest = 'run = ["python3", "main.py"]\nencoding = "json"'
    return folder_of({"main.py": script, "bot.toml": manifest})


def sitting_of(bundle_store, *bots, deals=1, rules=SINGLE_ROUNDS, **limits):
    """Seats that are left over go to house:eager."""
    bots += ("house:eager",) * (rules.seats - len(bots))
    bundles = tuple(store_bot(bot, bundle_store, Limits()).hash for bot in bots)
    return Sitting(rules, Limits(**limits), bundles, tuple(Deal.of(b"", n) for n in range(deals)))


def play(launcher, bundle_store, *bots, **options):
    return trio.run(sitting_of(bundle_store, *bots, **options).run, bundle_store, launcher)


def forfeits(result):
    return [forfeit for game in result.games for forfeit in game.record.forfeits]


def like(house_bot, choose=""):
    """A team's own bot, which runs `choose` and then plays as a house bot does."""
    code = f"""\
import os
from dos_sdk.house import {house_bot}

class Mine({house_bot}.{house_bot.title()}):
    def choose(self, view):
        {choose}
        return super().choose(view)
"""
    return folder_of({"bot.py": code})
