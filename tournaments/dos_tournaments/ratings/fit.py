"""The Bradley-Terry fit, in which a bot's chance to win a table is its share of the strengths."""

from dataclasses import dataclass
from itertools import product
from math import log

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax, stdtrit

from dos_tournaments.ratings.outcomes import Floats, Ints, Outcomes

ELO_PER_UNIT = 400 / log(10)
MEAN_ELO = 1500
_PRIOR_GAMES = 0.5  # Drawn, for each bot. They keep a perfect score finite.
_RESIDUAL_FLOOR = 0.25  # Without it, lopsided results would get an interval of no width.


@dataclass(frozen=True)
class Fit:
    elo: Floats
    covariance: Floats
    deals: Ints  # How many each bot played.

    @property
    def margin(self) -> Floats:
        """Half the width of each bot's 95% interval."""
        return critical_value(self.deals) * np.sqrt(np.diag(self.covariance))


def degrees_of_freedom(deals: Ints) -> Floats:
    return np.maximum(deals - 1.0, 1.0)


def critical_value(deals: Ints, error_rate: float = 0.05) -> Floats:
    """How many standard errors make a difference, either way, on so many deals."""
    counts, place = np.unique(deals, return_inverse=True)  # The quantile is slow to compute.
    return np.asarray(-stdtrit(degrees_of_freedom(counts), error_rate / 2)[place])


@dataclass(frozen=True)
class _Tables:
    """Games summed by who sat at the table, which also makes their order irrelevant."""

    seats: Ints
    wins: Floats

    def log_likelihood(self, strengths: Floats) -> float:
        at_table = strengths[self.seats]
        return float((self.wins * (at_table - logsumexp(at_table, axis=1)[:, None])).sum())

    def slope_and_curvature(self, strengths: Floats) -> tuple[Floats, Floats]:
        size = len(strengths)
        chance = softmax(strengths[self.seats], axis=1)
        expected = self.wins.sum(axis=1, keepdims=True) * chance
        slope = np.bincount(self.seats.ravel(), (self.wins - expected).ravel(), size)
        curvature = np.zeros(size * size)
        for one, other in product(range(self.seats.shape[1]), repeat=2):
            weight = expected[:, one] * ((one == other) - chance[:, other])
            cell = self.seats[:, one].astype(np.int64) * size + self.seats[:, other]
            curvature += np.bincount(cell, weight, size * size)
        return slope.astype(np.float64), curvature.reshape(size, size)


def fit(games: Outcomes) -> Fit:
    """For one group of two or more bots, in games that all have a winner."""
    size = len(games.names)
    strengths, curvature = _maximise([_summed(games), _prior(size)], size)

    wins, played = games.count(games.seats[games.won]), games.count(games.seats)
    anchors = (wins > 0) & (wins < played)
    if not anchors.any():
        anchors[:] = True
    centring = np.eye(size) - anchors / anchors.sum()

    deals, scatter = _scatter(games, strengths)
    bread = ELO_PER_UNIT * centring @ np.linalg.inv(curvature)
    return Fit(MEAN_ELO + ELO_PER_UNIT * centring @ strengths, bread @ scatter @ bread.T, deals)


def _summed(games: Outcomes) -> _Tables:
    shape = (len(games.names),) * games.seats.shape[1]
    seats = np.sort(games.seats, axis=1)
    winner = (games.seats < games.winning_bot[:, None]).sum(axis=1)
    keys, table = np.unique(np.ravel_multi_index(tuple(seats.T), shape), return_inverse=True)
    wins = np.zeros((len(keys), len(shape)))
    np.add.at(wins, (table, winner), 1)
    return _Tables(np.column_stack(np.unravel_index(keys, shape)), wins)


def _prior(size: int) -> _Tables:
    pairs = np.column_stack(np.triu_indices(size, 1))
    return _Tables(pairs, np.full(pairs.shape, _PRIOR_GAMES / (size - 1) / 2))


def _maximise(evidence: list[_Tables], size: int) -> tuple[Floats, Floats]:
    """Newton's method, halving a step that overshoots. Gives the strengths and the curvature."""

    def likelihood(strengths: Floats) -> float:
        return sum(tables.log_likelihood(strengths) for tables in evidence)

    strengths = np.zeros(size)
    for _ in range(200):
        parts = [tables.slope_and_curvature(strengths) for tables in evidence]
        slope = np.sum([part[0] for part in parts], axis=0)
        # Only differences matter. The added constant holds the mean still.
        curvature = np.sum([part[1] for part in parts], axis=0) + 1 / size
        step = np.linalg.solve(curvature, slope)
        if np.abs(step).max() < 1e-9:
            break
        before = likelihood(strengths)
        while np.abs(step).max() > 1e-3 and likelihood(strengths + step) < before:
            step /= 2
        strengths += step
    return strengths, curvature


def _scatter(games: Outcomes, strengths: Floats) -> tuple[Ints, Floats]:
    """Each bot's deals, and the middle of the sandwich estimate, with a deal as one observation."""
    size = len(strengths)
    distinct, deal = np.unique(games.deal, return_inverse=True)
    chance = softmax(strengths[games.seats], axis=1)
    places = (np.repeat(deal, games.seats.shape[1]), games.seats.ravel())
    by_deal = sparse.csr_array(((games.won - chance).ravel(), places), (len(distinct), size))
    deals = games.count(by_deal.indices)
    # The fit makes a bot's residuals sum to nothing, so one deal would show no luck at all.
    # Hence one more deal's worth of what independent games would scatter.
    one_deal = np.bincount(games.seats.ravel(), (chance * (1 - chance)).ravel(), size) / deals
    scatter = (by_deal.T @ by_deal).toarray() + np.diag(_RESIDUAL_FLOOR + one_deal)
    correction = np.sqrt(1 + 1 / degrees_of_freedom(deals))
    return deals, scatter * np.outer(correction, correction)
