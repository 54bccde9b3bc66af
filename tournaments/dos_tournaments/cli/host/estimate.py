"""dos estimate."""

from dataclasses import asdict
from typing import Any

import click

from dos_referee.errors import UserError
from dos_referee.protocol.messages import read_limits, read_rules
from dos_tournaments.cli import options
from dos_tournaments.cli.host.competition import flag_of
from dos_tournaments.cli.host.settings import as_message, gather
from dos_tournaments.cli.output import print_columns, print_json
from dos_tournaments.hosting import estimating
from dos_tournaments.hosting.estimating import Final, NewVersion
from dos_tournaments.hosting.planning import budget_of, size_for
from dos_tournaments.hosting.settings import completed
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.times import duration
from dos_tournaments.workers.interface import core_count

_MOST_TEAMS = 100_000
_LONGEST_GAME_SECONDS = 1_000_000
_KINDS = {"quick": "Quick", "whole_clock": "Whole clock", "given": "As given"}


@click.command(epilog="Example: dos estimate --teams 60 --cores 16 --time-budget 12h")
@options.count("--teams", "How many will enter.")
@options.count("--cores", "How many will play.  [default: this machine's]")
@click.option("--file", type=options.FILE, metavar="FILE", help="A competition's settings in TOML.")
@options.rule_flags
@options.together(flag_of("deals"), flag_of("max_games"), flag_of("time_budget"))
@options.limits
@click.option(
    "--game-seconds",
    type=float,
    metavar="S",
    help="How long a game takes on one core, if you know.",
)
@options.as_json
def estimate(
    teams: int | None, cores: int | None, game_seconds: float | None, as_json: bool, **flags: Any
) -> None:
    """Predict the time and precision of a competition.

    It needs no server and no bots. It answers for quick bots, and for bots that think for as long
    as their clock allows.
    """
    if not teams or teams > _MOST_TEAMS:
        raise UserError(f"Say how many teams you expect, up to {_MOST_TEAMS:,}, as in --teams 60.")
    if game_seconds is not None and not 1e-6 <= game_seconds <= _LONGEST_GAME_SECONDS:
        raise UserError("--game-seconds must be a number of seconds above 0, such as 2.5.")
    settings = completed(as_message(gather(flags.pop("file"), flags))[0])
    rules, cores = read_rules(settings.rules), cores or core_count()
    paces = estimating.paces(rules, read_limits(settings.limits), game_seconds)
    finals = {
        kind: estimating.final(size_for(settings, teams, pace, cores), pace, cores)
        for kind, pace in paces.items()
    }
    ladders = {
        kind: [
            estimating.new_version(margin, rules.seats, pace, cores)
            for margin in estimating.LADDER_GAMES
        ]
        for kind, pace in paces.items()
    }
    a_game = {kind: pace.game_seconds * rules.seats for kind, pace in paces.items()}
    if as_json:
        kinds = [
            {"bots": kind, "game_seconds": a_game[kind], "final": asdict(finals[kind])}
            | {"ladder": list(map(asdict, ladders[kind]))}
            for kind in paces
        ]
        print_json({"teams": teams, "cores": cores, "estimates": kinds})
        return
    print(f"{teams:,} teams on {counted(cores, 'core')}: {rules}\n\nThe final")
    _print_finals(finals, a_game)
    if (budget := budget_of(settings)) and any(f.seconds > budget for f in finals.values()):
        print("Where the time is over the budget, no smaller tournament would link all the bots.")
    print("\nA new version on the ladder")
    _print_ladders(ladders)
    print("\nPrecision is a typical bot's 95% interval. Times can be out by a factor of two.")


def _print_finals(finals: dict[str, Final], a_game: dict[str, float]) -> None:
    def row(kind: str, final: Final) -> list[str]:
        counts = [f"{count:,}" for count in (final.deals, final.lineups, final.games)]
        precision = f"±{final.margin:.0f} Elo" if final.margin else "none"
        game = f"{a_game[kind]:.2g} s" if a_game[kind] < 10 else duration(a_game[kind])
        return [_KINDS[kind], game, *counts, duration(final.seconds), precision]

    header = ["Bots", ">A game", ">Deals", ">Lineups a deal", ">Games", ">Time", ">Precision"]
    print_columns(header, [row(kind, final) for kind, final in finals.items()])


def _print_ladders(ladders: dict[str, list[NewVersion]]) -> None:
    def row(kind: str, new: NewVersion) -> list[str]:
        daily = format(new.versions_a_day, ".1f" if new.versions_a_day < 10 else ",.0f")
        return [_KINDS[kind], f"±{new.margin} Elo", f"{new.games:,}", duration(new.seconds), daily]

    header = ["Bots", ">Precision", ">Games", ">Time, if alone", ">Versions a day"]
    print_columns(header, [row(kind, new) for kind, each in ladders.items() for new in each])
