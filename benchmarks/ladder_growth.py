"""What a ladder of 500 teams, 20,000 versions and 5 million games costs. Linux only.

    python -m benchmarks.ladder_growth [--keep FOLDER]

The past is made up and written straight into a real store. Its tallies follow known strengths, and
its games and logs are copies of one. Then a real server plays on, with house:greedy as every entry.
"""

import argparse
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import islice
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import compress

import numpy as np
import psutil
from sqlalchemy import insert, text, update
from sqlmodel import Session, col

from benchmarks.rush import APART, spread, with_children
from dos_proto.v1.competition_pb2 import Settings
from dos_referee.limits import Limits
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_sdk.client import Client
from dos_sdk.sources import store_bot
from dos_tournaments.folder import DataFolder, open_folder
from dos_tournaments.hosting.ladders import keep_in_step
from dos_tournaments.hosting.lost_files import look_for_losses
from dos_tournaments.hosting.unused_files import UnusedFiles
from dos_tournaments.play.expiry import expire
from dos_tournaments.play.ladder_entrants import read_entrants
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.results import Results
from dos_tournaments.scheduling.matchmaker import Matchmaker
from dos_tournaments.store import ladders, stages, tournaments
from dos_tournaments.store.models import (
    Entry,
    SeatReport,
    Sitting,
    Stage,
    Submission,
    Tournament,
    Trial,
)
from tests.support import stored
from tests.support.bots import python_bot
from tests.support.system import serving

DEALS = (8, 16, 32, 69)  # Of each version's batches: 250 games in all.
KEEP_SECONDS = 3 * 24 * 3600  # The `keep_for` of the competition.
LOG = compress(b"A line that the bot printed.\n")
LADDER = 1
MB = 1e6
_COPY_GAMES = text("""
    WITH RECURSIVE offsets(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM offsets WHERE n < 99)
    INSERT INTO game (tournament_id, number, sitting, deal, winner, forfeited, comeback, scores,
                      forfeits, moves)
    SELECT tournament_id, first_game + n, number, first_deal + n, 0, 0, 0, '[200, 120]', '[]',
           :moves
    FROM sitting CROSS JOIN offsets WHERE tournament_id = 1 AND number > :after AND n < deals
""")


@dataclass(frozen=True)
class Size:
    teams: int
    rounds: int  # In each, every team uploads a version.

    @property
    def round_seconds(self) -> float:
        """So long that the rounds all but fill the time for which games are kept."""
        return KEEP_SECONDS / (self.rounds + 1)


class Past:
    def __init__(self, folder: DataFolder, size: Size, start: float) -> None:
        self.folder, self.random = folder, np.random.default_rng(0)
        self.teams, self.start, self.round_seconds = size.teams, start, size.round_seconds
        self.elo = self.random.normal(0, 150, self.teams)
        self.moves = stored.game(Rules.of(), Deal.of(b"", 1), 0, None).record.moves

    def add_round(self, number: int, bundle: str = "") -> float:
        """Gives its time. With no `bundle`, each version has one of its own."""
        moment = self.start + number * self.round_seconds
        with self.folder.database.write() as session:
            first = self._add_versions(session, bundle, moment)
            self._add_batches(session, first, moment)
        return moment

    def _add_versions(self, session: Session, bundle: str, moment: float) -> int:
        first = stages.entry_count(session, LADDER)
        sent, entered = [], []
        for team, entry in enumerate(range(first, first + self.teams)):
            shared = {"bundle": bundle or hashlib.sha256(b"%d" % entry).hexdigest()}
            shared |= {"version": ceil(first / self.teams) + 1}
            self.folder.bundle_store.zip_of(shared["bundle"]).touch()
            sent.append(
                shared
                | {"id": entry + 1, "team_id": team + 1, "state": Trial.PASSED, "choice": entry}
                | {"uploaded_at": moment, "chosen_at": moment, "reason": "", "log": ""}
                | {"startup_seconds": 0.1, "game_seconds": 0.01}
            )
            entered.append(
                shared
                | {"tournament_id": LADDER, "number": entry, "name": f"Team {team}"}
                | {"submission_id": entry + 1, "disqualified": False, "current": True}
            )
        session.execute(update(Entry).where(col(Entry.current)).values(current=False))
        session.execute(insert(Submission), sent)
        session.execute(insert(Entry), entered)
        return first

    def _lineups(self, first: int) -> Iterator[tuple[list[int], int, float]]:
        """Each with its deals and the first bot's chance. Teams upload in turn."""
        for team in range(self.teams):
            self.elo[team] += self.random.normal(5, 30)
            nearest = np.argsort(abs(self.elo - self.elo[team]))[1 : self.teams // 3]
            for deals, other in zip(DEALS, self.random.choice(nearest, len(DEALS)), strict=True):
                opponent = first + other - (self.teams if first and other > team else 0)
                chance = 1 / (1 + 10 ** ((self.elo[team] - self.elo[other]) / 400))
                lineup = [first + team, int(opponent)]
                yield sorted(lineup), deals, 1 - chance if lineup[0] < lineup[1] else chance

    def _add_batches(self, session: Session, first: int, moment: float) -> None:
        last = stages.last_stage(session, LADDER)
        stage, deal = (last.number, last.first_deal + last.deals) if last else (0, 1)
        sitting, game = before = stages.last_numbers(session, LADDER)
        rows: dict[type, list[dict]] = {Stage: [], Sitting: [], SeatReport: []}
        tallies, in_ladder = [], {"tournament_id": LADDER}
        for lineup, deals, chance in self._lineups(first):
            stage += 1
            span = in_ladder | {"first_deal": deal, "deals": deals}
            ended = {"secret": self.random.bytes(32), "ended_at": moment, "abandoned": False}
            rows[Stage].append(span | ended | {"number": stage})
            for seats in (lineup, lineup[::-1]):
                sitting += 1
                place = {"number": sitting, "stage": stage, "first_game": game + 1}
                rows[Sitting].append(span | place | {"seats": seats, "played": True})
                rows[SeatReport] += [
                    in_ladder
                    | {"sitting": sitting, "entry": entry, "decisions": 230 * deals, "log": LOG}
                    | {"seconds": 0.01 * deals, "peak_memory_kib": 20_000, "style": stored.STYLE}
                    for entry in seats
                ]
                game += deals
            deal += deals
            firsts = self.random.binomial(2, chance, deals)
            wins = np.array([firsts, 2 - firsts])
            tallies.append([stage, deals, *lineup, 0, 0, *wins.sum(axis=1), *(wins @ wins.T).flat])
        for table, its in rows.items():
            session.connection().execute(insert(table), its)
        session.execute(_COPY_GAMES, {"moves": self.moves, "after": before[0]})
        ladders.add_tallies(
            session, session.get_one(Tournament, LADDER), Tallies(2, np.array(tallies))
        )


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{what:44}{wall:8.3f} s wall{cpu:8.3f} s CPU here", flush=True)


def fill(size: Size) -> None:
    with serving("data") as server, Client(server.invitation) as host:
        settings = Settings(submissions_per_day=100, keep_for={"seconds": KEEP_SECONDS})
        host.create_competition("Big", settings)
        invited = host.add_teams(f"Team {number}" for number in range(size.teams))
    Path("invitations").write_text("\n".join([server.address, *(i.invitation for i in invited)]))
    with open_folder(Path("data"), playing=True) as folder, timed("Making up the past"):
        keep_in_step(folder.database)
        greedy = store_bot("house:greedy", folder.bundle_store, Limits())
        past = Past(folder, size, time.time() - size.rounds * size.round_seconds)
        for number in range(size.rounds):
            past.add_round(number, greedy.hash if number >= size.rounds - 3 else "")


def measure_chores(folder: DataFolder) -> None:
    database = folder.database
    print(f"{Results(database).standings(LADDER).tournament.games:,} games")
    for _ in range(3):
        with database.write() as session:
            tournaments.mark_changed(session.get_one(Tournament, LADDER))
        with timed("Renewing the standings"):
            Results(database).standings(LADDER)
    with timed("Reading the entrants"), Results(database).snapshot() as snapshot:
        entrants = read_entrants(snapshot.session, snapshot.view(LADDER))
    matchmaker = Matchmaker(2)
    with timed("Telling the matchmaker"):
        matchmaker.update(entrants.players, entrants.precision, [], entrants.covariance)
    with timed("Choosing up to 100 batches"):
        for now in range(100):
            if batch := matchmaker.next_batch(now):  # A small ladder needs fewer.
                matchmaker.begin(batch, now)
    with timed("Following the teams' entries"):
        keep_in_step(database)
    with timed("The cleanup of each minute"):
        list(expire(database, time.time()))
        UnusedFiles(folder).remove(time.time())
        look_for_losses(folder)


def measure_calls(team: Client) -> None:
    own_game = next(team.games(LADDER, "Team 7")).id
    calls: dict[str, Callable[[], object]] = {
        "Standings": lambda: team.standings(LADDER),
        "The team's versions": lambda: list(team.submissions()),
        "The first 100 games": lambda: list(islice(team.games(LADDER), 100)),
        "The team's first 100 games": lambda: list(islice(team.games(LADDER, "Team 7"), 100)),
        "The team's forfeits": lambda: list(team.games(LADDER, "Team 7", forfeits_only=True)),
        "All forfeits": lambda: list(team.games(LADDER, forfeits_only=True)),
        "The team's first log": lambda: next(team.logs("", LADDER)),
        "The logs of one game": lambda: list(team.logs("", LADDER, own_game)),
    }
    for what, call in calls.items():
        with timed(what):
            call()


def measure_server(seconds: float) -> None:
    address, *invitations = Path("invitations").read_text().split()
    with (
        Path("log").open("w") as log,
        serving("data", listen=address, stderr=log, **APART) as server,
        Client(invitations[7]) as team,
        ThreadPoolExecutor(1) as threads,
    ):
        before, process = team.status().ladder.games, psutil.Process(server.pid)

        def first_rating() -> float:
            *_, tried = team.follow_submission(team.submit(python_bot(f"# {time.time()}")).id)
            passed = time.monotonic()
            while (
                line := team.status().ladder_standing
            ).version != tried.version or not line.games:
                time.sleep(0.5)
            return time.monotonic() - passed

        waiting, calls, together = threads.submit(first_rating), [], 0
        end = time.monotonic() + seconds
        while (asked := time.monotonic()) < end:
            played = team.status().ladder.games - before
            calls.append(time.monotonic() - asked)
            together = max(together, with_children(process))
            time.sleep(0.2)
        print(f"It played {played:,} games. A first rating took {waiting.result():.1f} s.")
        print(f"Status calls, {spread(calls)}")
        measure_calls(team)
        status = Path(f"/proc/{server.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024
    print(f"The server's peak: {peak / MB:.0f} MB; with workers and site: {together / MB:.0f} MB")


def measure_disk(folder: DataFolder, size: Size) -> None:
    """The ladder goes on as before, and now its oldest games expire."""
    past = Past(folder, size, time.time())
    for number in range(5):
        with timed("  Adding a round, and expiry") if number == 4 else nullcontext():
            list(expire(folder.database, past.add_round(number)))
        if number % 2 == 0:
            used = (folder.path / "arena.sqlite").stat().st_size
            print(f"The database after {number + 1} more rounds: {used / MB:,.1f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="Fill this folder, or use it again.")
    parser.add_argument("--only", choices=["chores", "server", "disk"])
    parser.add_argument("--teams", type=int, default=500, help="At least 8.")
    parser.add_argument("--rounds", type=int, default=40, help="The versions of each team.")
    parser.add_argument("--seconds", type=float, default=60, help="For which the server plays.")
    given = parser.parse_args()
    size = Size(given.teams, given.rounds)
    with TemporaryDirectory() as scratch, chdir(given.keep or scratch):
        os.environ["DOS_CONFIG"] = scratch
        if not Path("invitations").exists():
            fill(size)
        if given.only in (None, "chores"):
            with open_folder(Path("data"), playing=True) as folder:
                measure_chores(folder)
        if given.only in (None, "server"):
            measure_server(given.seconds)
        if given.only in (None, "disk"):
            with open_folder(Path("data"), playing=True) as folder:
                measure_disk(folder, size)


if __name__ == "__main__":
    main()
