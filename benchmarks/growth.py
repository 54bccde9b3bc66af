"""What a tournament of 100 bots costs at a million games, and at a tenth of that.

    python -m benchmarks.growth
    python -m benchmarks.growth --edition second --deals 10

House bots play a few real sittings on the tournament's own deals, and their games and seat
reports stand for those of every pairing. Each measurement is a process of its own. Linux only.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

DOS = [sys.executable, "-m", "dos_tournaments"]
SEATINGS = [("greedy", "eager"), ("eager", "greedy"), ("greedy", "greedy"), ("eager", "eager")]
MB = 1e6


# These two run in processes of their own, and import for themselves: Linux counts a parent's
# memory in the peak of its child.
def schedule(data: Path, edition: str, bots: int, deals: int) -> None:
    from dos_referee.limits import Limits
    from dos_referee.rules.settings import Rules
    from dos_tournaments.folder import open_folder
    from dos_tournaments.kinds import round_robin
    from dos_tournaments.scheduling.plan import Entrant, Plan

    entrants = tuple(Entrant(bot_name(n), str(n)) for n in range(bots))
    with open_folder(data, playing=True) as folder, folder.database.write() as session:
        round_robin.create(session, Plan(entrants, Rules.of(edition), Limits(), deals))


def fill(data: Path, bots: int) -> None:
    from dataclasses import replace

    import trio

    from dos_referee.sandbox.plain import NoSandbox
    from dos_sdk.sources import store_bot
    from dos_tournaments.folder import open_folder
    from dos_tournaments.play import lifecycle
    from dos_tournaments.store import sittings
    from dos_tournaments.store.models import State

    def really_play(sitting, seating):
        house = [
            store_bot(f"house:{bot}", folder.bundle_store, sitting.limits).hash for bot in seating
        ]
        return trio.run(
            replace(sitting, bundles=tuple(house)).run, folder.bundle_store, NoSandbox()
        )

    rng, played = Random(0), {}
    with open_folder(data, playing=True) as folder:
        for number, sitting in sittings.unplayed_sittings(folder.database, 1):
            block = sitting.deals[0].key
            if block not in played:
                played[block] = [really_play(sitting, seating) for seating in SEATINGS]
            # The first entries win more often, so that there are ratings to find.
            strength = [10 ** (-2 * int(bundle) / bots) for bundle in sitting.bundles]
            games = [
                rng.choices(versions, [strength[game.winner or 0] for game in versions])[0]
                for versions in zip(*(result.games for result in played[block]), strict=True)
            ]
            result = replace(rng.choice(played[block]), games=games)
            sittings.save_sitting(folder.database, 1, number, result)
        lifecycle.stop_running(folder.database, 1, State.FINISHED)


def bot_name(number: int) -> str:
    return f"Team number {number:03}"


def run(what: str, *command: object) -> None:
    """Runs a command, and prints what it cost. Its CPU time includes its children's."""
    started, words = time.perf_counter(), list(map(str, command))
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=log) as process,
    ):
        _, ended, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ended)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{log.read()}{what} ended with status {process.returncode}.")
    wall, cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
    peak = used.ru_maxrss * 1024 / MB
    print(f"{what:32}{wall:7.1f} s wall{cpu:7.1f} s CPU{peak:6.0f} MB", flush=True)


def run_apart(what: str, function: Callable[..., None], *arguments: object) -> None:
    here = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})"
    call = f"from pathlib import *; import growth; growth.{function.__name__}{arguments!r}"
    run(what, sys.executable, "-c", f"{here}; {call}")


def measure_site(data: Path, site: Path) -> None:
    run("dos site", *DOS, "site", "--data", data, "--out", site)
    sizes = {path: path.stat().st_size for path in site.rglob("*") if path.is_file()}
    audit = sum(size for path, size in sizes.items() if path.parent.name == "audit")
    pieces = [size for path, size in sizes.items() if "games" in path.relative_to(site).parts]
    print(f"  {(sum(sizes.values()) - audit) / MB:.0f} MB, and {audit / MB:.0f} MB of audit files")
    print(f"  {sum(pieces) / MB:.0f} MB of games for the viewer, at most {max(pieces):,} B a file")


def measure(data: Path, edition: str, bots: int, deals: int) -> None:
    games = bots * (bots - 1) * deals
    print(f"\n{edition.title()} edition, {bots} bots, {deals} deals, {games:,} games", flush=True)
    run_apart("Creating the schedule", schedule, data, edition, bots, deals)
    run_apart("Filling the store", fill, data, bots)
    stored = sum(path.stat().st_size for path in data.glob("arena.sqlite*"))
    print(f"  {stored / games:.0f} B a game in the store", flush=True)
    run("dos standings", *DOS, "standings", "--data", data)
    shutil.rmtree(data / "standings", ignore_errors=True)  # So that the site rates anew.
    measure_site(data, data / "site")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edition", default="first")
    parser.add_argument("--bots", type=int, default=100)
    parser.add_argument("--deals", type=int, nargs="+", default=[10, 102])
    given = parser.parse_args()
    for deals in given.deals:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["DOS_CONFIG"] = scratch  # Apart from the reader's own login.
            measure(Path(scratch, "data"), given.edition, given.bots, deals)


if __name__ == "__main__":
    main()
