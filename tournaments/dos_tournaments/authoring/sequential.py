"""Whether a new bot is better than an old one, by a test that may stop after any deal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import copysign, log, log10, sqrt, tanh
from typing import NamedTuple

from dos_tournaments.ratings import ERROR_RATE
from dos_tournaments.ratings.running_mean import SCALE_OF_WINS, Estimate, Sums

MOST_ELO = 1200  # Stands for a gap that the deals put no limit on.


class Finding(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NO_DIFFERENT = "no_different"
    UNDECIDED = "undecided"


class Measure(StrEnum):
    WINS = "wins"
    POINTS = "points"


# Points scatter about 1.6 times less, and so get there in 1.6 times fewer deals: 100 / 1.6² ≈ 40.
_SCALES = {Measure.WINS: SCALE_OF_WINS, Measure.POINTS: 40}
# An average over opponents scatters less, and gets a smaller scale. But opponents that play alike
# hardly lessen the scatter, and the error rate needs a scale far above that of one deal.
_MOST_OPPONENTS_IN_A_SCALE = 4


class Lead(NamedTuple):
    """How far a bot was ahead of its opponents in one game. Between equal bots, both average 0."""

    wins: float  # 1 for a win and 0 for a loss, less a fair share.
    points: float  # Its final score, less the average of the other seats'.


@dataclass
class _PointsWorth:
    """What a point is worth in wins, by least squares. So a margin and a scale suit any rules."""

    wins_times_points: float = 0
    points_squared: float = 0

    def add(self, games: Sequence[Lead]) -> None:
        self.wins_times_points += sum(game.wins * game.points for game in games)
        self.points_squared += sum(game.points**2 for game in games)

    @property
    def in_wins(self) -> float:
        if self.wins_times_points <= 0:  # No game has had a winner with points yet.
            return 1e-3
        return self.wins_times_points / self.points_squared


@dataclass
class SequentialTest:
    """Judges a new bot that plays each deal once from each seat, against copies of the old."""

    margin: float  # In Elo.
    by: Measure = Measure.WINS
    seats: int = 2
    sums: dict[Measure, Sums] = field(
        default_factory=lambda: {by: Sums(scale) for by, scale in _SCALES.items()}
    )
    _worth: _PointsWorth = field(default_factory=_PointsWorth)

    def add(self, games: Sequence[Lead]) -> None:
        """Counts the games of one deal."""
        self.sums[Measure.WINS].add(sum(game.wins for game in games))
        self.sums[Measure.POINTS].add(sum(game.points for game in games))
        self._worth.add(games)

    @property
    def deals(self) -> int:
        return self.sums[Measure.WINS].deals

    @property
    def elo(self) -> Estimate:
        """Estimates the gap in Elo, always from wins, as ratings do."""
        return self._as_elo(self.sums[Measure.WINS].mean())

    @property
    def points(self) -> Estimate:
        """The average lead at the end of a game."""
        worth = self._worth.in_wins
        in_wins = self.sums[Measure.POINTS].mean(worth)
        return Estimate(*(each / worth / self.seats for each in in_wins))

    @property
    def finding(self) -> Finding:
        _, low, high = self._judged
        if low > 0:
            return Finding.BETTER
        if high < 0:
            return Finding.WORSE
        is_close = max(-low, high) < min(self.margin, MOST_ELO)
        return Finding.NO_DIFFERENT if is_close else Finding.UNDECIDED

    @property
    def too_early(self) -> bool:
        """Whether the deals still allow that either bot is ahead, and one by any amount."""
        _, low, high = self._judged
        return low <= 0 <= high and max(-low, high) == MOST_ELO

    @property
    def _judged(self) -> Estimate:
        """The gap in Elo, as the chosen measure tells it."""
        if self.by is Measure.WINS:
            return self.elo
        return self._as_elo(self._points_as_wins())

    def _points_as_wins(self) -> Estimate:
        return self.sums[Measure.POINTS].mean(self._worth.in_wins)

    def _as_elo(self, extra_wins: Estimate) -> Estimate:
        def convert(extra: float) -> float:
            share = min(max((1 + extra) / self.seats, 1e-9), 1 - 1e-9)
            elo = 400 * log10((self.seats - 1) * share / (1 - share))
            return round(min(max(elo, -MOST_ELO), MOST_ELO), 9) + 0.0  # Never -0.

        return Estimate(*map(convert, extra_wins))


@dataclass
class Meetings:
    """How the new bot and the old one fared against one opponent."""

    extra_wins: Sums  # The new bot's wins less the old one's.
    games: int = 0  # Of each of the two.
    new_wins: int = 0
    old_wins: int = 0

    def add(self, new: Sequence[Lead], old: Sequence[Lead]) -> None:
        new_wins, old_wins = (sum(game.wins > 0 for game in games) for games in (new, old))
        self.extra_wins.add(new_wins - old_wins)
        self.games += len(new)
        self.new_wins += new_wins
        self.old_wins += old_wins

    @property
    def share(self) -> float:
        """The share of their games that the two bots won."""
        return (self.new_wins + self.old_wins) / (2 * self.games)

    @property
    def elo(self) -> Estimate:
        """The gap between the two bots, as this opponent alone shows it."""
        seats = self.games / self.extra_wins.deals
        return Estimate(*(_gap(extra / seats, [self.share]) for extra in self.extra_wins.mean()))


class PairedTest(SequentialTest):
    """Judges by the difference between the two bots, on the same deals against the same field."""

    def __init__(self, margin: float, by: Measure, seats: int, opponents: int) -> None:
        narrowing = min(opponents, _MOST_OPPONENTS_IN_A_SCALE)
        sums = {measure: Sums(scale / narrowing) for measure, scale in _SCALES.items()}
        super().__init__(margin, by, seats, sums)
        # These share the error rate, so that all their intervals hold at once.
        self.meetings = [
            Meetings(Sums(_SCALES[Measure.WINS], ERROR_RATE / opponents)) for _ in range(opponents)
        ]
        # Against a far stronger field, an extra point seldom turns a game.
        self._worth_of_extra = _PointsWorth()

    def add(self, games: Sequence[Lead]) -> None:
        """Counts one deal. For each opponent it has the new bot's games, and then the old one's."""
        rotations = [
            games[first : first + self.seats] for first in range(0, len(games), self.seats)
        ]
        gains = []
        for meetings, new, old in zip(self.meetings, rotations[::2], rotations[1::2], strict=True):
            meetings.add(new, old)
            for after, before in zip(new, old, strict=True):
                gains.append(Lead(after.wins - before.wins, after.points - before.points))
        self.sums[Measure.WINS].add(sum(gain.wins for gain in gains) / len(self.meetings))
        self.sums[Measure.POINTS].add(sum(gain.points for gain in gains) / len(self.meetings))
        self._worth.add(games)
        self._worth_of_extra.add(gains)

    def _points_as_wins(self) -> Estimate:
        worth = self._worth_of_extra.in_wins
        return Estimate(*(points * self.seats * worth for points in self.points))

    def _as_elo(self, extra_wins: Estimate) -> Estimate:
        shares = [meetings.share for meetings in self.meetings]
        return Estimate(*(_gap(extra / self.seats, shares) for extra in extra_wins))


def _gap(extra_share: float, shares: Sequence[float]) -> float:
    """The gap in Elo with which one bot wins this much more of its games than the other.

    `shares` has what the two win together against each opponent. A gap turns fewer games where
    that is near 0 or 1, so the opponents cannot be pooled first.
    """

    def extra_share_at(elo: float) -> float:
        # For each share s, the d at which the odds of s + d/2 and s - d/2 are `elo` apart.
        tilt = tanh(elo * log(10) / 800)
        variances = (share * (1 - share) for share in shares)
        extras = (4 * tilt * v / (1 + sqrt(1 - 4 * tilt**2 * v)) for v in variances)
        return sum(extras) / len(shares)

    if abs(extra_share) < 1e-12:  # Only rounding is left.
        return 0.0
    low, high = 0.0, float(MOST_ELO)
    while high - low > 1e-3:
        middle = (low + high) / 2
        if extra_share_at(middle) < abs(extra_share):
            low = middle
        else:
            high = middle
    return copysign(high, extra_share)
