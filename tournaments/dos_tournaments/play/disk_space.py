"""Making room on a disk that runs short, from the ladders' oldest logs and then their games."""

import logging
import zlib
from collections.abc import Iterator, Sequence
from math import inf, nextafter
from typing import Any

from sqlalchemy import update
from sqlmodel import Session, col, func, select

from dos_tournaments.play.expiry import expire_batches
from dos_tournaments.store import ladders
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Game, LadderMarks, SeatReport, Stage, Tournament

log = logging.getLogger(__name__)

SHORT_BYTES = 1 << 30
DROPPED_LOG = "This log was dropped, because the server's disk ran short.\n"
_DROPPED = zlib.compress(DROPPED_LOG.encode())
_SPARED_SECONDS = 3600  # So that a team can still read how its last upload did.
_BYTES_BESIDE_THE_MOVES = 100  # In a game's row.


class DiskSpace:
    """A database reuses the space of deleted rows, but does not give it back to the disk.

    So it drops only as much as the free space has fallen by since the last time.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lowest = SHORT_BYTES

    def make_room(self, free_bytes: int, now: float) -> Iterator[None]:
        """Works as it is read, and rests after each transaction."""
        if free_bytes >= SHORT_BYTES:
            self._lowest = SHORT_BYTES
        if (wanted := self._lowest - free_bytes) <= 0:
            return
        self._lowest = free_bytes
        with self._database.read() as session:
            batches = _oldest_batches(session, now - _SPARED_SECONDS)
        logs = games = 0
        for batch in batches:
            if wanted > 0 and (freed := self._drop_logs(batch)):
                wanted, logs = wanted - freed, logs + 1
                yield
        for batch in batches:
            if wanted > 0:
                wanted, games = wanted - self._bytes_of_games(batch), games + 1
                just_after = nextafter(batch.ended_at or 0, inf)
                yield from expire_batches(self._database, batch.tournament_id, just_after)
        log.warning(
            "The disk is short, with %d MB free. Of the oldest batches on the ladder, %d lost "
            "their logs and %d their games. No rating changes. Make room on that disk.",
            *(free_bytes // 10**6, logs, games),
        )

    def _drop_logs(self, batch: Stage) -> int:
        """Drops a batch's logs and notes, and gives the bytes that this freed."""
        size = func.coalesce(func.length(SeatReport.log), 0) + func.coalesce(
            func.length(SeatReport.notes), 0
        )
        with self._database.read() as session:
            numbers = [sitting.number for sitting in ladders.sittings_of(session, batch)]
            reports: tuple[Any, ...] = (
                col(SeatReport.tournament_id) == batch.tournament_id,
                col(SeatReport.sitting).in_(numbers),
                size > len(_DROPPED),
            )
            freed = session.exec(select(func.sum(size - len(_DROPPED))).where(*reports)).one()
        if freed:
            with self._database.write(announce=False) as session:
                session.execute(update(SeatReport).where(*reports).values(log=_DROPPED, notes=None))
        return int(freed or 0)

    def _bytes_of_games(self, batch: Stage) -> int:
        with self._database.read() as session:
            sittings = ladders.sittings_of(session, batch)
            size = func.sum(func.length(Game.moves) + _BYTES_BESIDE_THE_MOVES)
            freed = sittings and session.exec(select(size).where(ladders.games_in(sittings))).one()
        return int(freed or 0)


def _oldest_batches(session: Session, before: float) -> Sequence[Stage]:
    """The batches of all competitions' ladders that still have their games."""
    query = (
        select(Stage)
        .join(Tournament)
        .join(LadderMarks)
        .where(
            col(Tournament.competition_id).is_not(None),
            col(Stage.number) > col(LadderMarks.last_expired_batch),
            col(Stage.ended_at) < before,
        )
    )
    return session.exec(query.order_by(col(Stage.ended_at))).all()
