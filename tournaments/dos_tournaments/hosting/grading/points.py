"""Each team's result in a tournament, and the points that a scheme gives for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from dos_proto.v1.standings_pb2 import Standing, WinShare
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_tournaments.hosting.grading.scheme import Level, Scheme
from dos_tournaments.ratings.counting import lines_that_count
from dos_tournaments.ratings.divisions import team_place
from dos_tournaments.ratings.likelihood import MEAN_ELO
from dos_tournaments.ratings.shares import Shares
from dos_tournaments.results import View
from dos_tournaments.wording.counts import counted


@dataclass(frozen=True)
class TeamResult:
    played_in: View  # `line.entry` is its number there.
    line: Standing


class TeamResults:
    def __init__(self, view: View, anchor: str = "") -> None:
        self.standings = view.standings(anchor)
        self.seats = view.rules.seats
        self.house = [entry.name for entry in view.entries if entry.house]
        self.by_team: dict[int, TeamResult] = {}  # By the team's id.
        for row in lines_that_count(self.standings):
            if team := view.entry_of(row).team_id:  # Or else it was erased.
                self.by_team[team] = TeamResult(view.played_in(row), row.line)


def _shares_against(view: View, house_bot: str) -> dict[int, WinShare]:
    """Each entry's share of the wins against a house bot, at tables with no other team."""
    games = view.outcomes
    is_team = np.array([not view.entries[entry].house for entry in games.entries])[games.seats]
    is_rival = np.array([folded(name) == folded(house_bot) for name in games.names])[games.seats]
    counts = (is_team.sum(axis=1) == 1) & is_rival.any(axis=1)
    counts &= (games.won & (is_team | is_rival)).any(axis=1)
    if not counts.any():
        return {}
    team, won = games.seats[counts][is_team[counts]], (games.won & is_team).any(axis=1)
    shares = Shares.of(team, games.deal[counts], won[counts])
    results = shares.messages(np.zeros(len(shares.subject)), np.arange(len(shares.subject)))
    return {games.entries[bot]: each for bot, each in zip(shares.subject, results, strict=True)}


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
        self._shares = cache(_shares_against)
        self._results = {bot: results(bot) for bot in sorted(pinned)}
        for bot, ranked in self._results.items():
            if bot and not any(
                line.group and line.bot == ranked.standings.anchor
                for line in ranked.standings.standings
            ):
                raise UserError(
                    f"The scheme names {bot!r:.60}, which has no rating in tournament "
                    f"{ranked.standings.tournament.id}. Its house bots are: "
                    f"{', '.join(ranked.house) or 'none'}."
                )
            for level in scheme.levels:
                if level.against and folded(level.against) not in map(folded, ranked.house):
                    raise UserError(
                        f"`against` takes a house bot, and {level.against!r:.60} is none. Those of "
                        f"this tournament are: {', '.join(ranked.house) or 'none'}."
                    )
                if level.against and len(ranked.house) < ranked.seats - 1:
                    raise UserError(
                        f"`share` counts only tables with no other team. At {ranked.seats} seats "
                        f"that needs {ranked.seats - 1} house bots, and this tournament has "
                        f"{len(ranked.house)}. Use `beats` instead."
                    )
            by_rating = any(level.if_unclear and not level.against for level in scheme.levels)
            if ranked.standings.groups > 1 and by_rating:
                raise UserError(
                    "Some bots never met, even through others, so no threshold means the same "
                    "for all of them. Add games with `dos tournament add-stage`."
                )

    def never_met(self, team_id: int) -> str:
        """A house bot that the scheme needs a team's share against, and that it has none with."""
        wanted = (level.against for level in self.scheme.levels if level.against)
        return next((bot for bot in wanted if self._share(team_id, bot) is None), "")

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

    def _share(self, team_id: int, house_bot: str) -> WinShare | None:
        result = self._results[""].by_team[team_id]
        return self._shares(result.played_in, house_bot).get(result.line.entry)

    def _reached(self, level: Level, team_id: int) -> _Reached:
        line = self._results[level.beats].by_team[team_id].line
        if level.share is not None and (won := self._share(team_id, level.against)):
            shares = won.low, won.wins / won.games, won.high
            return _Reached(*(share >= level.share for share in shares))
        if not level.if_unclear:
            return _Reached(True, True, True)
        if not line.group:  # It has no game with a winner, and so no rating.
            return _Reached(False, False, False)
        if level.rank:
            place = team_place(line)
            ranks = place.worst_rank, place.rank, place.best_rank
            return _Reached(*(rank <= level.rank for rank in ranks))
        if level.elo is not None:
            return _Reached(*(elo >= level.elo for elo in (line.low, line.elo, line.high)))
        return _Reached(*(elo > MEAN_ELO for elo in (line.low, line.elo, line.high)))
