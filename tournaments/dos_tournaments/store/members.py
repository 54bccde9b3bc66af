"""The people in a competition's teams."""

from collections import defaultdict
from collections.abc import Iterable

from sqlmodel import Session, bindparam, col, delete, select

from dos_tournaments.store.models import Member, Team

_NAMES = select(Member.name).where(Member.team_id == bindparam("team")).order_by(col(Member.id))
_TRUE_NAMES = _NAMES.where(~col(Member.unnamed))


def by_team(session: Session, teams: Iterable[Team]) -> defaultdict[int, list[Member]]:
    """Each team's members by its id, in the order in which they were first listed."""
    query = select(Member).where(col(Member.team_id).in_([team.id for team in teams]))
    people = defaultdict(list)
    for member in session.exec(query.order_by(col(Member.id))):
        people[member.team_id].append(member)
    return people


def names_in(session: Session, team_id: int) -> str:
    """The names of a team's members, as one text. It is all that the team itself is told."""
    return ", ".join(session.exec(_TRUE_NAMES, params={"team": team_id}))


def text_for_host(session: Session, team_id: int) -> str:
    """The names of a team's members, with the private texts that stand in for missing ones."""
    return ", ".join(session.exec(_NAMES, params={"team": team_id}))


def replace_with_one(session: Session, team: Team, text: str) -> None:
    """Leaves the team one unnamed member with this text, or none if it is empty."""
    session.execute(delete(Member).where(col(Member.team_id) == team.id))
    if text:
        session.add(Member(team_id=team.id, name=text, key="", cells=[], unnamed=True))
