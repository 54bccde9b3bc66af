"""Old games and logs go, in transactions so small that an upload hardly waits for one."""

from collections.abc import Iterator
from itertools import takewhile
from math import inf
from typing import Any

from sqlalchemy import delete, update
from sqlmodel import Session, col, func, select

from dos_tournaments.play import lifecycle
from dos_tournaments.scheduling.challenges import QUOTA_SECONDS
from dos_tournaments.store import games, ladders, sittings, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import (
    UNDECIDED,
    ArchivedOutcomes,
    Competition,
    Game,
    KindName,
    LadderMarks,
    SeatReport,
    Sitting,
    Stage,
    State,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.store.tournaments import IS_UNENDED, is_a
from dos_tournaments.store.visibility import THE_PUBLIC

_ROWS_AT_ONCE = 2000
_LOGS_AT_ONCE = 50  # Each can be 256 KiB.
_BATCHES_AT_ONCE = 25
_ENDED_AT = func.coalesce(Tournament.finished_at, Tournament.started_at)


def expire(database: Database, now: float) -> Iterator[int | None]:
    """Deletes what is old as it is read, resting after each transaction. Gives what expires.

    It can be stopped anywhere, and the next call carries on.
    """
    with database.read() as session:
        competitions = session.exec(select(Competition)).all()
        due = [key for each in competitions for key in _due(session, each, now)]
        logs = [key for each in competitions for key in _old_trial_logs(session, each, now)]
        every_ladder = (
            select(Tournament.id, Competition).join(Competition).where(is_a(KindName.LADDER))
        )
        ladders_kept_since = [
            (key, _kept_since(competition, now)) for key, competition in session.exec(every_ladder)
        ]
    for key, since in ladders_kept_since:
        yield from expire_batches(database, key, since)
    for each in competitions:
        yield from _delete_challenges(database, each, now)
    for key in due:
        if _keep_only_outcomes(database, key, now):
            yield key
            yield from _delete_rows(database, key)
    with database.read() as session:
        has_sittings = select(Sitting.number).where(Sitting.tournament_id == Tournament.id).exists()
        begun = session.exec(select(Tournament.id).where(Tournament.expired, has_sittings)).all()
    for key in begun:
        yield from _delete_rows(database, key)
    for start in range(0, len(logs), _LOGS_AT_ONCE):
        named = col(Submission.id).in_(logs[start : start + _LOGS_AT_ONCE])
        with database.write() as session:
            session.execute(update(Submission).where(named).values(log="", log_expired=True))
        yield None


def _kept_since(competition: Competition, now: float) -> float:
    keep_for = settings_of(competition).keep_for.seconds
    return now - keep_for if keep_for else 0


def _due(session: Session, competition: Competition, now: float) -> list[int]:
    finished = Tournament.state == State.FINISHED
    latest = tournaments.latest(session, competition.id, finished, THE_PUBLIC.sees(session))
    query = select(Tournament.id).where(
        Tournament.competition_id == competition.id,
        Tournament.id < (latest.id if latest else 0),
        is_a(KindName.ROUND_ROBIN),
        ~tournaments.FOLLOWS_A_DEADLINE,
        ~col(Tournament.expired),
        ~IS_UNENDED,
        _kept_since(competition, now) > _ENDED_AT,
    )
    return sorted(session.exec(query))


def _delete_challenges(database: Database, competition: Competition, now: float) -> Iterator[None]:
    """Deletes old challenges whole, once the quota no longer counts them. They have no ratings."""
    query = select(Tournament.id).where(
        Tournament.competition_id == competition.id,
        is_a(KindName.CHALLENGE),
        ~IS_UNENDED,
        min(_kept_since(competition, now), now - QUOTA_SECONDS) > _ENDED_AT,
    )
    with database.read() as session:
        old = session.exec(query).all()
    for key in old:
        with database.write(announce=False) as session:
            session.execute(delete(Tournament).where(col(Tournament.id) == key))
        yield None


def expire_batches(database: Database, key: int, since: float) -> Iterator[None]:
    """A ladder's oldest batches go. Their tallies stay, so no rating changes."""
    while True:
        with database.read() as session:
            if not _old_batches(session, key, since):
                return
        with database.write(announce=False) as session:
            if old := _old_batches(session, key, since):
                _delete_batches(session, session.get_one(Tournament, key), old)
        yield None


def _old_batches(session: Session, key: int, since: float) -> list[Stage]:
    """The oldest few batches, up to the first that is still in play or still to be kept."""
    expired = (
        select(LadderMarks.last_expired_batch)
        .where(LadderMarks.tournament_id == key)
        .scalar_subquery()
    )
    query = select(Stage).where(Stage.tournament_id == key, col(Stage.number) > expired)
    oldest = session.exec(query.order_by(col(Stage.number)).limit(_BATCHES_AT_ONCE)).all()
    return list(takewhile(lambda batch: (batch.ended_at or inf) < since, oldest))


def _delete_batches(session: Session, ladder: Tournament, old: list[Stage]) -> None:
    """Deletes them. The last one's stage and sittings stay, as new numbers follow on from them."""
    first, *_, last = ladders.sittings_of(session, old[-1])
    for model, is_old in [
        (Game, col(Game.number) < last.first_game + last.deals),
        (SeatReport, col(SeatReport.sitting) <= last.number),
        (Sitting, col(Sitting.number) < first.number),
        (Stage, col(Stage.number) < old[-1].number),
    ]:
        session.execute(delete(model).where(model.tournament_id == ladder.id, is_old))  # type: ignore[attr-defined]
    ladder.marks.last_expired_batch = old[-1].number


def _old_trial_logs(session: Session, competition: Competition, now: float) -> list[int]:
    query = (
        select(Submission.id)
        .join(Team)
        .where(
            Team.competition_id == competition.id,
            Submission.uploaded_at < _kept_since(competition, now),
            col(Submission.state).not_in(UNDECIDED),
            Submission.log != "",
        )
    )
    return list(session.exec(query))


def _keep_only_outcomes(database: Database, key: int, now: float) -> bool:
    """Archives who won. False if the host has changed things while the games were read."""
    with database.snapshot() as moment, moment.read() as session:
        if (seen := session.get(Tournament, key)) is None:
            return False
        kept = ArchivedOutcomes(
            tournament_id=key,
            games=sittings.games_scheduled(session, key),
            games_played=sittings.games_scheduled(session, key, played_only=True),
            outcomes=games.pack_outcomes(games.all_outcomes(session, seen)),
        )
    with database.write() as session:
        competition = session.get(Competition, seen.competition_id)
        if not competition or key not in _due(session, competition, now):
            return False
        tournament = session.get_one(Tournament, key)
        if (tournament.state, tournament.finished_at) != (seen.state, seen.finished_at):
            return False
        lifecycle.expire(session, tournament, kept)
    return True


def _delete_rows(database: Database, key: int) -> Iterator[None]:
    """Deletes an expired tournament's rows. Sittings go last, as the sign that some are left."""
    tables: list[tuple[Any, Any, int]] = [
        (Game, Game.number, _ROWS_AT_ONCE),
        (SeatReport, SeatReport.sitting, _LOGS_AT_ONCE),
        (Sitting, Sitting.number, _ROWS_AT_ONCE),
    ]
    for table, number, at_once in tables:
        in_it = table.tournament_id == key
        while True:
            with database.write() as session:
                first = session.exec(select(func.min(number)).where(in_it)).one()
                if first is None:
                    break
                session.execute(delete(table).where(in_it, number < first + at_once))
            yield None
