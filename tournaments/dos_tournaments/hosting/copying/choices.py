"""Which bots choose alike, given what each chose in the same deals against the same opponents."""

from collections.abc import Mapping, Sequence
from itertools import combinations, zip_longest
from math import comb

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import betaincinv

from dos_proto.v1.similarity_pb2 import AlikeGroup, AlikePair, NotCompared, SetAside, Similarity
from dos_sdk.sources import HOUSE_BOTS

# For each deal, the index among the legal moves of each move that the bot chose.
Choices = Sequence[Sequence[int]]

_FEWEST_POSITIONS = 100
_TIMES_CLOSER = 4
_NEIGHBOURS = 10  # So as many disguised copies of one bot do not hide each other.
_ERROR_RATE = 0.05  # That any pair's bound is too low.
_NEARLY_THE_SAME = 0.1  # The share of choices that may differ from those of a house bot.
_ENDED = -1


def compare_choices(teams: Mapping[str, Choices], given: Mapping[str, Choices]) -> Similarity:
    """Finds the bots that choose alike. Everyone has the `given` ones: starter and house bots."""
    counts = _Counts([*teams.values(), *given.values()])
    names = [*teams, *given]
    public = list(range(len(teams), len(names)))
    similarity, own = Similarity(), []
    bounds_to_given = counts.upper_bounds(_ERROR_RATE / (len(teams) * len(given)))
    for bot, team in enumerate(teams):
        if (choices := counts.positions[bot, bot]) < _FEWEST_POSITIONS:
            reason = f"It made only {choices} choices. It forfeited, or the rounds were too few."
            similarity.not_compared.append(NotCompared(team=team, reason=reason))
        elif models := [other for other in public if counts.never_differ[bot, other]]:
            similarity.set_aside.append(SetAside(team=team, plays_as=names[models[0]]))
        else:
            own.append(bot)  # It may have been copied by another team, even if it is near one.
            near = min(public, key=lambda other: bounds_to_given[bot, other])
            # The starter is there to be built on.
            if bounds_to_given[bot, near] < _NEARLY_THE_SAME and names[near] in HOUSE_BOTS:
                share = counts.shares[bot, near]
                similarity.set_aside.append(
                    SetAside(team=team, plays_as=names[near], difference=share)
                )

    # Of bots that never differ, one stands for all. Or many copies would make copying look usual.
    distinct = [bot for n, bot in enumerate(own) if not counts.never_differ[bot, own[:n]].any()]
    field = distinct + public
    shares = counts.shares
    similarity.usual_difference = np.median([shares[pair] for pair in combinations(field, 2)])
    expected = {bot: _expected_difference(shares[bot, field], shares[bot, public]) for bot in own}
    bounds = counts.upper_bounds(_ERROR_RATE / max(comb(len(own), 2), 1))
    alike = np.zeros_like(counts.never_differ)
    for a, b in combinations(own, 2):
        closer = _TIMES_CLOSER * bounds[a, b] < min(expected[a], expected[b])
        alike[a, b] = alike[b, a] = closer or counts.never_differ[a, b]

    _, labels = connected_components(alike, directed=False)
    for label in dict.fromkeys(labels[alike.any(axis=0)]):
        members = np.flatnonzero(labels == label).tolist()
        closest = np.where(alike, shares, np.inf)[members].argmin(axis=1)
        pairs = {(min(pair), max(pair)) for pair in zip(members, closest.tolist(), strict=True)}
        group = AlikeGroup(teams=[names[bot] for bot in members])
        group.pairs.extend(
            AlikePair(
                teams=[names[a], names[b]],
                positions=counts.positions[a, b],
                differences=counts.differences[a, b],
                expected_difference=min(expected[a], expected[b]),
            )
            for a, b in sorted(pairs, key=lambda pair: (shares[pair], pair))
        )
        similarity.alike.append(group)
    return similarity


def _expected_difference(from_field: NDArray[np.float64], from_given: NDArray[np.float64]) -> float:
    """How much another bot might differ from this one, with no copying.

    In a large class, many bots are near a common idea. In any class, many are near the starter.
    """
    others = np.sort(from_field[from_field > 0])  # Never empty: it differs from the given bots.
    return float(min(np.median(others), 2 * others[:_NEIGHBOURS].max(), from_given.min()))


class _Counts:
    """Counts for each pair of bots. In a deal, two see the same positions until they differ."""

    def __init__(self, bots: Sequence[Choices]) -> None:
        self.positions = np.zeros((len(bots), len(bots)), np.int64)
        self.differences = np.zeros_like(self.positions)
        for deal in zip(*bots, strict=True):
            together = np.ones(self.positions.shape, bool)
            for step in zip_longest(*deal, fillvalue=_ENDED):
                chosen = np.array(step)
                together &= np.outer(chosen != _ENDED, chosen != _ENDED)
                differ = together & (chosen[:, np.newaxis] != chosen)
                self.positions += together
                self.differences += differ
                together &= ~differ
        # A pair with no position in common counts as wholly different.
        self.shares = np.where(self.positions, self.differences / self.positions.clip(1), 1.0)
        self.never_differ = (self.differences == 0) & (self.positions >= _FEWEST_POSITIONS)

    def upper_bounds(self, error_rate: float) -> NDArray[np.float64]:
        """Clopper and Pearson's, on each pair's share of differing choices."""
        agreements = self.positions - self.differences
        bounds = betaincinv(self.differences + 1, agreements.clip(1), 1 - error_rate)
        return np.where(agreements, bounds, 1.0)
