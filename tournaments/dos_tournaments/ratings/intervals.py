"""Intervals and tests of gaps that follow the likelihood, and so can be lopsided.

The error of a gap has a part from each bot's own games, and a rest from its opponents' ratings.
A bot's own part is stretched or shrunk to the shape of its likelihood. The rest stays normal.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cholesky, lapack
from scipy.special import expit

from dos_tournaments.ratings import LONGEST_MARGIN
from dos_tournaments.ratings.likelihood import ELO_PER_UNIT, Lineups, chances
from dos_tournaments.ratings.meetings import Sparse
from dos_tournaments.ratings.outcomes import Floats, Ints
from dos_tournaments.ratings.small_samples import critical_value, inflation, unseen_share
from dos_tournaments.ratings.strengths import prior_wins

_PRIOR_SCATTER = 2  # Times that of independent games, since upsets come in bunches on a lucky deal.
# In standard errors. Leads are interpolated between these.
_LEADS = np.array([0.5, 1, 1.5, 2, 2.5, 3, 4, 6, 10, 30, 1000])


@dataclass(frozen=True)
class OwnErrors:
    """How each bot's log-strength could err, if those of its opponents were known."""

    variance: Floats
    share: Floats  # Its likelihood has the skew of winning this share against a single opponent.
    deals: Ints

    def of(self, bots: Ints) -> "OwnErrors":
        return OwnErrors(self.variance[bots], self.share[bots], self.deals[bots])

    def margins(self, variance: Floats, share_in_centre: Floats) -> Floats:
        """In Elo, how far each 95% interval reaches down and up, for gaps to a centre."""
        errors = critical_value(self.deals) * np.sqrt(inflation(self.deals))
        own = np.minimum((1 - share_in_centre) ** 2 * self.variance, variance)
        return _in_elo(errors * np.sqrt(variance + own * self._excess(errors)))

    def margins_from(self, pinned: int, variance: Floats) -> Floats:
        """Like `margins`, for gaps to one bot."""
        anchor = self.of(np.full(len(variance), pinned))
        deals = np.minimum(self.deals, anchor.deals)
        errors = critical_value(deals) * np.sqrt(inflation(deals))
        excess = self.variance * self._excess(errors)
        excess += anchor.variance * anchor._excess(errors)[::-1]
        scale = np.minimum(variance / (self.variance + anchor.variance), 1)
        return _in_elo(errors * np.sqrt(variance + scale * excess))

    def leads(self, gaps: Floats, variance: Floats) -> Floats:
        """For each two bots, at how many standard errors their gap's interval would reach 0."""
        ahead, behind = np.nonzero(gaps > 0)
        gap, variance = gaps[ahead, behind] / ELO_PER_UNIT, variance[ahead, behind]
        scale = np.minimum(variance / (self.variance[ahead] + self.variance[behind]), 1)
        lead, reached = np.zeros(len(gap)), np.zeros(len(gap))
        for errors, step in zip(_LEADS, np.diff(_LEADS, prepend=0), strict=True):
            down, up = self.variance * self._excess(errors)
            reach = errors * np.sqrt(variance + scale * (down[ahead] + up[behind]))
            lead += step * np.clip((gap - reached) / (reach - reached), 0, 1)
            reached = reach
        leads = np.zeros(gaps.shape)
        deals = np.minimum(self.deals[ahead], self.deals[behind])
        leads[ahead, behind] = lead / np.sqrt(inflation(deals))
        return leads - leads.T

    def _excess(self, errors: Floats) -> Floats:
        """Down and up, the share by which the variance seems larger, so many errors away.

        Newton's method finds where the likelihood has fallen as far as a normal curve does there.
        """
        share = np.array([1 - self.share, self.share])
        log_share, log_rest = np.log(share), np.log(share[::-1])
        normal = errors * np.sqrt(self.variance)
        fall = share * share[::-1] * normal**2 / 2
        reach = np.array([normal, normal])
        for _ in range(50):
            fallen = np.logaddexp(log_rest, log_share + reach) - share * reach
            step = (fallen - fall) / (expit(log_share - log_rest + reach) - share)
            reach -= step
            if np.abs(step / reach).max() < 1e-5:
                break
        return np.asarray((reach / normal) ** 2 - 1)


@dataclass(frozen=True)
class Sandwich:
    """The strengths' covariance is `scatter` with the inverse of `curvature` on each side."""

    curvature: Sparse
    scatter: Sparse
    own: OwnErrors

    @staticmethod
    def of(lineups: Lineups, strengths: Floats, deals: Ints, seen: Sparse) -> "Sandwich":
        """Estimates the errors. To the deals' `seen` scatter it adds what a short run may miss."""
        prior = prior_wins(lineups)
        evidence = replace(lineups, wins=lineups.wins + prior)
        chance = chances(strengths, lineups.seats)
        expected = evidence.wins.sum(axis=0) * chance
        curvature = lineups.meetings.laplacian(lambda one, other: expected[one] * chance[other])
        information = curvature.diagonal()

        # A perfect score has no scatter of its own, so the prior's games lend it theirs.
        lent = _PRIOR_SCATTER * prior
        of_prior = lineups.by_bot(lent * (1 + (len(chance) - 2) * chance))
        unseen = unseen_share(seen.diagonal() + of_prior, information, deals)[lineups.seats]
        scatter = seen + lineups.meetings.laplacian(
            lambda one, other: (
                lent * (chance[one] + chance[other])
                + np.maximum(unseen[one], unseen[other]) * expected[one] * chance[other]
            )
        )
        share = lineups.by_bot(expected * (1 - chance) * chance) / information
        own = OwnErrors(scatter.diagonal() / information**2, share.clip(1e-6, 1 - 1e-6), deals)
        return Sandwich(curvature, Sparse(scatter), own)


def inverse_about(shares: Floats, curvature: Floats) -> Floats:
    """The sandwich's outside, for the gaps to a centre in which each bot has its share."""
    half = lapack.dpotri(cholesky(curvature + 1 / len(shares)))[0]
    inverse = half + np.triu(half, 1).T
    return np.asarray(inverse - shares @ inverse)


def _in_elo(margins: Floats) -> Floats:
    return np.minimum(ELO_PER_UNIT * margins, LONGEST_MARGIN)
