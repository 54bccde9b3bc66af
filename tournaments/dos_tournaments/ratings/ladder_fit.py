"""The fit of one group of a ladder's versions, which are numbered in the order that they joined."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dos_tournaments.ratings.fit import Fit, centre_of, shares_in_centre, weights_of
from dos_tournaments.ratings.intervals import Sandwich, inverse_about
from dos_tournaments.ratings.likelihood import ELO_PER_UNIT, MEAN_ELO, Lineups, chances
from dos_tournaments.ratings.meetings import Sparse, merged
from dos_tournaments.ratings.outcomes import Floats, Ints
from dos_tournaments.ratings.strengths import Solver, most_likely
from dos_tournaments.ratings.tallies import Tallies

_FOUNDERS = 4  # More would steady the level, but a small ladder would drift until it had them all.
EXACT_OLD_VERSIONS = 500  # With more, some are merged into cohorts, for the variances only.


@dataclass(frozen=True)
class LadderFit:
    elo: Floats
    margins: Floats
    current: Fit


def fit_ladder(
    tallies: Tallies, versions: Ints, current: NDArray[np.bool_], pinned: int | None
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

    weights = weights_of(lineups)
    if pinned is not None and pinned in versions:
        level = strengths[np.searchsorted(versions, pinned)]
    else:
        level = centre_of(strengths, np.diff(np.minimum(weights.cumsum(), _FOUNDERS), prepend=0))
    elo = MEAN_ELO + ELO_PER_UNIT * (strengths - level)

    shares = shares_in_centre(strengths, weights * current if current.sum() > 1 else weights)
    now = np.flatnonzero(current)
    variance, among = _variances(errors, shares, current)
    margins = errors.own.margins(variance, shares)
    return LadderFit(elo, margins, Fit(elo[now], margins[:, now], among, errors.own.of(now)))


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


def _variances(
    errors: Sandwich, shares: Floats, current: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """The variance of each version's gap to the centre, and the current entries' covariance."""
    cohort = _cohorts(errors.curvature, current)
    of_cohorts = np.bincount(cohort, shares).astype(np.float64)
    inverse = inverse_about(of_cohorts, merged(errors.curvature, cohort))
    half = np.asarray(Sparse(merged(errors.scatter, cohort)) @ inverse.T)
    variance = np.einsum("ij,ji->i", inverse, half)[cohort]
    among = inverse[cohort[current]] @ half[:, cohort[current]]

    if (far := np.bincount(cohort)[cohort] > 1).any():
        # Merging shortens the chain back to the old versions. One exact variance says by how much.
        mean = far * errors.curvature.diagonal()
        mean /= mean.sum()
        exact = Solver(errors.curvature).solve(errors.curvature, mean - shares, 1e-3)
        rough = (np.bincount(cohort, mean) @ inverse)[cohort]
        variance[far] *= (exact @ (errors.scatter @ exact)) / (rough @ (errors.scatter @ rough))
        variance += _lost_by_merging(errors, cohort)
        np.fill_diagonal(among, variance[current])
    return variance, among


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
