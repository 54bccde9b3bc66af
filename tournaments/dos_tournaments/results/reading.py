"""What a data folder can tell about its tournaments. The client offers the same from a server."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from sqlmodel import Session, col, select

from dos_proto.v1 import results_pb2
from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_referee.records.export import Export, export_line
from dos_referee.text import folded
from dos_tournaments.errors import NotFound
from dos_tournaments.ratings import error_rate_for
from dos_tournaments.results.cache import CachedTournament
from dos_tournaments.results.describing import stage_message
from dos_tournaments.store import competitions, games, ladders, tournaments
from dos_tournaments.store.database import Database
from dos_tournaments.store.late_entries import finished_late_entries
from dos_tournaments.store.models import (
    LARGEST_ID,
    Competition,
    SeatReport,
    Sitting,
    Stage,
    Tournament,
)
from dos_tournaments.store.sittings import note_messages, unpack_notes
from dos_tournaments.store.visibility import THE_HOST, Audience
from dos_tournaments.workers.parallel_map import parallel_map


class Results:
    def __init__(
        self, database: Database, competition_id: int | None = None, audience: Audience = THE_HOST
    ) -> None:
        """It finds only what `audience` may see."""
        self.database = database
        self.audience = audience
        self._competition_id = competition_id

    @staticmethod
    def of(database: Database, competition: str) -> "Results":
        """Those of the named competition, or with no name, all."""
        if not competition:
            return Results(database)
        with database.read() as session:
            return Results(database, competitions.find(session, competition).id)

    def find(self, tournament: int = 0) -> Tournament:
        """0 is the latest round robin."""
        with self.database.read() as session:
            return self._find(session, tournament)

    def _find(self, session: Session, tournament: int) -> Tournament:
        query = select(Tournament).order_by(col(Tournament.id).desc()).limit(1)
        if self._competition_id is not None:
            query = query.where(Tournament.competition_id == self._competition_id)
        query = query.where(self.audience.sees(session))
        named = Tournament.id == min(tournament, LARGEST_ID)
        found = session.exec(query.where(named if tournament else tournaments.ROUND_ROBIN)).first()
        if found is None:
            if not tournament and (ladder := self._latest_ladder(session)):
                if ladder.competition_id is None:  # A league, in a folder with nothing else.
                    return ladder
                missing = "There is no tournament yet, only a ladder."
            elif not tournament and (
                challenge := session.exec(query.where(tournaments.IS_CHALLENGE)).first()
            ):
                missing = (
                    "There is no tournament yet. For the games of the latest challenge, "
                    f"add --tournament {challenge.id}."
                )
            else:
                missing = f"There is no tournament {tournament or 'yet'}."
            raise NotFound(missing + self._what_may_be_hidden(session))
        return found

    def _latest_ladder(self, session: Session) -> Tournament | None:
        return ladders.latest(session, self._competition_id, self.audience.sees(session))

    def _what_may_be_hidden(self, session: Session) -> str:
        """It follows from the settings alone, so it tells nothing of what has been played."""
        if self.audience.team_id is None:
            return ""
        settings = competitions.settings_of(session.get_one(Competition, self._competition_id))
        if not settings.deadline.seconds:
            return ""
        published = ", and the host has published it" if settings.hold_final else ""
        return f" A final shows only once no team can submit any more{published}."

    def tournament(self, tournament: int = 0) -> results_pb2.Tournament:
        with self._cached(tournament) as cached:
            return cached.description

    def has_ladder(self) -> bool:
        with self.database.read() as session:
            return self._latest_ladder(session) is not None

    def ladder(self) -> results_pb2.Tournament:
        """The latest, with the hashes of the batches that are in play at this moment."""
        with self.database.read() as session:
            if (found := self._latest_ladder(session)) is None:
                raise NotFound(
                    "There is no ladder. The host starts one with `dos competition set --ladder`."
                )
            in_play = ladders.open_batches(session, found.id)
        about = self.tournament(found.id)
        about.stages.extend(stage_message(batch, is_open=False) for batch in in_play)
        return about

    def standings(self, tournament: int = 0, anchor: str = "") -> Standings:
        """With no `anchor`, its competition's is used."""
        with self.database.snapshot() as frozen, frozen.read() as session:
            found = self._find(session, tournament)
            cached = CachedTournament(frozen, session, found)
            if cached.description.challenger:
                raise NotFound(
                    f"Number {tournament} is a challenge, which is unrated. "
                    f"`dos replay list --tournament {tournament}` lists its games."
                )
            standings = cached.standings(anchor)
            if late := self._late_standings(frozen, session, found, anchor):
                # SciPy is a quarter of a command's start, and most standings come from a file.
                from dos_tournaments.ratings.late_entry import those_that_count

                standings.late_entries.extend(those_that_count(late))
            return standings

    def late_standings(self, final: int) -> list[Standings]:
        """Of each late entry that has finished, oldest first, even if a later one replaces it."""
        with self.database.snapshot() as frozen, frozen.read() as session:
            return self._late_standings(frozen, session, self._find(session, final), "")

    def _late_standings(
        self, frozen: Database, session: Session, final: Tournament, anchor: str
    ) -> list[Standings]:
        if not final.final:
            return []
        seen = finished_late_entries(session, final, self.audience.sees(session))
        every = (CachedTournament(frozen, session, late).standings(anchor) for late in seen)
        return [each for each in every if each.standings]  # The others are disqualified.

    def lines_of(
        self, tournament: int, entries: Iterable[int]
    ) -> tuple[results_pb2.Tournament, list[Standing | None]]:
        """Far cheaper than all the standings. An entry that is disqualified has no line."""
        with self._cached(tournament) as cached:
            return cached.description, list(map(cached.line, entries))

    @contextmanager
    def _cached(self, tournament: int) -> Iterator[CachedTournament]:
        with self.database.snapshot() as frozen, frozen.read() as session:
            yield CachedTournament(frozen, session, self._find(session, tournament))

    def games(
        self, tournament: int = 0, bot: str = "", forfeits_only: bool = False, after: int = 0
    ) -> Iterator[results_pb2.GameSummary]:
        found = self.find(tournament)
        with self.database.read() as session:
            names = tournaments.names_in(session, found.id)
            versions = ladders.versions(session, found)
            dropped = tournaments.disqualified_entries(session, found.id)
        named = _entries_named(bot, names, found, dropped) if bot else []
        for game in games.listed_games(self.database, found, named, forfeits_only, after):
            summary = results_pb2.GameSummary(
                id=game.number,
                deal=game.deal,
                bots=game.bots,
                scores=game.scores,
                winner=game.winner,
                versions=[versions[entry] for entry in game.entries if versions],
            )
            for forfeit in game.record.forfeits:
                summary.forfeits.add(**asdict(forfeit))
            yield summary

    def export(self, tournament: int = 0, game: int = 0, cores: int = 1) -> Iterator[str]:
        found = self.find(tournament)
        with self.database.read() as session:
            versions = ladders.versions(session, found)
        goal = results_pb2.Goal(places=found.settle_places, looks=found.settle_looks)

        def for_rating(entries: Sequence[int]) -> Export:
            """What `dos rate` needs, to give the figures that the standings have."""
            if found.ladder:
                return {"versions": [versions[n] for n in entries], "entries": list(entries)}
            return {"error_rate": error_rate_for(goal)} if goal.places else {}

        wanted = [min(game, LARGEST_ID)] if game else None
        calls = (
            (str(each.number), each.bots, each.record, for_rating(each.entries))
            for each in games.stored_games(self.database, found, wanted)
        )
        line = None
        for line in parallel_map(export_line, calls, cores):
            yield line
        if game and line is None:
            raise _no_game(found, game)

    def logs(self, bot: str, tournament: int = 0, game: int = 0) -> Iterator[results_pb2.Log]:
        found = self.find(tournament)
        with self.database.read() as session:
            names, versions = (
                tournaments.names_in(session, found.id),
                ladders.versions(session, found),
            )
            dropped = tournaments.disqualified_entries(session, found.id)
            entries = _entries_named(bot, names, found, dropped, may_name_dropped=True)
            query = select(Sitting, SeatReport.entry).where(
                Sitting.tournament_id == found.id,
                SeatReport.tournament_id == found.id,
                SeatReport.sitting == Sitting.number,
            )
            if game:
                query = query.where(Sitting.first_game <= min(game, LARGEST_ID))
                query = query.where(Sitting.first_game + Sitting.deals > min(game, LARGEST_ID))
            else:
                has_words = col(SeatReport.log).is_not(None) | col(SeatReport.notes).is_not(None)
                query = query.where(col(SeatReport.entry).in_(entries), has_words)
            if found.ladder:
                its_batch = Stage.tournament_id == found.id, Stage.number == Sitting.stage
                query = query.where(*its_batch, *ladders.is_open(found))
            with_logs = session.exec(
                query.order_by(col(Sitting.number), col(SeatReport.entry))
            ).all()
            tournaments.check_not_expired(session, found.id)
        if game and not with_logs:
            raise _no_game(found, game)
        own = [(sitting, entry) for sitting, entry in with_logs if entry in entries]
        if game and not own:
            raise NotFound(
                f"{names[entries[0]]} did not play in game {game}. `dos replay list` lists games."
            )
        for sitting, entry in own:
            with self.database.read() as session:
                report = session.get(SeatReport, (found.id, sitting.number, entry))
                tournaments.check_not_expired(session, found.id)
            log, notes = (report.log, unpack_notes(report.notes)) if report else (None, [])
            notes = [each for each in notes if game in (0, sitting.first_game + each.game)]
            if not (log or notes):
                continue
            yield results_pb2.Log(
                bot=names[entry],
                seats=[names[seated] for seated in sitting.seats],
                first_game=sitting.first_game,
                last_game=sitting.first_game + sitting.deals - 1,
                text=zlib.decompress(log).decode() if log else "",
                version=versions[entry] if versions else None,
                notes=note_messages(notes, sitting.first_game, sitting.seats.index(entry)),
            )


def _no_game(tournament: Tournament, game: int) -> NotFound:
    if tournament.ladder:
        return NotFound(
            f"The ladder has no game {game} to show. Its batch may still be in play, or "
            "it may have expired. `dos replay list --ladder` lists those that are open."
        )
    return NotFound(f"Tournament {tournament.id} has no game {game}.")


def _entries_named(
    bot: str,
    names: Sequence[str],
    tournament: Tournament,
    dropped: Collection[int],
    may_name_dropped: bool = False,
) -> list[int]:
    """Every entry that has the name that a user gave. Hints leave out the dropped."""
    named = [entry for entry, name in enumerate(names) if folded(name) == folded(bot)]
    if entries := [entry for entry in named if may_name_dropped or entry not in dropped]:
        return entries
    listed = list(dict.fromkeys(name for entry, name in enumerate(names) if entry not in dropped))
    raise NotFound(f"Name a bot of tournament {tournament.id}: {', '.join(listed[:50])}.")
