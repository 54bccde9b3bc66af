"""Where a review's games come from: play at home, a tournament or a ladder, or a file."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil
from pathlib import Path
from typing import Any

from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.records.export import Export, export_game
from dos_referee.records.export_lines import read_export
from dos_referee.records.record import GameRecord
from dos_referee.rules.settings import Rules
from dos_referee.text import folded
from dos_sdk.sources import split_params
from dos_sdk.versions import VERSION, VERSION_PREFIX
from dos_tournaments.authoring.compare import Comparison, Duel, Played, Seating, compare_bots
from dos_tournaments.authoring.debug import PastSeat, read_seat, seats_named
from dos_tournaments.authoring.debugged_bot import find_bot
from dos_tournaments.authoring.sequential import Measure
from dos_tournaments.cli import output
from dos_tournaments.cli.author.comparison_text import forfeits_in_words
from dos_tournaments.cli.author.workbench import workbench
from dos_tournaments.cli.forfeits import forfeits_in
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.cli.sources import OpenSource, open_tournament, own_status, source_flags
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.seat_names import find_version, with_versions

_DEALS_A_SITTING = 5  # Few, so that all cores have work.


@dataclass(frozen=True)
class ReviewedGames:
    name: str
    games: list[PastSeat]  # Only whole ones. In the others, the referee ended or played a seat.
    forfeited: int
    first_forfeit: str  # What to tell of the bot's own.

    @staticmethod
    def of(name: str, games: Iterable[PastSeat], first_forfeit: str = "") -> "ReviewedGames":
        played = list(games)
        whole = [past for past in played if not past.export["forfeits"]]
        if not played:
            raise UserError(f"There are no games of {name} to read yet.")
        if not whole:
            problem = f"Each game of {name} had a forfeit, so there is none to review."
            raise UserError(f"{problem}\n{first_forfeit}".strip())
        return ReviewedGames(name, whole, len(played) - len(whole), first_forfeit)


def games_at_home(
    bot: str,
    coach: str,
    count: int,
    rules: Rules,
    limits: Limits,
    seed: str,
    cores: int,
    no_sandbox: bool,
) -> ReviewedGames:
    """The bot's games against copies of the coach."""

    async def play() -> Comparison:
        async with workbench([bot, coach], limits, no_sandbox, cores) as bench:
            duel = Duel(bench.entrants[0], bench.entrants[1], rules, limits, seed)
            test, deals = duel.test(0, Measure.WINS), ceil(count / rules.seats)
            output.note(f"Playing {counted(count, 'game')} against {coach}.")
            with output.progress_bar(count) as advance:

                def keep(played: Sequence[Played]) -> None:
                    for seating, (game, _) in zip(duel.seatings, played, strict=True):
                        if len(games) < count:
                            games.append(_as_past(duel, seating, game.record, len(games) + 1))
                            advance(1)

                return await compare_bots(
                    bench.workers, duel, test, deals, keep, deals, _DEALS_A_SITTING
                )

    games: list[PastSeat] = []
    forfeits = forfeits_in_words(run_until_interrupted(play), [bot, coach])
    return ReviewedGames.of(bot, games, "\n".join(forfeits))


def _as_past(duel: Duel, seating: Seating, record: GameRecord, number: int) -> PastSeat:
    names = [duel.bots[seating.in_seat(seat)].name for seat in range(duel.rules.seats)]
    export = export_game(str(number), names, record)
    return PastSeat(export, duel.rules, seating.seat, record.deal.seed(seating.seat))


def games_in_file(
    file: Path, bot: str, seat: int | None, most: int, limits: Limits
) -> ReviewedGames:
    """The first of the file's games that have a bot of this name. If none has, the first of all."""

    def first_games(name: str) -> list[Export]:
        games = (game for _, game in read_export(file))
        return list(islice((game for game in games if not name or _has(game, name)), most))

    name = _name_of(bot, limits) if bot else ""
    games = first_games(name) or first_games("")
    if len({str(game.get("id")) for game in games}) < len(games):  # As from several `dos play`.
        games = [game | {"id": str(number)} for number, game in enumerate(games, 1)]
    pasts = [read_seat({"id": "1"} | game, [name], seat, None) for game in games]
    if len({past.rules for past in pasts}) > 1:
        raise UserError(f"The games in {file} have different rules. Review each kind by itself.")
    seated = {past.export["bots"][past.seat] for past in pasts}
    return ReviewedGames.of(" and ".join(sorted(seated)) or str(file), pasts)


def _has(game: Export, name: str) -> bool:
    bots = game.get("bots")  # `read_seat` reports a game that is not whole.
    return isinstance(bots, list) and bool(seats_named(list(map(str, bots)), name))


def stored_games(
    bot: str,
    rival: str | None,
    game: str | None,
    seat: int | None,
    most: int,
    limits: Limits,
    **where: Any,
) -> tuple[ReviewedGames, ReviewedGames | None]:
    """A sample of the bot's games in a tournament or on a ladder, and one of the rival's."""

    def games_of(name: str, version: int) -> ReviewedGames:
        lines = source.export(number, bot=name, version=version, sample=most)
        exports = list(map(json.loads, lines))
        pasts = [read_seat(each, [], _seat_of(each, name, version), None) for each in exports]
        own_forfeits = (
            forfeit
            for past in pasts
            for forfeit in forfeits_in(past.export, number)
            if forfeit.seat == past.seat
        )
        first = next(own_forfeits, None)
        told = first.in_words(source, source_flags(source, **where)).strip() if first else ""
        return ReviewedGames.of(with_versions([name], [version] if version else [])[0], pasts, told)

    with open_tournament(**where) as (source, number):
        if game:
            (line,) = source.export(number, int(game))
            names = [] if seat is not None else [_whose(source, number, bot, limits)[0]]
            past = read_seat(json.loads(line), names, seat, None)
            return ReviewedGames.of(past.export["bots"][past.seat], [past]), None
        own = games_of(*_whose(source, number, bot, limits))
        return own, games_of(*_as_listed(source, number, rival)) if rival else None


def _whose(source: OpenSource, tournament: int, bot: str, limits: Limits) -> tuple[str, int]:
    """The name and the version of the bot to review. Version 0 stands for any."""
    status = own_status(source)
    if status is None:
        if not bot:
            raise UserError("Name the bot whose games to review, as in: dos review owl --ladder")
        return _as_listed(source, tournament, _name_of(bot, limits))
    team = status.team
    if VERSION.fullmatch(bot):
        return team.name, int(bot.removeprefix(VERSION_PREFIX))
    if bot and folded(bot) != folded(team.name) and not Path(split_params(bot)[0]).exists():
        raise UserError(
            f"You are {team.name}, and {bot} is no file. Leave it out to review your own games. "
            "A rival's name goes after --against."
        )
    if tournament != status.ladder.id:
        return team.name, 0
    if not team.entry:
        raise UserError("You have no entry on the ladder. `dos review BOT` plays games at home.")
    return team.name, team.entry


def _name_of(bot: str, limits: Limits) -> str:
    """What a bot is called in games. It may be given by its files, or by that name."""
    return find_bot(bot, limits).name if Path(split_params(bot)[0]).exists() else bot


def _as_listed(source: OpenSource, tournament: int, asked: str) -> tuple[str, int]:
    """The name and the newest version that the standings have for "owl" or "owl v2"."""
    listed = {
        line.entry: (line.bot, line.version) for line in source.standings(tournament).standings
    }
    entry, _ = find_version(asked, listed)
    return (asked, 0) if entry is None else listed[entry]  # Its export will say what is wrong.


def _seat_of(export: Export, name: str, version: int) -> int:
    versions = export.get("versions") or [version] * len(export["bots"])
    return next(
        seat
        for seat, bot in enumerate(export["bots"])
        if folded(bot) == folded(name) and version in (0, versions[seat])
    )
