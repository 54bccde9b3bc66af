"""Reading a tournament's games back."""

import io
import json
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Text, cast, or_, select
from sqlmodel import Session, col, func

from dos_referee.records.record import Forfeit, GameRecord
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.store.columns import for_each_seat, integer_columns
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import ArchivedOutcomes, Game, Sitting, Stage, Tournament
from dos_tournaments.store.tournaments import check_not_expired, entries_of

PAGE = 500


class OpenNumbers(NamedTuple):
    """Which of a tournament's games someone may read, by their numbers."""

    last: int
    expired: int = 0  # It and those before it are gone.
    in_play: tuple[range, ...] = ()
    closed: bool = False  # Whether the games after `last` wait for the tournament's end.

    def within(self, first: int, last: int) -> "OpenNumbers":
        """Narrows it to `first` to `last`. With one range, a database seeks where it must begin."""
        in_play = tuple(games for games in self.in_play if games[0] <= last and games[-1] >= first)
        return OpenNumbers(min(self.last, last), max(self.expired, first - 1), in_play)

    def admit(self, number: Any) -> list[Any]:
        """The conditions for a column of games' numbers."""
        unfinished = (~col(number).between(games[0], games[-1]) for games in self.in_play)
        return [col(number).between(self.expired + 1, self.last), *unfinished]


class StoredGame(NamedTuple):
    number: int
    deal: int
    bots: list[str]
    winner: int | None
    scores: list[int]
    record: GameRecord
    entries: list[int]  # In each seat, as are `bots` and `scores`.
    # From its number to those of the same bots' games on this deal, in other seats.
    twin_offsets: Sequence[int] = ()


def all_outcomes(session: Session, tournament: Tournament) -> Outcomes:
    """Who won each game, those of disqualified entries too."""
    names = [entry.name for entry in entries_of(session, tournament.id)]
    if tournament.expired:
        return _unpack_outcomes(session.get_one(ArchivedOutcomes, tournament.id).outcomes, names)
    columns = (Game.sitting, Game.deal, func.coalesce(Game.winner, NO_WINNER), Game.forfeited)
    number, sitting, deal, winner, forfeited = integer_columns(
        session, Game, tournament.id, *columns
    )
    seated = for_each_seat(Sitting.seats, tournament.rules["seats"])
    seats = integer_columns(session, Sitting, tournament.id, *seated)[1:].T
    check_not_expired(session, tournament.id)
    return Outcomes(names, number, seats[sitting - 1], winner, deal, forfeited, range(len(names)))


def with_entries(seats: int, entries: Sequence[int], forfeits_only: bool) -> list[Any]:
    """The conditions for these entries' games, or their own forfeits. With none, for everyone's."""
    conditions: list[Any] = [col(Game.forfeited) != 0] if forfeits_only else []
    if entries:
        seated = [each.in_(entries) for each in for_each_seat(Sitting.seats, seats)]
        if forfeits_only:
            bits = col(Game.forfeited).bitwise_and
            seated = [sits & (bits(1 << seat) != 0) for seat, sits in enumerate(seated)]
        conditions.append(or_(*seated))
    return conditions


def read_games(
    database: Database,
    tournament: Tournament,
    names: Sequence[str],
    numbers: OpenNumbers,
    *conditions: Any,
) -> Iterator[StoredGame]:
    """The open games that meet the conditions, in order. No transaction outlasts a page."""
    rules, version = Rules.of(**tournament.rules), tournament.rules_version
    deal_of = lru_cache(PAGE)(Deal.of)

    @cache
    def offsets(rotation: int, deals: int) -> tuple[int, ...]:
        """The rotations of a lineup are sittings that follow one another."""
        return tuple((n - rotation) * deals for n in range(rules.seats) if n != rotation)

    columns: list[Any] = [Game.number, Game.deal, Game.winner, Game.moves, Stage.secret]
    # A page's JSON is decoded in one go, which is quicker than value by value.
    in_json = (cast(col(each), Text) for each in (Game.scores, Game.forfeits, Sitting.seats))
    its_sitting = (col(Sitting.tournament_id) == tournament.id) & (Sitting.number == Game.sitting)
    its_stage = (col(Stage.tournament_id) == tournament.id) & (Stage.number == Sitting.stage)
    # Every game has both. But with inner joins, a ladder's many stages make PostgreSQL expect few
    # rows, and it then reads the whole tournament for each page.
    query = (
        select(*map(col, (*columns, Sitting.number, Sitting.deals)), *in_json)
        .outerjoin_from(Game, Sitting, its_sitting)
        .outerjoin(Stage, its_stage)
        .where(col(Game.tournament_id) == tournament.id, *conditions)
        .order_by(col(Game.number))
        .limit(PAGE)
    )
    while True:
        with database.read() as session:
            rows = session.connection().execute(query.where(*numbers.admit(Game.number))).all()
            check_not_expired(session, tournament.id)
        decoded = json.loads(f"[{','.join([f'[{row[7]},{row[8]},{row[9]}]' for row in rows])}]")
        for row, (scores, lost, seats) in zip(rows, decoded, strict=True):
            number, deal, winner, moves, secret, sitting, deals = row[:7]
            forfeits = tuple([Forfeit(**forfeit) for forfeit in lost]) if lost else ()
            record = GameRecord(rules, deal_of(secret, deal), moves, forfeits, version)
            bots = [names[entry] for entry in seats]
            twins = offsets((sitting - 1) % rules.seats, deals)
            yield StoredGame(number, deal, bots, winner, scores, record, seats, twins)
        if len(rows) < PAGE:
            return
        numbers = numbers.within(rows[-1][0] + 1, numbers.last)


def pack_outcomes(outcomes: Outcomes) -> bytes:
    """Packs who won into about two bits a game. Numbers and deals are kept as differences."""
    packed = io.BytesIO()
    np.savez_compressed(
        packed,
        number=np.diff(outcomes.number, prepend=0).astype(np.int32),
        seats=np.ascontiguousarray(outcomes.seats.T, np.int16),
        winner=outcomes.winner.astype(np.int8),
        deal=np.diff(outcomes.deal, prepend=0).astype(np.int32),
        forfeited=outcomes.forfeited.astype(np.int8),
    )
    return packed.getvalue()


def _unpack_outcomes(packed: bytes, names: list[str]) -> Outcomes:
    with np.load(io.BytesIO(packed)) as columns:
        return Outcomes(
            names,
            columns["number"].cumsum(dtype=np.int32),
            columns["seats"].T.astype(np.int32, order="C"),
            columns["winner"].astype(np.int32),
            columns["deal"].cumsum(dtype=np.int32),
            columns["forfeited"].astype(np.int32),
            range(len(names)),
        )
