"""Shares of games won, with intervals that allow for games sharing a deal."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, ndtri

from dos_proto.v1.standings_pb2 import WinShare
from dos_tournaments.ratings.outcomes import Floats, Ints
from dos_tournaments.ratings.small_samples import critical_value, inflation, unseen_share

# Where results are too one-sided to show how alike a deal's games are, they count as one game.
_PRIOR_WEIGHT = 0.25


@dataclass(frozen=True)
class Shares:
    """The games won by each subject, such as a pairing. Each array has a row for each."""

    subject: Ints
    games: Ints
    wins: Ints
    deals: Ints
    worth: Floats  # How many independent games would tell as much.

    @staticmethod
    def of(subject: Ints, deal: Ints, won: NDArray[np.bool_]) -> "Shares":
        """Sums up rows, of which there is one for each game of each subject."""
        deal = deal.astype(np.int64) - deal.min()
        span = int(deal.max()) + 1
        cells, cell = np.unique(subject.astype(np.int64) * span + deal, return_inverse=True)
        subjects, row = np.unique(cells // span, return_inverse=True)
        cell_games, cell_wins = np.bincount(cell), np.bincount(cell, won)
        games, wins = np.bincount(row, cell_games), np.bincount(row, cell_wins)
        deals, share = np.bincount(row), wins / games
        scatter = np.bincount(row, (cell_wins - share[row] * cell_games) ** 2).astype(np.float64)
        return Shares.of_sums(subjects, games, wins, deals, scatter)

    @staticmethod
    def of_sums(
        subjects: Ints, games: Floats | Ints, wins: Floats | Ints, deals: Ints, scatter: Floats
    ) -> "Shares":
        """The shares from sums that are already made.

        `scatter` sums, over the deals, the square of the wins beyond the subject's share.
        """
        if_independent = wins * (1 - wins / games)
        scatter = scatter + if_independent * unseen_share(scatter, if_independent, deals)
        scatter = scatter * inflation(deals) + _PRIOR_WEIGHT * games / deals
        worth = games * (if_independent + _PRIOR_WEIGHT) / scatter
        return Shares(subjects, games.astype(np.int64), wins.astype(np.int64), deals, worth)

    def messages(self, expected: Floats, rows: Ints) -> list[WinShare]:
        """These rows as messages, each with Wilson's interval."""
        share, pull = self.wins / self.games, critical_value(self.deals) ** 2 / self.worth
        middle = (share + pull / 2) / (1 + pull)
        margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
        figures = np.column_stack([share, middle - margin, middle + margin, expected])[rows]
        return [
            WinShare(games=games, wins=wins, share=share, low=low, high=high, expected=predicted)
            for games, wins, (share, low, high, predicted) in zip(
                self.games[rows].tolist(),
                self.wins[rows].tolist(),
                np.abs(figures).round(4).tolist(),
                strict=True,
            )
        ]

    def depart_from(self, expected: Floats, error_rate: float) -> NDArray[np.bool_]:
        """Which shares are too far from the expected ones to be luck.

        It goes by the binomial's own tails, since a normal curve takes one upset for a sensation.
        """
        # The prediction has errors too, so a share is never trusted beyond its number of games.
        games = np.minimum(self.worth, self.games)
        games = games * (ndtri(error_rate / 2) / critical_value(self.deals, error_rate)) ** 2
        wins = games * (self.wins / self.games)
        losses = games - wins
        as_many = np.where(wins > 0, betainc(wins, losses + 1, expected), 1)
        as_few = np.where(losses > 0, betainc(losses, wins + 1, 1 - expected), 1)
        return np.asarray(np.minimum(as_many, as_few) < error_rate / 2)
