"""Each benchmark still runs, at a tiny size, and reports its figures. None is timed here."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.support.postgresql import running_postgresql
from tests.support.system import ROOT

pytestmark = pytest.mark.extended

NUMBER = r"[+-]?\d[\d,]*(?:\.\d+)?"
POSITIVE = rf"(?=[\d,.]*[1-9]){NUMBER}"
SPREAD = "{+}: median {n} ms, 95th percentile {n} ms, slowest {+} ms"
RUSH = [
    "2 of 2 submissions became entries",
    "2 were rated after {n} s",
    f"Uploads, {SPREAD}",
    f"Status calls in the rush, {SPREAD}",
    "Status calls refused: {n}",
    "The server's peak: {+} MB; with workers and site: {+} MB",
]

# What follows `python -m benchmarks.`, and patterns for what it must print.
# In them, {n} is any number, and {+} is one above zero.
IN_ONE_PROCESS = {
    "copying_simulated --teams 10 --copies 2 --rounds 30": [
        "One class: {n} of 2 copies show, and {n} of 10 honest teams",
        "Classes of 5: {+} copies show, and {n} honest teams",
    ],
    "fit_search first --passes 1 --rounds 10": [
        '"ODDS": {"[^"]+": {n}',
        '"GAIN": {"base": {n}',
        '"LOSS": {"base": {n}',
    ],
    "interval_coverage --deals 20 --short 10": [
        r"Greedy: {+} \({+} to {+}\)",
        "10 deals: {+} of 6 intervals hold it",
    ],
    "ladder_simulated --fields 2 --small-fields 2 --teams 3 --improving-teams 3": [
        "Games to rate 3 bots from nothing: {+}",
        "Games until a new version is at ±50: median {+}",
        "Intervals that hold at rest: {+}% of 6",
        "in turn:\n  The scale drifts by {n} Elo",
        "all at once:\n  The scale drifts by {n} Elo",
        "Intervals that hold in play: {+}% of {+}",
        "Games among the quick ones: median {+}",
        "The widest margin of the others: median {+}",
    ],
    "search_strength first --deals 1": ["{+} decisions: {+} ms on average"],
    "settling cost --bots 4 --deals 5 --runs 2": [
        "All play: {+} games on average, settled in {n} of 2",
        "Contenders play: {+} games on average, settled in {n} of 2",
    ],
    "settling errors --bots 4 --deals 5 --runs 2 --leaders 2": [
        "2 near-equal leaders: a wrong place in {n} of 2"
    ],
    "settling precision --bots 4 --deals 5 --runs 2": [
        "60 games on 5 deals: the median margin is {+} Elo, and the estimate {+}"
    ],
}
IN_THE_SANDBOX = {
    "growth --bots 3 --deals 2": [
        "{+} B a game in the store",
        "dos standings +{+} s wall +{+} s CPU +{+} MB",
        "dos site +{+} s wall +{+} s CPU +{+} MB",
        "at most {+} B a file",
    ],
    "ladder_growth --teams 8 --rounds 2 --seconds 1": [
        "^4,000 games",
        "Renewing the standings +{n} s wall",
        "A first rating took {n} s",
        f"Status calls, {SPREAD}",
        "The team's first 100 games +{n} s wall",
        "The team's forfeits +{n} s wall",
        "The server's peak: {+} MB",
        "The database after 5 more rounds: {+} MB",
    ],
    "ladder_live --teams 2 --uploads 1 --margin 300": [
        "While the ladder is busy: passed after {+} s, rated after {+} s",
        "From rest: passed after {+} s, rated after {+} s",
        "At ±300 after {n} s and {+} games",
    ],
    "review flaws --runs 1 --games 6 --deals 2": [
        "costs {n} Elo in 4 games. In {+} s, found. First came Does not call DOS: {+} points",
        r"Mended, it is \w+ after {+} deals",
    ],
    "review sound --runs 1 --games 2": ["accused in {n} of 1 runs"],
    "rush --teams 2 --seconds 1": RUSH,
    "short_commands --times 1": [
        "dos run, of one deal +wall {+} s",
        "dos standings, of two games +wall {+} s",
    ],
    "soak --versions 2": [
        "in each quarter:\n +4 +{+} +{+} +{+} +{+} +{+} +{+} +{n}",
        "1 cycles, {n} forfeits, 0 tracebacks",
        "{+} games on the ladder",
    ],
}
IN_CPP = {
    "rules_speed cpp_second 0.01": ['"count": {+}, "wall": {+}, "cpu": {+}'],
    "speed --scale 0.001 --repeats 1 --only 'first edition, [pc]|python|cpp, compact-json, 1'": [
        "^first edition, (plain|compiled) +{+} ",
        "^python, (plain|compiled), 32 +{+} ",
        "^python, (plain|compiled), 1 +{+} ",
        "^cpp, compact-json, 1 +{+} ",
    ],
}


def check(command, patterns, typed=""):
    name, *arguments = shlex.split(command)
    assert f"python -m benchmarks.{name}" in (ROOT / f"benchmarks/{name}.py").read_text()
    done = subprocess.run(
        [sys.executable, "-m", f"benchmarks.{name}", *arguments],
        cwd=ROOT,
        input=typed,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for pattern in patterns:
        wanted = pattern.replace("{n}", NUMBER).replace("{+}", POSITIVE)
        assert re.search(wanted, done.stdout, re.MULTILINE), f"{pattern}\n{done.stdout}"


@pytest.mark.parametrize("command", IN_ONE_PROCESS)
def test_a_simulation_reports_its_figures(command):
    check(command, IN_ONE_PROCESS[command])


@pytest.mark.parametrize("command", IN_THE_SANDBOX)
def test_a_benchmark_of_the_product_reports_its_figures(sandbox, command):
    check(command, IN_THE_SANDBOX[command])


@pytest.mark.needs("g++")
@pytest.mark.parametrize("command", IN_CPP)
def test_a_benchmark_of_speed_reports_its_figures(sandbox, command):
    check(command, IN_CPP[command])


def test_the_rush_reports_its_figures_on_postgresql(sandbox):
    with running_postgresql():  # It skips the test where PostgreSQL is not installed.
        pass
    check("rush --teams 2 --seconds 1 --postgresql", RUSH)


def test_the_engine_for_fastchess_answers_with_the_next_move_of_its_game():
    typed = "uci\nisready\nposition startpos moves e2e4\ngo\nquit\n"
    check("chess_engine e2e4 e7e5", ["^uciok$", "^readyok$", "^bestmove e7e5$"], typed)


def test_every_benchmark_has_a_run():
    started_by_others = ["chess_engine", "flawed_bot", "soak_server"]
    commands = [*IN_ONE_PROCESS, *IN_THE_SANDBOX, *IN_CPP, *started_by_others]
    files = filter(lambda path: path.is_file(), (ROOT / "benchmarks").iterdir())
    assert {path.stem for path in files} == {command.split()[0] for command in commands}
