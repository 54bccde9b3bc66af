"""Rating methods 2 and 3: the Elo of one group of bots, with its errors."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from dos_tournaments.ratings.intervals import OwnErrors, Sandwich, inverse_about
from dos_tournaments.ratings.likelihood import ELO_PER_UNIT, MEAN_ELO, Lineups, scatter_by_deal
from dos_tournaments.ratings.outcomes import Floats, Ints, Outcomes
from dos_tournaments.ratings.strengths import most_likely

_FULL_WEIGHT = 10  # Wins, and as many losses.
_FARTHEST = 400 / ELO_PER_UNIT  # A bot that is further from the centre counts as this far.
_TRACE = 1e-6  # Decides where the rules leave a choice, as between two bots that are far apart.


@dataclass(frozen=True)
class Fit:
    elo: Floats
    margins: Floats  # How far each 95% interval reaches down, and then how far up.
    covariance: Floats  # Of the log-strengths.
    own: OwnErrors

    @property
    def deals(self) -> Ints:
        return self.own.deals

    def leads(self, gaps: Floats) -> Floats:
        """Each two bots' gap in Elo, as so many standard errors."""
        variance = np.diag(self.covariance)
        return self.own.leads(gaps, variance[:, None] + variance - 2 * self.covariance)


def fit(games: Outcomes, pinned: int | None = None, outsider: int | None = None) -> Fit:
    """Rates one group of two or more bots, from games that all have a winner.

    The entry `pinned` is at 1500 Elo, if it is in this group. Otherwise the centre is, in which the
    bot `outsider` does not count.
    """
    lineups = Lineups.of(games)
    strengths = most_likely(lineups)
    errors = Sandwich.of(lineups, strengths, *scatter_by_deal(games, strengths))
    bot = next((bot for bot, entry in enumerate(games.entries) if entry == pinned), None)
    if bot is None:
        weights = weights_of(lineups) * (np.arange(lineups.bots) != outsider)
        level, shares = centre_of(strengths, weights), shares_in_centre(strengths, weights)
    else:
        level, shares = strengths[bot], np.eye(1, lineups.bots, bot)[0]
    inverse = inverse_about(shares, errors.curvature.toarray())
    covariance = inverse @ errors.scatter.toarray() @ inverse.T
    if bot is None:
        margins = errors.own.margins(np.diag(covariance), shares)
    else:
        margins = errors.own.margins_from(bot, np.diag(covariance))
    return Fit(MEAN_ELO + ELO_PER_UNIT * (strengths - level), margins, covariance, errors.own)


def weights_of(lineups: Lineups) -> Floats:
    """How much each bot counts. With few wins or few losses, one game moves its rating far."""
    wins, games = lineups.by_bot(lineups.wins), lineups.by_bot(lineups.wins.sum(axis=0))
    return np.clip(np.minimum(wins, games - wins) / _FULL_WEIGHT, _TRACE, 1)


def centre_of(strengths: Floats, weights: Floats) -> float:
    """The centre of the strengths, as Huber's weighted mean."""

    def pull(centre: float) -> float:
        away = strengths - centre
        return float(weights @ (np.clip(away, -_FARTHEST, _FARTHEST) + _TRACE * away))

    # The pull falls in straight lines between these. Importing SciPy's solvers would take longer.
    bends = np.sort(np.concatenate([strengths - _FARTHEST, strengths + _FARTHEST]))
    beyond = bisect_left(bends, 0.0, key=lambda bend: -pull(bend))
    low, high = bends[beyond - 1], bends[beyond]
    return float(low + (high - low) * pull(low) / (pull(low) - pull(high)))


def shares_in_centre(strengths: Floats, weights: Floats) -> Floats:
    """How far the centre moves with each bot's strength. They sum to 1."""
    near = weights * (np.abs(strengths - centre_of(strengths, weights)) < _FARTHEST)
    # A bot that was the centre all by itself would get an interval of no width.
    for shares in (near, weights):
        if shares.max() < 0.95 * shares.sum():
            return np.asarray(shares / shares.sum())
    return np.asarray((weights > 0) / np.count_nonzero(weights))
