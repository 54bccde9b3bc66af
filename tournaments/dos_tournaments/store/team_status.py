"""Where a team stands. Hundreds ask before a deadline, so its queries are built only once."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from sqlalchemy import Double, bindparam, select
from sqlmodel import Session, col

from dos_tournaments.scheduling.late_entry import LATE_BOT
from dos_tournaments.store.models import (
    Competition,
    Entry,
    KindName,
    State,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.store.submissions import broken_query, entry_query, quota_query
from dos_tournaments.store.tournaments import is_a
from dos_tournaments.store.visibility import IS_EVENT, finals_are_open, seen_by_team

_ENTRY = entry_query(Team.id).with_only_columns(col(Submission.version))
_BROKEN = broken_query(Team.id)
_NOW = bindparam("now", type_=Double)
_QUOTA_USED = quota_query(Team.id, _NOW)
# A late entry that ended while its team was disqualified never counts.
_AS_LATE_BOT = (col(Entry.number) == LATE_BOT) & ~col(Entry.disqualified)
_LAST_ENTRY = (
    select(Entry)
    .join_from(Entry, Submission)
    .join_from(Entry, Tournament)
    .where(col(Submission.team_id) == Team.id, col(Tournament.state) == State.FINISHED)
    .where(is_a(KindName.ROUND_ROBIN) | is_a(KindName.LATE_ENTRY) & _AS_LATE_BOT)
    .order_by(col(Entry.tournament_id).desc())
    .correlate(Team)
)
_LADDER = (
    select(col(Tournament.id))
    .where(is_a(KindName.LADDER), col(Tournament.competition_id) == Team.competition_id)
    .where(seen_by_team(Team.id, sees_finals=True, now=_NOW))
    .order_by(col(Tournament.id).desc())
    .correlate(Team)
)
_EVENT = (
    select(col(Tournament.id))
    .where(col(Tournament.competition_id) == Team.competition_id, IS_EVENT)
    .correlate(Team)
)
_ON_LADDER = (
    select(col(Entry.version), col(Entry.number))
    .join_from(Entry, Submission)
    .where(col(Submission.team_id) == bindparam("team"))
    .where(col(Entry.tournament_id) == bindparam("ladder"))
    .order_by(col(Submission.choice).desc())
)
_TWO_TOURNAMENTS = select(Tournament).where(
    col(Tournament.id).in_([bindparam("one"), bindparam("other")])
)


@cache
def _status_query(sees_finals: bool) -> Any:
    seen = _LAST_ENTRY.where(seen_by_team(Team.id, sees_finals, _NOW))
    last_played = [seen.with_only_columns(col(c)) for c in (Entry.tournament_id, Entry.number)]
    parts = (_ENTRY, _BROKEN, _QUOTA_USED, *last_played, _LADDER, _EVENT)
    figures = (each.limit(1).scalar_subquery() for each in parts)
    query = select(Team, Competition, *figures).join_from(Team, Competition)
    return query.where(col(Team.id) == bindparam("team"))


@dataclass(frozen=True)
class TeamStatus:
    team: Team
    competition: Competition
    version: int | None  # Of its entry.
    broken: int | None  # The id of the version that it chose, if that no longer works.
    quota_used: int
    last_tournament: int | None  # The latest finished one that rated it, and that it may see.
    last_entry: int | None  # Its entry's number there.
    ladder: int | None  # The latest that it may see.
    event: int | None  # Any milestone or knock-out that has started.
    tournaments: dict[int, Tournament] = field(default_factory=dict)  # The last and the ladder.


def team_status(session: Session, team_id: int, now: float) -> TeamStatus:
    def read(sees_finals: bool) -> TeamStatus:
        query = _status_query(sees_finals)
        return TeamStatus(*session.execute(query, {"team": team_id, "now": now}).one())

    status = read(sees_finals=False)  # So the rush before a deadline needs it only once.
    if finals_are_open(session, status.competition, now):
        status = read(sees_finals=True)
    wanted = {"one": status.last_tournament, "other": status.ladder}
    rows = session.scalars(_TWO_TOURNAMENTS, wanted)
    return replace(status, tournaments={row.id: row for row in rows})


def ladder_entries(session: Session, team_id: int, ladder: int) -> dict[int, int]:
    """The entry's number for each of the team's versions that has one, the last chosen first."""
    rows = session.execute(_ON_LADDER, {"team": team_id, "ladder": ladder})
    return {row.version: row.number for row in rows}
