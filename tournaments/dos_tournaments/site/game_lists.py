"""Every game of a bot or of a pairing, by result."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from dos_tournaments.ratings.outcomes import NO_WINNER, Ints, Outcomes


@dataclass(frozen=True)
class GameList:
    """A link would take 50 bytes for each game, so game-lists.js makes the links from `gaps`."""

    count: int
    gaps: str  # From each game's number to the next, starting at 0.

    @staticmethod
    def of(numbers: Ints) -> "GameList":
        gaps = np.diff(np.sort(numbers), prepend=0)
        return GameList(len(numbers), " ".join(map(str, gaps.tolist())))


class GameLists:
    """Lists the games of an entry, or of two."""

    def __init__(self, games: Outcomes) -> None:
        entries = np.array(games.entries)[games.seats]
        winner = np.take_along_axis(entries, games.winner[:, None], axis=1)[:, 0]
        self._numbers = games.number
        self._winner = np.where(games.winner == NO_WINNER, NO_WINNER, winner)
        self._forfeiters = np.where(games.gave_up, entries, NO_WINNER)
        self._size = max(games.entries, default=0) + 1
        pairs = combinations(np.sort(entries, axis=1).T, 2)
        self._of_bot = _rows_by_key(list(entries.T))
        self._of_pair = _rows_by_key([low * self._size + high for low, high in pairs])

    def of_bot(self, bot: int) -> dict[str, GameList]:
        rows = self._of_bot.get(bot, np.zeros(0, int))
        won, forfeited = self._winner[rows] == bot, (self._forfeiters[rows] == bot).any(axis=1)
        return self._lists(rows, forfeited=forfeited, lost=~won & ~forfeited, won=won)

    def of_pairing(self, bot: int, opponent: int) -> dict[str, GameList]:
        rows = self._of_pair[min(bot, opponent) * self._size + max(bot, opponent)]
        won, lost = self._winner[rows] == bot, self._winner[rows] == opponent
        return self._lists(rows, won=won, lost=lost, neither=~won & ~lost)

    def _lists(self, rows: Ints, **results: np.typing.NDArray[np.bool_]) -> dict[str, GameList]:
        numbers = self._numbers[rows]
        return {
            result: GameList.of(numbers[chosen])
            for result, chosen in results.items()
            if chosen.any()
        }


def _rows_by_key(columns: list[Ints]) -> Mapping[int, Ints]:
    """The rows that have each key. Each column has a key for each game."""
    keys = np.concatenate(columns)
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    rows = np.split(order % max(len(columns[0]), 1), starts[1:])
    return dict(zip(distinct.tolist(), rows, strict=False))
