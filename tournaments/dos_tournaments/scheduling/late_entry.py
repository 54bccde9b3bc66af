"""The games of one bot against the field of a final that has been played.

No other bot's rating follows from these games, so the lineups need not share their deals. Each
has deals of its own, which makes the rating more precise.
"""

from collections.abc import Iterator
from math import ceil
from random import Random

from dos_referee.errors import UserError
from dos_tournaments.scheduling.round_robin import MAX_GAMES, Shape
from dos_tournaments.scheduling.schedule import Block, Schedule, in_every_rotation

LATE_BOT = 0  # Its entry's number. Those of the field follow.
_LONGEST_BLOCK = 100


def deals_as_in(final: Shape, deals: int) -> int:
    """The deals against each bot of the field that give the late bot as many games as they had."""
    return ceil(deals * final.lineups * final.seats / (final.entries * (final.entries - 1)))


def against_field(field: int, seats: int, deals: int) -> Schedule:
    """The schedule in which the late bot plays `deals` against each bot of the field."""
    if (games := field * deals * seats) > MAX_GAMES:
        raise UserError(
            f"That would be {games:,} games, over the limit of {MAX_GAMES:,}. Play fewer deals."
        )
    return Schedule(1, field * deals, _blocks(field, seats, deals))


def _blocks(field: int, seats: int, deals: int) -> Iterator[Block]:
    """The sittings. The field stands in a circle, where neighbours play together and then mix."""
    rounds, first_deal = ceil(deals / _LONGEST_BLOCK), 1
    for turn in range(rounds):
        length = deals // rounds + (turn < deals % rounds)
        circle = Random(turn).sample(range(1, field + 1), field) * 2
        for place in range(field):
            lineup = (LATE_BOT, *circle[place : place + seats - 1])
            yield from in_every_rotation(lineup, first_deal, length)
            first_deal += length
