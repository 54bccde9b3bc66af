"""A competition's teams."""

from collections.abc import Sequence

from sqlmodel import Session, col, func, select

from dos_referee.text import checked_name, folded
from dos_tournaments.errors import OverLimit
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition, Team

MAX_TEAMS = 1000


def named(session: Session, competition: Competition, name: str) -> Team | None:
    query = select(Team).where(Team.competition_id == competition.id)
    return session.exec(query.where(Team.folded_name == folded(name).replace("\0", ""))).first()


def find_or_add(session: Session, competition: Competition, name: str) -> Team:
    name = checked_name(name, "A team's name")
    if team := named(session, competition, name):
        return team
    count = select(func.count()).where(Team.competition_id == competition.id)
    if session.exec(count).one() >= MAX_TEAMS:
        raise OverLimit(f"A competition can have at most {MAX_TEAMS:,} teams.")
    team = Team(competition_id=competition.id, name=name, folded_name=folded(name))
    session.add(team)
    session.flush()
    return team


def all_in(session: Session, competition: Competition) -> Sequence[Team]:
    query = select(Team).where(Team.competition_id == competition.id)
    return session.exec(query.order_by(col(Team.id))).all()


def deadline_of(team: Team, competition: Competition) -> float | None:
    deadline = settings_of(competition).deadline.seconds
    return max(deadline, team.extension or 0) if deadline else None


def last_deadline(session: Session, competition: Competition) -> float | None:
    """When the last extension runs out."""
    query = select(func.max(Team.extension)).where(
        Team.competition_id == competition.id, ~col(Team.disqualified)
    )
    deadline = settings_of(competition).deadline.seconds
    return max(deadline, session.exec(query).one() or 0) if deadline else None
