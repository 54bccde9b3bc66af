"""Which games get a replay."""

from collections.abc import Iterator
from itertools import chain, combinations, zip_longest

import numpy as np

from dos_tournaments.ratings.outcomes import NO_WINNER, Ints, Outcomes
from dos_tournaments.results.view import Drama

SMALL = 120  # A tournament with no more games than this shows them all.
FOR_A_PAIRING = 6
_AT_LEAST = 120  # Shared out among the pairings, if they are few.

Pick = tuple[int, str]  # A game, and why it is worth watching.


def usual_allowance(bots: int) -> int:
    """How many games each pairing of a large tournament shows."""
    return max(FOR_A_PAIRING, _AT_LEAST // max(bots * (bots - 1) // 2, 1))


def choose(games: Outcomes, drama: Drama, allowance: int, ranking: list[int]) -> dict[int, str]:
    """Why each game was chosen, by number, in an order that can be cut short anywhere.

    Every pairing gets one before any gets two, and those of the best bots come first.
    `ranking` lists the entries, best first.
    """
    if not len(games.number):
        return {}
    deals = _Deals(games)
    place = np.array([ranking.index(entry) for entry in games.entries])
    lists = []
    for rows in _by_pairing(games, place):
        picks: dict[int, str] = {}
        for row, why in _candidates(rows, games, drama, deals):
            if len(picks) == allowance:
                break
            picks.setdefault(int(games.number[row]), why)
        lists.append(picks.items())
    chosen: dict[int, str] = {}
    for number, why in _in_turns(*map(iter, lists)):
        chosen.setdefault(number, why)
    return chosen


class _Deals:
    """The games that one lineup played on one deal."""

    def __init__(self, games: Outcomes) -> None:
        key = np.column_stack([np.sort(games.seats, axis=1), games.deal])
        self._order = np.lexsort(key.T)
        is_first = np.r_[True, np.diff(key[self._order], axis=0).any(axis=1)]
        self._starts = np.r_[np.flatnonzero(is_first), len(key)]
        self._of = np.empty(len(key), np.intp)
        self._of[self._order] = np.cumsum(is_first) - 1

        fair = (games.winner != NO_WINNER) & (games.forfeited == 0)
        victor = np.where(fair, games.seats[np.arange(len(key)), games.winner], -1)[self._order]
        least, most = (each.reduceat(victor, self._starts[:-1]) for each in (np.fmin, np.fmax))
        whole = np.diff(self._starts) == games.seats.shape[1]
        self.swept = (whole & (least == most) & (least >= 0))[self._of]

    def with_twins(self, row: int) -> list[int]:
        deal = self._of[row]
        return [int(each) for each in self._order[self._starts[deal] : self._starts[deal + 1]]]


def _by_pairing(games: Outcomes, place: Ints) -> list[Ints]:
    """The rows of each pair that met. Pairs among the first places come first."""
    seats = np.sort(place[games.seats], axis=1)
    pairs = combinations(range(seats.shape[1]), 2)
    key = np.concatenate([seats[:, worse] * len(place) + seats[:, best] for best, worse in pairs])
    order = np.argsort(key, kind="stable")
    return np.split(order % len(seats), np.flatnonzero(np.diff(key[order])) + 1)


def _candidates(rows: Ints, games: Outcomes, drama: Drama, deals: _Deals) -> Iterator[Pick]:
    """Every game of a pairing at least once, by row, best first."""
    lost, fair = rows[games.forfeited[rows] != 0], rows[games.forfeited[rows] == 0]
    # A game that was never begun has nothing to watch.
    forfeits = lost[np.argsort(-drama.length[lost], kind="stable")]
    close = fair[np.argsort(drama.margin[fair], kind="stable")]
    behind = fair[drama.comeback[fair] > 0]
    comebacks = behind[np.argsort(-drama.comeback[behind], kind="stable")]
    sweeps = fair[deals.swept[fair]]
    sweeps = sweeps[np.argsort(games.deal[sweeps], kind="stable")][:: games.seats.shape[1]]

    for turn in range(len(rows)):
        if turn < len(forfeits):
            yield int(forfeits[turn]), "Forfeit"
        singles = []
        if turn < len(close):
            singles.append((int(close[turn]), "Close game" if turn else "Closest game"))
        if turn < len(comebacks):
            row, what = int(comebacks[turn]), "Comeback" if turn else "Biggest comeback"
            singles.append((row, f"{what}, from {drama.comeback[row]} behind"))
        yield from singles
        if turn < len(sweeps):
            twins = deals.with_twins(sweeps[turn])
            yield from ((each, "One bot won from every seat") for each in twins)
        for single, _ in singles:
            yield from ((each, "Same deal, other seats") for each in deals.with_twins(single))


def _in_turns(*lists: Iterator[Pick]) -> Iterator[Pick]:
    return filter(None, chain.from_iterable(zip_longest(*lists)))
