"""All that ratings need to know of the games."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

NO_WINNER = -1
Ints = NDArray[np.integer]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Outcomes:
    """Who played and won, with a row for each game. A bot is its place in `names`."""

    names: list[str]  # Only for showing. Two bots may have the same name.
    number: Ints
    seats: Ints  # The bot in each seat.
    winner: Ints  # A seat, or NO_WINNER.
    deal: Ints  # Equal for games that shared their cards.
    forfeited: Ints  # One bit for each seat.
    entries: Sequence[int] = ()  # Each bot's number in its tournament.

    def __post_init__(self) -> None:
        if not self.entries:  # These games are of no tournament. Number the bots as one would.
            by_name = sorted(range(len(self.names)), key=self.names.__getitem__)
            object.__setattr__(self, "entries", np.argsort(by_name).tolist())

    def tie_break(self, bot: int) -> tuple[str, int]:
        """The key that orders bots which the games do not."""
        return self.names[bot], self.entries[bot]

    def bots_of(self, entries: Iterable[int]) -> list[int]:
        bot_of = {entry: bot for bot, entry in enumerate(self.entries)}
        return [bot_of[entry] for entry in entries]

    @property
    def won(self) -> NDArray[np.bool_]:
        return np.asarray(self.winner[:, None] == np.arange(self.seats.shape[1]))

    @property
    def winning_bot(self) -> Ints:
        """The bot that won, for each game that has a winner."""
        return self.seats[self.won]

    @property
    def gave_up(self) -> NDArray[np.bool_]:
        return (self.forfeited[:, None] >> np.arange(self.seats.shape[1]) & 1).astype(bool)

    def count(self, bots: Ints) -> Ints:
        return np.bincount(bots.ravel(), minlength=len(self.names))

    def count_forfeits(self) -> Ints:
        return self.count(self.seats[self.gave_up])

    def where(self, keep: NDArray[np.bool_]) -> "Outcomes":
        return self if keep.all() else self.rows(np.flatnonzero(keep))

    def rows(self, keep: Ints) -> "Outcomes":
        columns = (self.number, self.seats, self.winner, self.deal, self.forfeited)
        number, seats, winner, deal, forfeited = (column[keep] for column in columns)
        return Outcomes(self.names, number, seats, winner, deal, forfeited, self.entries)

    def among(self, bots: Sequence[int]) -> "Outcomes":
        """The games that only these bots played, with the bots in this order."""
        if list(bots) == list(range(len(self.names))):
            return self
        place = np.full(len(self.names), -1, np.int32)
        place[list(bots)] = np.arange(len(bots))
        games = replace(
            self,
            names=[self.names[bot] for bot in bots],
            entries=[self.entries[bot] for bot in bots],
            seats=place[self.seats],
        )
        return games.where(np.asarray((games.seats >= 0).all(axis=1)))

    def without(self, entries: Collection[int]) -> "Outcomes":
        """The games as they would be if these entries had never entered."""
        return self.among([bot for bot, entry in enumerate(self.entries) if entry not in entries])

    def head_to_head(self) -> Ints:
        """How many games the row's bot won against the column's."""
        size = len(self.names)
        decided = self.where(self.winner != NO_WINNER)
        pairs = decided.winning_bot[:, None] * size + decided.seats
        wins = np.bincount(pairs.ravel(), minlength=size * size).reshape(size, size)
        np.fill_diagonal(wins, 0)
        return wins
