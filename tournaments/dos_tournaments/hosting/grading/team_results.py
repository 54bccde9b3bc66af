"""One tournament's results by team, with each late entry in place of its team's own line."""

from dataclasses import dataclass

from dos_proto.v1.standings_pb2 import Standing
from dos_tournaments.ratings.counting import lines_that_count
from dos_tournaments.results import View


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
        late_entries = {late.id: late for late in view.late_entries}
        for line, late in lines_that_count(self.standings):
            played_in = late_entries.get(late, view)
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
