"""A ladder's ratings: one joint fit over all the versions that have been on it."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_tournaments.ratings import ERROR_RATE, RATING_METHOD
from dos_tournaments.ratings.breakdown import ladder_head_to_head
from dos_tournaments.ratings.divisions import Labels, add_label
from dos_tournaments.ratings.ladder_fit import fit_ladder
from dos_tournaments.ratings.ladder_scale import Opening
from dos_tournaments.ratings.meetings import group_labels
from dos_tournaments.ratings.outcomes import NO_WINNER, Floats, Ints, Outcomes
from dos_tournaments.ratings.standings import add_counts, add_group, check_method
from dos_tournaments.ratings.tallies import Tallies


class LadderRatings:
    """The ratings of all of a ladder's versions.

    `standings` has the current entries. Lines have their `entry`, and no name.

    An interval is that of a version's gap to the centre of the current entries, set around its Elo.
    `shares` says how much each version counts in the centre of its group.
    """

    def __init__(
        self,
        tallies: Tallies,
        opening: Opening,
        entries: int,
        current: Sequence[int],
        pinned: int | None,
        method: int,
        labels: Labels,
    ) -> None:
        self.standings = Standings(error_rate=ERROR_RATE)
        tallies = tallies.by_lineup()
        games = np.broadcast_to(tallies.games[:, None], tallies.lineup.shape)
        self._counts = [
            np.bincount(tallies.lineup.ravel(), each.ravel(), entries).astype(np.int64)
            for each in (games, tallies.wins, tallies.forfeits)
        ]
        self.shares = np.zeros(entries)
        self._group = np.zeros(entries, np.int64)
        self._figures = np.zeros((3, entries))  # Elo, low and high.
        self._covariances: list[tuple[Ints, Floats]] = []  # Of each group's current entries.
        is_current = np.isin(np.arange(entries), current)

        tallies = tallies.where(tallies.wins.sum(axis=1) > 0)
        label = group_labels(tallies.lineup, entries)
        for number, versions in enumerate(_groups(label, current), 1):
            group_tallies = tallies.where(label[tallies.lineup[:, 0]] == label[versions[0]])
            fitted = fit_ladder(
                group_tallies, opening, versions, is_current[versions], pinned, method
            )
            elo, (down, up) = fitted.elo.round(2), fitted.margins
            self._group[versions], self._figures[:, versions] = number, [elo, elo - down, elo + up]
            self.shares[versions] = fitted.shares
            if listed := versions[is_current[versions]].tolist():
                bots = [("", each) for each in listed]
                add_group(self.standings, fitted.current, bots, len(current), labels)
                self._covariances.append((np.array(listed), fitted.current.covariance))
        for entry in sorted(current):
            if not self._group[entry]:
                add_label(self.standings.standings.add(entry=entry), labels)
        self._current = {line.entry: self._counted(line) for line in self.standings.standings}
        self.standings.head_to_head.extend(ladder_head_to_head(tallies, self.standings, entries))

    def line(self, entry: int) -> Standing:
        """The line of any version, as a new message. Only a current one has a rank."""
        if entry in self._current:
            return copy(self._current[entry])
        if entry >= len(self._group):
            return Standing(entry=entry)
        elo, low, high = self._figures[:, entry].round(2)
        line = Standing(entry=entry, group=self._group[entry], elo=elo, low=low, high=high)
        return self._counted(line)

    def covariance(self, entries: Sequence[int]) -> Floats:
        """How the errors of these entries' ratings go together, with a row and a column for each.

        It is 0 for an entry that is not current or not rated, and between groups.
        """
        matrix = np.zeros((len(entries), len(entries)))
        for listed, covariance in self._covariances:
            _, rows, places = np.intersect1d(listed, entries, return_indices=True)
            matrix[np.ix_(places, places)] = covariance[np.ix_(rows, rows)]
        return matrix

    def _counted(self, line: Standing) -> Standing:
        line.games, line.wins, line.forfeits = (each[line.entry] for each in self._counts)
        return line


def rate_ladder(
    tallies: Tallies,
    entries: int,
    current: Sequence[int],
    pinned: int | None,
    method: int,
    labels: Labels | None = None,
) -> LadderRatings:
    """Rates a ladder that has had so many `entries`, numbered in the order that they joined.

    `tallies` must keep its first batches apart, since they set the level.
    """
    check_method(method)
    opening = Opening.of(tallies.lineup, tallies.wins.sum(axis=1), tallies.batch)
    return LadderRatings(tallies, opening, entries, current, pinned, method, labels or {})


def ladder_standings_of(games: Outcomes, pinned: int | None) -> Standings:
    """Rates a ladder from its games, with every version as a current entry.

    The bots are in the order of joining. `pinned` and each line's `entry` are places in it.
    """
    _, lineup = np.unique(np.sort(games.seats), axis=0, return_inverse=True)
    order = np.argsort(lineup.ravel(), kind="stable")
    of_each_lineup = np.split(order, np.bincount(lineup.ravel()).cumsum()[:-1])
    parts = (Tallies.of_batch(0, games.rows(rows)) for rows in of_each_lineup)
    bots = len(games.names)
    tallies = Tallies.joined(games.seats.shape[1], parts)
    opening = Opening.of(games.seats, (games.winner != NO_WINNER).astype(np.int64), games.number)
    rated = LadderRatings(tallies, opening, bots, range(bots), pinned, RATING_METHOD, {})
    standings = rated.standings
    # A tally takes each deal to be played in every rotation, which part of an export may not be.
    add_counts(standings.standings, [line.entry for line in standings.standings], games)
    return standings


def _groups(label: Ints, current: Sequence[int]) -> list[Ints]:
    """Each group's versions. The groups with the most current entries come first."""
    sizes = np.bincount(label)
    listed = np.bincount(label[list(current)], minlength=len(sizes))
    groups = [np.flatnonzero(label == each) for each in np.flatnonzero(sizes > 1)]
    return sorted(groups, key=lambda versions: (-listed[label[versions[0]]], versions[0]))
