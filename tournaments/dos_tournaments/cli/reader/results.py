"""dos replay and dos logs, which read from a data folder or a server."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_WITHDRAWN
from dos_proto.v1.results_pb2 import GameSummary
from dos_referee.commands_to_type import command_line
from dos_referee.errors import UserError
from dos_referee.failure_text import REFEREE
from dos_referee.protocol.json_form import as_dict
from dos_referee.text import harmless
from dos_tournaments.authoring import losses
from dos_tournaments.cli import options
from dos_tournaments.cli.forfeits import forfeits_in, forfeits_of
from dos_tournaments.cli.output import note, print_game, print_json, print_list, report
from dos_tournaments.cli.reader.notes import heading, own_notes, print_notes
from dos_tournaments.cli.sources import (
    Source,
    connect,
    name_server,
    open_tournament,
    own_status,
    source_flags,
)
from dos_tournaments.site.game_page import single_game_page
from dos_tournaments.whole_files import write_export
from dos_tournaments.wording.seat_names import told_apart, with_versions

_whose_games = options.together(
    click.option("--team", default="", metavar="NAME", help="Only this team's or bot's games."),
    options.count("--version", "Only the games of this version of that team, or of your own."),
)


@click.group(epilog="Example: dos replay show 17")
def replay() -> None:
    """List, show or export games."""


@replay.command("list", epilog="Example: dos replay list mybot --result lost --lost-deals-first")
@click.argument("bot", default="")
@_whose_games
@click.option("--forfeits", is_flag=True, help="Only the games that were forfeited.")
@click.option(
    "--result",
    type=click.Choice(["won", "lost"], case_sensitive=False),
    help="Only the games that BOT won, or those that it did not.",
)
@click.option("--against", metavar="OPPONENT", help="Only BOT's games against this bot.")
@click.option(
    "--lost-deals-first",
    is_flag=True,
    help="Start with the deals that BOT lost from every seat. Luck alone gives some.",
)
@options.source_with_ladder
@options.as_json
def list_games(
    bot: str,
    team: str,
    version: int | None,
    forfeits: bool,
    result: str | None,
    against: str | None,
    lost_deals_first: bool,
    as_json: bool,
    **where: Any,
) -> None:
    """List a tournament's games: those of BOT, or a team's own, or else all."""
    if bot and team:
        raise UserError("Give either BOT or --team. They mean the same.")
    bot, version = bot or team, version or 0

    def row(game: GameSummary) -> list[object]:
        names = told_apart(game.bots, game.versions)
        winner = names[game.winner] if game.HasField("winner") else "nobody"
        lost = ", ".join(f"{names[each.seat]} ({each.verdict})" for each in game.forfeits)
        return [
            game.id,
            game.deal,
            ", ".join(with_versions(game.bots, game.versions)),
            "-".join(map(str, game.scores)),
            winner,
            lost,
        ]

    def print_games(games: Iterable[GameSummary]) -> None:
        header = [">Id", ">Deal", "Seats", "Scores", "Winner", "Forfeits"]
        print_list("games", games, header, row, as_json)

    with open_tournament(**where) as (source, number):
        if not (result or against or lost_deals_first):
            print_games(source.games(number, bot, forfeits, version=version))
            return
        bot = bot or _own_team(source)
        games = list(source.games(number, bot, version=version))
    if against:
        games = losses.against(against, bot, games, version)
    first = losses.lost_from_every_seat(bot, games, version) if lost_deals_first else []
    places = {game.id: place for place, game in enumerate(first)}
    games.sort(key=lambda game: places.get(game.id, len(places)))
    if result:
        games = [game for game in games if losses.has_won(bot, game, version) == (result == "won")]
    if forfeits:
        games = [game for game in games if losses.has_forfeited(bot, game, version)]
    print_games(games)
    if lost_deals_first:
        listed = sum(game.id in places for game in games)
        if listed:
            chance = losses.chance_of_losing_every_seat(len(games[0].bots))
            note(
                f"Down to game {games[listed - 1].id}, it lost the deal from every seat. That "
                f"proves no mistake: an equal bot would lose up to {chance:.0%} of its deals so."
            )
        else:
            note("None of these games is of a deal that it lost from every seat.")
    lost = next((game for game in games if not losses.has_won(bot, game, version)), None)
    if lost and result != "won":
        review = ["dos", "review", "--game", lost.id, "--seat", losses.seat_of(bot, lost, version)]
        review += ["--tournament", number, *source_flags(source, **where)]
        note(f"To see which steps cost it most: {command_line(review)}")


def _own_team(source: Source) -> str:
    if status := own_status(source):
        return status.team.name
    raise UserError("Name the bot whose games you want, as in: dos replay list mybot --result lost")


@replay.command(epilog="Example: dos replay show 17 --tournament 2")
@click.argument("game", metavar="ID", type=options.COUNT)
@click.option("--html", is_flag=True, help="Print it as a web page that needs no other file.")
@options.source_with_ladder
@options.as_json
def show(game: int, html: bool, as_json: bool, **where: Any) -> None:
    """Print a game, move by move, with your own bot's notes.

    A tournament's games are numbered from 1. To see what each of your bot's steps cost, run
    `dos review --game ID`.
    """
    with open_tournament(**where) as (source, number):
        (line,) = source.export(number, game)
        if as_json and not html:
            print(line)
            return
        played = json.loads(line)
        notes = own_notes(source, number, played)
        if html:
            print(single_game_page(played, notes))
            return
        print_game(played, notes)
        for forfeit in forfeits_in(played, number):
            if words := forfeit.in_words(source, source_flags(source, **where)):
                note(words)


@replay.command(epilog="Example: dos replay export > games.jsonl")
@click.argument("game", metavar="[ID]", type=options.COUNT, required=False)
@_whose_games
@click.option(
    "--out",
    type=options.FILE,
    metavar="FILE",
    help="Write here, not to standard output. A name that ends in .gz is compressed.",
)
@options.source_with_ladder
@click.option("--json", is_flag=True, expose_value=False, hidden=True)  # It is JSON anyway.
def export(
    game: int | None, team: str, version: int | None, out: Path | None, **where: Any
) -> None:
    """Write a tournament's games, one team's, or one game, as a line of JSON each."""
    with open_tournament(**where) as (source, number):
        write_export(source.export(number, game or 0, bot=team, version=version or 0), out)


@click.command(epilog="Example: dos logs mybot --game 17")
@click.argument("bot", default="")
@options.count("--game", "The bot's notes on this game, or else its sitting's log.", metavar="ID")
@options.count("--version", "The log of this version's build and trial, from the server.")
@options.source_with_ladder
@options.as_json
def logs(bot: str, game: int | None, version: int | None, as_json: bool, **where: Any) -> None:
    """Print a bot's log from a tournament or a trial. A team gets its own."""
    if version:
        if where["data"] or where["tournament"] or where["ladder"] or game:
            raise UserError(
                "--version is for the log of a trial, which the server has. "
                "Leave out --data, --tournament, --ladder and --game."
            )
        with connect(where["server"], where["competition"]) as client:
            name_server(client, where["server"])
            wanted = next((v for v in client.submissions(bot) if v.version == version), None)
            if wanted is None:
                raise UserError(f"There is no version {version}. `dos status` lists them.")
            tried = list(client.follow_submission(wanted.id))[-1]
        if as_json or tried.log.strip():
            report(tried, tried.log.strip("\n"), as_json)
        elif tried.state == SUBMISSION_STATE_WITHDRAWN:
            note("It has been withdrawn, and its log went with its files.")
        else:
            note("It printed nothing.")
        return
    with open_tournament(**where) as (source, number):
        bot_logs = source.logs(bot, number, game or 0)
        if as_json:
            print_json({"logs": list(map(as_dict, bot_logs))})
            return
        printed, noted, failed = False, False, None
        for log in bot_logs:
            printed, noted = printed or bool(log.text), noted or bool(log.notes)
            # The log mixes many games. It is needed beside the notes only to explain a forfeit.
            with_log = print_notes(source, number, log) if game and log.notes else True
            games = f"{log.first_game} to {log.last_game}"
            if log.text and with_log:
                print(heading(log, f"Games {games}"))
                print(harmless(log.text).strip("\n"))
            elif log.text:
                note(f"For the whole log of games {games}, leave out --game.")
            if REFEREE in log.text and not failed:
                failed = log
        forfeits = forfeits_of(source, number, failed.bot, failed.version) if failed else ()
        if lost := next((each for each in forfeits if game in (None, each.game)), None):
            command = lost.command(source_flags(source, **where))
            note(f"\nTo repeat game {lost.game}: dos {command_line(command)}")
    if noted and not game:
        note("For its notes on one game, step by step, add --game ID.")
    elif not (printed or noted):
        note("It printed nothing.")
