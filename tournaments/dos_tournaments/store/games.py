"""Reading a tournament's games back."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Text, cast, or_, select
from sqlmodel import Session, col, func

from dos_referee.records.record import Forfeit, GameRecord
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.store import ladders
from dos_tournaments.store.columns import for_each_seat, integer_columns
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import ArchivedOutcomes, Game, Sitting, Stage, Tournament
from dos_tournaments.store.tournaments import check_not_expired, disqualified_entries, names_in

_PAGE = 500
Seating = tuple[Sequence[str], frozenset[int]]  # The entries' names, and which are disqualified.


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


def outcomes(session: Session, tournament: Tournament) -> Outcomes:
    """Of the games that count."""
    return all_outcomes(session, tournament).without(disqualified_entries(session, tournament.id))


def archived(session: Session, tournament: Tournament) -> Outcomes:
    """All the outcomes of an expired tournament."""
    packed = session.get_one(ArchivedOutcomes, tournament.id).outcomes
    return _unpack_outcomes(packed, list(names_in(session, tournament.id)))


def all_outcomes(session: Session, tournament: Tournament) -> Outcomes:
    if tournament.expired:
        return archived(session, tournament)
    names = list(names_in(session, tournament.id))
    columns = (Game.sitting, Game.deal, func.coalesce(Game.winner, NO_WINNER), Game.forfeited)
    number, sitting, deal, winner, forfeited = integer_columns(
        session, Game, tournament.id, *columns
    )
    seated = for_each_seat(Sitting.seats, tournament.rules["seats"])
    seats = integer_columns(session, Sitting, tournament.id, *seated)[1:].T
    check_not_expired(session, tournament.id)
    return Outcomes(names, number, seats[sitting - 1], winner, deal, forfeited, range(len(names)))


def stored_games(
    database: Database,
    tournament: Tournament,
    numbers: Iterable[int] | None = None,
    seating: Seating | None = None,
) -> Iterator[StoredGame]:
    """All that count, or the ones named, in order. Of a ladder, those of the ended batches.

    A caller that asks often gives the `seating`, since a ladder's is long.
    """
    if numbers is None:
        yield from _games_where(database, tournament, seating=seating)
        return
    wanted = sorted(numbers)
    for start in range(0, len(wanted), _PAGE):
        page = wanted[start : start + _PAGE]
        # SQLite may go through the games in order, so it is told where to start and to stop.
        named = col(Game.number).in_(page), col(Game.number) <= page[-1]
        yield from _games_where(database, tournament, *named, after=page[0] - 1, seating=seating)


def games_after(
    database: Database, tournament: Tournament, after: int, names: Sequence[str]
) -> Iterator[StoredGame]:
    """Those of disqualified entries too."""
    return _games_where(database, tournament, after=after, seating=(names, frozenset()))


def listed_games(
    database: Database,
    tournament: Tournament,
    entries: Sequence[int],
    forfeits_only: bool,
    after: int,
) -> Iterator[StoredGame]:
    """With some entries, only their own games, or their own forfeits."""
    conditions: list[Any] = [col(Game.forfeited) != 0] if forfeits_only else []
    if entries:
        seats = [
            each.in_(entries) for each in for_each_seat(Sitting.seats, tournament.rules["seats"])
        ]
        if forfeits_only:
            bits = col(Game.forfeited).bitwise_and
            seats = [is_its & (bits(1 << seat) != 0) for seat, is_its in enumerate(seats)]
        conditions.append(or_(*seats))
    return _games_where(database, tournament, *conditions, after=after)


def _games_where(
    database: Database,
    tournament: Tournament,
    *conditions: Any,
    after: int = 0,
    seating: Seating | None = None,
) -> Iterator[StoredGame]:
    """No transaction stays open between pages."""
    with database.read() as session:
        names, dropped = seating or (
            names_in(session, tournament.id),
            disqualified_entries(session, tournament.id),
        )
    rules, version = Rules.of(**tournament.rules), tournament.rules_version
    deal_of = lru_cache(_PAGE)(Deal.of)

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
        .where(*(ladders.is_open(tournament) if tournament.ladder else []))
        .order_by(col(Game.number))
        .limit(_PAGE)
    )
    while True:
        with database.read() as session:
            rows = session.connection().execute(query.where(col(Game.number) > after)).all()
            check_not_expired(session, tournament.id)
        decoded = json.loads(f"[{','.join([f'[{row[7]},{row[8]},{row[9]}]' for row in rows])}]")
        for row, (scores, lost, seats) in zip(rows, decoded, strict=True):
            if dropped.isdisjoint(seats):
                number, deal, winner, moves, secret, sitting, deals = row[:7]
                forfeits = tuple([Forfeit(**forfeit) for forfeit in lost]) if lost else ()
                record = GameRecord(rules, deal_of(secret, deal), moves, forfeits, version)
                bots = [names[entry] for entry in seats]
                twins = offsets((sitting - 1) % rules.seats, deals)
                yield StoredGame(number, deal, bots, winner, scores, record, seats, twins)
        if len(rows) < _PAGE:
            return
        after = rows[-1][0]


def pack_outcomes(outcomes: Outcomes) -> bytes:
    """Numbers and deals mostly go up by one, so their differences deflate to almost nothing."""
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
