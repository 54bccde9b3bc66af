"""Reading a tournament's games back."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Text, cast, select
from sqlmodel import Session, col, func

from dos_referee.records.record import Forfeit, GameRecord
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.store.columns import for_each_seat, integer_columns
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import (
    HAS_A_FORFEIT,
    ArchivedOutcomes,
    Game,
    SeatReport,
    Sitting,
    Stage,
    Tournament,
)
from dos_tournaments.store.tournaments import check_not_expired, entries_of

PAGE = 500
REPORTS_SITTING = (col(Sitting.tournament_id) == SeatReport.tournament_id) & (
    col(Sitting.number) == SeatReport.sitting
)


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

    def admits(self, number: int) -> bool:
        return self.expired < number <= self.last and not any(number in n for n in self.in_play)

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


def sittings_of(
    session: Session, tournament_id: int, entries: Sequence[int], forfeits_only: bool
) -> list[range]:
    """The games of each stored sitting that has one of these entries, in order."""
    # The outer join makes the database begin with the entries, and not read every sitting.
    query = (
        select(col(Sitting.first_game), col(Sitting.deals))
        .outerjoin_from(SeatReport, Sitting, REPORTS_SITTING)
        .where(col(SeatReport.tournament_id) == tournament_id, col(SeatReport.entry).in_(entries))
    )
    if forfeits_only:
        in_it = col(Game.number).between(Sitting.first_game, Sitting.first_game + Sitting.deals - 1)
        forfeit = select(col(Game.number)).where(col(Game.tournament_id) == tournament_id, in_it)
        query = query.where(forfeit.where(HAS_A_FORFEIT).limit(1).scalar_subquery().is_not(None))
    rows = {(first, deals) for first, deals in session.connection().execute(query)}
    return [range(first, first + deals) for first, deals in sorted(rows)]


class GameReader:
    """Reads a tournament's games in order. No transaction outlasts a page."""

    def __init__(self, database: Database, tournament: Tournament, names: Sequence[str]) -> None:
        self._database, self._id, self._names = database, tournament.id, names
        self._rules, self._rules_version = Rules.of(**tournament.rules), tournament.rules_version
        self._deal_of = lru_cache(PAGE)(Deal.of)

    def among(self, numbers: OpenNumbers, *conditions: Any) -> Iterator[StoredGame]:
        """The open games that meet the conditions."""
        while True:
            page = self._page(*numbers.admit(Game.number), *conditions)
            yield from page
            if len(page) < PAGE:
                return
            numbers = numbers.within(page[-1].number + 1, numbers.last)

    def numbered(
        self, wanted: Iterable[int], numbers: OpenNumbers, *conditions: Any
    ) -> Iterator[StoredGame]:
        """The open games that meet the conditions, of those `wanted`, which must ascend."""
        wanted = iter(wanted)
        while page := list(islice(wanted, PAGE)):
            # With a range of numbers beside the list, SQLite would read the whole range.
            listed = col(Game.number).in_(list(filter(numbers.admits, page)))
            yield from self._page(listed, *conditions)

    def _page(self, *conditions: Any) -> list[StoredGame]:
        columns: list[Any] = [Game.number, Game.deal, Game.winner, Game.moves, Stage.secret]
        # A page's JSON is decoded in one go, which is quicker than value by value.
        in_json = (cast(col(each), Text) for each in (Game.scores, Game.forfeits, Sitting.seats))
        its_sitting = (col(Sitting.tournament_id) == self._id) & (Sitting.number == Game.sitting)
        its_stage = (col(Stage.tournament_id) == self._id) & (Stage.number == Sitting.stage)
        # Every game has both. But with inner joins, a ladder's many stages make PostgreSQL expect
        # few rows, and it then reads the whole tournament for each page.
        query = (
            select(*map(col, (*columns, Sitting.number, Sitting.deals)), *in_json)
            .outerjoin_from(Game, Sitting, its_sitting)
            .outerjoin(Stage, its_stage)
            .where(col(Game.tournament_id) == self._id, *conditions)
            .order_by(col(Game.number))
            .limit(PAGE)
        )
        with self._database.read() as session:
            rows = session.connection().execute(query).all()
            check_not_expired(session, self._id)
        decoded = json.loads(f"[{','.join([f'[{row[7]},{row[8]},{row[9]}]' for row in rows])}]")
        rules, page = self._rules, []
        for row, (scores, lost, seats) in zip(rows, decoded, strict=True):
            number, deal, winner, moves, secret, sitting, deals = row[:7]
            forfeits = tuple([Forfeit(**forfeit) for forfeit in lost]) if lost else ()
            cards = self._deal_of(secret, deal)
            record = GameRecord(rules, cards, moves, forfeits, self._rules_version)
            bots = [self._names[entry] for entry in seats]
            twins = _twin_offsets(rules.seats, (sitting - 1) % rules.seats, deals)
            page.append(StoredGame(number, deal, bots, winner, scores, record, seats, twins))
        return page


@lru_cache(PAGE)
def _twin_offsets(seats: int, rotation: int, deals: int) -> tuple[int, ...]:
    """The rotations of a lineup are sittings that follow one another."""
    return tuple((n - rotation) * deals for n in range(seats) if n != rotation)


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
