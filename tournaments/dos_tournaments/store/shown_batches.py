"""The batches of a ladder that someone may see, read a little at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Row, or_, select
from sqlmodel import Session, col

from dos_referee.rules.deal import commitment
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.store import ladders, stages
from dos_tournaments.store.games import OpenNumbers
from dos_tournaments.store.models import Game, Sitting, Stage, Tournament

_PAGE = 500


class Promise(NamedTuple):
    """What is public of a batch before it is played."""

    batch: int
    first_deal: int
    deals: int
    commitment: str


class EndedBatch(NamedTuple):
    promise: Promise
    secret: bytes | None  # None if it was abandoned.
    games: list[Any]  # Each is a number, the seats' entries, winner, scores, forfeits and moves.


class ShownBatches:
    """A ladder's batches. If `frozen`, it knows nothing of those after the last public one."""

    def __init__(self, session: Session, ladder: Tournament, frozen: bool) -> None:
        self._session, self._ladder, self._id = session, ladder, ladder.id
        marks = ladder.marks
        self.in_play: list[Promise] = []
        if frozen:  # No batch was in play, since a freeze abandons those.
            self.last, self._last_game = marks.last_public_batch, marks.last_public_game
        else:
            newest = stages.last_stage(session, ladder.id)
            self.last, self._last_game = newest.number if newest else 0, self._game_ending(newest)
            self.in_play = list(map(_promise, ladders.open_batches(session, ladder.id)))
        self.last_expired = min(marks.last_expired_batch, self.last)

    @cached_property
    def tallies(self) -> Tallies:
        """A row for each batch that has ended, in order, those of disqualified entries too."""
        every = ladders.tallies(self._session, self._ladder)
        every = every.where(every.batch <= self.last)
        return Tallies(every.seats, every.rows[np.argsort(every.batch, kind="stable")])

    @cached_property
    def open_games(self) -> OpenNumbers:
        seats, expired = self._ladder.rules["seats"], self._last_game
        if self.last_expired < self.last:
            expired = self._game_ending(self._session.get(Stage, (self._id, self.last_expired)))
        in_play = tuple(
            range((each.first_deal - 1) * seats + 1, (each.first_deal + each.deals - 1) * seats + 1)
            for each in self.in_play
        )
        return OpenNumbers(self._last_game, expired, in_play)

    def commitment_at(self, games: OpenNumbers) -> str:
        """The hash that was promised for the last of these games. Empty if none was played."""
        sitting = select(col(Game.sitting)).where(col(Game.tournament_id) == self._id)
        sitting = sitting.where(*games.admit(Game.number)).order_by(col(Game.number).desc())
        secret = self._session.scalar(
            select(col(Stage.secret))
            .where(col(Stage.tournament_id) == self._id, col(Sitting.tournament_id) == self._id)
            .where(col(Sitting.number) == sitting.limit(1).scalar_subquery())
            .where(col(Stage.number) == Sitting.stage)
        )
        return commitment(secret) if secret else ""

    def ended(self, numbers: range) -> Iterator[EndedBatch]:
        """The batches that have ended and not expired, with disqualified entries' games too."""
        first, last = max(numbers[0], self.last_expired + 1), min(numbers[-1], self.last)
        query = select(Stage).where(col(Stage.tournament_id) == self._id)
        query = query.where(
            col(Stage.number).between(first, last), col(Stage.ended_at).is_not(None)
        )
        batches = self._session.scalars(query.order_by(col(Stage.number))).all()
        sittings = self._sittings_in([batch.number for batch in batches])
        columns = (Game.number, Sitting.seats, Game.winner, Game.scores, Game.forfeits, Game.moves)
        games = (
            select(*map(col, columns))
            .where(col(Sitting.tournament_id) == self._id, col(Sitting.number) == Game.sitting)
            .order_by(col(Game.number))
        )
        for batch in batches:
            rows = self._session.connection().execute(
                games.where(ladders.games_in(sittings[batch.number]))
            )
            yield EndedBatch(_promise(batch), None if batch.abandoned else batch.secret, list(rows))

    def first_deals(self, batches: Collection[int]) -> list[list[int]]:
        """For each batch, the numbers of the games on its first deal."""
        by_batch = self._sittings_in(batches).values()
        return [[sitting.first_game for sitting in sittings] for sittings in by_batch]

    def games_by_result(self, entry: int, batches: Collection[int]) -> dict[str, list[int]]:
        """The numbers of the games that the entry forfeited, lost and won in these batches."""
        by_result: dict[str, list[int]] = {"forfeited": [], "lost": [], "won": []}
        if played := self._sittings_in(batches).values():
            seat = {each.number: each.seats.index(entry) for batch in played for each in batch}
            query = select(*map(col, (Game.number, Game.sitting, Game.winner, Game.forfeited)))
            # With the ladder named in each term, each is a short read of the primary key.
            query = query.where(or_(*map(ladders.games_in, played)))
            rows: Iterable[Any] = self._session.connection().execute(query)
            for game, sitting, winner, bits in rows:
                result = "won" if winner == seat[sitting] else "lost"
                by_result["forfeited" if bits >> seat[sitting] & 1 else result].append(game)
        return by_result

    def biggest_comeback(self, batch: int) -> tuple[int, int] | None:
        """A game of the batch that nobody forfeited, and how far behind its winner was."""
        query = select(col(Game.number), col(Game.comeback)).where(col(Game.forfeited) == 0)
        query = query.where(ladders.games_in(self._sittings_in([batch])[batch]))
        order = col(Game.comeback).desc(), col(Game.number)
        game = self._session.execute(query.order_by(*order).limit(1)).first()
        return game and (game.number, game.comeback)

    def _game_ending(self, batch: Stage | None) -> int:
        """The number of a batch's last game. Each deal has one game for each seat."""
        return (batch.first_deal + batch.deals - 1) * self._ladder.rules["seats"] if batch else 0

    def _sittings_in(self, batches: Collection[int]) -> dict[int, list[Row[Any]]]:
        """The sittings of each of these batches, which have ended."""
        columns: list[Any] = [Sitting.tournament_id, Sitting.number, Sitting.stage, Sitting.seats]
        columns += [Sitting.first_game, Sitting.deals]
        query = select(*map(col, columns)).where(
            col(Sitting.tournament_id) == self._id,
            col(Sitting.played).in_([True]),  # It lets the index be used.
        )
        by_batch, wanted = defaultdict(list), sorted(n for n in batches if n <= self.last)
        for start in range(0, len(wanted), _PAGE):
            named = query.where(col(Sitting.stage).in_(wanted[start : start + _PAGE]))
            for row in sorted(self._session.execute(named), key=lambda row: row.number):
                by_batch[row.stage].append(row)
        return by_batch


def _promise(batch: Stage) -> Promise:
    return Promise(batch.number, batch.first_deal, batch.deals, commitment(batch.secret))
