"""A ladder's results, summed for each batch. Millions of games are rated from these alone."""

import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dos_tournaments.ratings.outcomes import Ints, Outcomes

_INT = np.dtype("<i4")


@dataclass(frozen=True)
class Tallies:
    """Sums for each batch, in which one lineup plays each of its deals in every rotation."""

    seats: int
    rows: Ints

    @staticmethod
    def of_batch(number: int, games: Outcomes) -> "Tallies":
        """Sums up one batch. `games.seats` holds the entries' own numbers."""
        lineup = np.sort(games.seats[0])
        place = np.searchsorted(lineup, games.seats)
        deals, deal = np.unique(games.deal, return_inverse=True)
        wins = np.zeros((len(deals), len(lineup)), np.int64)
        np.add.at(wins, (deal[games.won.any(axis=1)], place[games.won]), 1)
        forfeits = np.bincount(place[games.gave_up], minlength=len(lineup))
        head = np.array([number, len(deals)])
        row: list[Ints] = [head, lineup, forfeits, wins.sum(axis=0), (wins.T @ wins).ravel()]
        return Tallies(len(lineup), np.concatenate(row).astype(_INT)[None])

    @staticmethod
    def joined(seats: int, parts: Iterable["Tallies"]) -> "Tallies":
        return Tallies(seats, np.concatenate([_no_rows(seats), *(part.rows for part in parts)]))

    @staticmethod
    def unpack(seats: int, packed: bytes) -> "Tallies":
        columns = np.frombuffer(zlib.decompress(packed), _INT)
        return Tallies(seats, columns.reshape(_no_rows(seats).shape[1], -1).T)

    def pack(self) -> bytes:
        """The rows as compressed bytes. They go by column, since like deflates best beside like."""
        return zlib.compress(self.rows.T.astype(_INT).tobytes())

    @property
    def batch(self) -> Ints:
        return self.rows[:, 0]

    @property
    def deals(self) -> Ints:
        return self.rows[:, 1]

    @property
    def games(self) -> Ints:
        return self.deals * self.seats

    @property
    def lineup(self) -> Ints:
        """Each batch's entries, ascending. The next three properties follow their order."""
        return self._for_each_bot(0)

    @property
    def forfeits(self) -> Ints:
        return self._for_each_bot(1)

    @property
    def wins(self) -> Ints:
        return self._for_each_bot(2)

    @property
    def win_products(self) -> Ints:
        """For each two bots, their wins on one deal multiplied, and summed over the deals.

        They show how much the deals scatter, which is all that an interval needs beside the wins.
        """
        return self.rows[:, 2 + 3 * self.seats :].reshape(-1, self.seats, self.seats)

    def without(self, entries: Collection[int]) -> "Tallies":
        """The tallies as they would be if these entries had never entered."""
        if not entries:
            return self
        return Tallies(self.seats, self.rows[~np.isin(self.lineup, list(entries)).any(axis=1)])

    def where(self, keep: NDArray[np.bool_]) -> "Tallies":
        return self if keep.all() else Tallies(self.seats, self.rows[keep])

    def by_lineup(self) -> "Tallies":
        """One row for each lineup, in ascending order. Its `batch` means nothing."""
        if not len(self.rows):
            return self
        base, row = int(self.lineup.max()) + 1, self.lineup[:, 0].astype(np.int64)
        for seat in range(1, self.seats):
            row = row * base + self.lineup[:, seat]
            if seat == self.seats - 1 or int(row.max()) * base >= 2**62:  # Before it overflows.
                row = np.unique(row, return_inverse=True)[1]
        columns = np.empty((self.rows.shape[1], row.max() + 1), _INT)
        for column, values in zip(columns, self.rows.T, strict=True):
            column[:] = np.bincount(row, values)
        summed = Tallies(self.seats, columns.T)
        summed.lineup[row] = self.lineup
        return summed

    def _for_each_bot(self, part: int) -> Ints:
        return self.rows[:, 2 + part * self.seats : 2 + (part + 1) * self.seats]


def _no_rows(seats: int) -> Ints:
    return np.empty((0, 2 + 3 * seats + seats**2), _INT)
