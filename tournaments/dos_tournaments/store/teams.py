"""A competition's teams."""

import re
import secrets
from collections.abc import Sequence

from sqlmodel import Session, col, func, or_, select

from dos_referee.errors import UserError
from dos_referee.text import MAX_NAME, MAX_PRIVATE_NAME, checked_name, folded
from dos_tournaments.errors import AlreadyExists, NotFound, OverLimit
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import (
    Competition,
    Entry,
    MilestoneTeam,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.store.tournaments import is_sealed, mark_changed
from dos_tournaments.wording.look_alikes import look_alike

MAX_TEAMS = 1000
ERASED_PREFIX = "(erased"


def named(session: Session, competition: Competition, name: str) -> Team | None:
    """The team with this public name or this name in the roster, or with the id in "#17"."""
    matches = _all_named(session, competition, name)
    if len(matches) > 1:
        listed, public = matches
        raise UserError(
            f"One team was added as {name}, and another has chosen that as its public name. "
            f"Write '{listed.name}' for the first, or '#{public.id}' for the second."
        )
    if not matches and re.fullmatch(r"#[0-9]{1,9}", name):
        in_it = Team.competition_id == competition.id
        return session.exec(select(Team).where(in_it, Team.id == int(name[1:]))).first()
    return matches[0] if matches else None


def _all_named(session: Session, competition: Competition, name: str) -> list[Team]:
    """The team that was added under this name, and then the one that is published so, if any."""
    key = folded(name).replace("\0", "")
    either = or_(Team.folded_name == key, Team.folded_roster_name == key)
    matches = session.exec(select(Team).where(Team.competition_id == competition.id, either))
    return sorted(matches, key=lambda team: team.folded_roster_name != key)


def find_or_add(
    session: Session, competition: Competition, name: str, private: bool = False
) -> Team:
    """Finds a team, or adds it. A new one with a `private` name is published under a number."""
    team = next(iter(_all_named(session, competition, name)), None)
    name = _checked(name, MAX_PRIVATE_NAME if private or team else MAX_NAME)
    if team:
        return team
    if not private:
        _check_looks(session, competition, name, None, trusted=True)
    team = add(session, competition, name)
    while private and not team.roster_name:
        number = f"Team {1000 + secrets.randbelow(9000)}"  # Counting would give away the roster.
        if not _all_named(session, competition, number):
            _publish_as(session, team, number)
    return team


def add(session: Session, competition: Competition, name: str) -> Team:
    """Adds a team whose name has been checked."""
    count = select(func.count()).where(Team.competition_id == competition.id)
    if session.exec(count).one() >= MAX_TEAMS:
        raise OverLimit(f"A competition can have at most {MAX_TEAMS:,} teams.")
    team = Team(competition_id=competition.id, name=name, folded_name=folded(name))
    session.add(team)
    session.flush()
    return team


def free_name(
    session: Session, competition: Competition, name: str, own: Team | None, by_host: bool
) -> str:
    """The tidy form of a new public name, unless it is taken.

    A team is refused only the public names, or it could find out who is on the roster.
    """
    name = _checked(name)
    others = [team for team in _all_named(session, competition, name) if team is not own]
    if any(by_host or team.folded_name == folded(name) for team in others):
        raise AlreadyExists(
            f"The name {name} is taken. Choose another, or ask that team for its invitation."
        )
    _check_looks(session, competition, name, own, trusted=by_host)
    return name


def _check_looks(
    session: Session, competition: Competition, name: str, own: Team | None, trusted: bool
) -> None:
    """A `trusted` name may differ by plain letters that look alike, as Team I does from Team 1."""
    public = select(Team.name).where(Team.competition_id == competition.id)
    for other in session.exec(public.where(Team.id != own.id) if own else public):
        if not (trusted and (name + other).isascii()) and look_alike(name, other):
            raise AlreadyExists(
                f"The name {name} looks like that of the team {other}, though some of its letters "
                "are others. Choose one that a reader can tell apart."
            )


def rename(session: Session, competition: Competition, team: Team, name: str) -> None:
    """Renames a team in all its tournaments. `name` is from `free_name`."""
    for entry in entries_of(session, team):
        entry.name = name
    mark_tournaments_changed(session, team)
    move_anchor(competition, team.name, name)
    _publish_as(session, team, name)


def set_division(session: Session, competition: Competition, team: Team, name: str) -> None:
    """Puts a team in a division, or with no name in none. Finished milestones keep its old one."""
    division = name and division_named(competition, name)
    if team.division == division:
        return
    team.division = division
    for entry in entries_of(session, team):
        if not is_sealed(session.get_one(Tournament, entry.tournament_id)):
            entry.division = division
    mark_tournaments_changed(session, team)


def division_named(competition: Competition, name: str) -> str:
    """The division as the settings spell it."""
    every = settings_of(competition).divisions
    if division := next((each for each in every if folded(each) == folded(name)), ""):
        return division
    choices = f"It has: {', '.join(every)}." if every else "It has none."
    raise NotFound(f"{competition.name} has no division {name!r:.60}. {choices}")


def _publish_as(session: Session, team: Team, name: str) -> None:
    """Changes its public name. Its first one stays, so that a roster finds it, if that is free."""
    if not team.roster_name:
        listed = select(Team.id).where(
            Team.competition_id == team.competition_id, Team.folded_roster_name == team.folded_name
        )
        if session.exec(listed).first() is None:
            team.folded_roster_name = team.folded_name
        team.roster_name = team.name
    team.name, team.folded_name = name, folded(name)


def _checked(name: str, longest: int = MAX_NAME) -> str:
    name = checked_name(name, "A team's name", longest)
    if folded(name).startswith(ERASED_PREFIX):
        raise UserError(f"Names that start with {ERASED_PREFIX} are for teams that were erased.")
    return name


def move_anchor(competition: Competition, old: str, new: str) -> None:
    if folded(settings_of(competition).anchor) == folded(old):
        competition.settings = competition.settings | {"anchor": new}


def entries_of(session: Session, team: Team) -> Sequence[Entry]:
    """The team's entries: one in each tournament, and one for each version on a ladder."""
    return session.exec(select(Entry).join(Submission).where(Submission.team_id == team.id)).all()


def mark_tournaments_changed(session: Session, team: Team) -> None:
    """Notes a change to the team that shows in every tournament that it was in."""
    for tournament in session.exec(
        select(Tournament).join(Entry).join(Submission).where(Submission.team_id == team.id)
    ).unique():
        mark_changed(tournament)
        tournament.team_revision += 1


def all_in(session: Session, competition: Competition) -> Sequence[Team]:
    query = select(Team).where(Team.competition_id == competition.id)
    return session.exec(query.order_by(col(Team.id))).all()


def late_after(team: Team | MilestoneTeam) -> float:
    """Until when its extension spares it a penalty. 0 without an extension."""
    return team.late_after or team.extension or 0


def deadline_of(team: Team, competition: Competition) -> float | None:
    deadline = settings_of(competition).deadline.seconds
    return max(deadline, team.extension or 0) if deadline else None


def last_deadline(session: Session, competition: Competition) -> float | None:
    """When the last extension runs out."""
    if not (deadline := settings_of(competition).deadline.seconds):
        return None
    query = select(func.max(Team.extension)).where(
        Team.competition_id == competition.id, ~col(Team.disqualified)
    )
    return max(deadline, session.exec(query).one() or 0)
