"""What the gaps between one group's ratings prove about their order."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log10

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr

from dos_proto.v1.standings_pb2 import Place, Standing
from dos_tournaments.ratings.divisions import Labels, rankings
from dos_tournaments.ratings.outcomes import Floats, Ints
from dos_tournaments.ratings.small_samples import critical_value, degrees_of_freedom

_MOST_DEALS = 10**9  # Fits the message, and says "never" well enough.


@dataclass(frozen=True)
class Places:
    settled: int
    best_rank: Ints
    worst_rank: Ints
    better_than_next: Floats  # One fewer than there are bots.
    more_deals: list[int]


def places_of(lead: Floats, played: Ints, error_rate: float) -> Places:
    """What the gaps prove about the places of bots that are ordered best first.

    `lead` is each gap in standard errors, and `played` each bot's deals.
    """
    size = len(played)
    deals = np.minimum.outer(played, played)

    def critical(level: float) -> Floats:
        each = critical_value(played, level)
        return np.maximum.outer(each, each)

    open_gaps = np.triu(lead <= critical(error_rate), 1)
    unsettled = np.flatnonzero(open_gaps.any(axis=1))
    settled = int(unsettled[0]) if len(unsettled) else size

    freedom = degrees_of_freedom(deals)
    # Student's t is slow, and most gaps pass or fail whatever their turn in Holm's order.
    p_values = (np.abs(lead) <= critical(error_rate / size)).astype(np.float64)
    close = (p_values > 0) & (np.abs(lead) > critical(error_rate))
    p_values[close] = 2 * stdtr(freedom[close], -np.abs(lead[close]))
    apart = _holm(p_values, error_rate)
    # The ranges must not reopen a place that is called settled.
    apart[:settled] = apart[:, :settled] = True
    return Places(
        settled,
        best_rank=1 + (apart & (lead < 0)).sum(axis=1),
        worst_rank=size - (apart & (lead > 0)).sum(axis=1),
        better_than_next=stdtr(np.diag(freedom, 1), np.diag(lead, 1)),
        more_deals=[
            _more_deals(lead[bot, gaps], deals[bot, gaps], error_rate)
            for bot, gaps in enumerate(open_gaps)
        ],
    )


def add_places_among_some(
    lines: Sequence[Standing], lead: Floats, played: Ints, error_rate: float, labels: Labels
) -> None:
    """Gives one group's lines their places among the teams, and in their divisions."""
    for field, entries in rankings(labels):
        if not (rows := [row for row, line in enumerate(lines) if line.entry in entries]):
            continue
        places = places_of(lead[np.ix_(rows, rows)], played[rows], error_rate)
        elo = np.array([lines[row].elo for row in rows])
        for number, row in enumerate(rows):
            place = Place(
                rank=1 + int((elo > elo[number]).sum()),
                best_rank=places.best_rank[number],
                worst_rank=places.worst_rank[number],
                more_deals=places.more_deals[number],
                # Unless all are in this group, the others could be anywhere.
                settled=number < places.settled and len(rows) == len(entries),
                of=len(entries),
            )
            if number + 1 < len(rows):
                place.better_than_next = round(places.better_than_next[number], 4)
            getattr(lines[row], field).CopyFrom(place)


def _holm(p_values: Floats, error_rate: float) -> NDArray[np.bool_]:
    """Which gaps are shown, at one error rate for all of a row. A bot's gap to itself is last."""
    others = np.maximum(np.arange(len(p_values))[::-1], 1)
    passed = np.sort(p_values, axis=1) < error_rate / others
    shown = np.logical_and.accumulate(passed, axis=1).sum(axis=1)
    return np.asarray(p_values < error_rate / others[shown, None])


def _more_deals(leads: Floats, deals: Ints, error_rate: float) -> int:
    """How many more deals these leads need to pass the test. Errors shrink as their root."""
    if not len(leads) or leads.min() <= 0:
        return 0
    needed = float(ndtri(error_rate / 2)) ** 2
    for_students_t = (needed + 3) / 2
    more = float((deals * (needed / leads**2 - 1)).max()) + for_students_t
    more = min(max(more, 1), _MOST_DEALS)
    unit: int = 10 ** max(int(log10(more)) - 1, 0)  # Two digits are more than is known.
    return ceil(more / unit) * unit
