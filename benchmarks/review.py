"""Measure `dos review` on bots with one planted flaw, and on bots with none.

python -m benchmarks.review flaws
python -m benchmarks.review sound
"""

import argparse
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from math import log10
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

BOT = Path(__file__).with_name("flawed_bot.py")
MENDED = f"{BOT}@noise=0.1"  # Its many small differences from the coach are there to mislead.


@dataclass(frozen=True)
class Flaw:
    name: str
    how_often: float
    edition: str
    seats: int
    habit: str  # What the name of the first habit must match, to count as found.


FLAWS = (
    Flaw("no_call", 1, "first", 2, "Does not call"),
    Flaw("no_pairs", 1, "second", 2, "Passes up a pair that fits"),
    Flaw("spends_wilds", 1, "first", 2, "Spends a (wild|Wild)"),
    Flaw("spends_wilds", 1, "second", 2, "Spends a (wild|Wild)"),
    Flaw("lays_low", 1, "first", 2, "Lays a lower card"),
    Flaw("lays_wilds", 0.3, "first", 2, "Lays a wild card"),
    Flaw("no_colour", 0.15, "first", 2, "Passes up a colour match"),
    Flaw("hoards_attacks", 0.15, "second", 2, "Keeps a (Skip|Draw Two)"),
    Flaw("draws", 0.08, "second", 2, "Draws when it could"),
    Flaw("one_play", 0.25, "first", 3, "Ends its turn"),
    Flaw("hoards_wilds", 0.3, "second", 4, "Keeps a (wild|Wild)"),
)
# A bot that plays as its coach does, but for ties.
SOUND = (("house:search", f"{BOT}@noise=0.0"), ("house:greedy", f"{BOT}@noise=1.0"))


def dos(*words: object) -> Any:
    command = [sys.executable, "-m", "dos_tournaments", *map(str, words), "--json", "--no-joined"]
    with TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def measure_flaw(flaw: Flaw, options: argparse.Namespace) -> bool:
    bot = f"{MENDED},flaw={flaw.name},how_often={float(flaw.how_often)}"
    flags = ["--edition", flaw.edition, "--seats", flaw.seats, "--seed", options.seed]
    start = perf_counter()
    habits = dos("review", bot, *flags, *options.review)["habits"]
    seconds = perf_counter() - start
    is_found = bool(habits and re.match(flaw.habit, habits[0]["name"]) and habits[0]["cost"] > 0)
    # A fixed number of deals, since a comparison that stops early overstates the gap.
    bots = [bot, *[MENDED] * (flaw.seats - 1)]
    lines = dos("run", *bots, *flags, "--deals", 2 * options.deals // flaw.seats or 1)["standings"]
    line = next(each for each in lines if "flaw=" in each["bot"])
    odds = (line["games"] - line["wins"] + 0.5) / (line["wins"] + 0.5) / (flaw.seats - 1)
    compared = dos("compare", MENDED, bot, *flags, "--by", "points", "--deals", 5 * options.deals)
    first = "nothing"
    if habits:
        first = "{name}: {cost:.0f} points ({low:.0f} to {high:.0f})".format(**habits[0])
    print(
        f"{flaw.name} x{flaw.how_often}, {flaw.edition} edition, {flaw.seats} seats: costs "
        f"{400 * log10(odds):.0f} Elo in {line['games']} games. In {seconds:.0f} s, "
        f"{'found' if is_found else 'MISSED'}. First came {first}. Mended, it is",
        "{finding} after {deals} deals, by {points:.0f} points.".format(**compared),
        flush=True,
    )
    return is_found


def is_accused(run: int, options: argparse.Namespace) -> bool:
    (coach, bot), edition = SOUND[run // 2 % 2], ("first", "second")[run % 2]
    flags = ["--coach", coach, "--edition", edition, "--seed", f"{options.seed} {run}"]
    habits = dos("review", bot, *flags, *options.review)["habits"]
    accusations = [habit["name"] for habit in habits if habit["cost"] > 0]
    print(f"{coach}, {edition} edition: {', '.join(accusations) or 'no habit'}", flush=True)
    return bool(accusations)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure dos review.")
    parser.add_argument("part", choices=["flaws", "sound"])
    parser.add_argument("--runs", type=int, default=40, help="at most so many reviews")
    parser.add_argument("--deals", type=int, default=200, help="to measure each flaw's Elo")
    parser.add_argument("--games", help="for each review, in place of its default")
    parser.add_argument("--seed", default="measure")
    options = parser.parse_args()
    options.review = ["--games", options.games] if options.games else []
    if options.part == "flaws":
        found = [measure_flaw(flaw, options) for flaw in FLAWS[: options.runs]]
        print(f"The flaw came first for {sum(found)} of {len(found)}.")
    else:
        accused = sum(is_accused(run, options) for run in range(options.runs))
        print(f"A bot with no flaw was accused in {accused} of {options.runs} runs.")


if __name__ == "__main__":
    main()
