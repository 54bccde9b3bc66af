"""A bot's notes on one game: whose the reader may see, and how `dos logs` prints them."""

import json

import grpc

from dos_proto.v1.results_pb2 import Log
from dos_referee.records.export import Export
from dos_referee.text import harmless
from dos_sdk.client import Client, ServerError
from dos_tournaments.cli.output import Story
from dos_tournaments.cli.sources import Source


def own_notes(source: Source, tournament: int, game: Export) -> list[tuple[int, str]]:
    """The notes on a game that the reader may see, each with its step.

    A team gets its own, and an author at home those of every bot.
    A host gets none, since a replay is made to be passed on. `dos logs` gives it a team's.
    """
    number = int(game["id"])
    logs: list[Log] = []
    if isinstance(source, Client):
        try:
            logs += source.logs("", tournament, number)
        except ServerError as error:  # A host has no bot, and a team need not be in this game.
            if error.code is not grpc.StatusCode.NOT_FOUND:
                raise
    elif not next(source.follow_tournament(tournament)).competition:
        names = set(game["bots"])  # A name gives the logs of all its versions.
        logs += [log for bot in names for log in source.logs(bot, tournament, number)]
    return [(note.step, note.text) for log in logs for note in log.notes]


def print_notes(source: Source, tournament: int, log: Log) -> bool:
    """Prints the notes on a game, each under its move. Returns whether the bot forfeited it."""
    number, seat = log.notes[0].game, log.notes[0].seat
    (line,) = source.export(tournament, number)
    game = json.loads(line)
    steps = (step for played in game["rounds"] for step in played["steps"])
    moves = {place: step["move"] for place, step in enumerate(steps, 1)}
    forfeit = {each["step"] + 1: "a forfeit" for each in game["forfeits"] if each["seat"] == seat}
    moves |= forfeit
    print(heading(log, f"Game {number}"))
    story = Story()
    for note in log.notes:
        story.say([moves[note.step]], f"{note.step:>5}  ")
        story.quote(note.text)
    return bool(forfeit)


def heading(log: Log, games: str) -> str:
    of_version = f", version {log.version}" if log.version else ""
    return harmless(f"== {games}{of_version}: {' against '.join(log.seats)}")
