"""The minute before a deadline: 200 teams submit while a ladder of them all is playing.

    python -m benchmarks.rush [--postgresql]

A real `dos serve` with TLS, on loopback. Each team has a connection of its own, submits a new bot
at a random moment, and follows its trial as `dos submit` does. Each also asks for its status every
ten seconds, which includes its place in an earlier tournament of all 200.
"""

import argparse
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir, suppress
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from sqlalchemy import insert, update
from sqlmodel import select

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Settings
from dos_referee.limits import Limits
from dos_referee.rules.deal import Deal
from dos_sdk import connection
from dos_sdk.client import Client, ServerError
from dos_sdk.sources import store_bot
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting import planning
from dos_tournaments.store import competitions, stages, submissions, teams
from dos_tournaments.store.models import Game, Sitting, State, Trial
from tests.support import stored
from tests.support.bots import python_bot
from tests.support.postgresql import running_postgresql
from tests.support.system import serving, until

STATUS_CALLS = 6  # Of each team, while the uploads come in.
GIVE_UP_SECONDS = 900
APART = {"start_new_session": True}  # Or Linux gives the server and all the teams one share of CPU.


def make_up_a_past(data: Path) -> None:
    """Every team has an entry, and they have played a tournament of one deal."""
    rng = Random(0)
    with open_folder(data, playing=True) as folder, folder.database.write() as session:
        bundle = store_bot("house:greedy", folder.bundle_store, Limits()).hash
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


def take_part(client: Client, bot: Path, moment: float) -> tuple[int, float]:
    """The submission, and how long its upload took."""
    time.sleep(moment)
    before = time.monotonic()
    sent = client.submit(bot)
    took = time.monotonic() - before
    *_, tried = client.follow_submission(sent.id)
    assert tried.state == SUBMISSION_STATE_PASSED, tried
    return sent.id, took


def keep_asking(invitations: list[str], interval: float, parent: Connection) -> None:
    """In a process of its own, or waiting for the uploading threads would count as a delay."""
    os.setsid()
    connection.BUSY_SECONDS = 0  # So that each refusal shows.
    over, calls, refusals = threading.Event(), [], []

    def ask(place: int, client: Client) -> None:
        pause = interval * place / len(clients)
        while not over.wait(pause):
            pause, before = interval, time.monotonic()
            try:
                assert client.status().standing.games
            except ServerError as error:
                refusals.append(str(error))
            else:
                calls.append((before, time.monotonic() - before))

    clients = list(map(Client, invitations))
    with ThreadPoolExecutor(len(clients)) as threads:
        parent.send("ready")
        asking = threads.map(ask, range(len(clients)), clients)
        parent.poll(None)
        over.set()
        list(asking)
    parent.send((calls, refusals))


def spread(seconds: list[float]) -> str:
    figures = np.quantile(seconds, [0.5, 0.95, 1])
    return "{:,}: median {:.0f} ms, 95th percentile {:.0f} ms, slowest {:.0f} ms".format(
        len(seconds), *(1000 * each for each in figures)
    )


def with_children(process: psutil.Process) -> int:
    total = 0
    for each in (process, *process.children()):
        with suppress(psutil.Error):
            total += each.memory_info().rss
    return total


def has_rated_some(host: Client) -> bool:
    with suppress(ServerError):  # The ladder has not begun.
        return host.ladder().games_played > 0
    return False


def rated_anew(host: Client) -> int:
    lines = host.standings(host.ladder().id).standings
    return sum(line.version == 2 and line.games > 0 for line in lines)


def measure(count: int, seconds: float, *store: str) -> bool:
    with serving("data", "--tls", *store) as first, Client(first.invitation) as host:
        host.create_competition("Rush", Settings(deals=10, ladder=False))
        invited = host.add_teams(f"Team {number}" for number in range(count))
    make_up_a_past(Path("data"))
    bots = [python_bot(f"# The bot of team {number}.") for number in range(count)]

    with (
        Path("log").open("w") as log,
        serving("data", "--tls", listen=first.address, stderr=log, **APART) as server,
        Client(first.invitation) as host,
        ThreadPoolExecutor(count) as threads,
    ):
        host.download_site("site")  # It waits until the site is written.
        host.update_competition(Settings(ladder=True), ["ladder"])
        until(lambda: has_rated_some(host), 300)
        clients = [Client(each.invitation) for each in invited]
        before = time.monotonic()
        clients[0].status()
        print(f"The first status call rates the standings, in {time.monotonic() - before:.1f} s.")
        asker, its_end = Pipe()
        invitations = [each.invitation for each in invited]
        get_context("spawn").Process(
            target=keep_asking, args=(invitations, seconds / STATUS_CALLS, its_end), daemon=True
        ).start()
        its_end.close()
        asker.recv()
        process, rng, started = psutil.Process(server.pid), Random(0), time.monotonic()
        cpu_before = sum(process.cpu_times()[:2])
        sending = [
            threads.submit(take_part, client, bot, rng.uniform(0, seconds))
            for client, bot in zip(clients, bots, strict=True)
        ]
        together = 0
        while not all(each.done() for each in sending):
            if time.monotonic() - started > GIVE_UP_SECONDS:
                connection.PATIENCE_SECONDS = 0
                server.kill()
                sys.exit("The server is stuck.")
            together = max(together, with_children(process))
            time.sleep(1)
        took, cpu = time.monotonic() - started, sum(process.cpu_times()[:2]) - cpu_before
        asker.send("over")
        statuses, refusals = asker.recv()
        sent, uploads = zip(*(each.result() for each in sending), strict=True)
        entries = [next(client.submissions()) for client in clients]
        kept = sum(
            entry.is_entry and entry.id == key for entry, key in zip(entries, sent, strict=True)
        )
        print(f"{kept} of {count} submissions became entries.", end=" ")
        print(f"The last trial ended after {took:.0f} s. The server used {cpu:.1f} s of CPU.")
        print(f"Uploads, {spread(list(uploads))}")
        in_the_rush = [took for at, took in statuses if at - started < seconds]
        print(f"Status calls in the rush, {spread(in_the_rush)}")
        print(f"All status calls, {spread([t for _, t in statuses])}")
        print(f"Status calls refused: {len(refusals)}", *set(refusals), flush=True)
        while rated_anew(host) < count and time.monotonic() - started < 2 * GIVE_UP_SECONDS:
            time.sleep(2)
        print(f"{rated_anew(host)} were rated after {time.monotonic() - started:.0f} s.")
        running = host.ladder()
        status = Path(f"/proc/{server.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024

    print(f"{running.games_played:,} games were played meanwhile.")
    print(f"The server's peak: {peak / 1e6:.0f} MB; with workers and site: {together / 1e6:.0f} MB")
    return kept == count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=60, help="In which all teams upload.")
    parser.add_argument("--postgresql", action="store_true", help="In place of SQLite.")
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Or the server would be left behind.
    with TemporaryDirectory() as folder, chdir(folder), ExitStack() as stack:
        os.environ["DOS_CONFIG"], store = folder, []
        if given.postgresql:
            store = ["--database", stack.enter_context(running_postgresql()).new_database()]
        sys.exit(not measure(given.teams, given.seconds, *store))


if __name__ == "__main__":
    main()
