"""dos league: a ladder of one's own versions, kept in a data folder."""

from collections.abc import Sequence
from dataclasses import asdict
from math import inf
from pathlib import Path

import click

from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.authoring.entrants import check_is_no_bot, prepare_entrants
from dos_tournaments.cli import options, output
from dos_tournaments.cli.author.rule_choice import (
    RuleChoice,
    limit_flags,
    rule_choice,
    tell_of_copies,
)
from dos_tournaments.cli.folder_client import FolderClient
from dos_tournaments.cli.forfeits import explain_forfeits
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.cli.launchers import authors_launcher, bot_files
from dos_tournaments.cli.playing import FAREWELL
from dos_tournaments.cli.standings import print_standings
from dos_tournaments.folder import DataFolder, open_folder
from dos_tournaments.kinds.ladder import create as create_ladder
from dos_tournaments.play import lifecycle
from dos_tournaments.play.league import Ending, Progress, play_league
from dos_tournaments.results import Results
from dos_tournaments.scheduling.budget import DEFAULT_PRECISION
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.store import leagues
from dos_tournaments.store.models import Tournament
from dos_tournaments.workers.interface import core_count
from dos_tournaments.workers.local import local_workers
from dos_tournaments.workers.memory import Memory, WithinMemory

_EXAMPLE = "dos league mybot.py house:greedy house:eager"
_ENDINGS = {
    Ending.TOO_FEW: "A game needs two different bots. Add more, as in: dos league house:greedy",
    Ending.PRECISE: "No games are needed for ±{precision} Elo. A smaller --precision plays on.",
    Ending.NO_CLOSE_OPPONENT: (
        "Some ratings are not within ±{precision} Elo, but more games among these bots would tell "
        "little. Add an opponent that is closer to them in strength."
    ),
    Ending.GAMES_SPENT: "Some ratings are not yet within ±{precision} Elo. `dos league` plays on.",
}


@click.command(epilog=f"Example: {_EXAMPLE}")
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@options.count("--games", "Play at most this many more.  [default: as many as are needed]", least=0)
@options.count("--precision", "Stop at ± this many Elo.", DEFAULT_PRECISION, "ELO")
@rule_choice
@options.workers
@options.data
@options.no_sandbox
@options.as_json
def league(
    bots: tuple[str, ...],
    games: int | None,
    precision: int,
    choice: RuleChoice,
    workers: int | None,
    data: Path | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Rate each new version against all your earlier ones.

    The data folder keeps a copy of every version that you have named, and all their games. So a
    bot that has changed joins as a new version, and only the games that it needs are played.

    The games go to the new versions first. A league keeps the rules and limits that it began with.
    """

    async def play(folder: DataFolder) -> tuple[int, dict[int, str], Ending]:
        launcher = await authors_launcher(no_sandbox, [folder.path, *bot_files(bots)])
        entrants = await prepare_entrants(bots, folder.bundle_store, launcher, limits)
        output.note(f"The league is in {folder.path}.")
        stored, typed, first = _enter(folder, rules, limits, bots, entrants)
        async with local_workers(workers or core_count(), folder.bundle_store, launcher) as pool:
            players = WithinMemory(pool, Memory(pool.capacity, output.note, own_bots=True))
            with output.status_line("Playing.") as show:
                ending = await play_league(
                    folder.database,
                    players,
                    stored,
                    precision,
                    games,
                    lambda now: show(_progress_in_words(now)),
                    first,
                )
        return stored.id, typed, ending

    path = data or options.DEFAULT_DATA
    check_is_no_bot(path, bots)
    no_league = UserError(f"{path} holds no league. Name the first bots, as in: {_EXAMPLE}")
    if not bots and not path.is_dir():
        raise no_league
    with open_folder(path, playing=True) as folder:
        with folder.database.read() as session:
            begun = leagues.find(session)
        if not (bots or begun):
            raise no_league
        rules, limits = _rules_for(begun, choice, path)
        number, typed, ending = run_until_interrupted(lambda: play(folder), FAREWELL)
        standings = Results(folder.database).standings(number)
        print_standings(standings, as_json)
        shown = typed or {line.entry: "BOT" for line in standings.standings}
        flags = [*(["--data", data] if data else []), *limit_flags(limits)]
        explain_forfeits(FolderClient(folder), standings, shown, flags)
    output.note(_ENDINGS[ending].format(precision=precision))


def _rules_for(begun: Tournament | None, choice: RuleChoice, path: Path) -> tuple[Rules, Limits]:
    if begun is None:
        return choice.resolve()
    first_rules, first_limits = Rules.of(**begun.rules), Limits(**begun.limits)
    joined = choice.joined_competition()
    usual = (
        (joined.rules, joined.limits) if joined and choice.joined else (first_rules, first_limits)
    )
    rules, limits = choice.override(*usual)
    differences = [str(first_rules)] if rules != first_rules else []
    for name, value in asdict(first_limits).items():
        if getattr(limits, name) != value:
            differences.append(f"{name}={value}")
    if differences:
        raise UserError(
            f"The league in {path} has other rules or limits: {'; '.join(differences)}. Its "
            "ratings hold only for those. Start another league in a new folder, with --data."
        )
    output.note(f"Using the rules and limits that the league began with: {rules}.")
    if joined and (joined.rules, joined.limits) != (rules, limits):
        other = str(joined.rules) if joined.rules != rules else "other limits"
        output.note(
            f"These ratings may not hold in {joined.name}, which has {other}. For a league under "
            "its rules, give a new folder with --data."
        )
    return rules, limits


def _enter(
    folder: DataFolder,
    rules: Rules,
    limits: Limits,
    bots: Sequence[str],
    entrants: Sequence[Entrant],
) -> tuple[Tournament, dict[int, str], set[int]]:
    """Enters the bots. Returns the league, each entry as it was typed, and those to play first."""
    with folder.database.write() as session:
        stored = leagues.find(session) or create_ladder(session, rules, limits, None)
        lifecycle.resume(stored)  # A host can pause it, if the folder is ever served.
        entered = [leagues.enter(session, stored, entrant) for entrant in entrants]
        copies = leagues.add_copies(session, stored, entered[-1][0], rules.seats) if entered else []
    for bot, (entry, is_new) in zip(bots, entered, strict=True):
        version = f"{entry.name}, version {entry.version}"
        output.note(f"Added {version}." if is_new else f"{bot} is there already, as {version}.")
    if copies:
        tell_of_copies(bots[-1], rules.seats)
    typed = {entry.number: bot for bot, (entry, _) in zip(bots, entered, strict=True)}
    new = {entry.number for entry, is_new in entered if is_new}
    return stored, typed, new or set(typed)


def _progress_in_words(progress: Progress) -> str:
    widest = progress.widest_margin
    state = "Not all are rated yet." if widest == inf else f"The widest interval is ±{widest:.0f}."
    return f"{progress.games:,} new games. {state}"
