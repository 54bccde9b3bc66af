"""What the data folder can tell a host at a glance: the teams, the queues, disk and backups."""

import shutil
import time
from collections import Counter, defaultdict
from dataclasses import replace

from sqlmodel import col, func, select

from dos_proto.v1.overview_pb2 import CompetitionOverview, Overview
from dos_tournaments.folder import LAST_BACKUP, DataFolder
from dos_tournaments.hosting import timetable
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.sign_up import signed_up_alike
from dos_tournaments.results import RATED, Results, Snapshot
from dos_tournaments.store import notices, submissions
from dos_tournaments.store.models import (
    UNDECIDED,
    Competition,
    Submission,
    Team,
    Trial,
)

# The lists of teams in a `CompetitionOverview`.
TEAM_STATES = (
    "entered",
    "on_trial",
    "only_failed",
    "never_tried",
    "awaiting_approval",
    "disqualified",
)


@allowed_for(Role.HOST)
def get(folder: DataFolder, caller: Caller, competition: str) -> Overview:
    """Gives the overview of one competition, or with no name, of all."""
    disk = shutil.disk_usage(folder.path)
    overview = Overview(disk_bytes=disk.total, free_disk_bytes=disk.free)
    if (folder.path / LAST_BACKUP).exists():
        overview.last_backup.FromSeconds(int((folder.path / LAST_BACKUP).stat().st_mtime))
    with Results(folder.database).snapshot() as snapshot:
        session, every = snapshot.session, select(Competition).order_by(col(Competition.id))
        wanted = [caller.competition(session, competition)] if competition else session.exec(every)
        overview.competitions.extend(
            _of_competition(replace(snapshot, competition_id=each.id), each)
            for each in list(wanted)
        )
    return overview


def _of_competition(snapshot: Snapshot, competition: Competition) -> CompetitionOverview:
    session = snapshot.session
    counted = (
        select(Submission.team_id, Submission.state, func.count())
        .join(Team)
        .where(Team.competition_id == competition.id, submissions.NOT_WITHDRAWN)
        .group_by(col(Submission.team_id), col(Submission.state))
    )
    states_by_team: defaultdict[int, set[str]] = defaultdict(set)
    versions: Counter[str] = Counter()
    for team_id, state, count in session.exec(counted):
        states_by_team[team_id].add(state)
        versions[state] += count
    overview = CompetitionOverview(
        name=competition.name,
        waiting_trials=versions[Trial.WAITING],
        running_trials=versions[Trial.BUILDING] + versions[Trial.PLAYING],
        unended=[view.description for view in reversed(snapshot.views(*RATED, unended=True))],
        unpublished=[view.description for view in snapshot.unpublished()],
        overdue=timetable.overdue(session, competition, time.time()),
        closed=competition.closed,
    )
    broken = submissions.broken_query(Team.id).scalar_subquery()
    every_team = select(Team, broken).where(Team.competition_id == competition.id)
    rows = session.exec(every_team.order_by(col(Team.id))).all()
    overview.signed_up_alike.extend(signed_up_alike([team for team, _ in rows]))
    for team, version in rows:
        if version and not team.disqualified:
            overview.not_working[team.roster_name or team.name] = notices.of_broken(
                session, version
            )
        if not team.house:
            listed = getattr(overview, _state_of(team, states_by_team[team.id]))
            listed.append(team.roster_name or team.name)
    return overview


def _state_of(team: Team, trials: set[str]) -> str:
    if team.disqualified:
        return "disqualified"
    if team.awaits_approval:
        return "awaiting_approval"
    if Trial.PASSED in trials:
        return "entered"
    if trials.intersection(UNDECIDED):
        return "on_trial"
    return "only_failed" if trials else "never_tried"
