"""`make demo`: a server and three bots, a ladder, a final and a knock-out, and the site.

scripts/demo.py [FOLDER [EDITION...]]
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import trio

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Settings
from dos_referee.protocol.messages import rules_message
from dos_referee.sandbox.opening import NoSandboxHere, open_sandbox
from dos_sdk import Rules
from dos_sdk.client import Client
from dos_tournaments.cli.host.tournament import follow_to_the_end
from dos_tournaments.cli.standings import print_standings

ROOT = Path(__file__).resolve().parents[1]
BOTS = ["house:random", "house:greedy", str(ROOT / "examples" / "hasty.py")]
SETTINGS = Settings(ladder=True, ladder_precision=150, deals=16, settle=2)


@contextmanager
def server(folder: Path) -> Iterator[str]:
    """Gives the host's invitation."""
    command = [sys.executable, "-m", "dos_tournaments", "serve", "--listen", "127.0.0.1:0"]
    try:
        trio.run(open_sandbox)
    except NoSandboxHere as reason:
        print(f"{reason}\nThe demo's bots are all our own, so it goes on without a sandbox.\n")
        command.append("--no-sandbox")
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(
            [*command, "--data", str(folder / "data")],
            env=os.environ | {"DOS_CONFIG": str(folder)},
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as process,
    ):
        try:
            assert process.stdout
            if not process.stdout.readline():
                sys.exit(f"The server did not start.\n{(folder / 'server.log').read_text()}")
            print(process.stdout.readline().strip())
            yield (folder / "data" / "host-invitation").read_text().strip()
        finally:
            process.terminate()


def play(invitation: str, edition: str) -> None:
    with Client(invitation, competition=f"{edition.title()} edition") as client:
        settings = Settings(rules=rules_message(Rules.of(edition)))
        settings.MergeFrom(SETTINGS)
        client.create_competition(client.competition, settings)
        print()
        for submitted in [client.submit(bot) for bot in BOTS]:
            *_, tried = client.follow_submission(submitted.id)
            if tried.state != SUBMISSION_STATE_PASSED:
                sys.exit(f"{tried.team} failed its trial. {tried.reason}\n{tried.log}")
            print(f"{tried.team} is in.", flush=True)

        print("The ladder is rating them.\n", flush=True)
        wait_until(lambda: len((now := client.ladder()).bots) == len(BOTS) and now.reason)
        print_standings(client.standings(client.ladder().id))

        print("\nThe deadline has come, and the final begins.\n", flush=True)
        client.update_competition(Settings(deadline={"seconds": int(time.time())}), ["deadline"])
        wait_until(lambda: list(client.tournaments()))
        follow_to_the_end(client, 0)
        client.publish_tournament()
        print("The host has now published it. A knock-out follows.\n", flush=True)
        follow_to_the_end(client, client.start_knockout(len(BOTS), deals=32, hold=False).id)


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.2)


def main(folder: Path, editions: Sequence[str]) -> None:
    for earlier in ("data", "site"):
        shutil.rmtree(folder / earlier, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    with server(folder) as invitation:
        for edition in editions:
            play(invitation, edition)
        with Client(invitation) as client:
            print(f"\nOpen {client.download_site(folder / 'site')}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "demo", sys.argv[2:] or ["first", "second"])
