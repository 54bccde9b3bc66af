"""One tournament's results by team, with each late entry in place of its team's own line."""

from dataclasses import dataclass

from sqlmodel import Session

from dos_proto.v1.standings_pb2 import Standing
from dos_tournaments.results import Results
from dos_tournaments.store import teams
from dos_tournaments.store.database import Database


@dataclass(frozen=True)
class TeamResult:
    tournament: int  # The one in which it played. `line.entry` is its number there.
    line: Standing
    # Among teams alone: its rank, and the best and the worst that it could hold. 0 if not rated.
    rank: int = 0
    best_rank: int = 0
    worst_rank: int = 0


class TeamResults:
    def __init__(
        self, database: Database, session: Session, tournament: int, anchor: str = ""
    ) -> None:
        self.standings = Results(database).standings(tournament, anchor)
        team_of = teams.by_entry(session, tournament)
        self.house = {entry: team.name for entry, team in team_of.items() if team.house}
        self.by_team: dict[int, TeamResult] = {}  # By the team's id.
        for line in self.standings.standings:
            if team := team_of.get(line.entry):  # Or else it was erased.
                self.by_team[team.id] = self._ranked(tournament, line, line.entry)
        entry_of = {team.id: entry for entry, team in team_of.items()}
        for late in self.standings.late_entries:
            if team := teams.by_entry(session, late.tournament).get(late.standing.entry):
                own = entry_of.get(team.id)
                self.by_team[team.id] = self._ranked(late.tournament, late.standing, own)

    def _ranked(self, tournament: int, line: Standing, own_entry: int | None) -> TeamResult:
        """Against the tournament's own field, so that no late entry changes another's rank."""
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
