"""Rating methods 2 and 3: the Elo of one group of bots, with its errors."""

from dataclasses import dataclass

import numpy as np

from dos_tournaments.ratings.centre import centre_of, shares_in_centre, weights_of
from dos_tournaments.ratings.intervals import OwnErrors, Sandwich, inverse_about
from dos_tournaments.ratings.likelihood import ELO_PER_UNIT, MEAN_ELO, Lineups, scatter_by_deal
from dos_tournaments.ratings.outcomes import Floats, Ints, Outcomes
from dos_tournaments.ratings.strengths import most_likely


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
    """For one group of two or more bots, in games that all have a winner.

    The entry `pinned` is at 1500 Elo, if it is in this group. Otherwise the centre is, in which
    the bot `outsider` does not count.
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
