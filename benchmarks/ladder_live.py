"""From an upload to a rating, with real bots in the sandbox and a real server on two cores.

    python -m benchmarks.ladder_live

Each bot plays as house:greedy does, except for a share of random moves.
"""

import argparse
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, chdir
from itertools import count
from tempfile import TemporaryDirectory

from benchmarks.rush import APART
from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Settings
from dos_proto.v1.standings_pb2 import Standing
from dos_sdk.client import Client
from tests.support.bots import python_bot
from tests.support.system import ROOT, serving, until

GREEDY = (ROOT / "sdk/dos_sdk/house/greedy.py").read_text().partition("def worth")
UPLOADS = count()


def upload(team: Client, carelessness: float) -> int:
    """Gives the version, once it has passed."""
    choose = f"""\
        if luck.random() < {carelessness}:
            return luck.choice(view.legal)
        return max(view.legal, key=lambda move: worth(move, view))
    """
    preamble = f"import random\nluck = random.Random()  # {next(UPLOADS)}\n{''.join(GREEDY[1:])}"
    *_, tried = team.follow_submission(team.submit(python_bot(choose, preamble)).id)
    assert tried.state == SUBMISSION_STATE_PASSED, tried
    return tried.version


def line_once(team: Client, condition: Callable[[Standing], bool]) -> Standing:
    while not condition(line := team.status().ladder_standing):
        time.sleep(0.2)
    return line


def margin_of(line: Standing) -> float:
    return max(line.high - line.elo, line.elo - line.low)


def first_rating(team: Client, when: str) -> float:
    """Gives the moment at which the upload began."""
    began, version, passed = time.monotonic(), upload(team, 0.03), time.monotonic()
    line_once(team, lambda line: line.version == version and line.group > 0)
    rated = time.monotonic()
    print(f"{when}: passed after {passed - began:.1f} s, rated after {rated - began:.1f} s")
    return began


def measure(host: Client, teams: list[Client], uploads: int, margin: int) -> None:
    """Times `uploads` versions on a busy ladder, and as many on one at rest."""
    for place, team in enumerate(teams):
        upload(team, 0.06 * place / len(teams))
    host.update_competition(
        Settings(ladder=True, ladder_precision=5), ["ladder", "ladder_precision"]
    )
    line_once(teams[-1], lambda line: line.group > 0)
    for team in teams[:uploads]:
        first_rating(team, "While the ladder is busy")
    precision = round(0.9 * margin)  # So that it does not rest just short of the margin.
    host.update_competition(Settings(ladder_precision=precision), ["ladder_precision"])
    for team in teams[uploads : 2 * uploads]:
        until(lambda: "It rests" in host.ladder().reason, 600)
        began = first_rating(team, "From rest")
        line = line_once(team, lambda line: margin_of(line) <= margin)
        took = time.monotonic() - began
        print(f"  At ±{margin} after {took:.0f} s and {line.games} games.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=8, help="At least twice the uploads.")
    parser.add_argument("--uploads", type=int, default=3, help="Timed ones, of each kind.")
    parser.add_argument("--margin", type=int, default=50, help="The ± Elo to wait for.")
    given = parser.parse_args()
    with TemporaryDirectory() as folder, chdir(folder), ExitStack() as stack:
        os.environ["DOS_CONFIG"] = folder
        server = stack.enter_context(serving("data", "--workers", "2", **APART))
        host = stack.enter_context(Client(server.invitation))
        host.create_competition("Live", Settings(ladder=False))
        invited = host.add_teams(f"Team {number}" for number in range(given.teams))
        teams = [stack.enter_context(Client(each.invitation)) for each in invited]
        measure(host, teams, given.uploads, given.margin)


if __name__ == "__main__":
    main()
