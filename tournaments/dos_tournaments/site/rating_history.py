"""A team's rating over time, drawn as steps: one for each version, from when it was uploaded.

Every step has the rating that its version has now. So all are on one scale, and the line shows
how the team's bot changed, and not how the estimate wandered.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dos_proto.v1.standings_pb2 import Standing
from dos_tournaments.results.view import EntryInfo, View
from dos_tournaments.site.rating_chart import Scale

_VERSIONS = 30
_LAST_STEP = 25  # Percent of the width that is left for the newest version.
_LEAST_SPAN = 150  # Elo. A change within the margin of error should not look like a cliff.


class Step(NamedTuple):
    since: float
    line: Standing


class PlacedStep(NamedTuple):
    """Where a step is drawn, in percent from the top left corner."""

    version: int
    left: float
    right: float
    top: float
    middle: float
    bottom: float


@dataclass(frozen=True)
class RatingHistory:
    steps: list[Step]  # The oldest first. There is at least one.

    @property
    def scale(self) -> Scale:
        return Scale.around(step.line for step in self.steps)

    @property
    def chart(self) -> list[PlacedStep]:
        ticks = self.scale.ticks
        return self._placed(ticks[0], ticks[-1])

    @property
    def sparkline(self) -> list[PlacedStep]:
        elos = [step.line.elo for step in self.steps]
        spare = max(_LEAST_SPAN - (max(elos) - min(elos)), 0) / 2
        return self._placed(min(elos) - spare, max(elos) + spare)

    def _placed(self, least: float, most: float) -> list[PlacedStep]:
        first, last = self.steps[0].since, self.steps[-1].since
        per_second = (100 - _LAST_STEP) / (last - first) if last > first else 0
        edges = [*(round((step.since - first) * per_second, 1) for step in self.steps), 100]

        def down(elo: float) -> float:
            return round(min(max(100 * (most - elo) / (most - least), 0), 100), 1)

        return [
            PlacedStep(line.version, left, right, down(line.high), down(line.elo), down(line.low))
            for (_, line), left, right in zip(self.steps, edges, edges[1:], strict=False)
        ]


def rating_history(
    ladder: View, current: EntryInfo, versions: Sequence[EntryInfo]
) -> RatingHistory | None:
    """The steps of a team's `versions`. None if none is rated, or none has a time of upload."""
    uploaded = sorted((each.uploaded_at, each.number) for each in versions if each.uploaded_at)
    lines = ((since, ladder.line(entry)) for since, entry in uploaded[-_VERSIONS:])
    rated = [Step(since, line) for since, line in lines if line and line.group]
    own = ladder.line(current.number)
    if (
        own
        and own.group
        and current.chosen_at
        and rated[-1:] != [Step(current.uploaded_at or 0, own)]
    ):
        since = max([current.chosen_at, *(step.since for step in rated)])
        rated.append(Step(since, own))  # The team went back to it.
    steps = [step for step in rated if step.line.group == rated[-1].line.group]
    return RatingHistory(steps) if steps else None
