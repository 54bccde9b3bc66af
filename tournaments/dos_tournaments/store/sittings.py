"""Handing out a tournament's sittings, and storing what comes back."""

import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from sqlalchemy import insert
from sqlmodel import Session, col, func, select

from dos_proto.v1 import results_pb2
from dos_referee.bundles.params import Params
from dos_referee.limits import KIB, Limits
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_referee.seats.notes import Note
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import (
    Game,
    KindName,
    SeatReport,
    Sitting,
    Tournament,
)
from dos_tournaments.store.stages import stages_of
from dos_tournaments.store.tournaments import entries_of, mark_changed

if TYPE_CHECKING:
    from dos_referee import sitting as referee

_PAGE = 500


def games_scheduled(session: Session, tournament_id: int, played_only: bool = False) -> int:
    query = select(func.sum(Sitting.deals)).where(Sitting.tournament_id == tournament_id)
    return int(session.exec(query.where(Sitting.played) if played_only else query).one() or 0)


def schedule_of(session: Session, tournament_id: int) -> list[list[object]]:
    """Each sitting's entries, first deal and number of deals."""
    query = select(Sitting.seats, Sitting.first_deal, Sitting.deals).order_by(col(Sitting.number))
    return [list(row) for row in session.exec(query.where(Sitting.tournament_id == tournament_id))]


def unplayed_games(session: Session, tournament_id: int) -> dict[int, int]:
    """How many games are still to be played in each stage that has any."""
    query = select(Sitting.stage, func.sum(Sitting.deals)).group_by(col(Sitting.stage))
    rows = session.exec(query.where(Sitting.tournament_id == tournament_id, ~col(Sitting.played)))
    return {stage: int(games) for stage, games in rows}


def played_among(session: Session, tournament_id: int, numbers: Collection[int]) -> set[int]:
    query = select(Sitting.number).where(Sitting.tournament_id == tournament_id, Sitting.played)
    return set(session.exec(query.where(col(Sitting.number).in_(numbers))))


def unplayed_sittings(
    database: Database, tournament_id: int
) -> Iterator[tuple[int, "referee.Sitting"]]:
    """Each unplayed sitting with its number, read a page at a time."""
    with database.read() as session:
        tournament = session.get_one(Tournament, tournament_id)
        entries = entries_of(session, tournament_id)
        bundles = {entry.number: entry.bundle for entry in entries}
        params = {entry.number: entry.params for entry in entries}
        stages = {stage.number: stage for stage in stages_of(session, tournament_id)}
    query = select(Sitting).where(Sitting.tournament_id == tournament_id, ~col(Sitting.played))
    last = 0
    while True:
        with database.read() as session:
            page = query.where(Sitting.number > last).order_by(col(Sitting.number)).limit(_PAGE)
            rows = session.exec(page).all()
        if not rows:
            return
        for row in rows:
            yield row.number, to_play(tournament, row, stages[row.stage].secret, bundles, params)
        last = rows[-1].number


def to_play(
    tournament: Tournament,
    row: Sitting,
    secret: bytes,
    bundles: Mapping[int, str],
    params: Mapping[int, Params | None] | None = None,
) -> "referee.Sitting":
    """Makes work for a worker of a stored sitting. `bundles` and `params` are by entry."""
    from dos_referee import sitting as referee  # It needs trio, and readers do not.

    return referee.Sitting(
        Rules.of(**tournament.rules),
        Limits(**tournament.limits),
        tuple(bundles[entry] for entry in row.seats),
        tuple(Deal.of(secret, row.first_deal + offset) for offset in range(row.deals)),
        None if tournament.packages is None else tuple(tournament.packages),
        params=tuple((params or {}).get(entry) or {} for entry in row.seats),
    )


def save_sitting(
    database: Database, tournament_id: int, number: int, result: "referee.SittingResult"
) -> None:
    """Stores a sitting's games and reports, in one transaction and only once."""
    with database.write(announce=False) as session:
        sitting = session.get(Sitting, (tournament_id, number))
        if sitting is None or sitting.played:  # Its stage may have been cancelled.
            return
        sitting.played = True
        tournament = session.get_one(Tournament, tournament_id)
        if tournament.kind != KindName.LADDER:  # There, nothing shows until the batch has ended.
            mark_changed(tournament)
        place = {"tournament_id": tournament_id, "sitting": number}
        games = [
            {
                **place,
                "number": sitting.first_game + offset,
                "deal": sitting.first_deal + offset,
                "winner": game.winner,
                "forfeited": sum(1 << forfeit.seat for forfeit in game.record.forfeits),
                "comeback": game.comeback,
                "scores": game.scores,
                "forfeits": [asdict(forfeit) for forfeit in game.record.forfeits],
                "moves": game.record.moves,
            }
            for offset, game in enumerate(result.games)
        ]
        session.execute(insert(Game), games)
        for entry, report in zip(sitting.seats, result.seats, strict=True):
            session.add(
                SeatReport(
                    **place,
                    entry=entry,
                    decisions=report.decisions,
                    seconds=report.seconds,
                    peak_memory_kib=report.peak_memory // KIB,
                    style=report.style,
                    log=zlib.compress(report.log.encode()) if report.log else None,
                    notes=pack_notes(report.notes),
                )
            )


def pack_notes(notes: Sequence[Note]) -> bytes | None:
    return zlib.compress(json.dumps(notes).encode()) if notes else None


def unpack_notes(packed: bytes | None) -> list[Note]:
    return [Note(*each) for each in json.loads(zlib.decompress(packed))] if packed else []


def note_messages(notes: Iterable[Note], first_game: int, seat: int) -> list[results_pb2.Note]:
    return [
        results_pb2.Note(game=first_game + note.game, seat=seat, step=note.step, text=note.text)
        for note in notes
    ]
