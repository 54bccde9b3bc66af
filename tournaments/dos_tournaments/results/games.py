"""The games and logs of a tournament that an audience may read."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain
from random import Random

from sqlmodel import col, select

from dos_proto.v1 import results_pb2
from dos_referee.errors import UserError
from dos_referee.records.export import Export, export_line
from dos_referee.text import folded
from dos_tournaments.errors import NotFound, NotNow
from dos_tournaments.ratings import error_rate_for
from dos_tournaments.store import games
from dos_tournaments.store.database import Database
from dos_tournaments.store.games import OpenNumbers, StoredGame
from dos_tournaments.store.models import (
    HAS_A_FORFEIT,
    LARGEST_ID,
    Game,
    SeatReport,
    Sitting,
    Tournament,
)
from dos_tournaments.store.sittings import note_messages, unpack_notes
from dos_tournaments.store.tournaments import EntryInfo, check_not_expired
from dos_tournaments.workers.parallel_map import parallel_map


@dataclass(frozen=True)
class OpenGames:
    """Which games are open is fixed when it is made, so a long read never runs on into a freeze."""

    database: Database
    tournament: Tournament
    entries: Sequence[EntryInfo]
    numbers: OpenNumbers
    goal: results_pb2.Goal
    no_such_game: str

    def stored(self, wanted: Iterable[int] | None = None) -> Iterator[StoredGame]:
        """All the games that count, or the `wanted` ones, in order."""
        if wanted is None:
            return self._counting(self._reader.among(self.numbers))
        return self._counting(self._reader.numbered(sorted(wanted), self.numbers))

    def between(self, first: int, last: int) -> Iterator[StoredGame]:
        """The games from `first` to `last`, those of disqualified entries too."""
        return self._reader.among(self.numbers.within(first, last))

    def summaries(
        self, bot: str = "", forfeits_only: bool = False, after: int = 0, version: int = 0
    ) -> Iterator[results_pb2.GameSummary]:
        for game in self._played_by(bot, version, forfeits_only, after):
            yield results_pb2.GameSummary(
                id=game.number,
                deal=game.deal,
                bots=game.bots,
                scores=game.scores,
                winner=game.winner,
                forfeits=[results_pb2.Forfeit(**asdict(each)) for each in game.record.forfeits],
                versions=self._versions(game.entries),
            )

    def export(
        self, game: int = 0, cores: int = 1, bot: str = "", version: int = 0, sample: int = 0
    ) -> Iterator[str]:
        """A line of JSON for each game, for each of one bot's, or for the one named."""

        def for_rating(entries: Sequence[int]) -> Export:
            """What `dos rate` needs, to give the figures that the standings have."""
            if versions := self._versions(entries):
                return {"versions": versions, "entries": list(entries)}
            return {"error_rate": error_rate_for(self.goal)} if self.goal.places else {}

        if game and (bot or version):
            raise UserError("Ask either for one game, or for the games of a team or a version.")
        self.check_open(game)
        wanted = self.stored([game]) if game else self._played_by(bot, version)
        if sample:  # The first games would all be against one opponent.
            numbers = [each.number for each in wanted]
            wanted = self.stored(Random(0).sample(numbers, min(sample, len(numbers))))
        calls = (
            (str(each.number), each.bots, each.record, for_rating(each.entries)) for each in wanted
        )
        line = None
        for line in parallel_map(export_line, calls, cores):
            yield line
        if game and line is None:
            raise self._missing(game)

    def logs(self, bot: str, game: int = 0) -> Iterator[results_pb2.Log]:
        """What the bot printed and noted in each of its sittings, or in that of one game."""
        self.check_open(game)
        key, entries = self.tournament.id, self._entries_named(bot, even_disqualified=True)
        query = select(Sitting, SeatReport.entry).where(SeatReport.tournament_id == key)
        query = query.outerjoin_from(SeatReport, Sitting, games.REPORTS_SITTING)
        if game:
            named = Game.tournament_id == key, Game.number == min(game, LARGEST_ID)
            its_sitting = select(Game.sitting).where(*named).scalar_subquery()
            query = query.where(SeatReport.sitting == its_sitting)
        else:
            has_words = col(SeatReport.log).is_not(None) | col(SeatReport.notes).is_not(None)
            query = query.where(col(SeatReport.entry).in_(entries), has_words)
        with self.database.read() as session:
            rows = session.exec(query).all()
            check_not_expired(session, key)
        # In the query, the range or the order would make the database read every sitting.
        reports = [each for each in rows if self.numbers.admits(each[0].first_game)]
        reports.sort(key=lambda each: (each[0].number, each[1]))
        own = [(sitting, entry) for sitting, entry in reports if entry in entries]
        if game and not reports:
            raise self._missing(game)
        if game and not own:
            name = self._names[entries[0]]
            raise NotFound(f"{name} did not play in game {game}. `dos replay list` lists games.")
        yield from filter(None, (self._log(sitting, entry, game) for sitting, entry in own))

    def _log(self, sitting: Sitting, entry: int, game: int) -> results_pb2.Log | None:
        with self.database.read() as session:
            report = session.get(SeatReport, (self.tournament.id, sitting.number, entry))
            check_not_expired(session, self.tournament.id)
        log, notes = (report.log, unpack_notes(report.notes)) if report else (None, [])
        notes = [each for each in notes if game in (0, sitting.first_game + each.game)]
        if not (log or notes):
            return None
        return results_pb2.Log(
            bot=self._names[entry],
            seats=[self._names[seated] for seated in sitting.seats],
            first_game=sitting.first_game,
            last_game=sitting.first_game + sitting.deals - 1,
            text=zlib.decompress(log).decode() if log else "",
            version=self.entries[entry].version or None,
            notes=note_messages(notes, sitting.first_game, sitting.seats.index(entry)),
        )

    @cached_property
    def _names(self) -> list[str]:
        return [entry.name for entry in self.entries]

    @cached_property
    def _disqualified(self) -> frozenset[int]:
        return frozenset(entry.number for entry in self.entries if entry.disqualified)

    def _versions(self, entries: Sequence[int]) -> list[int]:
        return [self.entries[entry].version for entry in entries if self.entries[entry].version]

    @cached_property
    def _reader(self) -> games.GameReader:
        return games.GameReader(self.database, self.tournament, self._names)

    def _counting(self, read: Iterable[StoredGame]) -> Iterator[StoredGame]:
        return (game for game in read if self._disqualified.isdisjoint(game.entries))

    def check_open(self, game: int = 0) -> None:
        """Refuses if this game, or with 0 every game, waits for the tournament's end."""
        if self.numbers.closed and max(game, 1) > self.numbers.last:
            raise NotNow(
                f"The games and logs of tournament {self.tournament.id} are closed until it ends. "
                "Name an earlier one with --tournament."
            )

    def _missing(self, game: int) -> NotFound:
        return NotFound(self.no_such_game.format(tournament=self.tournament.id, game=game))

    def _played_by(
        self, bot: str, version: int, forfeits_only: bool = False, after: int = 0
    ) -> Iterator[StoredGame]:
        """The games of a bot or one version, or its own forfeits. With no bot, everyone's."""
        numbers = self.numbers.within(after + 1, LARGEST_ID)
        conditions = [HAS_A_FORFEIT] if forfeits_only else []
        if not (bot or version):
            return self._counting(self._reader.among(numbers, *conditions))
        entries = self._entries_named(bot)
        if version:
            entries = self._with_version(entries, version)
        with self.database.read() as session:
            sittings = games.sittings_of(session, self.tournament.id, entries, forfeits_only)
            check_not_expired(session, self.tournament.id)
        later = chain.from_iterable(each for each in sittings if each[-1] > after)
        played = self._counting(self._reader.numbered(later, numbers, *conditions))
        if not forfeits_only:
            return played
        return (
            game
            for game in played
            if any(game.entries[each.seat] in entries for each in game.record.forfeits)
        )

    def _with_version(self, entries: list[int], version: int) -> list[int]:
        """Those of one bot's entries that are this version of it. Raises NotFound if none is."""
        versions = {
            n: self.entries[n].version or self.entries[n].submission_version for n in entries
        }
        if matching := [entry for entry in entries if versions[entry] == version]:
            return matching
        name, number = self._names[entries[0]], self.tournament.id
        known = sorted(set(filter(None, versions.values())), reverse=True)
        if not known:
            raise NotFound(f"{name} has no versions in tournament {number}. Leave out --version.")
        raise NotFound(
            f"Version {version} of {name} has not played in tournament {number}. "
            f"Name one that has: {', '.join(map(str, known[:50]))}."
        )

    def _entries_named(self, bot: str, even_disqualified: bool = False) -> list[int]:
        """Every entry that has the name that a user gave. The hint leaves out the disqualified."""
        counting = [entry for entry in self.entries if not entry.disqualified]
        among = self.entries if even_disqualified else counting
        spellings = {name for name in set(self._names) if folded(name) == folded(bot)}
        if named := [entry.number for entry in among if entry.name in spellings]:
            return named
        listed = ", ".join(list(dict.fromkeys(entry.name for entry in counting))[:50])
        absent = f"{bot!r:.60} has not played here. " if bot else ""
        raise NotFound(f"{absent}Name a bot of tournament {self.tournament.id}: {listed}.")
