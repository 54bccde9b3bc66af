"""Showing a forfeit with what the bot printed, and with the command that repeats it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from textwrap import indent

from dos_proto.v1.results_pb2 import GameSummary
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.commands_to_type import command_line
from dos_referee.errors import UserError
from dos_referee.failure_text import SHOWN_LINES, before_first_fault, hint_in
from dos_referee.records.export import Export
from dos_referee.text import folded, harmless
from dos_tournaments.cli.output import note
from dos_tournaments.cli.sources import Source

_BOTS_EXPLAINED = 3


def quoted_log(log: str, most_lines: int = SHOWN_LINES) -> str:
    """The log up to its first fault, indented so that it cannot pass for our words."""
    return indent(harmless(before_first_fault(log, most_lines)), "  | ", lambda _: True)


def forfeit_in_words(
    opening: str, reason: str, log: str, command: Sequence[object], most_lines: int = SHOWN_LINES
) -> str:
    lines = [f"{opening} {hint_in(log) or reason}", quoted_log(log, most_lines)]
    lines.append(f"To repeat it: dos {command_line(command)}")
    return harmless("\n".join(filter(None, lines)))


@dataclass(frozen=True)
class StoredForfeit:
    tournament: int
    game: int
    seat: int
    bot: str
    version: int
    reason: str

    def command(self, flags: Sequence[object], files: str = "BOT") -> list[object]:
        """The words after `dos` that repeat it. `flags` lead to its source, `files` to the bot."""
        place = ["--seat", self.seat, "--tournament", self.tournament]
        return ["debug", self.game, files, *place, *flags]

    def in_words(self, source: Source, flags: Sequence[object], files: str = "BOT") -> str:
        """Explains the forfeit, after a blank line. It is "" if the reader may not see the log."""
        try:
            logs = list(source.logs(self.bot, self.tournament, self.game))
        except UserError:
            return ""
        log = next((each.text for each in logs if self.version in (0, each.version)), "")
        opening = f"\n{self.bot} forfeited game {self.game}."
        return forfeit_in_words(opening, self.reason, log, self.command(flags, files))


def forfeits_of(
    source: Source, tournament: int, bot: str, version: int = 0
) -> Iterator[StoredForfeit]:
    """Yields a bot's forfeits, or nothing if the reader may not see the games."""
    with suppress(UserError):
        yield from forfeits_among(source.games(tournament, bot, True), tournament, bot, version)


def forfeits_among(
    games: Iterable[GameSummary], tournament: int, bot: str, version: int = 0
) -> Iterator[StoredForfeit]:
    for game in games:
        for each in game.forfeits:
            seated_version = game.versions[each.seat] if game.versions else 0
            if folded(game.bots[each.seat]) == folded(bot) and version in (0, seated_version):
                yield StoredForfeit(
                    tournament, game.id, each.seat, bot, seated_version, each.reason
                )


def forfeits_in(game: Export, tournament: int) -> Iterator[StoredForfeit]:
    for each in game["forfeits"]:
        seat = each["seat"]
        version = game["versions"][seat] if game.get("versions") else 0
        yield StoredForfeit(
            tournament, int(game["id"]), seat, game["bots"][seat], version, each["reason"]
        )


def first_forfeit_in_words(
    source: Source,
    tournament: int,
    bot: str,
    flags: Sequence[object],
    version: int = 0,
    files: str = "BOT",
) -> str:
    """Explains a bot's first forfeit. It is "" if the reader can see none."""
    first = next(forfeits_of(source, tournament, bot, version), None)
    return first.in_words(source, flags, files) if first else ""


def explain_forfeits(
    source: Source, standings: Standings, typed: Mapping[int, str], flags: Sequence[object]
) -> None:
    """Prints the first forfeit of a few bots. `typed` has them by entry, as they were typed."""
    failed = [line for line in standings.standings if line.forfeits and line.entry in typed]
    number = standings.tournament.id
    for line in failed[:_BOTS_EXPLAINED]:
        note(
            first_forfeit_in_words(source, number, line.bot, flags, line.version, typed[line.entry])
        )
