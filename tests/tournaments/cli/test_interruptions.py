"""Nothing is lost, whatever is killed and whenever."""

import json
import os
import random
import signal
import subprocess
import time
from contextlib import ExitStack, chdir, suppress
from pathlib import Path

import pytest

from dos_proto.v1.competition_pb2 import Settings
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED
from dos_referee.bundles.store import BundleStore
from dos_referee.protocol.messages import rules_message
from dos_referee.sandbox.meter import children
from dos_sdk import Rules
from dos_sdk.client import Client
from tests.support.bots import held, holdable_bot, python_bot
from tests.support.system import DOS, dos, dos_json, exported, serving, until

HOUSE = ["house:random", "house:eager", "house:greedy"]
SETTINGS = ["--deals=4", "--target=40", "--seed=kills", "--workers=2", "--limit=bank_ms=60000"]
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]


def bots_of(data):
    """The processes that have one of this folder's builds mounted."""
    found = []
    for mounts in Path("/proc").glob("[0-9]*/mountinfo"):
        with suppress(OSError):
            if f"{Path(data).resolve()}/builds/" in mounts.read_text():
                found.append(mounts.parent.name)
    return found


def start(*arguments):
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [*DOS, *map(str, arguments)], **pipes, text=True, start_new_session=True
    )


def interrupt(process, number):
    """Ctrl-C reaches the whole process group."""
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)


@pytest.fixture(scope="module")
def last_bot(tmp_path_factory):
    """While it is held, most sittings can be played, but the tournament cannot end."""
    with chdir(tmp_path_factory.mktemp("last")):
        bot = holdable_bot("if view.seat == 0: wait_while_held()")
    return bot.rename(bot.with_name("last"))


@pytest.fixture(scope="module")
def command(last_bot):
    return ["run", *HOUSE, last_bot, *SETTINGS]


@pytest.fixture(scope="module")
def undisturbed(sandbox, command, tmp_path_factory):
    data = tmp_path_factory.mktemp("undisturbed")
    dos(*command, "--data", data)
    return exported(data)


@pytest.mark.extended
def test_dos_run_carries_on_after_kills_at_random_moments(command, last_bot, undisturbed):
    rng = random.Random(1)
    with held(last_bot, BundleStore(Path("dos-data"))):
        for number in [*SIGNALS, signal.SIGKILL]:
            with start(*command) as run:
                assert "tournament 1" in next(line for line in run.stderr if "tournament" in line)
                until(lambda: bots_of("dos-data"))
                time.sleep(rng.uniform(0, 0.5))
                interrupt(run, number)
                assert "Traceback" not in run.stderr.read()
            until(lambda: not bots_of("dos-data"))
    assert "Resuming tournament 1" in dos(*command).stderr
    assert exported("dos-data") == undisturbed


@pytest.mark.extended
def test_killed_workers_are_replaced(command, last_bot, undisturbed):
    rng = random.Random(2)
    with ExitStack() as holding:
        holding.enter_context(held(last_bot, BundleStore(Path("dos-data"))))
        with start(*command) as run:
            for number in (signal.SIGKILL, signal.SIGTERM) * 2:
                until(lambda: bots_of("dos-data") and len(children(run.pid)) == 2)
                time.sleep(rng.uniform(0, 0.3))
                os.kill(worker := rng.choice(until(lambda: children(run.pid))), number)
                until(lambda killed=worker: killed not in children(run.pid))
            holding.close()
            assert run.wait() == 0
    assert exported("dos-data") == undisturbed


@pytest.mark.extended
def test_the_server_carries_on_after_kills_at_random_moments(last_bot, undisturbed):
    rng = random.Random(3)
    settings = Settings(rules=rules_message(Rules.of(target=40)), limits={"bank_ms": 60_000})
    with ExitStack() as holding:
        with serving("data") as server, Client(server.invitation) as client:
            client.create_competition("Cup", settings)
            for submitted in [client.submit(bot) for bot in (*HOUSE, last_bot)]:
                list(client.follow_submission(submitted.id))
            holding.enter_context(held(last_bot, BundleStore(Path("data"))))
            client.start_tournament(4, "kills")
            server.kill()
        until(lambda: not bots_of("data"))
        for number in SIGNALS:
            with serving("data", listen=server.address) as again:
                until(lambda: bots_of("data"))
                time.sleep(rng.uniform(0, 0.5))
                again.send_signal(number)
                again.wait()
            until(lambda: not bots_of("data"))
    with serving("data", listen=server.address), Client(server.invitation) as client:
        assert list(client.follow_tournament())[-1].state == TOURNAMENT_STATE_FINISHED
        assert [json.loads(line) for line in client.export()] == undisturbed


@pytest.mark.parametrize("deals", [1, 5], ids=["the command", "a worker"])
def test_a_bot_that_ignores_its_input_dies_with_its_killed_referee(sandbox, deals):
    stubborn = python_bot(at_import="ctypes.CDLL(None).prctl(1, 0); time.sleep(55)")
    with start("run", stubborn, stubborn, f"--deals={deals}", "--workers=1") as run:
        until(lambda: len(bots_of("dos-data")) == 4)
        for process in [run.pid] if deals == 1 else [*children(run.pid), run.pid]:
            os.kill(process, signal.SIGKILL)
    until(lambda: not bots_of("dos-data"), seconds=20)


def test_a_second_command_cannot_play_in_a_busy_folder_but_can_read_it(sandbox):
    slow = python_bot("time.sleep(0.05)")
    with start("run", slow, "house:random", "--deals=50", "--workers=1") as run:
        try:
            next(line for line in run.stderr if "tournament" in line)
            assert "is using" in dos("run", *HOUSE, status=1).stderr
            assert dos_json("standings")["provisional"]
        finally:
            run.terminate()

    other = dos_json("run", slow, "house:random", "--deals=1", "--target=1")
    assert (other["tournament"]["id"], other["standings"][0]["games"]) == (2, 2)


def test_a_full_disk_scores_nothing_and_the_run_carries_on_afterwards(sandbox, tmp_path):
    chatty = python_bot(at_import="print(os.urandom(120_000).hex())")
    arguments = f"run {chatty} house:eager house:greedy --deals=2 --target=1 --seed=disk"
    program = " ".join(DOS)
    command = f"{program} {arguments} --data=small"
    script = (
        f"head -c 3500000 /dev/zero > small/ballast; {command} 2> full; echo status $? >> full; "
        f"rm small/ballast; {command} 2> again && {program} replay export --data=small > games"
    )
    small_disk = ["--dev-bind", "/", "/", "--size", "4000000", "--tmpfs", tmp_path / "small"]
    subprocess.run(["bwrap", *small_disk, "sh", "-c", script], check=True, timeout=200)

    cure = "Nothing was lost. Make room on that disk. Then run the same command again."
    assert Path("full").read_text().endswith(f"disk is full. {cure}\nstatus 1\n")
    assert "Resuming tournament 1" in Path("again").read_text()
    games = [json.loads(line) for line in Path("games").read_text().splitlines()]
    assert [(game["id"], game["forfeits"]) for game in games] == [
        (str(n), []) for n in range(1, 13)
    ]
