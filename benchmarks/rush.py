"""The minute before a deadline: 200 teams submit while a tournament of them all is running.

    python -m benchmarks.rush

A real `dos serve` with TLS, on loopback. Each team has a connection of its own, submits a new bot
at a random moment, and follows its trial as `dos submit` does. Each also asks for its status every
ten seconds, which includes its place in an earlier tournament of all 200.
"""

import argparse
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import psutil
from sqlalchemy import insert, update
from sqlmodel import select

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Settings
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_RUNNING
from dos_referee.limits import Limits
from dos_referee.rules.deal import Deal
from dos_sdk import connection
from dos_sdk.client import Client, ServerError
from dos_sdk.sources import shelve
from dos_tournaments.folder import open_folder
from dos_tournaments.server import planning
from dos_tournaments.store import competitions, stages, submissions, teams
from dos_tournaments.store.models import Game, Sitting, State, Trial
from tests.support import stored
from tests.support.bots import python_bot
from tests.support.system import serving

RUSH_SECONDS = 60
STATUS_SECONDS = 10
GIVE_UP_SECONDS = 420


def make_up_a_past(data: Path) -> None:
    """Every team has an entry, and they have played a tournament of one deal."""
    rng = Random(0)
    with open_folder(data, playing=True) as folder, folder.database.write() as session:
        bundle = shelve("house:greedy", folder.shelf, Limits()).hash
        competition = competitions.find(session, "")
        for team in teams.all_in(session, competition):
            submissions.add(session, team, bundle, time.time()).state = Trial.PASSED
        proposal = planning.propose(session, competition, workers=2, deals=1)
        tournament = planning.start(session, competition, proposal, final=False)
        deal = Deal.of(stages.stages_of(session, tournament.id)[0].secret, 1)
        played = [stored.game(proposal.plan.rules, deal, luck, None) for luck in range(20)]
        rows = [
            {"tournament_id": tournament.id, "number": number, "sitting": number, "deal": 1}
            | {"winner": game.winner, "forfeited": 0, "forfeits": [], "scores": game.scores}
            | {"comeback": game.comeback, "moves": game.record.moves}
            for number in session.exec(select(Sitting.number))
            for game in [rng.choice(played)]
        ]
        session.execute(insert(Game), rows)
        session.execute(update(Sitting).values(played=True))
        tournament.state, tournament.finished_at = State.FINISHED, time.time()


class Rush:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.over = threading.Event()
        self.uploads: list[float] = []
        self.statuses: list[tuple[float, float]] = []  # When, and how long.
        self.refusals: list[str] = []

    def take_part(self, client: Client, bot: Path, moment: float) -> int:
        time.sleep(moment)
        before = time.monotonic()
        sent = client.submit(bot)
        self.uploads.append(time.monotonic() - before)
        *_, tried = client.follow_submission(sent.id)
        assert tried.state == SUBMISSION_STATE_PASSED, tried
        return sent.id

    def keep_asking(self, client: Client, pause: float) -> None:
        while not self.over.wait(pause):
            pause, before = STATUS_SECONDS, time.monotonic()
            try:
                assert client.status().standing.games
            except ServerError as refusal:
                self.refusals.append(str(refusal))
            self.statuses.append((before - self.started, time.monotonic() - before))


def spread(seconds: list[float]) -> str:
    figures = (median(seconds), quantiles(seconds, n=20)[-1], max(seconds))
    return "{:,}: median {:.0f} ms, 95th percentile {:.0f} ms, slowest {:.0f} ms".format(
        len(seconds), *(1000 * each for each in figures)
    )


def with_children(process: psutil.Process) -> int:
    total = 0
    for each in (process, *process.children()):
        with suppress(psutil.Error):
            total += each.memory_info().rss
    return total


def measure(count: int) -> bool:
    with serving("data", "--tls") as first, Client(first.invitation) as host:
        host.create_competition("Rush", Settings(deals=10))
        invited = host.add_teams(f"Team {number}" for number in range(count))
    make_up_a_past(Path("data"))
    bots = [python_bot(f"# The bot of team {number}.") for number in range(count)]

    with (
        Path("log").open("w") as log,
        serving("data", "--tls", listen=first.address, stderr=log) as server,
        Client(first.invitation) as host,
        ThreadPoolExecutor(2 * count) as threads,
    ):
        host.start_tournament()
        clients = [Client(each.invitation) for each in invited]
        process, rng, rush = psutil.Process(server.pid), Random(0), Rush()
        asking = [
            threads.submit(rush.keep_asking, client, rng.uniform(0, STATUS_SECONDS))
            for client in clients
        ]
        sending = [
            threads.submit(rush.take_part, client, bot, rng.uniform(0, RUSH_SECONDS))
            for client, bot in zip(clients, bots, strict=True)
        ]
        together = 0
        try:
            while not all(each.done() for each in sending):
                assert time.monotonic() - rush.started < GIVE_UP_SECONDS, "The server is stuck."
                together = max(together, with_children(process))
                time.sleep(0.5)
        except BaseException:
            connection.PATIENCE_SECONDS = 0
            server.kill()
            raise
        finally:
            rush.over.set()
        took = time.monotonic() - rush.started
        for each in asking:
            each.result()
        entries = [next(client.submissions()) for client in clients]
        kept = sum(e.is_entry and e.id == s.result() for e, s in zip(entries, sending, strict=True))
        running = next(host.tournaments())
        assert running.state == TOURNAMENT_STATE_RUNNING
        status = Path(f"/proc/{server.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024

    print(f"{kept} of {count} submissions became entries. The last trial ended after {took:.0f} s.")
    print(f"The tournament played {running.games_played:,} games meanwhile.")
    print(f"Uploads, {spread(rush.uploads)}")
    in_the_minute = [took for at, took in rush.statuses if at < RUSH_SECONDS]
    print(f"Status calls in the minute, {spread(in_the_minute)}")
    print(f"All status calls, {spread([t for _, t in rush.statuses])}; {len(rush.refusals)} failed")
    print(f"The server's peak: {peak / 1e6:.0f} MB; with workers and site: {together / 1e6:.0f} MB")
    return kept == count and not rush.refusals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=200)
    count = parser.parse_args().teams
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ["DOS_CONFIG"] = folder
        sys.exit(not measure(count))


if __name__ == "__main__":
    main()
