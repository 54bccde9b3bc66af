"""The Bradley-Terry model, in which a bot's chance to win a game is its share of the strengths."""

from dataclasses import dataclass
from math import log

import numpy as np
from scipy.special import softmax, xlogy

from dos_tournaments.ratings.meetings import Meetings, Sparse
from dos_tournaments.ratings.outcomes import Floats, Ints, Outcomes

ELO_PER_UNIT = 400 / log(10)
MEAN_ELO = 1500
PRIOR_GAMES = 0.5  # Drawn, for each bot. They keep a perfect score finite.
_BATCH = 100_000  # Lineups at once, since working out their chances takes several copies.


@dataclass(frozen=True)
class Lineups:
    """Games summed by who played them, which also makes their order irrelevant.

    Each array has a row for each seat, because NumPy is slow along a short last axis.
    """

    bots: int
    seats: Ints
    wins: Floats
    meetings: Meetings

    @staticmethod
    def summed(bots: int, seats: Ints, wins: Floats) -> "Lineups":
        return Lineups(bots, seats, wins, Meetings(bots, seats))

    @staticmethod
    def of(games: Outcomes) -> "Lineups":
        shape = (len(games.names),) * games.seats.shape[1]
        seats = np.sort(games.seats, axis=1)
        winner = (games.seats < games.winning_bot[:, None]).sum(axis=1)
        keys, lineup = np.unique(np.ravel_multi_index(tuple(seats.T), shape), return_inverse=True)
        wins = np.zeros((len(shape), len(keys)))
        np.add.at(wins, (winner, lineup), 1.0)
        return Lineups.summed(len(games.names), np.array(np.unravel_index(keys, shape)), wins)

    def by_bot(self, values: Floats | Ints) -> Floats:
        """The sums of values that are given for each seat, or for each whole lineup."""
        each = np.broadcast_to(values, self.seats.shape)
        return np.bincount(self.seats.ravel(), each.ravel(), self.bots).astype(np.float64)

    def log_likelihood(self, strengths: Floats) -> float:
        return float(xlogy(self.wins, chances(strengths, self.seats)).sum())

    def slope_and_curvature(self, strengths: Floats) -> tuple[Floats, Sparse]:
        chance = chances(strengths, self.seats)
        expected = self.wins.sum(axis=0) * chance
        curvature = self.meetings.laplacian(lambda one, other: expected[one] * chance[other])
        return self.by_bot(self.wins - expected), curvature


def chances(strengths: Floats, seats: Ints) -> Floats:
    """Each seat's chance in each lineup, from log-strengths. Both have a row for each seat."""
    chance = np.empty(seats.shape)
    for start in range(0, seats.shape[1], _BATCH):
        batch = np.s_[:, start : start + _BATCH]
        chance[batch] = softmax(strengths[np.ascontiguousarray(seats[batch])], axis=0)
    return chance


def scatter_by_deal(games: Outcomes, strengths: Floats) -> tuple[Ints, Sparse]:
    """Each bot's deals, and the middle of the sandwich estimate, with a deal as one observation."""
    distinct = np.unique(games.deal)
    deal = np.searchsorted(distinct, games.deal).astype(np.int32)
    residuals = np.subtract(games.won, chances(strengths, games.seats.T).T, order="C")
    places = (np.repeat(deal, games.seats.shape[1]), games.seats.ravel())
    by_deal = Sparse((residuals.ravel(), places), shape=(len(distinct), len(strengths)))
    return games.count(by_deal.indices), Sparse(by_deal.T @ by_deal)
