"""How long a tournament takes, and how much of one fits in a number of games or in a time."""

from bisect import bisect_right
from dataclasses import dataclass
from math import ceil, comb, inf

from dos_referee.errors import UserError
from dos_tournaments.scheduling.round_robin import DEFAULT_DEALS, MAX_GAMES, Shape, fewest_lineups

# Intervals are measured from how the deals scatter, so few deals make them wide. Below this many,
# the same games tell more as a larger number of deals, each with some of the lineups.
_ENOUGH_DEALS = 20
_DEFAULT_HOURS = 12
DEFAULT_BUDGET_SECONDS = _DEFAULT_HOURS * 3600
DEFAULT_LENGTH = f"{DEFAULT_DEALS} deals a pairing, or as many as fit in {_DEFAULT_HOURS} h"
DEFAULT_PRECISION = 25  # At which a ladder rests: in Elo, on each side of a rating.
_BLOCKS_IN_A_BUDGET = 10  # When the time runs out, the block in play is lost.
_GROWTH = 3


@dataclass(frozen=True)
class Pace:
    """For how long the average bot holds a core, for each of its games and for each start."""

    game_seconds: float
    startup_seconds: float

    def seconds(self, seats: int, games: float, sittings: float, workers: int) -> float:
        work = seats * (games * self.game_seconds + sittings * self.startup_seconds)
        return work / min(workers, sittings)  # A sitting cannot be spread over cores.


@dataclass(frozen=True)
class Size:
    """The size of a first stage. `max_games` is what gives this shape in a `Plan`."""

    shape: Shape
    deals: int
    max_games: int

    @staticmethod
    def of(entries: int, seats: int, deals: int, max_games: int) -> "Size":
        return Size(Shape.of(entries, seats, deals, max_games), deals, max_games)

    @property
    def games(self) -> int:
        return self.shape.games(self.deals)

    def seconds(self, pace: Pace, workers: int) -> float:
        sittings = self.shape.games(1) * self.shape.blocks(self.deals)
        return pace.seconds(self.shape.seats, self.games, sittings, workers)


def within_games(entries: int, seats: int, max_games: int, most_deals: int = DEFAULT_DEALS) -> Size:
    """The size that fits in `max_games`: all lineups for `most_deals`, or fewer of either."""
    if not max_games or entries < seats:
        return Size.of(entries, seats, most_deals, 0)
    every = comb(entries, seats)
    deals = min(max(max_games // (seats * fewest_lineups(entries, seats)), 1), most_deals)
    for_all = min(max_games // (seats * every), most_deals)
    if seats == 2 and for_all >= _ENOUGH_DEALS:
        return Size.of(entries, seats, for_all, max_games)
    if seats > 2 and deals == most_deals:
        return Size.of(entries, seats, deals, max_games)

    def merit(count: int) -> tuple[bool, int, int]:
        """Ranks a number of deals. A few less may let all lineups play, or waste fewer games."""
        lineups = min(max_games // (seats * count), every)
        return lineups == every, lineups * count, count

    deals = min(deals, DEFAULT_DEALS if seats == 2 else deals)
    best = max(range(max(ceil(deals / 2), deals - DEFAULT_DEALS), deals + 1), key=merit)
    return Size.of(entries, seats, best, max_games)


def within_time(
    entries: int, seats: int, max_games: int, seconds: float, pace: Pace, workers: int
) -> Size:
    """The size that fits in the time, or else the smallest that links all the bots."""

    def time_of_deals(deals: int) -> float:
        try:
            size = Size.of(entries, seats, deals, max_games)
        except UserError:
            return inf
        return size.seconds(pace, workers) if seats > 2 or size.shape.is_complete else inf

    def time_of_games(games: int) -> float:
        return within_games(entries, seats, games).seconds(pace, workers)

    deals = bisect_right(range(1, MAX_GAMES), seconds, key=time_of_deals)
    if deals >= _ENOUGH_DEALS:
        return Size.of(entries, seats, deals, max_games)
    least = seats * fewest_lineups(entries, seats)
    most = min(max_games or MAX_GAMES, MAX_GAMES)
    more = bisect_right(range(least + 1, most + 1), seconds, key=time_of_games)
    return within_games(entries, seats, min(least + more, most))


def block_ends(size: Size, seconds: float, pace: Pace, slowest: Pace, workers: int) -> list[int]:
    """Where a tournament can end if its time runs out, in deals. Empty if its usual blocks do.

    Bots can be far slower than in their trials. So the first block fits even at the `slowest`
    pace, and the next ones grow, since each costs a start of all the bots.
    """

    def deals_in(time: float, at: Pace) -> int:
        return max(int(size.deals * time / size.seconds(at, workers)), 1)

    usual = ceil(size.deals / size.shape.blocks(size.deals))
    longest = min(usual, deals_in(seconds / _BLOCKS_IN_A_BUDGET, pace))
    ends = [min(longest, deals_in(seconds / _GROWTH, slowest))]
    if ends[0] == usual:
        return []
    while ends[-1] < size.deals:
        ends.append(min(ends[-1] + longest, ends[-1] * _GROWTH, size.deals))
    return ends
