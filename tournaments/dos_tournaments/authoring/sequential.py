"""A test that may be looked at after every deal, and stopped as soon as it is clear.

An ordinary 95% interval, watched in that way, calls equal bots different more than half the time.
This one is a normal-mixture confidence sequence: it holds at all times at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import log, log10, sqrt
from typing import NamedTuple

_ERROR_RATE = 0.05
MOST_ELO = 1200  # Stands for a gap that the deals put no limit on.


class Finding(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NO_DIFFERENT = "no_different"
    UNDECIDED = "undecided"


class Measure(StrEnum):
    WINS = "wins"
    POINTS = "points"


# In squared wins. With these, the interval is tightest near the gaps that are worth looking for.
# Points scatter about 1.6 times less, and so get there in 1.6 times fewer deals: 100 / 1.6² ≈ 40.
_SCALES = {Measure.WINS: 100, Measure.POINTS: 40}


class Lead(NamedTuple):
    """How far the new bot was ahead in one game. Between equal bots, both average 0."""

    wins: float  # 1 for a win and 0 for a loss, less a fair share.
    points: float  # Its final score, less the average of the other seats'.


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass
class Sums:
    """The running sums of a score that each deal has."""

    scale: float
    deals: int = 0
    total: float = 0
    squares: float = 0

    def add(self, score: float) -> None:
        self.deals += 1
        self.total += score
        self.squares += score * score

    @property
    def scatter(self) -> float:
        """The sum of the squared deviations from the mean."""
        return max(self.squares - self.total**2 / self.deals, 0)

    def mean(self, worth: float = 1) -> Estimate:
        """Estimates the mean in wins for each deal, if one unit of the score is `worth` so many."""
        spread = worth**2 * self.scatter + self.scale
        radius = sqrt(spread * log(spread / (self.scale * _ERROR_RATE**2)))
        total = worth * self.total
        return Estimate(*((total + step) / self.deals for step in (0, -radius, radius)))


@dataclass
class SequentialTest:
    """Judges a new bot that plays each deal once from each seat, against copies of the old."""

    margin: float  # In Elo.
    by: Measure = Measure.WINS
    seats: int = 2
    sums: dict[Measure, Sums] = field(
        default_factory=lambda: {by: Sums(scale) for by, scale in _SCALES.items()}
    )
    _wins_times_points: float = 0  # These two are summed over games.
    _points_squared: float = 0

    def add(self, games: Sequence[Lead]) -> None:
        """Counts the games of one deal."""
        self.sums[Measure.WINS].add(sum(game.wins for game in games))
        self.sums[Measure.POINTS].add(sum(game.points for game in games))
        self._wins_times_points += sum(game.wins * game.points for game in games)
        self._points_squared += sum(game.points**2 for game in games)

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
        worth = self._worth_of_a_point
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
        return self._as_elo(self.sums[Measure.POINTS].mean(self._worth_of_a_point))

    @property
    def _worth_of_a_point(self) -> float:
        """A point's worth in wins, by least squares. So a margin and a scale suit any rules."""
        if self._wins_times_points <= 0:  # No game has had a winner with points yet.
            return 1e-3
        return self._wins_times_points / self._points_squared

    def _as_elo(self, extra_wins: Estimate) -> Estimate:
        def convert(extra: float) -> float:
            share = min(max((1 + extra) / self.seats, 1e-9), 1 - 1e-9)
            elo = 400 * log10((self.seats - 1) * share / (1 - share))
            return round(min(max(elo, -MOST_ELO), MOST_ELO), 9) + 0.0  # Never -0.

        return Estimate(*map(convert, extra_wins))
