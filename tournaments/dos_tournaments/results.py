"""What a data folder can tell about its tournaments. The client offers the same from a server."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from math import ceil

from sqlmodel import Session, col, select

from dos_proto.v1 import results_pb2
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.protocol.messages import rules_message
from dos_referee.records.export import export_game
from dos_referee.rules.deal import commitment
from dos_referee.rules.settings import Rules
from dos_referee.text import folded
from dos_tournaments.errors import NotFound
from dos_tournaments.schedule import Shape
from dos_tournaments.standings_cache import rated
from dos_tournaments.store import competitions, games, sittings, tournaments
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import (
    Competition,
    Remains,
    SeatReport,
    Sitting,
    State,
    Tournament,
)
from dos_tournaments.store.stages import stages_of

_LARGEST_ID = 2**31 - 1


class Results:
    def __init__(self, database: Database, competition_id: int | None = None) -> None:
        self.database = database
        self._competition_id = competition_id

    @staticmethod
    def of(database: Database, competition: str) -> "Results":
        """Those of the named competition, or with no name, all."""
        if not competition:
            return Results(database)
        with database.read() as session:
            return Results(database, competitions.find(session, competition).id)

    def find(self, tournament: int = 0) -> Tournament:
        """0 is the latest."""
        query = select(Tournament).order_by(col(Tournament.id).desc()).limit(1)
        if self._competition_id is not None:
            query = query.where(Tournament.competition_id == self._competition_id)
        if tournament:
            query = query.where(Tournament.id == min(tournament, _LARGEST_ID))
        with self.database.read() as session:
            found = session.exec(query).first()
        if found is None:
            raise NotFound(f"There is no tournament {tournament or 'yet'}.")
        return found

    def tournament(self, tournament: int = 0) -> results_pb2.Tournament:
        found = self.find(tournament)
        with self.database.read() as session:
            return describe(session, found)

    def standings(
        self, tournament: int = 0, anchor: str = "", earlier: Standings | None = None
    ) -> Standings:
        """`earlier` is an answer from some time before, which is given again if it still holds."""
        with self.database.snapshot() as frozen, frozen.read() as session:
            found = Results(frozen, self._competition_id).find(tournament)
            about = describe(session, found)
            if found.competition_id and not anchor:
                anchor = competitions.settings_of(
                    session.get_one(Competition, found.competition_id)
                ).anchor
            pinned = next((bot for bot in about.bots if folded(bot) == folded(anchor)), "")
            if earlier and (earlier.tournament, earlier.anchor) == (about, pinned):
                return earlier
            standings = rated(session, found, about, pinned)
        standings.tournament.CopyFrom(about)
        standings.provisional = found.state != State.FINISHED
        return standings

    def games(
        self, tournament: int = 0, bot: str = "", forfeits_only: bool = False, after: int = 0
    ) -> Iterator[results_pb2.GameSummary]:
        found = self.find(tournament)
        with self.database.read() as session:
            entries = tournaments.entries_of(session, found.id)
            dropped = tournaments.disqualified_entries(session, found.id)
        kept = [entry for entry in entries if entry.number not in dropped]
        entry = kept[_place_of(bot, [each.name for each in kept], found)].number if bot else None
        for game in games.listed_games(self.database, found, entry, forfeits_only, after):
            summary = results_pb2.GameSummary(
                id=game.number,
                deal=game.deal,
                bots=game.bots,
                scores=game.scores,
                winner=game.winner,
            )
            for forfeit in game.record.forfeits:
                summary.forfeits.add(**asdict(forfeit))
            yield summary

    def export(self, tournament: int = 0, game: int = 0) -> Iterator[str]:
        found = self.find(tournament)
        stored = None
        wanted = [min(game, _LARGEST_ID)] if game else None
        for stored in games.stored_games(self.database, found, wanted):
            export = export_game(str(stored.number), stored.bots, stored.record)
            yield json.dumps(export, separators=(",", ":"))
        if game and stored is None:
            raise NotFound(f"Tournament {found.id} has no game {game}.")

    def logs(self, bot: str, tournament: int = 0, game: int = 0) -> Iterator[results_pb2.Log]:
        found = self.find(tournament)
        with self.database.read() as session:
            names = [entry.name for entry in tournaments.entries_of(session, found.id)]
            entry = _place_of(bot, names, found)
            query = select(Sitting).where(
                Sitting.tournament_id == found.id,
                SeatReport.tournament_id == found.id,
                SeatReport.sitting == Sitting.number,
                SeatReport.entry == entry,
                col(SeatReport.log).is_not(None),
            )
            with_logs = session.exec(query.order_by(col(Sitting.number))).all()
            tournaments.check_not_expired(session, found.id)
        for sitting in with_logs:
            games_in_it = range(sitting.first_game, sitting.first_game + sitting.deals)
            if not game or game in games_in_it:
                with self.database.read() as session:
                    report = session.get(SeatReport, (found.id, sitting.number, entry))
                    tournaments.check_not_expired(session, found.id)
                log = report and report.log
                yield results_pb2.Log(
                    bot=names[entry],
                    seats=[names[seated] for seated in sitting.seats],
                    first_game=games_in_it[0],
                    last_game=games_in_it[-1],
                    text=zlib.decompress(log).decode() if log else "",
                )


def _place_of(bot: str, names: list[str], tournament: Tournament) -> int:
    for place, name in enumerate(names):
        if folded(name) == folded(bot):
            return place
    raise NotFound(f"Name a bot of tournament {tournament.id}: {', '.join(names[:50])}.")


def describe(session: Session, tournament: Tournament) -> results_pb2.Tournament:
    competition = tournament.competition_id and session.get(Competition, tournament.competition_id)
    stages = stages_of(session, tournament.id)
    names = tournaments.names_in(session, tournament.id)
    dropped = tournaments.disqualified_entries(session, tournament.id)
    deals = sum(stage.deals for stage in stages)
    scheduled = Shape(len(names), tournament.rules["seats"], tournament.groups).games(deals)
    unplayed = sittings.unplayed_games(session, tournament.id)
    message = results_pb2.Tournament(
        id=tournament.id,
        competition=competition.name if competition else "",
        state=results_pb2.TournamentState.Value(f"TOURNAMENT_STATE_{tournament.state.upper()}"),
        reason=tournament.reason,
        rules=rules_message(Rules.of(**tournament.rules)),
        bots=[name for number, name in enumerate(names) if number not in dropped],
        final=tournament.final,
        fewest_meetings=tournament.fewest_meetings,
        most_meetings=tournament.most_meetings,
        deals=deals,
        games=scheduled,
        games_played=scheduled - sum(unplayed.get(stage.number, 0) for stage in stages),
    )
    # Asked last, since the sittings may have begun to go while they were counted.
    counts = select(Remains.games, Remains.games_played)
    if kept := session.exec(counts.where(Remains.tournament_id == tournament.id)).first():
        message.expired, (message.games, message.games_played) = True, kept
        unplayed = {len(stages): 1} if message.games_played < message.games else {}
    if tournament.settle_places:
        goal = message.goal
        goal.places, goal.max_deals = tournament.settle_places, tournament.settle_deals
        goal.looks = tournament.settle_looks
    for stage in stages:
        message.stages.add(
            first_deal=stage.first_deal,
            deals=stage.deals,
            commitment=commitment(stage.secret),
            secret=stage.secret.hex() if stage.number not in unplayed else "",
        )
    message.started_at.FromSeconds(int(tournament.started_at))
    if tournament.expected_seconds:
        message.expected.FromSeconds(ceil(tournament.expected_seconds))
    if tournament.finished_at:
        message.finished_at.FromSeconds(int(tournament.finished_at))
    return message
