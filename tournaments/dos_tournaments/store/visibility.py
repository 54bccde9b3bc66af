"""Who may see a tournament at all. Its kind says which of its games are open.

- Only the host sees what is held: a result that is not yet published, or that began in a freeze.
- Only the host sees a final or a milestone while any team may still submit to it.
- A challenge is for its own teams.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from sqlalchemy import ColumnElement, true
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


def awaited(session: Session, competition: Competition, now: float) -> list[Awaited]:
    """The milestones and knock-outs that have started, and that only the host sees."""
    return [
        Awaited(
            milestone=each.final.name if each.final else "",
            commitment=commitments(session, each.id)[0],
            division=_division_of(each),
        )
        for each in _events(session, competition, _is_withheld(now))
    ]


def published(
    session: Session, competition: Competition, now: float
) -> list[results_pb2.Tournament]:
    """The milestones and knock-outs that are out, with no more than tells them apart."""
    return [
        results_pb2.Tournament(
            id=each.id,
            milestone=each.final.name if each.final else "",
            bracket=None if each.final else Bracket(division=_division_of(each)),
        )
        for each in _events(session, competition, ~_is_withheld(now))
        if each.state == State.FINISHED
    ]


def extended_until(session: Session, tournament: Tournament) -> float:
    """The end of the last extension that kept a final or a milestone hidden, or else 0."""
    if tournament.final is None:
        return 0
    competition = session.get_one(Competition, tournament.competition_id)
    if tournament.milestone:
        parts = (part for _, part in milestones.extensions(session, competition))
        return max(
            (n.extension or 0 for n in parts if n.milestone == tournament.milestone), default=0
        )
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
    team = aliased(Team)
    extended = (
        select(MilestoneTeam.team_id)
        .join(team)
        .where(team.competition_id == Tournament.competition_id, ~col(team.disqualified))
        .where(MilestoneTeam.milestone == Tournament.milestone, ~col(MilestoneTeam.disqualified))
        .where(col(MilestoneTeam.extension) >= now)
        .correlate(Tournament)
    )
    return col(Tournament.held) | (col(Tournament.milestone) != "") & extended.exists()


def _events(session: Session, competition: Competition, condition: Any) -> Sequence[Tournament]:
    query = select(Tournament).where(Tournament.competition_id == competition.id, IS_EVENT)
    return session.exec(query.where(condition).order_by(col(Tournament.id))).all()


def _division_of(event: Tournament) -> str:
    return event.knockout.bracket.get("division", "") if event.knockout else ""
