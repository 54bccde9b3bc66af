"""Whether a server leaks, over thousands of versions, with faulty bots, tournaments and ladders.

    python -m benchmarks.soak

A real `dos serve` with two competitions, on loopback. In each cycle of the first, every team
submits a new bot, some of which fail their trial or misbehave only later. A tournament is played
and followed, and its results and site are fetched. The second has only a ladder, which gets 300
versions in each cycle and rates every one. Its games are made up, as `soak_server.py` explains.
The server is measured when each cycle's work is done.
"""

import argparse
import os
import signal
import sys
import time
from contextlib import chdir, suppress
from itertools import islice
from math import ceil
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch
from urllib.request import ProxyHandler, build_opener

import psutil

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Settings
from dos_sdk.client import Client, ServerError
from tests.support import system
from tests.support.bots import faulty_after_its_trial, json_bot, python_bot
from tests.support.server import finish, tried
from tests.support.system import serving, until

TEAMS = 4
LADDER_TEAMS, VERSIONS_A_CYCLE = 50, 300
LIMITS = {"bank_ms": 300, "increment_ms": 5, "memory_mib": 100, "scratch_mib": 4}
FAULTS = [
    "os._exit(3)",
    "raise ValueError('no')",
    "burn(5)",
    "time.sleep(5)",
    "hoard = b'x' * (200 << 20); time.sleep(1)",
    "print('x' * 1_000_000); return None",
    "open('/tmp/full', 'wb').write(bytes(8 << 20))",
    "[threading.Timer(2, int).start() for _ in range(100)]",
]
COLUMNS = ("server MB", "workers MB", "largest MB", "files", "threads", "processes", "temporary")


def new_bot(rng: Random) -> Path:
    mark, fault = f"# {rng.random()}\n", rng.choice(FAULTS)
    kind = rng.choice(["sound", "sound", "faulty", "faulty later", "faulty later", "garbled"])
    if kind == "garbled":
        return json_bot(f"{mark}print('nonsense')")
    if kind == "faulty later":
        return faulty_after_its_trial(mark + fault)
    return python_bot(mark + (fault if kind == "faulty" else ""))


def cycle(host: Client, number: int, site: str, rng: Random) -> int:
    """Gives the number of forfeits. The teams' limit on uploads is why the host sends most."""
    for place in range(TEAMS):
        tried(host, new_bot(rng), f"Team {place}")
    with Client(host.replace_token("Team 0").invitation) as team:
        with suppress(ServerError):  # Over its hourly limit, in the end.
            tried(team, new_bot(rng))
        started = host.start_tournament()
        next(team.follow_tournament())  # And never read again.
        if number % 5 == 4:
            host.cancel_tournament()
            return 0
        finish(host, started)
        team.status()
        list(islice(team.export(), 3))
    list(host.logs("Team 1"))
    host.download_audit(f"audit-{number}")
    build_opener(ProxyHandler({})).open(site).read()
    return sum(line.forfeits for line in host.standings().standings)


def churn(host: Client, first: int, versions: int) -> None:
    """Each team in turn gets a new version. A round ends when the ladder has rated them all."""

    def are_rated() -> bool:
        time.sleep(0.5)  # Each look may cost the server a rating.
        lines = host.standings(host.ladder().id).standings
        return latest <= {(line.bot, line.version) for line in lines if line.games}

    for start in range(first, first + versions, LADDER_TEAMS):
        numbers = range(start, min(start + LADDER_TEAMS, first + versions))
        sent = [host.submit(python_bot(f"# {n}"), f"Team {n % LADDER_TEAMS}") for n in numbers]
        latest = {(each.team, each.version) for each in sent}
        *_, last = host.follow_submission(sent[-1].id)
        assert last.state == SUBMISSION_STATE_PASSED, last
        until(are_rated, 300)


def usage(server: psutil.Process, *hosts: Client) -> list[float]:
    """Once the ladders rest. The site's writer is left out, as it comes and goes."""
    until(lambda: all(host.ladder().reason for host in hosts), 300)
    children = server.children(recursive=True)
    family = [
        server,
        *(p for p in children if "dos_tournaments.server.site_process" not in p.cmdline()),
    ]
    memory = [each.memory_info().rss / 1e6 for each in family]
    files, threads = sum(p.num_fds() for p in family), sum(p.num_threads() for p in family)
    temporary = sum(1 for folder in ("tmp", "data/scratch") for _ in Path(folder).rglob("*"))
    # The largest worker too, as the sum falls whenever a cancelled trial's worker is replaced.
    return [memory[0], sum(memory[1:]), max(memory[1:]), files, threads, len(family), temporary]


def soak(versions: int) -> None:
    Path("tmp").mkdir()
    variables = {"TMPDIR": str(Path("tmp").resolve()), "DOS_CONFIG": "."}
    variables |= {"PYTHONPATH": str(system.ROOT), "OPENBLAS_NUM_THREADS": "1"}  # As `dos` has it.
    rng, samples, forfeits = Random(0), [], 0
    with (
        Path("log").open("w") as log,
        patch.object(system, "DOS", [sys.executable, "-m", "benchmarks.soak_server"]),
        serving("data", "--http", "127.0.0.1:0", stderr=log, env=os.environ | variables) as server,
        Client(server.invitation, "Faults") as host,
        Client(server.invitation, "Versions") as ladders_host,
    ):
        settings = Settings(ladder=True, ladder_precision=400, keep_for={"seconds": 120}, deals=2)
        settings.rules.target = 1
        ladders_host.create_competition("Versions", settings)
        settings.MergeFrom(Settings(rules={"target": 30}, limits=LIMITS))
        host.create_competition("Faults", settings)
        for place in range(TEAMS):
            tried(host, "house:eager", f"Team {place}")
        started = time.monotonic()
        print("versions  minute" + "".join(f"{name:>12}" for name in COLUMNS))
        for number, before in enumerate(range(0, versions, VERSIONS_A_CYCLE)):
            after, used = min(before + VERSIONS_A_CYCLE, versions), None
            forfeits += cycle(host, number, server.site, rng)
            churn(ladders_host, before, after - before)
            while used is None:
                with suppress(psutil.Error):  # A child came and went.
                    used = usage(psutil.Process(server.pid), host, ladders_host)
            samples.append((ceil(4 * after / versions), used))
            figures = "".join(f"{value:12.0f}" for value in used)
            print(f"{after:8}{(time.monotonic() - started) / 60:8.1f}{figures}", flush=True)
        ladder_games = ladders_host.ladder().games_played

    print("The median in each quarter:")
    for quarter in sorted({quarter for quarter, _ in samples}):
        columns = zip(*(used for each, used in samples if each == quarter), strict=True)
        print(f"{quarter:16}" + "".join(f"{median(column):12.0f}" for column in columns))
    logged = Path("log").read_text()
    print(f"{logged.count(': version')} submissions, {logged.count(': failed.')} failed trials,")
    print(f"{len(samples)} cycles, {forfeits} forfeits, {logged.count('Traceback')} tracebacks,")
    print(f"{ladder_games:,} games on the ladder of {versions:,} versions")
    print(logged[logged.find("Traceback") :][:3000] if "Traceback" in logged else "", end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--versions", type=int, default=2400, help="Of the ladder. At least 2.")
    versions = parser.parse_args().versions
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Or the server would be left behind.
    with TemporaryDirectory() as folder, chdir(folder):
        soak(versions)


if __name__ == "__main__":
    main()
