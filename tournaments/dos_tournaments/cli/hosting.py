"""The host's commands."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dos_referee.rules.settings import Rules
from dos_tournaments.cli import options

if TYPE_CHECKING:
    from dos_sdk.client import Client


@click.command(epilog="Example: dos serve --data arena")
@options.data
@click.option("--listen", default="127.0.0.1:7433", show_default=True, metavar="HOST:PORT")
@options.workers
@options.no_sandbox
@click.option("--new-host-token", is_flag=True, help="Replace the host's token, and print it.")
def serve(
    data: Path | None, listen: str, workers: int | None, no_sandbox: bool, new_host_token: bool
) -> None:
    """Run the server.

    The first start prints the host's invitation, and joins with it if you have joined no other.
    """
    from dos_sdk.invitation import Invitation
    from dos_tournaments.cli.interrupts import run_until_interrupted
    from dos_tournaments.cli.launchers import hosts_launcher
    from dos_tournaments.cli.login import login_file, save_login
    from dos_tournaments.folder import open_folder
    from dos_tournaments.server import serve as server
    from dos_tournaments.server.tokens import make_host_token
    from dos_tournaments.workers.interface import core_count

    def announce(address: str) -> None:
        if token := make_host_token(folder.database, replace=new_host_token):
            invitation = Invitation(address, token)
            print(f"The host's invitation, shown only once: {invitation}")
            if not login_file().exists():
                save_login(invitation)
        print(f"Listening on {address}", flush=True)

    async def start() -> None:
        launcher = await hosts_launcher(no_sandbox, [folder.path])
        await server.serve(folder, launcher, listen, workers or core_count(), announce)

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("dos_tournaments").setLevel(logging.INFO)
    with open_folder(data or options.DEFAULT_DATA, playing=True) as folder:
        run_until_interrupted(start)


@click.group(epilog="Example: dos competition create Spring --edition second")
def competition() -> None:
    """Open and manage competitions."""


@competition.command(epilog="Example: dos competition create Spring --edition second --deals 500")
@click.argument("name")
@options.rules()
@options.count("--deals", "For each pairing, in each tournament.")
@options.server
def create(
    name: str, rules: Rules, deals: int | None, server: str | None, competition: str
) -> None:
    """Open a competition."""
    from dos_proto.v1.competition_pb2 import Settings
    from dos_referee.protocol.messages import rules_message
    from dos_tournaments.cli.login import connect

    with connect(server, competition) as client:
        created = client.create_competition(
            name, Settings(rules=rules_message(rules), deals=deals or 0)
        )
    print(f"Opened {created.name}: {rules}.")


@click.group(epilog="Example: dos tournament start")
def tournament() -> None:
    """Start and follow a competition's tournaments."""


@tournament.command(epilog="Example: dos tournament start --deals 500")
@options.count("--deals", "For each pairing.  [default: the competition's]")
@options.seed
@options.server
@options.as_json
def start(
    deals: int | None, seed: str | None, server: str | None, competition: str, as_json: bool
) -> None:
    """Start a tournament, follow it, and print the standings."""
    from dos_tournaments.cli.login import connect

    with connect(server, competition) as client:
        follow(client, client.start_tournament(deals or 0, seed or "").id, as_json)


def follow(client: "Client", tournament_id: int, as_json: bool = False) -> None:
    from dos_referee.errors import HostFault
    from dos_tournaments.cli import output

    updates = client.follow_tournament(tournament_id)
    latest = next(updates)
    with output.progress_bar(latest.games, latest.games_played) as advance:
        for update in updates:
            advance(update.games_played - latest.games_played)
            latest = update
    if latest.reason:
        raise HostFault(f"Tournament {latest.id} has stopped. {latest.reason}")
    output.print_standings(client.standings(latest.id), as_json)


COMMANDS = [serve, competition, tournament]
