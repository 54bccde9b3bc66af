"""The time of two commands that have almost nothing to do, with that of all their children.

    python -m benchmarks.short_commands [--against PYTHON]

To compare with another version, install it and name its Python with `--against`. Both then run in
turns.
"""

import argparse
import os
import subprocess
import sys
from collections import defaultdict
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

# In this order, in a new folder. The first leaves the two games that the second reads.
COMMANDS = {
    "dos run, of one deal": ["run", "house:eager", "house:random", "--deals", "1"],
    "dos standings, of two games": ["standings"],
}


def timed(python: str, words: list[str], folder: str) -> tuple[float, float]:
    """Seconds of wall time and of CPU time."""
    settings = os.environ | {"DOS_CONFIG": folder}
    started, before = perf_counter(), os.times()
    command = [python, "-P", "-m", "dos_tournaments", *words]
    subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)
    return perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=os.path.abspath, metavar="PYTHON")
    parser.add_argument("--times", type=int, default=9)
    given = parser.parse_args()
    pythons = [sys.executable, given.against] if given.against else [sys.executable]
    runs = defaultdict(list)
    for _ in range(given.times + 1):
        for python in pythons:
            with TemporaryDirectory() as folder:
                for name, words in COMMANDS.items():
                    runs[name, python].append(timed(python, words, folder))
    for name in COMMANDS:
        for place, clock in enumerate(("wall", "CPU")):
            # The first run only warms the machine.
            ours, *theirs = (median(run[place] for run in runs[name, each][1:]) for each in pythons)
            beside = "".join(f"  against {each:.2f} s: {ours / each:.2f} of it" for each in theirs)
            print(f"{name:<28} {clock:<4} {ours:.2f} s{beside}")


if __name__ == "__main__":
    main()
