"""The files of a team's version: giving them back, and removing them for good."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from sqlmodel import Session, col, select

from dos_proto.v1 import competition_pb2 as messages
from dos_tournaments.errors import NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import milestones
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.lost_files import report_loss
from dos_tournaments.hosting.submissions import described
from dos_tournaments.hosting.team_rules import check_not_disqualified
from dos_tournaments.store import ladders, submissions, teams, tournaments
from dos_tournaments.store.models import (
    UNDECIDED,
    Competition,
    Entry,
    Erasure,
    KindName,
    State,
    Submission,
    Team,
    Tournament,
    Trial,
)
from dos_tournaments.store.tournaments import IS_UNENDED, is_a
from dos_tournaments.store.visibility import THE_HOST, Audience

log = logging.getLogger(__name__)

_IS_LADDER = is_a(KindName.LADDER)
# The host can add games to a finished tournament, judge a team against it, and grade by it.
_IS_KEPT = (col(Tournament.state) == State.FINISHED) & ~col(Tournament.expired)
_NEEDS_ITS_BOTS = ~_IS_LADDER & (IS_UNENDED | _IS_KEPT & ~is_a(KindName.CHALLENGE))


@allowed_for(Role.HOST, Role.TEAM)
@contextmanager
def download(
    folder: DataFolder, caller: Caller, competition: str, team: str, version: int
) -> Iterator[tuple[messages.Submission, IO[bytes]]]:
    """Opens a version's zip, and describes the version."""
    with folder.database.read() as session:
        owner = caller.team(session, caller.competition(session, competition), team)
        row = submissions.numbered(session, owner, version)
        message = described(session, row, caller)
        only_failed = row.state == Trial.FAILED and not row.passed_before
        # This goes by the team's own rows. The zip could be there as another team has it too.
        later_failures = col(Submission.id) > row.id, Submission.state == Trial.FAILED
        if only_failed and submissions.count(session, owner, *later_failures):
            raise NotNow(
                f"Version {version} failed its trial, and the server keeps the files of only your "
                "latest failure. `dos status` lists the other versions."
            )
    if not folder.bundle_store.is_whole(row.bundle):
        report_loss(folder, row.bundle)
        raise NotNow(f"The server no longer has the files of version {version}. Tell the host.")
    with folder.bundle_store.zip_of(row.bundle).open("rb") as file:
        yield message, file


@allowed_for(Role.HOST, Role.TEAM)
def withdraw(
    folder: DataFolder, caller: Caller, competition_name: str, team: str, version: int
) -> tuple[messages.Submission, list[int]]:
    """Withdraws a version, and gives it with the ladders on which it was in play just now.

    An `Erasure` notes what the disk still holds. Its games stay, and so does its hash in them.
    """
    with folder.database.write() as session:
        competition = caller.competition_meant(session, competition_name)
        owner = caller.team(session, competition, team)
        row = submissions.numbered(session, owner, version)
        _check_may_go(session, caller, owner, row)
        if not caller.is_host:
            _check_host_can_spare(session, competition, owner, row)
        disturbed = _take_off_ladders(session, row)
        row.withdrawn, row.params, row.log_expired = True, None, False
        row.log = row.reason = row.rested_for = ""  # Each can quote the bot.
        session.add(Erasure(bundles=[row.bundle]))
        message = described(session, row, caller)
    log.info("Submission %d: withdrawn.", row.id)
    return message, disturbed


def _check_may_go(session: Session, caller: Caller, team: Team, row: Submission) -> None:
    if row.state in UNDECIDED:
        raise NotNow(f"Version {row.version} is still on trial. Withdraw it when that has ended.")
    if submissions.entry_of(session, team.id) is row:
        raise NotNow(
            f"Version {row.version} is the entry of {team.name}. First make another version the "
            "entry, with `dos submit` or `dos revert`."
        )
    needing = select(Tournament).join(Entry).where(Entry.submission_id == row.id, _NEEDS_ITS_BOTS)
    tournament = session.exec(needing.order_by(col(Tournament.id).desc())).first()
    if tournament is None:
        return
    audience = THE_HOST if caller.is_host else Audience(team_id=team.id)
    if not session.exec(
        needing.where(Tournament.id == tournament.id, audience.sees(session))
    ).first():
        raise NotNow(f"Version {row.version} is in a tournament of the host's, which needs it.")
    if tournament.state != State.FINISHED:
        what = "challenge" if tournament.kind is KindName.CHALLENGE else "tournament"
        raise NotNow(f"Version {row.version} plays in {what} {tournament.id}, which has not ended.")
    raise NotNow(
        f"Version {row.version} played in tournament {tournament.id}. The host can still add games "
        "to that, or grade by it, so the version stays as long as those games do."
    )


def _check_host_can_spare(
    session: Session, competition: Competition, team: Team, row: Submission
) -> None:
    """Keeps a team from removing what the host may have to look at."""
    check_not_disqualified(team)
    if milestones.is_wanted_for_grading(session, competition, row):
        raise NotNow(
            f"Version {row.version} counts for a milestone. Only the host can withdraw it."
        )
    deadline = teams.deadline_of(team, competition)
    is_graded = not submissions.entry_of(session, team.id) and (
        submissions.last_uploaded(session, team.id) is row
    )
    if is_graded and deadline and time.time() > deadline:
        raise NotNow(
            f"The deadline has passed, and version {row.version} is the one that the host gets for "
            "grading. Only the host can withdraw it."
        )


def _take_off_ladders(session: Session, row: Submission) -> list[int]:
    """Abandons the version's batches in play, and gives the ladders that had any."""
    disturbed = []
    query = select(Tournament, Entry).join(Entry).where(Entry.submission_id == row.id)
    for ladder, entry in session.exec(query.where(_IS_LADDER, IS_UNENDED)).all():
        in_play = len(ladders.open_batches(session, ladder.id))
        ladders.remove_entry(session, ladder, entry)
        tournaments.mark_changed(ladder)
        if len(ladders.open_batches(session, ladder.id)) < in_play:
            disturbed.append(ladder.id)
    return disturbed
