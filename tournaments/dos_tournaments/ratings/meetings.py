"""Which bots met: the groups that can be compared, and the layout of a fit's sparse matrices."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from dos_tournaments.ratings.outcomes import Floats, Ints, Outcomes

Sparse = csr_array


def group_labels(lineups: Ints, bots: int) -> Ints:
    """A number for each bot, which is the same for bots that these lineups link."""
    first, others = np.repeat(lineups[:, 0], lineups.shape[1] - 1), lineups[:, 1:].ravel()
    met = csr_array((np.ones(len(first)), (first, others)), shape=(bots, bots))
    return connected_components(met, directed=False)[1]


def groups_of(outcomes: Outcomes) -> list[Ints]:
    """Each group's bots, largest group first. A bot with no decided game is in none."""
    count, group_of = connected_components(csr_array(outcomes.head_to_head()), directed=False)
    groups = [np.flatnonzero(group_of == group) for group in range(count)]
    return sorted(
        (bots for bots in groups if len(bots) > 1),
        key=lambda bots: (-len(bots), min(map(outcomes.tie_break, bots))),
    )


class Meetings:
    """The pairs of bots that met in some lineups.

    `seats` has a row for each seat, and each of its lineups is in ascending order.
    """

    def __init__(self, bots: int, seats: Ints) -> None:
        self._bots = bots
        self._seat_pairs = list(combinations(range(len(seats)), 2))
        cells = np.array([seats[one] * bots + seats[other] for one, other in self._seat_pairs])
        if bots**2 < 10 * cells.size:  # Counting is quicker than sorting, where it has the room.
            met = np.bincount(cells.ravel()) > 0
            distinct, pair = np.flatnonzero(met), (met.cumsum(dtype=np.int32) - 1)[cells]
        else:
            distinct, pair = np.unique(cells, return_inverse=True)
        self._pair, self._pairs = pair.reshape(cells.shape).astype(np.int32), len(distinct)

        low, high = (each.astype(np.int32) for each in np.divmod(distinct, bots))
        link, own = np.arange(len(low), dtype=np.int32), np.arange(bots, dtype=np.int32)
        rows, columns = np.concatenate([high, own, low]), np.concatenate([low, own, high])
        sources = np.concatenate([link, 0 * own + len(link), link])
        self._layout = Sparse((sources, (rows, columns)))
        self._diagonal = np.flatnonzero(self._layout.data == len(link))

    def laplacian(self, link: Callable[[int, int], Floats]) -> Sparse:
        """A matrix of bots whose rows sum to 0. `link` gives two seats' weight in each lineup."""
        links = np.zeros(self._pairs + 1)
        for pair, seats in zip(self._pair, self._seat_pairs, strict=True):
            np.subtract.at(links, pair, link(*seats))
        values, starts = links.take(self._layout.data), self._layout.indptr
        values[self._diagonal] = -np.add.reduceat(values, starts[:-1])
        return Sparse((values, self._layout.indices, starts), (self._bots, self._bots))


def merged(matrix: Sparse, cohort: Ints) -> Floats:
    """The matrix as it would be if the bots of each cohort were one bot."""
    size = int(cohort.max()) + 1
    cells = np.repeat(cohort * size, np.diff(matrix.indptr)) + cohort[matrix.indices]
    return np.asarray(np.bincount(cells, matrix.data, size**2).reshape(size, size), np.float64)
