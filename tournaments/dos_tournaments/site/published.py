"""A tournament that is on the site, and those before it."""

from collections import defaultdict
from dataclasses import dataclass

from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_tournaments.results import Results
from dos_tournaments.site.addresses import tournament_folder
from dos_tournaments.store import summaries
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Tournament

_HISTORY = 30


@dataclass(frozen=True)
class Published:
    tournament: Tournament
    table: Standings
    entries: dict[str, int]  # By name. Unlike a place, an entry's number never changes.
    versions: dict[str, str]

    @staticmethod
    def of(database: Database, tournament: Tournament, earlier: Standings | None) -> "Published":
        with database.read() as session:
            found = summaries.versions(session, tournament)
        table = Results(database).standings(tournament.id, earlier=earlier)
        if tournament.expired:  # They grow with the square of the bots. A copy frees their memory.
            table.ClearField("head_to_head")
            table = Standings.FromString(table.SerializeToString())
        return Published(
            tournament,
            table,
            {name: entry for name, (entry, _) in found.items()},
            {name: version for name, (_, version) in found.items()},
        )

    @property
    def folder(self) -> str:
        return tournament_folder(self.tournament.id)

    def continues(self, other: "Published") -> bool:
        """Whether a name in `other` is the same bot at the same game, earlier on."""
        ours, theirs = self.tournament, other.tournament
        alike = ours.competition_id == theirs.competition_id and ours.rules == theirs.rules
        return alike and theirs.id <= ours.id


@dataclass(frozen=True)
class Appearance:
    tournament: int
    version: str
    line: Standing
    bots: int

    @property
    def link(self) -> str:
        return f"../{tournament_folder(self.tournament)}/index.html"


def histories(current: Published, newest_first: list[Published]) -> dict[str, list[Appearance]]:
    """Each bot's ratings up to this tournament, so that a later one changes none of its pages."""
    found = defaultdict(list)
    for each in reversed([each for each in newest_first if current.continues(each)][:_HISTORY]):
        lines = each.table.standings
        for line in lines:
            if line.group:
                version = each.versions[line.bot]
                found[line.bot].append(Appearance(each.tournament.id, version, line, len(lines)))
    return {line.bot: found[line.bot] for line in current.table.standings}
