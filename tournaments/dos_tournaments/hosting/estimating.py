"""What a competition will cost in time and give in precision."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, log, sqrt

from scipy.special import stdtrit

from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_referee.seats.clock import IDLE_SHARE
from dos_referee.seats.report import SeatReport
from dos_sdk import Move, View
from dos_sdk.house.eager import Eager
from dos_sdk.tuning import play_games
from dos_tournaments.scheduling.budget import Pace, Size

# Rough figures. `python -m benchmarks.settling precision` checks the margins that they give, and
# `python -m benchmarks.ladder_simulated` counts the games that a new version needs.
_QUICK_DECISION_SECONDS = 0.0001  # With the referee's share.
_REFEREES_DECISION_SECONDS = 0.00006
_STARTUP_SECONDS = 0.15
_CLOSENESS = 0.87  # What a game tells, as a share of an even one, if Elo has a spread of 100.
LADDER_GAMES = {50: 300, 25: 900}  # For a new version to reach each margin, with two seats.
_LADDER_PLAY_FOR_EACH_START = 5
_SAMPLE_GAMES = 24
_LONGEST_SAMPLE_TARGET = 500
_ELO_PER_UNIT = 400 / log(10)
_DAY = 24 * 3600


@dataclass(frozen=True)
class Final:
    deals: int
    lineups: int  # For each deal.
    games: int
    seconds: float
    margin: float | None  # Half of a typical bot's 95% interval, in Elo. One deal gives none.


@dataclass(frozen=True)
class NewVersion:
    """What rating a new version on a ladder takes."""

    margin: int
    games: int
    seconds: float  # With all the cores to itself.
    versions_a_day: float


def paces(rules: Rules, limits: Limits, game_seconds: float | None) -> dict[str, Pace]:
    """The pace of each kind of bot. `game_seconds` is for all the seats of a game."""
    if game_seconds:
        return {"given": Pace(game_seconds / rules.seats, _STARTUP_SECONDS)}
    decisions = _decisions_a_game(rules) / rules.seats
    quick = Pace(decisions * _QUICK_DECISION_SECONDS, _STARTUP_SECONDS)
    # The bank is filled once, at the start. After that only the increments come in.
    whole_clock = Pace(
        quick.game_seconds + decisions * limits.increment_ms / 1000,
        quick.startup_seconds + limits.bank_ms / 1000,
    )
    return {"quick": quick, "whole_clock": whole_clock}


def game_seconds(report: SeatReport, rules: Rules, limits: Limits) -> float:
    """How long a game holds a worker, for a bot with this trial. Its sleep holds one too."""
    # A trial has several full banks to spend. Over a whole sitting, only the increments count.
    increment, decisions = limits.increment_ms / 1000, max(report.decisions, 1)
    working = min(report.seconds / decisions, increment) + _REFEREES_DECISION_SECONDS
    waiting = min(report.wall_seconds / decisions, (1 + IDLE_SHARE) * increment)
    # The referee also works while it waits, so these two overlap, and are not added.
    return max(working, waiting) * _decisions_a_game(rules) / rules.seats


def final(size: Size, pace: Pace, cores: int) -> Final:
    seconds = size.seconds(pace, cores)
    return Final(size.deals, size.shape.lineups, size.games, seconds, margin(size))


def margin(size: Size) -> float | None:
    if size.deals < 2:
        return None
    bots, seats, freedom = size.shape.entries, size.shape.seats, size.deals - 1
    information = size.games * seats / bots * _information(seats) * _CLOSENESS
    error = _ELO_PER_UNIT / sqrt(information) * (bots - 1) / bots  # From the mean of the field.
    # The ratings allow in these two ways for having few deals.
    return float(stdtrit(freedom, 0.975)) * sqrt(1 + 4 / freedom) * error


def new_version(margin: int, seats: int, pace: Pace, cores: int) -> NewVersion:
    games = ceil(LADDER_GAMES[margin] * _information(2) / _information(seats))
    games_a_sitting = max(_LADDER_PLAY_FOR_EACH_START * pace.startup_seconds / pace.game_seconds, 1)
    sittings = ceil(games / games_a_sitting)
    work = pace.seconds(seats, games, sittings, 1)
    seconds = pace.seconds(seats, games, sittings, cores)
    return NewVersion(margin, games, seconds, _DAY * cores / work)


def _information(seats: int) -> float:
    """What an even game tells about one of its bots: the variance of its win."""
    return (seats - 1) / seats**2


@lru_cache(16)
def _decisions_a_game(rules: Rules) -> float:
    """Counted in a few games of house:eager. A game's length grows in step with a high target."""
    decisions = 0

    class Counting(Eager):
        def choose(self, view: View) -> Move:
            nonlocal decisions
            decisions += 1
            return super().choose(view)

    sample = replace(rules, target=min(rules.target, _LONGEST_SAMPLE_TARGET))
    play_games([Counting] * rules.seats, _SAMPLE_GAMES // rules.seats, rules=sample)
    return decisions / _SAMPLE_GAMES * rules.target / sample.target
