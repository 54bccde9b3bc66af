"""Where a team stands. Hundreds ask before a deadline, so this is one query, built only once."""

from dataclasses import dataclass

from sqlalchemy import bindparam, exists, func, select
from sqlmodel import Session, col

from dos_tournaments.store.models import (
    Competition,
    Entry,
    State,
    Submission,
    Team,
    Tournament,
    Trial,
)
from dos_tournaments.store.submissions import DAY

_OURS = col(Submission.team_id) == Team.id
_ENTRY = (
    select(col(Submission.version))
    .where(_OURS, col(Submission.state) == Trial.PASSED)
    .order_by(col(Submission.chosen_at).desc())
)
_QUOTA_USED = select(func.count()).where(
    _OURS, col(Submission.uploaded_at) > bindparam("since"), col(Submission.state) != Trial.FAILED
)
_ENTERED = exists().where(col(Entry.tournament_id) == Tournament.id, col(Entry.name) == Team.name)
_LAST_PLAYED = (
    select(col(Tournament.id))
    .where(col(Tournament.competition_id) == Team.competition_id)
    .where(col(Tournament.state) == State.FINISHED, _ENTERED.correlate_except(Entry))
    .order_by(col(Tournament.id).desc())
)
_OVERVIEW = (
    select(
        Team,
        Competition,
        *(each.limit(1).scalar_subquery() for each in (_ENTRY, _QUOTA_USED, _LAST_PLAYED)),
    )
    .join_from(Team, Competition)
    .where(col(Team.id) == bindparam("team"))
)


@dataclass(frozen=True)
class Overview:
    team: Team
    competition: Competition
    entry: int | None  # A version.
    quota_used: int
    last_played: int | None  # The latest finished tournament that it was in.


def overview(session: Session, team_id: int, now: float) -> Overview:
    return Overview(*session.execute(_OVERVIEW, {"team": team_id, "since": now - DAY}).one())
