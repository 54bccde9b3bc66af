"""Tournaments and their entries."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlmodel import Session, col, select

from dos_referee.rules.deal import RULES_VERSION
from dos_tournaments.errors import Expired
from dos_tournaments.ratings import RATING_METHOD
from dos_tournaments.scheduling.plan import Plan
from dos_tournaments.store.models import (
    UNENDED,
    Entry,
    State,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.store.stages import add_stage

IS_CHALLENGE = col(Tournament.challenger).is_not(None)
IS_LATE_ENTRY = col(Tournament.late_for).is_not(None)
OF_A_FINAL = col(Tournament.final) | IS_LATE_ENTRY
# Ladders, challenges and late entries are stored as tournaments too. This leaves them all out.
ROUND_ROBIN = ~col(Tournament.ladder) & ~IS_CHALLENGE & ~IS_LATE_ENTRY


def create(
    session: Session, plan: Plan, competition_id: int | None = None, block_ends: Sequence[int] = ()
) -> Tournament:
    tournament = Tournament(
        competition_id=competition_id,
        rules=asdict(plan.rules),
        rules_version=RULES_VERSION,
        rating_method=RATING_METHOD,
        limits=asdict(plan.limits),
        packages=None if plan.packages is None else list(plan.packages),
        seed=plan.seed,
        groups=plan.shape.lineups,
        fingerprint=plan.fingerprint,
    )
    session.add(tournament)
    session.flush()
    for number, entrant in enumerate(plan.in_order):
        session.add(Entry(tournament_id=tournament.id, number=number, **asdict(entrant)))
    add_stage(session, tournament, plan.shape.stage(0, plan.deals, block_ends))
    return tournament


def unended_with_plan(session: Session, plan: Plan) -> Tournament | None:
    """Outside any competition."""
    return session.exec(
        select(Tournament).where(
            Tournament.fingerprint == plan.fingerprint,
            col(Tournament.competition_id).is_(None),
            col(Tournament.state).in_(UNENDED),
        )
    ).first()


def bundles_in_play(session: Session) -> set[str]:
    query = select(Entry.bundle).join(Tournament).where(col(Tournament.state).in_(UNENDED))
    return set(session.exec(query))


def mark_changed(tournament: Tournament) -> None:
    """Its description or its standings may differ now, so what was cached of them is old."""
    tournament.revision += 1


def entries_of(session: Session, tournament_id: int) -> Sequence[Entry]:
    query = select(Entry).where(Entry.tournament_id == tournament_id)
    return session.exec(query.order_by(col(Entry.number))).all()


def names_in(session: Session, tournament_id: int) -> Sequence[str]:
    query = select(Entry.name).where(Entry.tournament_id == tournament_id)
    return session.exec(query.order_by(col(Entry.number))).all()


def disqualified_entries(session: Session, tournament_id: int) -> frozenset[int]:
    query = select(Entry.number).outerjoin(Submission).outerjoin(Team)
    either = col(Entry.disqualified) | col(Team.disqualified)
    return frozenset(session.exec(query.where(Entry.tournament_id == tournament_id, either)))


def check_not_expired(session: Session, tournament_id: int) -> None:
    """It is marked before its rows go, so a check after reading them shows that none had."""
    if session.exec(select(Tournament.expired).where(Tournament.id == tournament_id)).one():
        raise Expired(tournament_id)


def latest(session: Session, competition_id: int, *conditions: Any) -> Tournament | None:
    """Of the round robins."""
    ours = Tournament.competition_id == competition_id
    query = select(Tournament).where(ours, ROUND_ROBIN, *conditions)
    return session.exec(query.order_by(col(Tournament.id).desc()).limit(1)).first()


def latest_final(session: Session, competition_id: int) -> Tournament | None:
    """Of those that were not cancelled."""
    return latest(session, competition_id, Tournament.final, Tournament.state != State.CANCELLED)


def has_team(team_id: Any) -> Any:
    """The condition that a tournament has an entry of this team."""
    its = select(Entry.number).join(Submission).where(Submission.team_id == team_id)
    its = its.where(Entry.tournament_id == Tournament.id)
    return its.correlate_except(Entry, Submission).exists()


def unended(session: Session, competition_id: int) -> Tournament | None:
    """A competition has at most one that is running or paused."""
    return latest(session, competition_id, col(Tournament.state).in_(UNENDED))
