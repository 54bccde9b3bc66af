"""A test that may be looked at after every deal, and stopped as soon as it is clear.

An ordinary 95% interval, watched in that way, calls equal bots different more than half the time.
This one is a normal-mixture confidence sequence: it holds at all times at once.
"""

from dataclasses import dataclass
from enum import StrEnum
from math import log, log10, sqrt

_ERROR_RATE = 0.05
_SCALE = 100  # In squared deviations. The interval is tightest around a thousand deals.


class Finding(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NO_DIFFERENT = "no_different"
    UNDECIDED = "undecided"


@dataclass
class SequentialTest:
    """A deal scores 1 if the new bot won it from both seats, -1 if it lost both, and else 0."""

    margin: float  # In Elo.
    deals: int = 0
    _sum: float = 0
    _squares: float = 0

    def add(self, score: float) -> None:
        self.deals += 1
        self._sum += score
        self._squares += score * score

    @property
    def elo(self) -> float:
        return self._as_elo(self._sum)

    @property
    def interval(self) -> tuple[float, float]:
        spread = self._squares - self._sum**2 / self.deals + _SCALE
        radius = sqrt(spread * log(spread / (_SCALE * _ERROR_RATE**2)))
        return self._as_elo(self._sum - radius), self._as_elo(self._sum + radius)

    @property
    def finding(self) -> Finding:
        low, high = self.interval
        if low > 0:
            return Finding.BETTER
        if high < 0:
            return Finding.WORSE
        return Finding.NO_DIFFERENT if max(-low, high) < self.margin else Finding.UNDECIDED

    def _as_elo(self, total: float) -> float:
        share = min(max((1 + total / self.deals) / 2, 0.001), 0.999)  # Finite, at ±1200.
        return 400 * log10(share / (1 - share))
