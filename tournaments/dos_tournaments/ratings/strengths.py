"""The most likely strengths of one group of bots, in a tournament or on a ladder."""

from dataclasses import replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse.linalg import LinearOperator, cg

from dos_tournaments.ratings.likelihood import PRIOR_GAMES, Lineups
from dos_tournaments.ratings.meetings import Sparse, merged
from dos_tournaments.ratings.outcomes import Floats

# In log-strength, by how much a step changes a gap within a lineup.
_SAFE_STEP = 1.0  # The curvature changes too little for it to overshoot.
_LONGEST_STEP = 5.0  # A longer one could throw one bot far out, while the rest gain by it.
_LAST_STEP = 1e-3  # The one after it would be below the 0.01 Elo that is shown.
_DENSE_BOTS = 1000  # Up to here, a system is solved directly.
_COHORTS = 200


def prior_wins(lineups: Lineups) -> Floats:
    """For each lineup, what each of its bots is taken to have won before play.

    A bot's drawn games are shared among the lineups that it played. Draws with bots that it never
    met would pull the two ends of a long ladder together.
    """
    games = lineups.wins.sum(axis=0)
    share = (games / lineups.by_bot(games)[lineups.seats]).mean(axis=0)
    return np.asarray(PRIOR_GAMES * share / len(lineups.seats))


def most_likely(lineups: Lineups) -> Floats:
    """Log-strengths with the prior, by Newton's method. A step that overshoots is halved."""
    evidence = replace(lineups, wins=lineups.wins + prior_wins(lineups))
    strengths = np.zeros(lineups.bots)
    slope, curvature = evidence.slope_and_curvature(strengths)
    solver = Solver(curvature)
    for _ in range(200):
        step = solver.solve(curvature, slope, 1e-2)  # The next step makes up for what is left.
        length = float(np.ptp(step[lineups.seats], axis=0).max())
        if length < _LAST_STEP:
            return strengths + step
        part = min(1, _LONGEST_STEP / length)
        if part * length > _SAFE_STEP:
            before = evidence.log_likelihood(strengths)
            while part * length > _SAFE_STEP and (
                evidence.log_likelihood(strengths + part * step) < before
            ):
                part /= 2
        strengths += part * step
        slope, curvature = evidence.slope_and_curvature(strengths)
    return strengths


class Solver:
    """Solves systems of curvatures that are like the first one.

    Only differences of strength matter. A constant is added to a matrix to hold the mean still.
    """

    def __init__(self, curvature: Sparse) -> None:
        self._size = size = curvature.shape[0]
        if size > _DENSE_BOTS:
            self._cohort = np.arange(size) * _COHORTS // size
            self._of_cohorts = np.linalg.inv(merged(curvature, self._cohort) + 1)

    def solve(self, curvature: Sparse, slope: Floats, tolerance: float) -> Floats:
        if self._size <= _DENSE_BOTS:
            return np.asarray(cho_solve(cho_factor(curvature.toarray() + 1 / self._size), slope))
        diagonal, cohort = curvature.diagonal(), self._cohort

        # Conjugate gradients alone would pass news along a ladder by one generation in each round.
        # Solving for whole cohorts of versions carries it from end to end at once.
        def roughly(rest: Floats) -> Floats:
            of_cohorts = self._of_cohorts @ np.bincount(cohort, rest)
            return np.asarray(rest / diagonal + of_cohorts[cohort])

        guide = LinearOperator(curvature.shape, roughly, dtype=np.float64)
        solution, _ = cg(curvature, slope - slope.mean(), rtol=tolerance, atol=1e-11, M=guide)
        return np.asarray(solution)
