"""Our speed beside the peers', measured in turns in one run. `make bench` sets it up.

    python -m benchmarks.speed [--plain PYTHON] [--only PATTERN]

The targets are for a Python that has the compiled package. `--plain` names a second one, with the
plain source. Whatever is not installed is left out.
Leave the machine idle: the CPU time of a whole tournament is read from the whole machine's.
"""

import argparse
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from math import ceil
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from dos_referee.compiled import is_compiled
from dos_sdk.starters import write_starter
from tests.support.starters import offer_tables

HERE = Path(__file__).resolve().parent
EDITIONS = ("first", "second")
# Two Python starters: the build, tables, deals and target.
TOURNAMENTS = [
    ("compiled", 32, 2000, 2.0),
    ("compiled", 1, 1000, 1.2),
    ("plain", 32, 1000, 0),
    ("plain", 1, 500, 0),
]
# Two starters, with the compiled package: the language, its tool, the encoding, tables, deals
# and target.
STARTERS = [
    ("cpp", "g++", "compact-json", 1, 1000, 1.5),
    ("cpp", "g++", "compact-json", 32, 4000, 0),
    ("cpp", "g++", "json", 32, 2000, 0),
    ("rust", "rustc", "compact-json", 32, 2000, 0),
    ("javascript", "node", "compact-json", 32, 2000, 0),
    ("java", "javac", "compact-json", 32, 2000, 0),
]


@dataclass(frozen=True)
class Run:
    count: float
    wall: float
    cpu: float


Contenders = dict[str, Callable[[], Run]]
Peers = dict[str, tuple[str, float]]  # For a contender: its peer, and the target as a ratio.


def rules(python: str, engine: str, seconds: float) -> Run:
    command = [python, HERE / "rules_speed.py", engine, str(seconds)]
    return Run(**json.loads(subprocess.check_output(command)))


def busy_seconds() -> float:
    user, nice, system, _, _, irq, softirq = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + irq + softirq) / os.sysconf("SC_CLK_TCK")


def dos_run(python: str, folder: str, bots: list[str], deals: int) -> Run:
    """From the start of the command to its exit."""
    command = [python, "-m", "dos_tournaments", "run", *bots, "--workers", "2", "--data", "data"]
    command += ["--deals", str(deals), "--seed", "bench", "--no-joined"]
    wall, cpu = perf_counter(), busy_seconds()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    wall, cpu = perf_counter() - wall, busy_seconds() - cpu
    latest = "tournament_id = (SELECT max(id) FROM tournament)"
    with closing(sqlite3.connect(Path(folder, "data", "arena.sqlite"))) as store:
        query = f"SELECT sum(decisions) FROM seatreport WHERE {latest}"
        (decisions,) = store.execute(query).fetchone()
    return Run(decisions, wall, cpu)


def python_bots(python: str, tables: int, deals: int) -> Run:
    with TemporaryDirectory() as folder:
        write_starter("python", Path(folder, "starter"))
        offer_tables(Path(folder, "starter"), "python", tables)
        return dos_run(python, folder, ["starter"] * 2, deals)


def starters(language: str, encoding: str, tables: int, deals: int) -> Run:
    """They are built beforehand, as fastchess's engines are."""
    with TemporaryDirectory() as folder:
        write_starter(language, Path(folder, "starter"))
        offer_tables(Path(folder, "starter"), language, tables)
        manifest = Path(folder, "starter", "bot.toml")
        manifest.write_text(manifest.read_text().replace("compact-json", encoding))
        dos_run(sys.executable, folder, ["starter"] * 2, 1)
        return dos_run(sys.executable, folder, ["starter"] * 2, deals)


def chess_game() -> list[str]:
    """Random moves to a mate, about as many as engines play."""
    import chess  # Only fastchess needs it.

    rng = Random(0)
    while True:
        board = chess.Board()
        while not board.is_game_over() and not board.is_repetition() and board.ply() < 160:
            board.push(rng.choice(list(board.legal_moves)))
        if board.is_checkmate() and board.ply() >= 120:
            return [move.uci() for move in board.move_stack]


def fastchess(rounds: int) -> Run:
    """To its last finished game, since it exits on a one-second poll."""
    moves = chess_game()
    command = ["fastchess", "-concurrency", "2", "-rounds", str(rounds), "-each", "tc=60+1"]
    for name in ("one", "other"):
        arguments = " ".join([str(HERE / "chess_engine.py"), *moves])
        command += ["-engine", f"cmd={sys.executable}", f"args={arguments}", f"name={name}"]
    games, started, cpu = 0, perf_counter(), busy_seconds()
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as referee,
    ):
        for line in referee.stdout:
            if line.startswith("Finished game") and "mates" in line:
                games, wall = games + 1, perf_counter() - started
    if games != 2 * rounds:
        sys.exit(f"fastchess played {games} of {2 * rounds} games to their end.")
    return Run(games * len(moves), wall, busy_seconds() - cpu)


def measure(contenders: Contenders, only: str, repeats: int) -> dict[str, list[Run]]:
    runs: dict[str, list[Run]] = {name: [] for name in contenders if re.search(only, name)}
    for _ in range(repeats):
        for name in runs:
            runs[name].append(contenders[name]())
    return runs


def report(title: str, runs: dict[str, list[Run]], peers: Peers) -> None:
    rates = {name: [run.count / run.wall for run in each] for name, each in runs.items()}
    costs = {name: median(1e6 * run.cpu / run.count for run in each) for name, each in runs.items()}
    print(f"\n{title:30} a second      least       most   CPU µs   wall    CPU  target")
    for name, each in rates.items():
        line = (
            f"{name:30}{median(each):9,.0f}{min(each):11,.0f}{max(each):11,.0f}{costs[name]:9.2f}"
        )
        peer, target = peers.get(name, ("", 0))
        if peer in runs:
            ratio = median(each) / median(rates[peer])
            line += f"{ratio:6.2f}x{costs[peer] / costs[name]:6.2f}x"
            if target:
                line += f"  {target:.1f}x {peer}: {'met' if ratio >= target else 'MISSED'}"
        print(line, flush=True)


def rules_engines(pythons: dict[str, str], seconds: float) -> tuple[Contenders, Peers]:
    contenders, peers = {}, {}
    for peer, module in (("rlcard", "rlcard"), ("open_spiel", "pyspiel")):
        if find_spec(module):
            contenders[peer] = partial(rules, sys.executable, peer, seconds)
        else:
            print(f"{peer} is not installed, so it is left out.")
    for build, python in pythons.items():
        for edition in EDITIONS:
            name = f"{edition} edition, {build}"
            contenders[name] = partial(rules, python, edition, seconds)
            peers[name] = "rlcard" if build == "plain" else "open_spiel", 1.0
    if shutil.which("g++"):
        for edition in EDITIONS:
            name = f"{edition} edition, C++"
            contenders[name] = partial(rules, sys.executable, f"cpp_{edition}", seconds)
            peers[name] = f"{edition} edition, compiled", 5.0
    else:
        print("g++ is not on the PATH, so the C++ engine is left out.")
    return contenders, peers


def tournaments(pythons: dict[str, str], scale: float) -> tuple[Contenders, Peers]:
    contenders, peers = {}, {}
    if shutil.which("fastchess"):
        contenders["fastchess"] = partial(fastchess, ceil(1500 * scale))
    else:
        print("\nfastchess is not on the PATH, so the next figures have no peer.")
    for build, tables, deals, target in TOURNAMENTS:
        if build in pythons:
            name = f"python, {build}, {tables}"
            contenders[name] = partial(python_bots, pythons[build], tables, ceil(deals * scale))
            peers[name] = "fastchess", target
    for language, tool, encoding, tables, deals, target in STARTERS:
        if shutil.which(tool):
            name = f"{language}, {encoding}, {tables}"
            contenders[name] = partial(starters, language, encoding, tables, ceil(deals * scale))
            peers[name] = "fastchess", target
        else:
            print(f"{tool} is not on the PATH, so the {language} starter is left out.")
    return contenders, peers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plain", type=os.path.abspath, metavar="PYTHON")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="Multiplies each run's length.")
    parser.add_argument("--only", default="", metavar="PATTERN", help="The rows to measure.")
    given = parser.parse_args()
    pythons = {"plain": given.plain} if given.plain else {}
    if is_compiled():
        pythons["compiled"] = sys.executable
    else:
        print("This Python has the plain source. For the compiled figures, run `make bench`.")
        pythons.setdefault("plain", sys.executable)

    contenders, peers = rules_engines(pythons, seconds=given.scale)
    report("Steps of the rules", measure(contenders, given.only, 3 * given.repeats), peers)
    contenders, peers = tournaments(pythons, given.scale)
    report("Decisions", measure(contenders, given.only, given.repeats), peers)


if __name__ == "__main__":
    main()
