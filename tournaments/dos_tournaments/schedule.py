"""Who sits where, for which deals. It depends on the entries and deals alone, never on workers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, permutations
from math import ceil, comb, factorial

from dos_referee.errors import UserError

DEFAULT_DEALS = 100
MAX_GAMES = 20_000_000
# Long sittings spread the cost of starting bots. Short ones spread over cores, and lose less
# work to an interruption.
_SHORTEST_BLOCK = 32
_LONGEST_BLOCK = 250
_SITTINGS_WANTED = 8


@dataclass(frozen=True)
class Block:
    """One sitting: the entry in each seat, and a run of deals."""

    seats: tuple[int, ...]
    first_deal: int
    deals: int


def game_count(entries: int, seats: int, deals: int) -> int:
    if entries < seats:
        raise UserError(f"A table of {seats} seats needs at least {seats} bots, not {entries}.")
    games = comb(entries, seats) * seats * deals
    if games > MAX_GAMES:
        raise UserError(f"That would be {games:,} games, and the limit is {MAX_GAMES:,}.")
    return games


def block_count(entries: int, seats: int, deals: int) -> int:
    """Into how many sittings each seating's deals are split."""
    games, orders = comb(entries, seats) * seats * deals, factorial(seats - 1)
    longest = min(max(games // _SITTINGS_WANTED, _SHORTEST_BLOCK), _LONGEST_BLOCK)
    return min(deals, ceil(deals / longest / orders) * orders)


def schedule(entries: int, seats: int, first_deal: int, deals: int) -> Iterator[Block]:
    """Every group plays every deal in every rotation.

    A group's order around the table changes from block to block, so who follows whom evens out.
    """
    game_count(entries, seats, deals)
    orders = list(permutations(range(1, seats)))
    blocks = block_count(entries, seats, deals)
    for block in range(blocks):
        start, end = deals * block // blocks, deals * (block + 1) // blocks
        for place, group in enumerate(combinations(range(entries), seats)):
            order = [group[0], *(group[i] for i in orders[(block + place) % len(orders)])]
            for turn in range(seats):
                yield Block((*order[turn:], *order[:turn]), first_deal + start, end - start)
