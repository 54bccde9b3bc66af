"""Each team's result in a tournament, and the points that a scheme gives for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from dos_proto.v1.standings_pb2 import Standing
from dos_referee.errors import UserError
from dos_tournaments.hosting.grading.scheme import Level, Scheme
from dos_tournaments.ratings.counting import lines_that_count
from dos_tournaments.ratings.likelihood import MEAN_ELO
from dos_tournaments.results import View
from dos_tournaments.wording.counts import counted


@dataclass(frozen=True)
class TeamResult:
    played_in: View  # `line.entry` is its number there.
    line: Standing
    # Among teams alone: its rank, and the best and the worst that it could hold. 0 if not rated.
    rank: int = 0
    best_rank: int = 0
    worst_rank: int = 0


class TeamResults:
    def __init__(self, view: View, anchor: str = "") -> None:
        self.standings = view.standings(anchor)
        self.house = {entry.number: entry.name for entry in view.entries if entry.house}
        self.by_team: dict[int, TeamResult] = {}  # By the team's id.
        entry_of = {entry.team_id: entry.number for entry in view.entries}
        for row in lines_that_count(self.standings):
            line, played_in = row.line, view.played_in(row)
            if team := played_in.entries[line.entry].team_id:  # Or else it was erased.
                self.by_team[team] = self._ranked(played_in, line, entry_of.get(team))

    def _ranked(self, tournament: View, line: Standing, own_entry: int | None) -> TeamResult:
        """Ranks a line against the field alone, so that no late entry changes another's rank."""
        if not line.group:
            return TeamResult(tournament, line)
        others = [
            other
            for other in self.standings.standings
            if other.group == line.group and other.entry != own_entry
        ]

        def among_teams(rank: int) -> int:
            return 1 + sum(other.entry not in self.house for other in others[: rank - 1])

        rank = 1 + sum(other.elo > line.elo for other in others)
        ranks = rank, min(line.best_rank or rank, rank), max(line.worst_rank, rank)
        return TeamResult(tournament, line, *map(among_teams, ranks))


class Points(NamedTuple):
    points: float
    penalty: float  # What was taken off for lateness.
    why: str
    unclear: str  # The levels that could have changed the points, whose thresholds it straddles.


class _Reached(NamedTuple):
    """Whether a level is, by the bad end of the interval, by the estimate, and by the good end."""

    surely: bool
    by_estimate: bool
    possibly: bool

    def counts(self, if_unclear: str) -> bool:
        return {"pass": self.possibly, "fail": self.surely}.get(if_unclear, self.by_estimate)


class Marker:
    def __init__(self, scheme: Scheme, results: Callable[[str], TeamResults]) -> None:
        """`results` takes the bot to pin, after which each interval is of the gap to that bot."""
        self.scheme = scheme
        pinned = {level.beats for level in scheme.levels}
        self._results = {bot: results(bot) for bot in sorted(pinned)}
        for bot, ranked in self._results.items():
            if bot and not any(
                line.group and line.bot == ranked.standings.anchor
                for line in ranked.standings.standings
            ):
                raise UserError(
                    f"The scheme names {bot!r:.60}, which has no rating in tournament "
                    f"{ranked.standings.tournament.id}. Its house bots are: "
                    f"{', '.join(ranked.house.values()) or 'none'}."
                )
            if ranked.standings.groups > 1 and any(level.if_unclear for level in scheme.levels):
                raise UserError(
                    "Some bots never met, even through others, so no threshold means the same "
                    "for all of them. Add games with `dos tournament add-stage`."
                )

    def points(self, team_id: int, days_late: int) -> Points:
        """Gives a team with a result the points of the best level that it reaches."""
        reached = {level: self._reached(level, team_id) for level in self.scheme.levels}
        granted = [level for level, how in reached.items() if how.counts(level.if_unclear)]
        best = max(granted, key=lambda level: level.points, default=None)
        points, why = (best.points, str(best)) if best else (0.0, "reached no level")
        certain = max((level.points for level, how in reached.items() if how.surely), default=0)
        unclear = [
            level for level, how in reached.items() if how.possibly and level.points > certain
        ]
        if penalty := round(min(days_late * self.scheme.per_day_late, points), 2):
            why += f", less {penalty:g} for {counted(days_late, 'day')} late"
        return Points(round(points - penalty, 2), penalty, why, ", ".join(map(str, unclear)))

    def _reached(self, level: Level, team_id: int) -> _Reached:
        result = self._results[level.beats].by_team[team_id]
        line = result.line
        if not level.if_unclear:
            return _Reached(True, True, True)
        if not line.group:  # It has no game with a winner, and so no rating.
            return _Reached(False, False, False)
        if level.rank:
            ranks = result.worst_rank, result.rank, result.best_rank
            return _Reached(*(rank <= level.rank for rank in ranks))
        if level.elo is not None:
            return _Reached(*(elo >= level.elo for elo in (line.low, line.elo, line.high)))
        return _Reached(*(elo > MEAN_ELO for elo in (line.low, line.elo, line.high)))
