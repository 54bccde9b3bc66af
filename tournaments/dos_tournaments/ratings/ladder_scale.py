"""Where 1500 lies on a ladder, and the centre that its intervals are measured from.

Both are means of some versions' strengths. A version counts by how well it is known, so one that is
barely rated neither shakes the others' Elo nor widens their intervals.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dos_tournaments.ratings.fit import centre_of, shares_in_centre, weights_of
from dos_tournaments.ratings.likelihood import Lineups, chances
from dos_tournaments.ratings.outcomes import Floats, Ints

# With more, the level would go on moving towards the slow bots for as long as they took to play.
OPENING_GAMES = 200
# About ±20 Elo. With no limit, the entries that had been there longest would be the centre.
_FULL_PRECISION = 300
_FOUNDERS = 4  # In method 2.


class Opening(NamedTuple):
    """A ladder's first games with a winner: a row for each lineup, and how many of them it had."""

    lineup: Ints
    games: Ints

    @staticmethod
    def of(lineup: Ints, games: Ints, order: Ints) -> "Opening":
        """Cuts it from all of a ladder's rows. `order` is lowest for those that began first."""
        rows = np.argsort(order, kind="stable")
        counted = np.diff(np.minimum(games[rows].cumsum(), OPENING_GAMES), prepend=0)
        return Opening(lineup[rows[counted > 0]], counted[counted > 0])

    def information(self, versions: Ints, strengths: Floats) -> Floats:
        """What it tells of each of one group's versions. An even game tells most."""
        in_group = np.isin(self.lineup[:, 0], versions)
        seats = np.searchsorted(versions, self.lineup[in_group].T)
        chance = chances(strengths, seats)
        told = self.games[in_group] * chance * (1 - chance)
        return np.bincount(seats.ravel(), told.ravel(), len(versions)).astype(np.float64)


def level_of(strengths: Floats, information: Floats, in_opening: Floats) -> float:
    """The log-strength that is 1500 Elo. A group with no part in the opening goes by all games."""
    return centre_of(strengths, in_opening if in_opening.any() else information)


def shares_by_precision(precision: Floats, current: NDArray[np.bool_]) -> Floats:
    """Each version's share in the centre, given 1 / the variance of each one's log-strength.

    An entry that outweighed all the others would be measured mostly against itself. So the newest
    old versions make up the difference, until those that replaced them have played enough.
    """
    weights = np.minimum(precision, _FULL_PRECISION)
    if current.any():
        weights, old = weights * current, weights * ~current
        lacking = max(2 * weights.max() - weights.sum(), 0)
        weights += np.diff(np.minimum(old[::-1].cumsum(), lacking), prepend=0)[::-1]
    return np.asarray(weights / weights.sum())


def scale_in_method_2(
    strengths: Floats, lineups: Lineups, current: NDArray[np.bool_]
) -> tuple[float, Floats]:
    """The level, from the first four versions, and the shares in the centre, as in a tournament."""
    weights = weights_of(lineups)
    level = centre_of(strengths, np.diff(np.minimum(weights.cumsum(), _FOUNDERS), prepend=0))
    in_centre = weights * current if current.sum() > 1 else weights
    return level, shares_in_centre(strengths, in_centre)
