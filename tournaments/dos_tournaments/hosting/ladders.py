"""A competition's ladder, which follows its settings and its teams' entries."""

import logging
import time
from dataclasses import asdict

from sqlmodel import Session, select

from dos_proto.v1 import results_pb2 as messages
from dos_proto.v1.standings_pb2 import Standing
from dos_referee.limits import Limits
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.rules.settings import Rules
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import freeze
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.results import results_of
from dos_tournaments.hosting.settings import limits_of_play
from dos_tournaments.kinds import ladder as ladder_kind
from dos_tournaments.kinds.base import cause_in_words
from dos_tournaments.play import lifecycle
from dos_tournaments.results import Snapshot
from dos_tournaments.store import ladders, stages, submissions, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import (
    Cause,
    Competition,
    Entry,
    KindName,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.store.team_status import TeamStatus, ladder_entries

log = logging.getLogger(__name__)


@allowed_for(Role.HOST, Role.TEAM)
def get(folder: DataFolder, caller: Caller, competition: str) -> messages.Tournament:
    with folder.database.read() as session:
        name = caller.competition(session, competition).name
    return results_of(folder, caller, name).ladder()


def ratings_of(
    snapshot: Snapshot, status: TeamStatus, most: int | None = None
) -> tuple[messages.Tournament | None, dict[int, Standing]]:
    """The ladder that the team sees, if any, and its versions' lines, the last chosen first.

    With `most`, it has only so many lines, and that of the team's entry.
    """
    if status.ladder is None:
        return None, {}
    ladder = snapshot.view_for_team(status, status.ladder)
    entries = ladder_entries(snapshot.session, status.team.id, status.ladder)
    lines: dict[int, Standing] = {}
    for version, entry in entries.items():
        is_wanted = most is None or len(lines) < most or version == status.version
        if is_wanted and (line := ladder.line(entry)):
            lines[version] = line
    return ladder.description, lines


def keep_in_step(database: Database) -> None:
    """Starts and ends ladders as the settings ask, and gives each its teams' present entries."""
    with database.read() as session:
        unended = select(Tournament.competition_id).where(
            tournaments.is_a(KindName.LADDER), tournaments.IS_UNENDED
        )
        every = session.exec(select(Competition)).all()
        concerned = {each.id for each in every if settings_of(each).ladder}
        concerned.update(filter(None, session.exec(unended)))
    for key in sorted(concerned):
        with database.write() as session:
            competition = session.get(Competition, key)
            if (
                competition
                and not competition.closed
                and (ladder := _ladder_for_settings(session, competition))
            ):
                freeze.follow(session, competition, time.time())  # Before new entries can show.
                _follow_entries(session, competition, ladder)


def _ladder_for_settings(session: Session, competition: Competition) -> Tournament | None:
    """The ladder that the settings ask for, if any. Other rules or limits need a new one."""
    settings = settings_of(competition)
    rules, limits = read_rules(settings.rules), read_limits(settings.limits)
    ladder = ladders.latest(session, competition.id, tournaments.IS_UNENDED)
    if ladder and not settings.ladder:
        _end(session, ladder, Cause.LADDER_OFF)
        return None
    if ladder and not _plays_alike(ladder, rules, limits):
        _end(session, ladder, Cause.RULES_CHANGED)
        ladder = None
    if ladder is None and settings.ladder:
        ladder = ladder_kind.create(session, rules, limits, competition.id)
        log.info("Ladder %d: begun, for %s.", ladder.id, competition.name)
    if ladder and (ladder.packages, ladder.limits) != (list(settings.packages), asdict(limits)):
        ladder.packages, ladder.limits = list(settings.packages), asdict(limits)
        tournaments.mark_changed(ladder)
    return ladder


def _end(session: Session, ladder: Tournament, cause: Cause) -> None:
    lifecycle.cancel(session, ladder, cause)
    log.info("Ladder %d: ended. %s", ladder.id, cause_in_words(cause))


def _plays_alike(ladder: Tournament, rules: Rules, limits: Limits) -> bool:
    same_limits = limits_of_play(Limits(**ladder.limits)) == limits_of_play(limits)
    return same_limits and Rules.of(**ladder.rules) == rules


def _follow_entries(session: Session, competition: Competition, ladder: Tournament) -> None:
    """Makes the teams' entries the current ones. One that returns takes up its games again."""
    wanted = submissions.entries_for_the_ladder(session, competition)
    current = ladders.current_submissions(session, ladder.id)
    if current.keys() == wanted:
        return
    for leaving in current.keys() - wanted:
        session.get_one(Entry, (ladder.id, current[leaving])).current = False
    joining = sorted(wanted.difference(current))
    known = ladders.entries_by_submission(session, ladder.id, joining)
    count = stages.entry_count(session, ladder.id)
    for key in joining:
        if (entry := known.get(key)) is None:
            submission = session.get_one(Submission, key)
            team = session.get_one(Team, submission.team_id)
            entry = Entry(
                tournament_id=ladder.id,
                number=count,
                name=team.name,
                bundle=submission.bundle,
                submission_id=key,
                version=submission.version,
                division=team.division,
            )
            session.add(entry)
            count += 1
        entry.current = True
    lifecycle.explain_rest(ladder, Cause.NONE)  # The new entries may have ended its rest.
    tournaments.mark_changed(ladder)
