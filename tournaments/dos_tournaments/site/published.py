"""A tournament or a ladder that is on the site, and how it stands among the others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_tournaments.ratings.counting import CountedLine, lines_that_count
from dos_tournaments.ratings.divisions import among_teams, count_teams
from dos_tournaments.results import View
from dos_tournaments.results.bulletin import Bulletin
from dos_tournaments.results.view import EntryInfo
from dos_tournaments.site.addresses import bot_path, team_path, tournament_folder
from dos_tournaments.wording import results as words

_HISTORY = 30


@dataclass(frozen=True)
class Newer:
    """What the pages of an old tournament or ladder point to."""

    title: str
    link: str
    latest: str


@dataclass(frozen=True)
class Appearance:
    """A bot's result in one tournament."""

    tournament: int
    version: str
    line: Standing
    bots: int

    @property
    def link(self) -> str:
        return f"../{tournament_folder(self.tournament)}/index.html"


class Published:
    """One view on the site. `others` are its competition's, itself too, newest first."""

    def __init__(self, view: View, bulletin: Bulletin, others: Sequence["Published"]) -> None:
        self.view, self.bulletin, self._others = view, bulletin, others
        self.description, self.folder = view.description, tournament_folder(view.id)
        self.is_knockout = self.description.HasField("bracket")

    def standings(self) -> Standings:
        """Its standings as the pages show them, in which a house bot takes no rank."""
        return among_teams(self.view.standings())

    @cached_property
    def counting(self) -> list[CountedLine]:
        """Its lines that count. Unlike its pairings, they take little memory."""
        standings = self.standings()
        standings.ClearField("head_to_head")
        return lines_that_count(Standings.FromString(standings.SerializeToString()))

    def notice(self, standings: Standings) -> str:
        """Why its standings are not the last word. A freeze is told with the competition's news."""
        return " ".join(each for each in words.warnings(standings) if each != words.FROZEN)

    @cached_property
    def newer(self) -> Newer | None:
        """The next that counts as much. The newest would change all old pages each time."""
        old = self.description
        later = [each for each in self._others if each.view.id > (old.late_for or old.id)]
        later = [each for each in later if not (each.is_knockout or self.is_knockout)]
        for each in reversed(later) if old.competition else ():
            new = each.description
            is_graded = old.final or old.milestone or old.late_for
            if new.final or (new.ladder == old.ladder and not is_graded):
                title = f"{'Ladder' if new.ladder else 'Tournament'} {new.id}"
                latest = f"../index.html#competition-{self.view.competition_id}"
                return Newer(
                    "The final" if new.final else title, f"../{each.folder}/index.html", latest
                )
        return None

    @property
    def final(self) -> "Published | None":
        """The final whose field it played, if it is a late entry."""
        return next((n for n in self._others if n.view.id == self.description.late_for), None)

    @property
    def seeds_page(self) -> str:
        """For a knock-out, the standings that gave its seeds, if those are on the site."""
        source = (n for n in self._others if n.view.id == self.description.bracket.seeded_from)
        return next((f"../{each.folder}/index.html" for each in source), "")

    @property
    def is_current_ladder(self) -> bool:
        ladders = [each for each in self._others if each.description.ladder]
        goes_on = self.description.frozen or not self.description.HasField("finished_at")
        return self in ladders[:1] and goes_on

    def link_to(self, row: CountedLine) -> str:
        """The page of a line's bot, from this one's folder."""
        if row.late_entry:
            return f"../{tournament_folder(row.late_entry)}/{bot_path(row.line.entry)}"
        team = self.view.entries[row.line.entry].team_id if self.description.ladder else None
        return team_path(team, row.line.entry)

    @cached_property
    def histories(self) -> dict[int | str, list[Appearance]]:
        """Each owner's ratings up to this tournament, so that a later one changes no page."""
        last, rules = self.description.late_for or self.view.id, self.description.rules
        earlier = [
            each
            for each in self._others
            if each.view.id <= last and each.description.rules == rules
            if not (each.view.batches or each.is_knockout)
        ]
        by_owner = defaultdict(list)
        for each in reversed(earlier[:_HISTORY]):
            teams = count_teams(row.line for row in each.counting)
            for row in each.counting:
                if (line := row.line).group:
                    entry = each.view.entry_of(row)
                    place = Appearance(each.view.id, version_of(entry), line, teams)
                    by_owner[entry.owner].append(place)
        return dict(by_owner)


def version_of(entry: EntryInfo) -> str:
    """The team's version, or with no team, the start of its hash."""
    return str(entry.submission_version or entry.bundle[:7] or "unknown")
