"""Adding stages until the first places are settled.

Stopping as soon as a gap looks clear would find gaps that are not there. So the deals double from
look to look, and with L looks and N places, each gap is tested at 5%/(L·N).

Only the contenders play the new deals. They are chosen afresh at each look, from all the bots, and
a place is still tested against all the bots. So one that was left out is not counted as beaten.
"""

from dataclasses import dataclass
from math import ceil, log2

from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.scheduling.round_robin import MAX_GAMES, Shape

_DEFAULT_GROWTH = 16


@dataclass(frozen=True)
class Extent:
    """A number of deals and of games, over all of a tournament's stages."""

    deals: int
    games: int


def budget_for(shape: Shape, so_far: Extent, max_deals: int = 0, more_games: int = 0) -> Extent:
    """How far settling may go.

    By default it is 16 times the games so far, and a contender can reach 16 times its own.
    """
    if max_deals:
        games = so_far.games + shape.games(max_deals - so_far.deals)
        return Extent(max_deals, min(games, MAX_GAMES))
    games = min(more_games or (_DEFAULT_GROWTH - 1) * so_far.games, MAX_GAMES - so_far.games)
    # Enough for a single lineup to play all the games that were given, or else its bots' share.
    deals = games // (shape.seats if more_games else shape.entries)
    return Extent(so_far.deals + deals, so_far.games + games)


def looks_for(so_far: Extent, budget: Extent) -> int:
    return 1 + ceil(log2(budget.deals / so_far.deals))


def next_deals(shape: Shape, so_far: Extent, budget: Extent) -> int:
    """The next stage's deals: as many again, or what is left.

    A stage with fewer must be the last, to keep to the looks.
    """
    affordable = (budget.games - so_far.games) // shape.games(1)
    return max(min(so_far.deals, budget.deals - so_far.deals, affordable), 0)


def contenders(standings: Standings, places: int, seats: int) -> list[int] | None:
    """The teams that could take an unsettled one of the first places, or None if all bots play.

    The next best bots fill a table that would be short.
    """
    lines = [line for line in standings.standings if not line.house]
    if any(line.group != 1 for line in lines):  # Some cannot be compared yet.
        return None
    settled = standings.settled_places
    chosen = [line for line in lines[settled:] if line.best_rank <= places]
    others = [line for line in lines[settled:] if line.best_rank > places] + lines[:settled][::-1]
    chosen += others[: max(seats - len(chosen), 0)]
    leaves_some_out = seats <= len(chosen) < len(standings.standings)
    return sorted(line.entry for line in chosen) if leaves_some_out else None
