"""Showing a forfeit with what the bot printed, and with the command that repeats it."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from textwrap import indent

from dos_proto.v1.results_pb2 import Forfeit, GameSummary
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.errors import UserError
from dos_referee.failure_text import before_first_fault, hint_in
from dos_referee.text import folded, harmless
from dos_tournaments.cli.output import note
from dos_tournaments.cli.sources import Source

_BOTS_EXPLAINED = 3


def quoted_log(log: str) -> str:
    """Up to its first fault, and set in so that it cannot pass for our words. It may be empty."""
    return indent(harmless(before_first_fault(log)), "  | ", lambda _: True)


def forfeit_in_words(opening: str, reason: str, log: str, command: Sequence[object]) -> str:
    lines = [f"{opening} {hint_in(log) or reason}", quoted_log(log)]
    lines.append(f"To repeat it: dos {shlex.join(map(str, command))}")
    return harmless("\n".join(filter(None, lines)))


def first_forfeit(
    source: Source, tournament: int, bot: str, version: int = 0, only_game: int = 0
) -> tuple[GameSummary, Forfeit] | None:
    """None if the bot has none, or if the games are not open to the reader."""
    with suppress(UserError):
        for game in source.games(tournament, bot, True):
            for forfeit in game.forfeits:
                is_its_own = folded(game.bots[forfeit.seat]) == folded(bot)
                is_of_the_version = not version or game.versions[forfeit.seat] == version
                if is_its_own and is_of_the_version and only_game in (0, game.id):
                    return game, forfeit
    return None


def debug_command(
    game: GameSummary,
    forfeit: Forfeit,
    tournament: int,
    flags: Sequence[object],
    files: str = "BOT",
) -> list[object]:
    """`flags` lead to the same folder or server, and `files` names the bot."""
    return ["debug", game.id, files, "--seat", forfeit.seat, "--tournament", tournament, *flags]


def stored_forfeit(
    source: Source,
    tournament: int,
    bot: str,
    flags: Sequence[object],
    version: int = 0,
    files: str = "BOT",
) -> str:
    """The bot's first forfeit in words, after an empty line. Empty if none can be read."""
    if not (lost := first_forfeit(source, tournament, bot, version)):
        return ""
    game, forfeit = lost
    log = ""
    with suppress(UserError):
        logs = source.logs(bot, tournament, game.id)
        log = next((each.text for each in logs if version in (0, each.version)), "")
    command = debug_command(game, forfeit, tournament, flags, files)
    return forfeit_in_words(f"\n{bot} forfeited game {game.id}.", forfeit.reason, log, command)


def explain_forfeits(
    source: Source, standings: Standings, typed: Mapping[int, str], flags: Sequence[object]
) -> None:
    """`typed` has the bots to explain, by entry, as they were named on the command line."""
    failed = [line for line in standings.standings if line.forfeits and line.entry in typed]
    number = standings.tournament.id
    for line in failed[:_BOTS_EXPLAINED]:
        note(stored_forfeit(source, number, line.bot, flags, line.version, typed[line.entry]))
