"""The pages that only a ladder has: one for each team, and the extras beside its standings."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import chain

import numpy as np

from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_tournaments.ratings.divisions import count_teams
from dos_tournaments.ratings.outcomes import Ints
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.results.view import EntryInfo, ShownBatches
from dos_tournaments.site.bot_pages import BotPage, Forfeits, bot_page
from dos_tournaments.site.game_lists import GameList
from dos_tournaments.site.pairings import Bot, Pairing
from dos_tournaments.site.published import Published
from dos_tournaments.site.rating_chart import ChartRow, rating_charts
from dos_tournaments.site.rating_history import RatingHistory, rating_history
from dos_tournaments.site.replays import Shown, open_tallies
from dos_tournaments.site.writer import File, design, digest

_VERSIONS = 30
_RECENT_BATCHES = 4
_LISTED_BATCHES = 100
_OPPONENTS = 20
_REASONS = 8
_WATCHED = 2  # So many of the newest entries: their teams are waiting for the rating.


class LadderPages:
    def __init__(self, published: Published, batches: ShownBatches, standings: Standings) -> None:
        self._published, self._view, self._batches = published, published.view, batches
        self._standings = standings
        charts = rating_charts(standings, link=published.link_to)
        entries = self._view.entries
        self._rows = {row.line.entry: row for chart in charts for row in chart.rows}
        self._current = {entries[entry].owner: row for entry, row in self._rows.items()}
        self._versions: dict[int | str, list[EntryInfo]] = defaultdict(list)
        for entry in entries:
            self._versions[entry.owner].append(entry)
        self._open = open_tallies(self._view, batches)

    @property
    def removed_teams(self) -> int:
        """How many were disqualified or erased, or have no entry now."""
        return len(self._versions) - len(self._rows) if self._view.competition_id else 0

    @cached_property
    def histories(self) -> dict[int, RatingHistory]:
        """Each team's rating over time, by its current entry."""
        entries = (self._view.entries[number] for number in self._rows)
        every = {n.number: rating_history(self._view, n, self._versions[n.owner]) for n in entries}
        return {number: history for number, history in every.items() if history}

    def team_pages(self) -> Iterator[File]:
        """A page for each team. A quick build renews only those of the newest entries.

        Every game moves every rating a little, which would have all of them written each time. So
        one waits until its team has played, or its rank or its Elo has moved by a whole point.
        """
        published, kept, entries = self._published, self._open, self._view.entries
        ladder = published.description
        names = [
            (versions[0].name, versions[0].disqualified) for versions in self._versions.values()
        ]
        field = len(self._rows), self._standings.groups > 1
        shared = ladder.competition, ladder.state, ladder.frozen, names, field
        shared_stamp = digest(
            [design(), shared, self._standings.anchor, published.newer, published.bulletin.zone]
        )
        # With the entries in one sorted list, each team's batches are found without a search.
        order = np.argsort(kept.lineup.ravel(), kind="stable")
        starts = np.searchsorted(kept.lineup.ravel()[order], np.arange(len(entries) + 1))
        watched = sorted(self._rows)[-_WATCHED:]
        for number, row in self._rows.items():
            line, entry = row.line, entries[number]
            rows, seats = np.divmod(order[starts[number] : starts[number + 1]], kept.seats)
            played, forfeited = kept.batch[rows], kept.batch[rows[kept.forfeits[rows, seats] > 0]]
            rating = line.games, line.group, round(line.elo), line.rank, row.could_be
            in_division = line.in_division.rank, line.in_division.of
            steps = self.histories[number].steps if number in self.histories else []
            last_elo = round(steps[-1].line.elo) if steps else None
            versions = len(self._versions[entry.owner]), [n.line.games for n in steps], last_elo
            stamp = shared_stamp, entry, versions, rating, in_division, len(played)
            make = partial(self._team_page, row, played, forfeited)
            yield File(row.link, stamp, make, may_wait=number not in watched)

    def _team_page(self, row: ChartRow, played: Ints, forfeited: Ints) -> str:
        """Makes a team's page from the open batches that its entry `played` and `forfeited` in."""
        view, batches, line = self._view, self._batches, row.line
        versions = self._versions[view.entries[line.entry].owner]
        newest = sorted(versions, key=lambda each: (each.number != line.entry, -each.version))
        lines = list(filter(None, (view.line(each.number) for each in newest[:_VERSIONS])))
        results = batches.games_by_result(line.entry, played[-_LISTED_BATCHES:].tolist())
        deals = batches.first_deals(played[-_RECENT_BATCHES:].tolist())
        has_played = next((each for each in lines if each.games), line)
        page = BotPage(
            line,
            str(line.version),
            place=row,
            ranked=count_teams(each.line for each in self._rows.values()),
            games={name: GameList.of(np.array(games)) for name, games in results.items() if games},
            recent=[Shown(game) for game in view.games.stored(chain(*deals))][::-1],
            forfeits=self._forfeits(line.entry, forfeited[-_RECENT_BATCHES:].tolist()),
            opponents=self._opponents(has_played),
            opponents_of=0 if has_played.entry == line.entry else has_played.version,
            history=self.histories.get(line.entry),
            versions=lines,
            older_versions=len(newest[_VERSIONS:]),
        )
        return bot_page(self._published, row.link, self._standings.groups > 1, page).text

    def _forfeits(self, entry: int, batches: list[int]) -> list[Forfeits]:
        """The entry's forfeits in these batches, by their reasons."""
        by_reason = defaultdict(list)
        for game in self._view.games.stored(
            self._batches.games_by_result(entry, batches)["forfeited"]
        ):
            for forfeit in game.record.forfeits:
                if game.entries[forfeit.seat] == entry:
                    by_reason[forfeit.verdict, forfeit.reason].append(game.number)
        forfeits = [Forfeits(*cause, len(games), games[0]) for cause, games in by_reason.items()]
        return forfeits[-_REASONS:]

    def _opponents(self, line: Standing) -> list[Pairing]:
        """A version's results against each other team, the worst first."""
        entries, every = self._view.entries, self._counted
        own = every.where(np.asarray((every.lineup == line.entry).any(axis=1)))
        totals: dict[int | str, Ints] = defaultdict(lambda: np.zeros(3, int))
        for lineup, wins, games in zip(own.lineup.tolist(), own.wins, own.games, strict=True):
            for other, lost in zip(lineup, wins, strict=True):
                totals[entries[other].owner] += games, wins[lineup.index(line.entry)], lost
        totals.pop(entries[line.entry].owner, None)
        pairings = []
        for owner, total in totals.items():
            last, row = self._versions[owner][-1], self._current.get(owner)
            opponent = Bot(last.name, last.number, link=row.link if row else "")
            pairings.append(Pairing(Bot(line.bot, line.entry), opponent, *total.tolist()))
        return sorted(pairings, key=lambda each: (each.won - each.lost, -each.games))[:_OPPONENTS]

    @cached_property
    def _counted(self) -> Tallies:
        return self._batches.tallies.without(self._view.disqualified).by_lineup()
