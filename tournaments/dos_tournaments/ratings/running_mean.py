"""A mean that may be looked at after every deal, so that a test can stop as soon as it is clear.

An ordinary 95% interval, watched in that way, calls equal bots different more than half the time.
This one is a normal-mixture confidence sequence: it holds at all times at once.
"""

from dataclasses import dataclass
from math import log, sqrt
from typing import NamedTuple

from dos_tournaments.ratings import ERROR_RATE

# In squared wins. With it, the interval is tightest near the gaps that are worth looking for.
SCALE_OF_WINS = 100


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass
class Sums:
    """The running sums of a score that each deal has."""

    scale: float
    error_rate: float = ERROR_RATE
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
        radius = sqrt(spread * log(spread / (self.scale * self.error_rate**2)))
        total = worth * self.total
        return Estimate(*((total + step) / self.deals for step in (0, -radius, radius)))
