"""Who may see a tournament at all. Its kind says which of its games are open.

- Only the host sees what is held: a result that is not yet published, or that began in a freeze.
- Only the host sees a final or a milestone while any team may still submit to it.
- A challenge is for its own teams.
"""

import time
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Double, bindparam, true
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from dos_proto.v1 import results_pb2
from dos_proto.v1.results_pb2 import Awaited, Bracket
from dos_tournaments.store import milestones, teams
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import (
    Competition,
    KindName,
    MilestoneTeam,
    State,
    Team,
    Tournament,
)
from dos_tournaments.store.stages import commitments
from dos_tournaments.store.tournaments import OF_A_FINAL, has_team, is_a, latest_final

_IS_CHALLENGE = is_a(KindName.CHALLENGE)
_OTHER_TEAM = aliased(Team)  # The query around it may be about a team too.
_IS_MILESTONE = is_a(KindName.ROUND_ROBIN) & (col(Tournament.milestone) != "")
# A milestone or a knock-out. Teams are told of each, whether or not they play in it.
IS_EVENT = (_IS_MILESTONE | is_a(KindName.KNOCKOUT)) & (col(Tournament.state) != State.CANCELLED)


@dataclass(frozen=True)
class Audience:
    """The host, one team, or the public."""

    is_host: bool = False
    team_id: int | None = None

    def sees(self, session: Session) -> ColumnElement[bool]:
        """The condition for a query of tournaments."""
        if self.is_host:
            return true()
        if self.team_id is None:
            return _seen_by_all(session)
        team = session.get_one(Team, self.team_id)
        competition = session.get_one(Competition, team.competition_id)
        now = time.time()
        return seen_by_team(team.id, finals_are_open(session, competition, now), now)


THE_HOST = Audience(is_host=True)
THE_PUBLIC = Audience()


def seen_by_team(team_id: Any, sees_finals: bool, now: Any) -> ColumnElement[bool]:
    """The condition that a team sees a tournament. `team_id` and `now` can be columns."""
    seen: ColumnElement[bool] = ~_is_withheld(now) & (~_IS_CHALLENGE | has_team(team_id))
    return seen if sees_finals else seen & ~OF_A_FINAL


class Events(NamedTuple):
    """A competition's milestones and knock-outs that have started."""

    awaited: list[Awaited]  # Only the host sees them as yet.
    published: list[results_pb2.Tournament]  # With no more than tells them apart.


def events(session: Session, competition: Competition, now: float) -> Events:
    found = Events([], [])
    for event, is_withheld in session.exec(_EVENTS, params={"key": competition.id, "now": now}):
        milestone = event.final.name if event.final else ""
        division = "" if milestone else event.knockout.bracket.get("division", "")
        if is_withheld:
            commitment = commitments(session, event.id)[0]
            found.awaited.append(
                Awaited(milestone=milestone, commitment=commitment, division=division)
            )
        elif event.state == State.FINISHED:
            bracket = None if milestone else Bracket(division=division)
            found.published.append(
                results_pb2.Tournament(id=event.id, milestone=milestone, bracket=bracket)
            )
    return found


def extended_until(session: Session, tournament: Tournament) -> float:
    """The end of the last extension that kept a final or a milestone hidden, or else 0."""
    if tournament.final is None:
        return 0
    competition = session.get_one(Competition, tournament.competition_id)
    if tournament.milestone:
        ends = milestones.extensions(session, competition, tournament.milestone)
        return max((end for _, end in ends), default=0)
    is_for_this_deadline = tournament.final.deadline == settings_of(competition).deadline.seconds
    return teams.last_deadline(session, competition) or 0 if is_for_this_deadline else 0


def finals_open_at(session: Session, competition: Competition) -> float:
    """When no team can submit any more. Until then, only the host sees a final."""
    return teams.last_deadline(session, competition) or inf


def finals_are_open(session: Session, competition: Competition, now: float) -> bool:
    # The first test spares the rush before a deadline a query.
    deadline = settings_of(competition).deadline.seconds
    return now > deadline and now > finals_open_at(session, competition)


def final_to_come(session: Session, competition: Competition, now: float) -> Tournament | None:
    """The final of the present deadline, if it has started and only the host sees it."""
    deadline = settings_of(competition).deadline.seconds
    final = latest_final(session, competition.id) if 0 < deadline < now else None
    if final is None or final.started_at <= deadline:
        return None
    return final if final.held or not finals_are_open(session, competition, now) else None


def _seen_by_all(session: Session) -> ColumnElement[bool]:
    now, every = time.time(), session.exec(select(Competition)).all()
    still_open = [each.id for each in every if not finals_are_open(session, each, now)]
    too_early = OF_A_FINAL & col(Tournament.competition_id).in_(still_open)
    return ~_is_withheld(now) & ~_IS_CHALLENGE & ~too_early


def _is_withheld(now: Any) -> ColumnElement[bool]:
    """Whether a tournament is held, or is of a milestone that a team can still submit to."""
    team = _OTHER_TEAM
    extended = (
        select(MilestoneTeam.team_id)
        .join(team)
        .where(team.competition_id == Tournament.competition_id, ~col(team.disqualified))
        .where(MilestoneTeam.milestone == Tournament.milestone, ~col(MilestoneTeam.disqualified))
        .where(col(MilestoneTeam.extension) >= now)
        .correlate(Tournament)
    )
    return col(Tournament.held) | (col(Tournament.milestone) != "") & extended.exists()


# Built once, as every status asks for it.
_EVENTS = (
    select(Tournament, _is_withheld(bindparam("now", type_=Double)))
    .where(Tournament.competition_id == bindparam("key"), IS_EVENT)
    .order_by(col(Tournament.id))
)
