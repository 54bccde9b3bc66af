"""The fit of one group of a ladder's versions, which are numbered in the order that they joined."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dos_tournaments.ratings.fit import Fit
from dos_tournaments.ratings.intervals import Sandwich, inverse_about
from dos_tournaments.ratings.ladder_scale import (
    Opening,
    level_of,
    scale_in_method_2,
    shares_by_precision,
)
from dos_tournaments.ratings.likelihood import ELO_PER_UNIT, MEAN_ELO, Lineups, chances
from dos_tournaments.ratings.meetings import Sparse, merged
from dos_tournaments.ratings.outcomes import Floats, Ints
from dos_tournaments.ratings.strengths import Solver, most_likely
from dos_tournaments.ratings.tallies import Tallies

_CENTRINGS = 5  # Each about squares the share of a set of bots that is barely linked to the rest.
EXACT_OLD_VERSIONS = 500  # With more, some are merged into cohorts, for the variances only.


@dataclass(frozen=True)
class LadderFit:
    elo: Floats
    margins: Floats
    shares: Floats  # In the centre.
    current: Fit


def fit_ladder(
    tallies: Tallies,
    opening: Opening,
    versions: Ints,
    current: NDArray[np.bool_],
    pinned: int | None,
    method: int,
) -> LadderFit:
    """Rates one group of versions.

    `tallies` has one row for each lineup of these `versions`, and `current` marks the current
    entries among them.
    """
    seats = np.searchsorted(versions, np.ascontiguousarray(tallies.lineup.T))
    lineups = Lineups.summed(len(versions), seats, tallies.wins.T.astype(np.float64, order="C"))
    strengths = most_likely(lineups)
    deals = lineups.by_bot(np.minimum(tallies.deals, tallies.wins.sum(axis=1))).astype(np.int64)
    errors = Sandwich.of(lineups, strengths, deals, _scatter(tallies, lineups, strengths))

    if method >= 3:
        information = errors.curvature.diagonal()
        level = level_of(strengths, information, opening.information(versions, strengths))
        gaps = _Gaps(errors, shares_by_precision(information, current), current)
        gaps.centre_on_the_best_known()
    else:
        level, shares = scale_in_method_2(strengths, lineups, current)
        gaps = _Gaps(errors, shares, current)
    if pinned is not None and pinned in versions:
        level = strengths[np.searchsorted(versions, pinned)]
    elo = MEAN_ELO + ELO_PER_UNIT * (strengths - level)

    now = np.flatnonzero(current)
    variance, among = gaps.variances()
    margins = errors.own.margins(variance, gaps.shares)
    return LadderFit(
        elo, margins, gaps.shares, Fit(elo[now], margins[:, now], among, errors.own.of(now))
    )


def _scatter(tallies: Tallies, lineups: Lineups, strengths: Floats) -> Sparse:
    """The sum over the deals of the products of their residuals, multiplied out."""
    chance, products = chances(strengths, lineups.seats), tallies.win_products
    with_all = products.sum(axis=2).T
    total = with_all.sum(axis=0)
    return lineups.meetings.laplacian(
        lambda one, other: (
            chance[one] * with_all[other]
            + chance[other] * with_all[one]
            - chance[one] * chance[other] * total
            - products[:, one, other]
        )
    )


class _Gaps:
    """The errors of the versions' gaps to a centre, in which each has its share."""

    def __init__(self, errors: Sandwich, shares: Floats, current: NDArray[np.bool_]) -> None:
        self._errors, self.shares, self._current = errors, shares, current
        self._cohort = cohort = _cohorts(errors.curvature, current)
        of_cohorts = np.bincount(cohort, shares).astype(np.float64)
        # The covariance of the cohorts is the product of these two.
        self._inverse = inverse_about(of_cohorts, merged(errors.curvature, cohort))
        self._half = np.asarray(Sparse(merged(errors.scatter, cohort)) @ self._inverse.T)

    def centre_on_the_best_known(self) -> None:
        """Moves the centre to the entries whose gaps to the rest are known best.

        Counting games is not enough: two new bots may have played hardly anyone but each other.
        """
        for _ in range(_CENTRINGS):
            variance = self._of_cohorts() / (1 - self.shares) ** 2  # Against the rest alone.
            precision = np.minimum(1 / variance, self._errors.curvature.diagonal())
            self.shares = shares_by_precision(precision, self._current)
            of_cohorts = np.bincount(self._cohort, self.shares)
            self._inverse -= of_cohorts @ self._inverse
            self._half -= (self._half @ of_cohorts)[:, None]

    def variances(self) -> tuple[Floats, Floats]:
        """The variance of each version's gap, and the current entries' covariance."""
        errors, cohort, now = self._errors, self._cohort, self._cohort[self._current]
        variance, among = self._of_cohorts(), self._inverse[now] @ self._half[:, now]

        if (far := np.bincount(cohort)[cohort] > 1).any():
            # Merging shortens the chain back to the old versions. One exact variance says how much.
            mean = far * errors.curvature.diagonal()
            mean /= mean.sum()
            exact = Solver(errors.curvature).solve(errors.curvature, mean - self.shares, 1e-3)
            rough = (np.bincount(cohort, mean) @ self._inverse)[cohort]
            variance[far] *= (exact @ (errors.scatter @ exact)) / (rough @ (errors.scatter @ rough))
            variance += _lost_by_merging(errors, cohort)
            np.fill_diagonal(among, variance[self._current])
        return variance, among

    def _of_cohorts(self) -> Floats:
        """For each version, the variance of its cohort's gap."""
        return np.asarray(np.einsum("ij,ji->i", self._inverse, self._half)[self._cohort])


def _cohorts(curvature: Sparse, current: NDArray[np.bool_]) -> Ints:
    """Each version's cohort, of those that joined at about the same time.

    Current entries, and the old versions that tell most about them, are each alone in theirs.
    """
    old = np.flatnonzero(~current)
    if len(old) <= EXACT_OLD_VERSIONS:
        return np.arange(len(current))
    half = EXACT_OLD_VERSIONS // 2
    closeness = -(curvature @ (current / curvature.diagonal()))
    far = np.sort(old[np.argsort(-closeness[old].round(6), kind="stable")[half:]])
    label = half + np.arange(len(current))
    label[far] = np.arange(len(far)) * half // len(far)
    return np.unique(label, return_inverse=True)[1]


def _lost_by_merging(errors: Sandwich, cohort: Ints) -> Floats:
    """The variance that merging hides: a version's own within its cohort, and its opponents'."""
    information = errors.curvature.diagonal()
    hidden = 1 - information / np.bincount(cohort, information)[cohort]
    # Its own error, and each opponent's by the square of that opponent's share in its games.
    return np.asarray(errors.curvature.power(2) @ (hidden * errors.own.variance) / information**2)
