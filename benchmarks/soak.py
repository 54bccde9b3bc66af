"""Whether a server leaks: an hour of submissions, faulty bots, tournaments and a ladder.

    python -m benchmarks.soak

A real `dos serve`, on loopback. In each cycle every team submits a new bot, some of which fail
their trial or misbehave only in the tournament. One is played and followed, and its results and
site are fetched. The ladder rates each version in between.
The server is measured when each cycle's work is done.
"""

import argparse
import os
import time
from contextlib import chdir, suppress
from itertools import count, islice
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import psutil

from dos_proto.v1.competition_pb2 import Settings
from dos_sdk.client import Client, ServerError
from tests.support.bots import faulty_after_its_trial, json_bot, python_bot
from tests.support.server import finish, tried
from tests.support.system import serving, until

TEAMS = 4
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


def usage(server: psutil.Process, host: Client) -> list[float]:
    """Once the ladder rests. The site's writer is left out, as it comes and goes."""
    until(lambda: host.ladder().reason, 300)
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


def soak(minutes: float) -> None:
    Path("tmp").mkdir()
    options = {"env": os.environ | {"TMPDIR": str(Path("tmp").resolve()), "DOS_CONFIG": "."}}
    rng, samples, forfeits = Random(0), [], 0
    with (
        Path("log").open("w") as log,
        serving("data", "--http", "127.0.0.1:0", stderr=log, **options) as server,
        Client(server.invitation) as host,
    ):
        settings = Settings(rules={"target": 30}, limits=LIMITS, deals=2)
        settings.MergeFrom(Settings(ladder=True, ladder_precision=400, keep_for={"seconds": 120}))
        host.create_competition("Soak", settings)
        for place in range(TEAMS):
            tried(host, "house:eager", f"Team {place}")
        started = time.monotonic()
        print(f"{'minute':>7}" + "".join(f"{name:>12}" for name in COLUMNS))
        for number in count():
            forfeits += cycle(host, number, server.site, rng)
            minute, used = (time.monotonic() - started) / 60, None
            while used is None:
                with suppress(psutil.Error):  # A child came and went.
                    used = usage(psutil.Process(server.pid), host)
            samples.append((min(int(4 * minute / minutes), 3), used))
            print(f"{minute:7.1f}" + "".join(f"{value:12.0f}" for value in used), flush=True)
            if minute > minutes:
                break
        ladder_games = host.ladder().games_played

    print("The median in each quarter:")
    for quarter in sorted({quarter for quarter, _ in samples}):
        columns = zip(*(used for each, used in samples if each == quarter), strict=True)
        print(f"{quarter + 1:7}" + "".join(f"{median(column):12.0f}" for column in columns))
    logged = Path("log").read_text()
    print(f"{logged.count(': version')} submissions, {logged.count(': failed.')} failed trials,")
    print(f"{len(samples)} cycles, {forfeits} forfeits, {logged.count('Traceback')} tracebacks,")
    print(f"{ladder_games:,} games on the ladder")
    print(logged[logged.find("Traceback") :][:3000] if "Traceback" in logged else "", end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    minutes = parser.parse_args().minutes
    with TemporaryDirectory() as folder, chdir(folder):
        soak(minutes)


if __name__ == "__main__":
    main()
