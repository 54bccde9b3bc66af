"""A competition's milestones: those in its settings, and what each team has in each."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from dos_proto.v1.competition_pb2 import Milestone
from dos_referee.text import folded
from dos_tournaments.errors import NotFound
from dos_tournaments.store import tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition, MilestoneTeam, Team, Tournament


def named(competition: Competition, name: str) -> Milestone:
    every = settings_of(competition).milestones
    for milestone in every:
        if folded(milestone.name) == folded(name):
            return milestone
    names = ", ".join(each.name for each in every) or "none"
    raise NotFound(f"{competition.name} has no milestone {name!r:.60}. It has: {names}.")


def not_started(session: Session, competition: Competition) -> list[Milestone]:
    """The milestones that are still to start by themselves. A cancelled one does not again."""
    if not (every := settings_of(competition).milestones):
        return []
    begun = select(Tournament.milestone, Tournament.started_at).where(
        Tournament.competition_id == competition.id, tournaments.FOLLOWS_A_DEADLINE
    )
    last_start = dict(session.exec(begun.order_by(col(Tournament.id))).all())
    return [each for each in every if last_start.get(folded(each.name), 0) <= each.deadline.seconds]


def part_of(session: Session, team: Team, milestone: str) -> MilestoneTeam:
    """The team's row for a milestone. It is added if it is missing."""
    part = session.get(MilestoneTeam, (team.id, folded(milestone)))
    if part is None:
        session.add(part := MilestoneTeam(team_id=team.id, milestone=folded(milestone)))
    return part


def parts_in(
    session: Session, competition: Competition, milestone: str
) -> dict[int, MilestoneTeam]:
    """Each team's row for a milestone, by the team's id. A team that came later has none."""
    query = select(MilestoneTeam).join(Team).where(Team.competition_id == competition.id)
    parts = session.exec(query.where(MilestoneTeam.milestone == folded(milestone)))
    return {part.team_id: part for part in parts}


def rename(session: Session, competition: Competition, old: str, new: str) -> None:
    """Moves the teams' rows to a new name, in place of any that a dropped milestone has left."""
    for part in parts_in(session, competition, new).values():
        session.delete(part)
    for part in parts_in(session, competition, old).values():
        part.milestone = folded(new)


def extensions_of(session: Session, team: Team) -> Sequence[MilestoneTeam]:
    extended = MilestoneTeam.team_id == team.id, col(MilestoneTeam.extension).is_not(None)
    return session.exec(select(MilestoneTeam).where(*extended)).all()


def extensions(
    session: Session, competition: Competition, milestone: str = ""
) -> list[tuple[Team, float]]:
    """The ends of one milestone's extensions, or of all. Disqualified teams have none."""
    query = select(Team, MilestoneTeam.extension).join(MilestoneTeam).order_by(col(Team.id))
    query = query.where(Team.competition_id == competition.id, ~col(Team.disqualified))
    query = query.where(col(MilestoneTeam.extension).is_not(None), ~col(MilestoneTeam.disqualified))
    if milestone:
        query = query.where(MilestoneTeam.milestone == folded(milestone))
    return [(team, end or 0) for team, end in session.exec(query)]


def deadline_of(session: Session, team: Team, milestone: str, usual: float) -> float:
    """A team's own deadline for a milestone."""
    part = session.get(MilestoneTeam, (team.id, folded(milestone)))
    return max(usual, part.extension or 0) if part else usual
