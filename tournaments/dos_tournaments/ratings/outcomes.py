"""All that ratings need to know of the games."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

NO_WINNER = -1
Ints = NDArray[np.integer]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Outcomes:
    """Each array has a row for each game. A bot is its place in `names`."""

    names: list[str]
    number: Ints
    seats: Ints  # The bot in each seat.
    winner: Ints  # A seat, or NO_WINNER.
    deal: Ints  # Equal for games that shared their cards.
    forfeited: Ints  # One bit for each seat.

    @property
    def won(self) -> NDArray[np.bool_]:
        return np.asarray(self.winner[:, None] == np.arange(self.seats.shape[1]))

    @property
    def winning_bot(self) -> Ints:
        """One for each game that has a winner."""
        return self.seats[self.won]

    @property
    def gave_up(self) -> NDArray[np.bool_]:
        return (self.forfeited[:, None] >> np.arange(self.seats.shape[1]) & 1).astype(bool)

    def count(self, bots: Ints) -> Ints:
        return np.bincount(bots.ravel(), minlength=len(self.names))

    def where(self, keep: NDArray[np.bool_]) -> "Outcomes":
        if keep.all():
            return self
        columns = (self.number, self.seats, self.winner, self.deal, self.forfeited)
        return Outcomes(self.names, *(column[keep] for column in columns))

    def without(self, bots: Collection[int]) -> "Outcomes":
        """As if these bots had never entered."""
        if not bots:
            return self
        kept = ~np.isin(np.arange(len(self.names)), list(bots))
        games = self.where(np.asarray(kept[self.seats].all(axis=1)))
        names = [name for name, keep in zip(self.names, kept, strict=True) if keep]
        return replace(games, names=names, seats=(np.cumsum(kept) - 1)[games.seats])

    def head_to_head(self) -> Ints:
        """How many games the row's bot won at a table with the column's."""
        size = len(self.names)
        decided = self.where(self.winner != NO_WINNER)
        pairs = decided.winning_bot[:, None] * size + decided.seats
        wins = np.bincount(pairs.ravel(), minlength=size * size).reshape(size, size)
        np.fill_diagonal(wins, 0)
        return wins
