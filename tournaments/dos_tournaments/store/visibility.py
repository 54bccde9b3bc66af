"""Who may see a tournament at all. Its kind says which of its games are open.

- Only the host sees what is held: a result that is not yet published, or that began in a freeze.
- Only the host sees a final while any team may still submit.
- A challenge is for its own teams.
"""

import time
from dataclasses import dataclass
from math import inf
from typing import Any

from sqlalchemy import ColumnElement, true
from sqlmodel import Session, col, select

from dos_tournaments.store import teams
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition, KindName, Team, Tournament
from dos_tournaments.store.tournaments import OF_A_FINAL, has_team, is_a, latest_final

_IS_CHALLENGE = is_a(KindName.CHALLENGE)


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
        return seen_by_team(team.id, finals_are_open(session, competition, time.time()))


THE_HOST = Audience(is_host=True)
THE_PUBLIC = Audience()


def seen_by_team(team_id: Any, sees_finals: bool) -> ColumnElement[bool]:
    """The condition that a team sees a tournament. `team_id` can be a column."""
    seen: ColumnElement[bool] = ~col(Tournament.held) & (~_IS_CHALLENGE | has_team(team_id))
    return seen if sees_finals else seen & ~OF_A_FINAL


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
    return ~col(Tournament.held) & ~_IS_CHALLENGE & ~too_early
