"""dos challenge: a few unrated games against another team's entry."""

import sys
from collections import Counter
from itertools import islice

import click

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED, Challenge
from dos_referee.errors import UserError
from dos_referee.protocol.json_form import as_dict
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.forfeits import first_forfeit_in_words
from dos_tournaments.cli.output import note, print_list, report, status_line
from dos_tournaments.cli.sources import with_client
from dos_tournaments.wording.results import state_of
from dos_tournaments.wording.times import local_time

_SHOWN_IN_STATUS = 3


@click.command(epilog="Example: dos challenge Larks")
@click.argument("opponents", nargs=-1, metavar="[TEAM]...")
@options.team
@click.option("--no-wait", is_flag=True, help="Only ask for it. `dos challenge` lists it later.")
@with_client
def challenge(
    client: Client, opponents: tuple[str, ...], team: str, no_wait: bool, as_json: bool
) -> None:
    """Play a few unrated games against another team's entry.

    Both teams get the replays, and each its own logs. With 3 or 4 seats, name more teams, or copies
    of the last one take the seats that are left.

    With no TEAM, this lists your challenges, and those that other teams have made against you.
    """
    if not opponents:
        _list(client, team, as_json)
        return
    started = client.start_challenge(opponents, team)
    tournament, left = started.challenge.tournament, started.challenges_left
    teams = f"{tournament.challenger} against {_opponents(started.challenge)}"
    asked = f"Challenge {tournament.id}: {teams}. Challenges left today: {left}."
    if no_wait:
        report(as_dict(started.challenge) | {"challenges_left": left}, asked, as_json)
        return
    note(f"{asked}\nIt waits for rated play, and goes ahead even if you press Ctrl-C.")
    with status_line("Waiting.") as show:
        for now in client.follow_tournament(tournament.id):
            show(f"{now.games_played} of {now.games} games" if now.games_played else "Waiting.")
    ended = next((c for c in client.challenges(team) if c.tournament.id == tournament.id), None)
    if ended is None:
        raise UserError(f"The server no longer has challenge {tournament.id}.")
    if ended.tournament.state != TOURNAMENT_STATE_FINISHED:
        reason = ended.tournament.reason
        report(ended, f"It was not played, and does not count against you. {reason}", as_json)
        sys.exit(1)
    lines = [
        f"Wins in {tournament.games} games: {_result(ended)}.",
        "So few games are mostly luck. To learn from them:\n",
        *_commands_for(tournament.id),
    ]
    forfeit = first_forfeit_in_words(client, tournament.id, tournament.challenger, ["--remote"])
    if forfeit:
        lines.append(forfeit)
    report(as_dict(ended) | {"challenges_left": left}, "\n".join(lines), as_json)


def latest_challenges_against(client: Client, team: str) -> list[Challenge]:
    """The newest challenges that others made against the team with this public name."""
    by_others = (each for each in client.challenges(team) if each.tournament.challenger != team)
    return list(islice(by_others, _SHOWN_IN_STATUS))


def challenge_in_words(challenge: Challenge) -> str:
    tournament = challenge.tournament
    return f"Challenge {tournament.id}, by {tournament.challenger}: {_result(challenge)}"


def _list(client: Client, team: str, as_json: bool) -> None:
    def row(each: Challenge) -> list[object]:
        tournament = each.tournament
        when = local_time(tournament.started_at.seconds, time_zone)
        return [tournament.id, when, tournament.challenger, _opponents(each), _result(each)]

    time_zone = client.get_competition()[0].settings.time_zone
    challenges = list(client.challenges(team))
    if challenges or as_json:
        header = [">Id", "Started", "By", "Against", "Wins"]
        print_list("challenges", challenges, header, row, as_json)
    if not challenges:
        note("There are no challenges. Start one with `dos challenge TEAM`.")
    elif not as_json:
        print("", *_commands_for("ID"), sep="\n")


def _opponents(challenge: Challenge) -> str:
    teams = dict.fromkeys(challenge.tournament.bots)  # One may have several seats.
    return ", ".join(team for team in teams if team != challenge.tournament.challenger)


def _result(challenge: Challenge) -> str:
    tournament = challenge.tournament
    if tournament.state != TOURNAMENT_STATE_FINISHED:
        state = state_of(tournament)
        return "(not yet played)" if state == "running" else f"({state})"
    most_first = sorted(challenge.wins, key=lambda bot: (-challenge.wins[bot], bot))
    seats = Counter(tournament.bots)
    copies = {bot: f" in {count} seats" for bot, count in seats.items() if count > 1}
    wins = (f"{bot} {challenge.wins[bot]}{copies.get(bot, '')}" for bot in most_first)
    return ", ".join(wins) or "(none count)"


def _commands_for(number: int | str) -> list[str]:
    readers = ("replay list", "replay show 1", "logs")
    return [f"  dos {reader} --remote --tournament {number}" for reader in readers]
