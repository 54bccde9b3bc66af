"""Reading who is on a ladder now, with all that choosing its batches needs to know of them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from sqlalchemy import func, select
from sqlmodel import Session, col

from dos_tournaments.results import Results
from dos_tournaments.scheduling.ladder_field import RECENT_VERSIONS, Player, most_played
from dos_tournaments.store import ladders, notices, submissions, teams
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import UNDECIDED, Competition, Entry, Submission, Team, Tournament


@dataclass(frozen=True)
class Entrants:
    players: list[Player]
    names: dict[str, str]  # By bundle.
    lost: set[str]  # Bundles.
    precision: float
    deadline: float
    open_batches: set[int]
    reason: str = ""
    submissions: frozenset[int] = frozenset()  # Of the current entries.


def read_entrants(
    session: Session, ladder: Tournament, results: Results, unfit: Collection[int] = ()
) -> Entrants:
    """`session` and `results` are of one snapshot. `unfit` earlier versions are left out."""
    competition = session.get_one(Competition, ladder.competition_id)
    precision = settings_of(competition).ladder_precision
    lost = notices.bundles_with(session, notices.FILES_LOST)
    lines = {line.entry: line for line in results.standings(ladder.id).standings}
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
    earlier = _earlier_versions(session, ladder, results, asking, lost, unfit) if asking else {}
    return Entrants(
        [replace(each, earlier=most_played(earlier.get(each.team, []))) for each in players],
        {row.bundle: row.name for row in current},
        lost,
        precision,
        teams.last_deadline(session, competition) or inf,
        {stage.number for stage in ladders.open_batches(session, ladder.id)},
        ladder.reason,
        frozenset(row.submission_id for row in current),
    )


def have_changed(session: Session, ladder: Tournament, entrants: Entrants) -> bool:
    """Whether a team has another entry than when they were read, even if it has yet to join."""
    competition = session.get_one(Competition, ladder.competition_id)
    now = submissions.entries_for_the_ladder(session, competition)
    return {each.id for _, each in now} != entrants.submissions


def more_may_come(session: Session, ladder: Tournament) -> bool:
    """Whether a version is in its trial, or waits for one with nothing in its way."""
    ours = col(Team.competition_id) == ladder.competition_id
    coming = col(Submission.state).in_(UNDECIDED), col(Submission.reason) == ""
    query = select(col(Submission.id)).join(Team).where(ours, *coming)
    return session.scalar(query.limit(1)) is not None


def _earlier_versions(
    session: Session,
    ladder: Tournament,
    results: Results,
    asking: Collection[int],
    lost: set[str],
    unfit: Collection[int],
) -> dict[int, list[Player]]:
    """The last few of each of these teams."""
    newest_first = col(Entry.number).desc()
    age = func.row_number().over(partition_by=col(Submission.team_id), order_by=newest_first)
    theirs = ~col(Entry.current), col(Submission.team_id).in_(asking)
    working = Submission.rested_for == "", col(Entry.number).not_in(unfit)
    every = _versions(ladder, *theirs, *working).add_columns(age.label("age")).subquery()
    recent = select(every).where(every.c.age <= RECENT_VERSIONS).order_by(every.c.number)
    rows = [row for row in session.execute(recent) if row.bundle not in lost]
    _, lines = results.lines_of(ladder.id, [row.number for row in rows])
    found = defaultdict(list)
    for row, line in zip(rows, lines, strict=True):
        if line:
            player = Player(row.number, row.team_id, line, row.game_seconds, row.startup_seconds)
            found[row.team_id].append(player)
    return found


def _versions(ladder: Tournament, *conditions: Any) -> Any:
    entry = (Entry.number, Entry.name, Entry.bundle, Entry.submission_id)
    submission = (Submission.team_id, Submission.game_seconds, Submission.startup_seconds)
    query = select(*map(col, (*entry, *submission))).join_from(Entry, Submission)
    return query.where(col(Entry.tournament_id) == ladder.id, *conditions)
