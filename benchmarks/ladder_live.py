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

PRECISION = 45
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
    *_, tried = team.follow_submission(team.submit(python_bot(choose, preamble, tables=32)).id)
    assert tried.state == SUBMISSION_STATE_PASSED, tried
    return tried.version


def line_once(team: Client, condition: Callable[[Standing], bool]) -> Standing:
    while not condition(line := team.status().ladder_standing):
        time.sleep(0.2)
    return line


def first_rating(team: Client, when: str) -> float:
    """Gives the moment at which the upload began."""
    began, version, passed = time.monotonic(), upload(team, 0.03), time.monotonic()
    line_once(team, lambda line: line.version == version and line.group > 0)
    rated = time.monotonic()
    print(f"{when}: passed after {passed - began:.1f} s, rated after {rated - began:.1f} s")
    return began


def measure(host: Client, teams: list[Client]) -> None:
    for place, team in enumerate(teams):
        upload(team, 0.06 * place / len(teams))
    host.update_competition(
        Settings(ladder=True, ladder_precision=5), ["ladder", "ladder_precision"]
    )
    line_once(teams[-1], lambda line: line.group > 0)
    for team in teams[:3]:
        first_rating(team, "While the ladder is busy")
    host.update_competition(Settings(ladder_precision=PRECISION), ["ladder_precision"])
    for team in teams[3:6]:
        until(lambda: "It rests" in host.ladder().reason, 600)
        began = first_rating(team, "From rest")
        line = line_once(team, lambda line: max(line.high - line.elo, line.elo - line.low) <= 50)
        print(
            f"  At ±50 after {time.monotonic() - began:.0f} s and {line.games} games.", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=8)
    given = parser.parse_args()
    with TemporaryDirectory() as folder, chdir(folder), ExitStack() as stack:
        os.environ["DOS_CONFIG"] = folder
        server = stack.enter_context(serving("data", "--workers", "2", **APART))
        host = stack.enter_context(Client(server.invitation))
        host.create_competition("Live", Settings())
        invited = host.add_teams(f"Team {number}" for number in range(given.teams))
        measure(host, [stack.enter_context(Client(each.invitation)) for each in invited])


if __name__ == "__main__":
    main()
