"""Reading who is on a ladder now, with all that choosing its batches needs to know of them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from sqlalchemy import func, select
from sqlmodel import Session, col

from dos_tournaments.ratings.outcomes import Floats
from dos_tournaments.results import View
from dos_tournaments.scheduling.ladder_field import RECENT_VERSIONS, Player, most_played
from dos_tournaments.store import ladders, notices, submissions, teams
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import (
    UNDECIDED,
    Cause,
    Competition,
    Entry,
    Notice,
    Submission,
    Team,
    Tournament,
)


@dataclass(frozen=True)
class Entrants:
    players: list[Player]
    names: dict[str, str]  # By bundle.
    lost: set[str]  # Bundles.
    precision: float
    deadline: float
    open_batches: set[int]
    cause: Cause = Cause.NONE  # Why it rests.
    submissions: frozenset[int] = frozenset()  # Of the current entries.
    covariance: Floats | None = None  # Of the players' ratings, in their order.


def read_entrants(session: Session, ladder: View, unfit: Collection[int] = ()) -> Entrants:
    """Reads them in the view's own `session`. `unfit` earlier versions are left out."""
    competition = session.get_one(Competition, ladder.competition_id)
    precision = settings_of(competition).ladder_precision
    lost = notices.bundles_with(session, Notice.FILES_LOST)
    lines = {line.entry: line for line in ladder.standings().standings}
    query = _versions(ladder, col(Entry.current)).order_by(col(Entry.number))
    current = session.execute(query).all()
    players = [
        Player(row.number, row.team_id, lines[row.number], row.game_seconds, row.startup_seconds)
        for row in current
        if row.number in lines and row.bundle not in lost
    ]
    # Once any entry is precise, earlier versions serve only as a first guess at the new ones.
    settled = any(each.margin <= precision for each in players)
    asking = [each.team for each in players if not (settled and each.line.group)]
    earlier = _earlier_versions(session, ladder, asking, lost, unfit) if asking else {}
    return Entrants(
        [replace(each, earlier=most_played(earlier.get(each.team, []))) for each in players],
        {row.bundle: row.name for row in current},
        lost,
        precision,
        teams.last_deadline(session, competition) or inf,
        {stage.number for stage in ladders.open_batches(session, ladder.id)},
        session.get_one(Tournament, ladder.id).cause,
        frozenset(row.submission_id for row in current),
        ladder.covariance([each.entry for each in players]),
    )


def have_changed(session: Session, ladder: Tournament, entrants: Entrants) -> bool:
    """Whether a team has another entry than when they were read, even if it has yet to join."""
    competition = session.get_one(Competition, ladder.competition_id)
    return submissions.entries_for_the_ladder(session, competition) != entrants.submissions


def more_may_come(session: Session, ladder: Tournament) -> bool:
    """Whether a version is in its trial, or waits for one with nothing in its way."""
    in_it = col(Team.competition_id) == ladder.competition_id
    coming = col(Submission.state).in_(UNDECIDED), col(Submission.notice) == Notice.NONE
    query = select(col(Submission.id)).join(Team).where(in_it, *coming)
    return session.scalar(query.limit(1)) is not None


def _earlier_versions(
    session: Session,
    ladder: View,
    asking: Collection[int],
    lost: set[str],
    unfit: Collection[int],
) -> dict[int, list[Player]]:
    """The last few earlier versions of each of the `asking` teams."""
    newest_first = col(Entry.number).desc()
    age = func.row_number().over(partition_by=col(Submission.team_id), order_by=newest_first)
    earlier = ~col(Entry.current), col(Submission.team_id).in_(asking)
    working = (
        Submission.rested_for == "",
        submissions.NOT_WITHDRAWN,
        col(Entry.number).not_in(unfit),
    )
    every = _versions(ladder, *earlier, *working).add_columns(age.label("age")).subquery()
    recent = select(every).where(every.c.age <= RECENT_VERSIONS).order_by(every.c.number)
    rows = [row for row in session.execute(recent) if row.bundle not in lost]
    by_team = defaultdict(list)
    for row in rows:
        if line := ladder.line(row.number):
            player = Player(row.number, row.team_id, line, row.game_seconds, row.startup_seconds)
            by_team[row.team_id].append(player)
    return by_team


def _versions(ladder: View, *conditions: Any) -> Any:
    entry = (Entry.number, Entry.name, Entry.bundle, Entry.submission_id)
    submission = (Submission.team_id, Submission.game_seconds, Submission.startup_seconds)
    query = select(*map(col, (*entry, *submission))).join_from(Entry, Submission)
    return query.where(col(Entry.tournament_id) == ladder.id, *conditions)
