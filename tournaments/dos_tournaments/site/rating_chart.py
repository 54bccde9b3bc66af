"""Ratings drawn as intervals on one scale."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count, groupby
from math import ceil, floor
from statistics import median
from typing import NamedTuple

from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_tournaments.ratings.counting import CountedLine, lines_that_count, settled_places
from dos_tournaments.ratings.divisions import divisions_in, in_division
from dos_tournaments.site.addresses import bot_path
from dos_tournaments.wording.results import headline, margins

_STEPS = 6
_OUTLIER = 5
_LOPSIDED = 1.25  # One side of an interval against the other.


def margin(line: Standing) -> str:
    """How far its interval reaches. One figure would mislead if the two sides differ much."""
    below, above = margins(line)
    if max(below, above) > _LOPSIDED * min(below, above) + 1:
        return f"\N{MINUS SIGN}{below:.0f} +{above:.0f}".replace("inf", "∞")
    return f"±{(below + above) / 2:.0f}".replace("inf", "∞")


@dataclass(frozen=True)
class Scale:
    """An axis of Elo, from a round number to a round number."""

    ticks: range

    @staticmethod
    def around(lines: Iterable[Standing]) -> "Scale":
        rated = [line for line in lines if line.group]
        # A bot that won or lost nearly everything has a vast interval, which would squash the rest.
        widest = _OUTLIER * median([line.high - line.low for line in rated] or [0])
        kept = [line for line in rated if line.high - line.low <= widest]
        ends = [end for line in kept for end in (line.low, line.high)] or [0]
        steps = (size * 10**power for power in count() for size in (1, 2, 5))
        step = next(step for step in steps if step * _STEPS >= max(ends) - min(ends))
        first, last = floor(min(ends) / step), ceil(max(ends) / step)
        return Scale(range(first * step, max(last, first + 1) * step + 1, step))

    def style(self, line: Standing) -> str:
        start, width = self.ticks[0], self.ticks[-1] - self.ticks[0]
        places = {"low": line.low, "elo": line.elo, "high": line.high}
        shares = {name: min(max((elo - start) / width, 0), 1) for name, elo in places.items()}
        return ";".join(f"--{name}:{share:.1%}" for name, share in shares.items())

    def overflow(self, line: Standing) -> str:
        """The classes that mark what is off the scale."""
        first, last = self.ticks[0], self.ticks[-1]
        sides = {"below": line.low < first, "above": line.high > last}
        sides["off"] = not first <= line.elo <= last
        return "".join(f" {side}" for side, is_so in sides.items() if is_so)

    @property
    def steps(self) -> int:
        return len(self.ticks) - 1


@dataclass(frozen=True)
class ChartRow:
    line: Standing
    link: str
    settled: bool
    is_late: bool = False

    @property
    def could_be(self) -> str:
        ranks = sorted({self.line.best_rank, self.line.worst_rank})
        return "" if self.settled or self.line.house else "\N{EN DASH}".join(map(str, ranks))

    @property
    def better_than_next(self) -> str:
        if not self.line.HasField("better_than_next"):
            return ""
        return ">99%" if self.line.better_than_next > 0.99 else f"{self.line.better_than_next:.0%}"


@dataclass(frozen=True)
class RatingChart:
    """The chart of one group, since ratings cannot be compared between groups."""

    title: str
    rated: bool
    scale: Scale
    rows: list[ChartRow]


def rating_charts(
    standings: Standings,
    most: int | None = None,
    link: Callable[[CountedLine], str] = lambda row: bot_path(row.line.entry),
) -> list[RatingChart]:
    """The lines that count, or the first few, with a chart for each group."""
    settled = settled_places(standings)
    rows = [
        ChartRow(
            row.line,
            link(row),
            0 < row.line.rank <= settled or row.line.best_rank == row.line.worst_rank,
            bool(row.late_entry),
        )
        for row in lines_that_count(standings)[:most]
    ]
    charts = []
    for group, members in groupby(rows, lambda row: row.line.group):
        own = list(members)
        title = (f"Group {group}" if standings.groups > 1 else "") if group else "Not rated"
        charts.append(RatingChart(title, bool(group), Scale.around(row.line for row in own), own))
    return charts


class DivisionCharts(NamedTuple):
    name: str
    headline: str
    charts: list[RatingChart]


def division_charts(
    standings: Standings, link: Callable[[CountedLine], str]
) -> list[DivisionCharts]:
    """The teams of each division, ranked among themselves."""
    own = {name: in_division(standings, name) for name in divisions_in(standings)}
    return [
        DivisionCharts(name, headline(n), rating_charts(n, link=link)) for name, n in own.items()
    ]
