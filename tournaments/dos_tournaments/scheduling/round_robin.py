"""Who sits where, for which deals. It depends on the entries and deals alone, never on workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import chain, combinations, cycle, islice, pairwise, permutations
from math import ceil, comb, factorial, gcd

from dos_referee.errors import UserError
from dos_tournaments.scheduling.schedule import Block, Schedule, in_every_rotation

DEFAULT_DEALS = 100
MAX_GAMES = 20_000_000
# Long sittings spread the cost of starting bots. Short ones spread over cores, and lose less
# work to an interruption.
_SHORTEST_BLOCK = 32
_LONGEST_BLOCK = 250
_SITTINGS_WANTED = 8
# With two seats and a budget, all bots of a field this small meet if the games allow it. In a
# larger one, starting the bots for every pairing would cost more than it tells.
_SMALL_FIELD = 64
_OPPONENTS_WANTED = 20


def fewest_lineups(entries: int, seats: int) -> int:
    """The fewest lineups for each deal. With fewer, the bots could fall into separate camps."""
    return min(comb(entries, seats), entries)


@dataclass(frozen=True)
class Shape:
    """The size of a round robin. A lineup is a set of bots that are seated together."""

    entries: int
    seats: int
    lineups: int  # How many of the possible ones play each deal.

    @staticmethod
    def of(entries: int, seats: int, deals: int, max_games: int = 0) -> "Shape":
        """The shape with all lineups, or with as many as `max_games` allows."""
        if entries < seats:
            raise UserError(f"A table of {seats} seats needs at least {seats} bots, not {entries}.")
        every = comb(entries, seats)
        lineups = min(every, max_games // (seats * deals)) if max_games else every
        least = fewest_lineups(entries, seats)
        if lineups < least and deals == 1:
            raise UserError(
                f"{entries:,} bots need at least {least * seats:,} games. Allow more games."
            )
        if lineups < least:
            raise UserError(
                f"{deals:,} deals need at least {least * seats * deals:,} games. "
                "Allow more games, or play fewer deals."
            )
        shape = Shape(entries, seats, lineups)
        shape.check_size(deals)
        return shape

    @property
    def is_complete(self) -> bool:
        return self.lineups == comb(self.entries, self.seats)

    def among(self, contenders: int) -> "Shape":
        """The shape of a stage of so many bots. None plays a deal more often than before."""
        share = max(ceil(self.lineups * contenders / self.entries), contenders)
        return Shape(contenders, self.seats, min(share, comb(contenders, self.seats)))

    def games(self, deals: int) -> int:
        return self.lineups * self.seats * deals

    def check_size(self, deals: int, earlier_games: int = 0) -> None:
        if (games := earlier_games + self.games(deals)) > MAX_GAMES:
            cure = "fewer deals" if earlier_games else "fewer deals, or set --max-games"
            raise UserError(
                f"That would be {games:,} games, over the limit of {MAX_GAMES:,}. Play {cure}."
            )

    def blocks(self, deals: int) -> int:
        """Into how many runs the deals are split."""
        orders = factorial(self.seats - 1)
        longest = min(max(self.games(deals) // _SITTINGS_WANTED, _SHORTEST_BLOCK), _LONGEST_BLOCK)
        blocks = ceil(deals / longest / orders) * orders
        if self._samples_pairs:  # Each block brings new opponents.
            opponents = self.entries - 1 if self.entries <= _SMALL_FIELD else _OPPONENTS_WANTED
            blocks = max(blocks, ceil(self.entries * opponents / 2 / self.lineups))
        return min(deals, blocks)

    @property
    def _samples_pairs(self) -> bool:
        return self.seats == 2 and not self.is_complete

    def stage(self, dealt: int, deals: int, block_ends: Sequence[int] = ()) -> Schedule:
        """The schedule of the `deals` that follow the `dealt` of the earlier stages.

        `block_ends` has the number of deals up to the end of each block, if they are to be uneven.
        Sampled pairs keep their even blocks, on which their balance rests.
        """
        if self._samples_pairs:
            return Schedule(dealt + 1, deals, _sampled_pairs(self, dealt + 1, deals))
        count = self.blocks(deals)
        block_ends = block_ends or [deals * block // count for block in range(1, count + 1)]
        return Schedule(dealt + 1, deals, _blocks(self, dealt + 1, block_ends))

    def stage_among(self, contenders: list[int], dealt: int, deals: int) -> Schedule:
        blocks = (
            replace(block, seats=tuple(contenders[seat] for seat in block.seats))
            for block in self.among(len(contenders)).stage(dealt, deals).blocks
        )
        return Schedule(dealt + 1, deals, blocks, contenders)


def _sampled_pairs(shape: Shape, first_deal: int, deals: int) -> Iterator[Block]:
    """The sittings of some of the pairs.

    The blocks with an extra deal come first, so that those deals are shared evenly too.
    """
    pairs, blocks = pairings(shape.entries, first_deal), shape.blocks(deals)
    for block in range(blocks):
        length = deals // blocks + (block < deals % blocks)
        for pair in islice(pairs, shape.lineups):
            yield from in_every_rotation(pair, first_deal, length)
        first_deal += length


def _blocks(shape: Shape, first_deal: int, block_ends: Sequence[int]) -> Iterator[Block]:
    """The sittings in which each lineup plays each of its deals in every rotation.

    A lineup's order around the table changes from block to block, so who follows whom evens out.
    """
    # It imports NumPy, which `dos --help` should not wait for.
    from dos_tournaments.scheduling.lineups import Meetings

    meetings = Meetings(shape.entries, shape.seats)
    orders = list(permutations(range(1, shape.seats)))
    for block, (start, end) in enumerate(pairwise([0, *block_ends])):
        every = combinations(range(shape.entries), shape.seats)
        chosen = every if shape.is_complete else meetings.choose(shape.lineups, end - start)
        for place, lineup in enumerate(chosen):
            order = [lineup[0], *(lineup[i] for i in orders[(block + place) % len(orders)])]
            yield from in_every_rotation(order, first_deal + start, end - start)


def pairings(entries: int, first_deal: int) -> Iterator[tuple[int, int]]:
    """Every pairing once, and then again without end. Each stage has an order of its own.

    Wherever one stops, no bot has had over two pairings more than another.
    """
    distances = sorted(
        range(1, entries // 2 + 1),
        key=lambda distance: sha256(f"{first_deal} {distance}".encode()).digest(),
    )
    # The first ring is a single loop through all the bots, so that they can all be compared.
    linking = next(distance for distance in distances if gcd(distance, entries) == 1)
    distances.sort(key=lambda distance: distance != linking)
    return cycle(chain.from_iterable(_ring(entries, distance) for distance in distances))


def _ring(entries: int, distance: int) -> Iterator[tuple[int, int]]:
    """The pairs of bots that are `distance` apart in a circle.

    Every second pair comes first, so that half a ring gives each bot one opponent.
    """
    loops = gcd(entries, distance)
    length = entries // loops
    steps = [0] if length == 2 else [*range(0, length, 2), *range(1, length, 2)]
    for step in steps:
        for loop in range(loops):
            bot = (loop + step * distance) % entries
            yield bot, (bot + distance) % entries
