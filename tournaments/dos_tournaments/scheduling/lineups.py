"""Choosing some of the lineups of 3 or 4 bots, so that all pairs meet about equally often."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

Lineup = tuple[int, ...]
_PASSES = 3
_WEIGHT = 1 << 32  # More than any bot's total, so that totals only break ties.
_TAKEN = np.iinfo(np.int64).max


class Meetings:
    """Chooses lineups. It remembers who has met, so each choice makes up for the ones before."""

    def __init__(self, entries: int, seats: int) -> None:
        self._entries = entries
        self._seats = seats
        self._met = list(np.zeros((entries, entries), np.int64))  # In deals, times _WEIGHT.
        self._totals = np.zeros(entries, np.int64)
        # One number is changed several times quicker through a memoryview.
        self._cells = [row.data for row in self._met]
        self._total_cells = self._totals.data

    def choose(self, count: int, deals: int) -> list[Lineup]:
        """Different lineups, taken greedily, and then improved one member at a time."""
        chosen: dict[Lineup, None] = {}
        every = combinations(range(self._entries), self._seats)
        unused = (lineup for lineup in every if lineup not in chosen)
        for _ in range(count):
            members = [int(self._totals.argmin())]
            while len(members) < self._seats - 1:
                members.append(next(self._least_met(members)))
            last = self._last_member(members, chosen)
            lineup = next(unused) if last is None else tuple(sorted([*members, last]))
            chosen[lineup] = None
            for place, member in enumerate(lineup):
                self._count(member, lineup[:place], deals)
        for _ in range(_PASSES):
            for lineup in list(chosen):
                for place in range(self._seats):
                    del chosen[lineup]
                    members = [*lineup[:place], *lineup[place + 1 :]]
                    self._count(lineup[place], members, -deals)
                    last = self._last_member(members, chosen)
                    assert last is not None  # The one that left could always come back.
                    self._count(last, members, deals)
                    lineup = tuple(sorted([*members, last]))
                    chosen[lineup] = None
        return sorted(chosen)

    def _least_met(self, members: list[int]) -> Iterator[int]:
        """The others, by their meetings with these, and then with anyone. Mostly one is enough."""
        cost = self._totals + self._met[members[0]]
        for member in members[1:]:
            cost += self._met[member]
        cells = cost.data
        for member in members:
            cells[member] = _TAKEN
        for _ in range(self._entries - len(members)):
            entry = int(cost.argmin())
            yield entry
            cells[entry] = _TAKEN

    def _last_member(self, members: list[int], chosen: dict[Lineup, None]) -> int | None:
        for last in self._least_met(members):
            if tuple(sorted([*members, last])) not in chosen:
                return last
        return None

    def _count(self, bot: int, others: Sequence[int], deals: int) -> None:
        for other in others:
            self._cells[bot][other] += deals * _WEIGHT
            self._cells[other][bot] += deals * _WEIGHT
            self._total_cells[other] += deals
        self._total_cells[bot] += deals * len(others)
