"""dos tournament."""

from typing import Any

import click

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED, TOURNAMENT_STATE_RUNNING, Tournament
from dos_referee.errors import UserError
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.host.awaiting import wait_for_start
from dos_tournaments.cli.host.publish import publish
from dos_tournaments.cli.output import note, print_list, progress_bar, report
from dos_tournaments.cli.sources import Source, id_of, open_source, with_client
from dos_tournaments.cli.standings import print_standings
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.results import state_of
from dos_tournaments.wording.times import duration

_detach = click.option("--detach", is_flag=True, help="Do not wait for it.")


@click.group(epilog="Example: dos tournament start")
def tournament() -> None:
    """Start, steer and follow a competition's tournaments."""


@tournament.command(epilog="Example: dos tournament start --knockout 8")
@options.count("--deals", "For each pairing, or at most for a match.  [default: the competition's]")
@options.seed
@click.option("--final", is_flag=True, help="Play the final again, after the deadline.")
@options.count("--knockout", "Play a knock-out of the best N teams.")
@options.which_tournament(
    "The one that seeds the knock-out. Alone, it plays a cancelled milestone again."
    "  [default: the final, or else the ladder]"
)
@click.option("--ladder", is_flag=True, help="Seed the knock-out from the ladder.")
@options.division("Only its teams play the knock-out.")
@click.option(
    "--hold/--no-hold",
    default=None,
    help="Whether only you see the knock-out, until you publish it.  [default: as the final]",
)
@click.option("--dry-run", is_flag=True, help="Only say how long it would be.")
@_detach
@with_client
def start(
    client: Client,
    deals: int | None,
    seed: str | None,
    final: bool,
    knockout: int | None,
    tournament: options.Which,
    ladder: bool,
    division: str,
    hold: bool | None,
    dry_run: bool,
    detach: bool,
    as_json: bool,
) -> None:
    """Start a tournament, follow it, and print the standings. Ctrl-C stops only the following."""
    if knockout:
        if final or (ladder and tournament):
            raise UserError(
                "Seed the knock-out by either --tournament or --ladder, with no --final."
            )
        seeds = client.ladder().id if ladder else id_of(client, tournament)
        started = client.start_knockout(
            knockout,
            seeds,
            division=division,
            deals=deals or 0,
            hold=hold,
            seed=seed or "",
            dry_run=dry_run,
        )
        size = _size_of_knockout(started, knockout)
    elif ladder or division or hold is not None:
        raise UserError("--ladder, --division and --hold are for a knock-out. Add --knockout N.")
    elif tournament and (final or isinstance(tournament, int)):
        raise UserError(
            "Here --tournament takes the name of a cancelled milestone, and no --final."
        )
    else:
        started = client.start_tournament(
            deals or 0, seed or "", final=final, dry_run=dry_run, milestone=str(tournament or "")
        )
        size = _size_of_round_robin(started)
    if dry_run:
        report(started, size, as_json)
    else:
        _announce(client, started, size, detach, as_json)


def _size_of_round_robin(started: Tournament) -> str:
    size = (
        f"{len(started.bots)} bots, {counted(started.deals, 'deal')}, {started.games:,} games, "
        f"about {duration(started.expected.seconds)}."
    )
    if started.goal.places:
        size += " More stages follow if its first places are not settled."
    return size


def _size_of_knockout(started: Tournament, wanted: int) -> str:
    bracket = started.bracket
    seeds = ", ".join(f"{seed}. {name}" for seed, name in enumerate(bracket.seeds, 1))
    held = "\nIt is held: only you see it until you publish it." if started.held else ""
    fewer = " There are no more teams to seed." if len(bracket.seeds) < wanted else ""
    return (
        f"A knock-out of {len(bracket.seeds)} teams, with up to {counted(bracket.deals, 'deal')} a "
        f"match, in at most about {duration(started.expected.seconds)}.{fewer}\n"
        f"The seeds, from tournament {bracket.seeded_from}: {seeds}.{held}"
    )


@tournament.command(epilog="Example: dos tournament judge Owls")
@click.argument("team")
@options.count("--deals", "For each bot of the field.  [default: as in the final]")
@options.which_tournament("A milestone, in place of the final.")
@options.count("--version", "Which of its versions.  [default: its entry for that deadline]")
@_detach
@with_client
def judge(
    client: Client,
    team: str,
    deals: int | None,
    tournament: options.Which,
    version: int | None,
    detach: bool,
    as_json: bool,
) -> None:
    """Have a team play the field of the final or a milestone, on fresh deals.

    The new result counts for that team, even if it is worse. No other team's result changes.
    """
    late = client.judge_team(
        team, deals or 0, tournament=id_of(client, tournament), version=version or 0
    )
    size = (
        f"Version {late.late_version} of {late.late_bot} against the field of tournament "
        f"{late.late_for}, {late.games:,} games, about {duration(late.expected.seconds)}."
    )
    _announce(client, late, size, detach, as_json)


tournament.add_command(publish)


def _announce(client: Client, started: Tournament, size: str, detach: bool, as_json: bool) -> None:
    promise = f"The hash of its secret is {started.stages[0].commitment}."
    words = f"Tournament {started.id}: {size}\n{promise}"
    if detach:
        report(started, words, as_json)
    else:
        note(words)
        follow_to_the_end(client, started.id, as_json)


@tournament.command(epilog="Example: dos tournament follow")
@options.tournament
@with_client
def follow(client: Client, tournament: options.Which, as_json: bool) -> None:
    """Show a tournament's progress, and then its standings.

    It also waits for a final or a milestone that is about to start, and for its late entries.
    """
    if not isinstance(tournament, int):
        wait_for_start(client, tournament or "")
    followed = _wait_for_end(client, id_of(client, tournament))
    for each in list(client.tournaments()):
        if each.late_for == followed.id and each.state == TOURNAMENT_STATE_RUNNING:
            note(f"The late entry of {each.late_bot} is playing, as tournament {each.id}.")
            _wait_for_end(client, each.id)
    print_standings(client.standings(followed.id), as_json)


@tournament.command("list", epilog="Example: dos tournament list")
@with_client
def list_all(client: Client, as_json: bool) -> None:
    """List the tournaments, newest first."""
    _print_tournaments(list(client.tournaments()), as_json)


@tournament.command(
    "add-stage", epilog="Example: dos tournament add-stage --settle 3 --max-deals 4000"
)
@options.count("--deals", "For each pairing.  [default: as many as all have played]")
@options.goal
@options.source
@options.workers
@options.cluster
@options.no_sandbox
@options.as_json
def add_stage(
    deals: int | None,
    settle: int | None,
    max_deals: int | None,
    tournament: options.Which,
    workers: int | None,
    cluster: str | None,
    no_sandbox: bool,
    as_json: bool,
    **where: Any,
) -> None:
    """Play more deals in a finished tournament.

    If you have both a data folder and a server, it asks which. --data or --remote is the answer.
    """
    goal = options.read_goal(settle, max_deals)
    for_folder = options.FolderOptions(workers=workers, cluster=cluster, no_sandbox=no_sandbox)
    with open_source(**where, changing=True, for_folder=for_folder) as source:
        reopened = source.add_stage(
            id_of(source, tournament), deals or 0, goal.places, goal.max_deals
        )
        follow_to_the_end(source, reopened.id, as_json)


def _add_control(verb: str, explanation: str) -> None:
    @tournament.command(verb, help=explanation, epilog=f"Example: dos tournament {verb}")
    @options.tournament
    @with_client
    def control(client: Client, tournament: options.Which, as_json: bool) -> None:
        changed = getattr(client, f"{verb}_tournament")(id_of(client, tournament))
        _print_tournaments([changed], as_json)


_add_control("pause", "Stop playing for now. Stored games are kept.")
_add_control("resume", "Carry on with a paused tournament.")
_add_control("cancel", "End a tournament for good.")


def follow_to_the_end(source: Source, tournament_id: int, as_json: bool = False) -> None:
    print_standings(source.standings(_wait_for_end(source, tournament_id).id), as_json)


def _wait_for_end(source: Source, tournament_id: int) -> Tournament:
    updates = source.follow_tournament(tournament_id)
    latest = next(updates)
    if latest.state != TOURNAMENT_STATE_FINISHED:
        with progress_bar(latest.games, latest.games_played) as advance:
            for update in updates:
                advance(update.games_played - latest.games_played, update.games)
                latest = update
    if latest.reason:
        raise UserError(f"Tournament {latest.id} is {state_of(latest)}. {latest.reason}")
    return latest


def _print_tournaments(tournaments: list[Tournament], as_json: bool) -> None:
    def row(each: Tournament) -> list[object]:
        games = f"{each.games_played:,} of {each.games:,}"
        kind = "final" if each.final else "expired" if each.expired else each.milestone
        if each.late_for:
            kind = f"{kind} late entry of {each.late_bot}".strip()
        elif each.HasField("bracket"):
            kind = "knock-out"
        state = state_of(each) + (", held" if each.held else "")
        return [each.id, kind, len(each.bots), games, state, each.reason]

    print_list(
        "tournaments", tournaments, [">Id", "", ">Bots", ">Games", "State", ""], row, as_json
    )
