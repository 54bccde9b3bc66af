"""Uploading a version of a bot, and going back to an earlier one."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from sqlmodel import Session, col, select

from dos_proto.v1 import competition_pb2 as messages
from dos_referee.bundles.params import Params, as_typed
from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.limits import MIB, Limits
from dos_referee.protocol.messages import read_limits
from dos_referee.text import folded
from dos_tournaments.errors import NotAllowed, NotFound, NotNow, OverLimit
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import house_bots, milestones
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.ladders import ratings_of
from dos_tournaments.hosting.origins import Origin, sender_of
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.rate_limits import Allowances
from dos_tournaments.hosting.team_rules import (
    check_may_play,
    check_not_replaced,
    check_own_work,
    is_of_the_house,
    is_the_hosts_own,
)
from dos_tournaments.hosting.uploads import Uploads
from dos_tournaments.results import Results
from dos_tournaments.spreadsheets.roster_headings import is_mail_address
from dos_tournaments.store import notices, submissions, teams
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import (
    LARGEST_ID,
    UNDECIDED,
    Competition,
    Notice,
    Submission,
    Team,
    Trial,
)
from dos_tournaments.store.team_status import team_status
from dos_tournaments.trial.scenes import SCENES
from dos_tournaments.wording.times import local_time

log = logging.getLogger(__name__)
EXPIRED_LOG = "This log has expired."
_ON_TRIAL_AT_ONCE = 2


@dataclass(frozen=True)
class Upload:
    competition: str
    team: str
    bot_name: str  # The host's upload goes to a team of this name, if it names no team.
    chunks: Iterable[bytes]  # Of an archive. They are read only if the team may submit.
    check_wanted: Callable[[], None] = lambda: None  # Raises if the server has ended the call.
    origin: Origin = field(default_factory=Origin)


@allowed_for(Role.HOST, Role.TEAM)
def submit(
    folder: DataFolder, caller: Caller, upload: Upload, uploads: Uploads, allowances: Allowances
) -> messages.Submission:
    try:
        stored = _store(folder, caller, upload, uploads, allowances)
    except UserError as refusal:  # A team may ask afterwards what became of its upload.
        log.info("An upload by %s was refused. %r", _name_of(folder, caller), str(refusal)[:200])
        raise
    log.info(
        "Submission %d: version %d of %s in %s, bundle %s.",
        *(stored.id, stored.version, stored.team, stored.competition, stored.bundle[:12]),
    )
    return stored


@allowed_for(Role.HOST, Role.TEAM)
def get(folder: DataFolder, caller: Caller, submission: int) -> messages.Submission:
    """Describes one version, with the log of its trial."""
    with folder.database.read() as session:
        row = session.get(Submission, min(submission, LARGEST_ID))
        if row is None:
            raise NotFound(f"There is no submission {submission}.")
        if not caller.is_host and row.team_id != caller.team_id:
            raise NotAllowed("That submission is another team's.")
        message = described(session, row, caller)
    message.log = EXPIRED_LOG if row.log_expired else row.log
    return message


@allowed_for(Role.HOST, Role.TEAM)
def listed(
    folder: DataFolder, caller: Caller, competition: str, team: str, page: Page
) -> tuple[list[messages.Submission], str]:
    with Results(folder.database).snapshot() as snapshot:
        session = snapshot.session
        owner = caller.team(session, caller.competition(session, competition), team)
        query = select(Submission).where(Submission.team_id == owner.id)
        rows, token = page.read(session, query, Submission.id, newest_first=True)
        versions = [described(session, row, caller) for row in rows]
        _, lines = ratings_of(snapshot, team_status(session, owner.id, time.time()))
    for each in versions:
        each.MergeFrom(messages.Submission(rating=lines.get(each.version)))
    return versions, token


@allowed_for(Role.HOST, Role.TEAM)
def choose_version(
    folder: DataFolder, caller: Caller, competition_name: str, team: str, version: int
) -> messages.Submission:
    with folder.database.write() as session:
        now, competition = time.time(), caller.competition_to_change(session, competition_name)
        owner = caller.team(session, competition, team)
        if not caller.is_host:
            _check_may_change(owner, competition, now)
        chosen = submissions.numbered(session, owner, version)
        if chosen.state not in (Trial.PASSED, Trial.OUTDATED):
            raise NotNow(f"Version {version} has not passed its trial.")
        submissions.choose(session, chosen, now)
        message = described(session, chosen, caller)
    log.info("Submission %d: chosen as the entry of %s.", chosen.id, owner.name)
    return message


def _store(
    folder: DataFolder, caller: Caller, upload: Upload, uploads: Uploads, allowances: Allowances
) -> messages.Submission:
    upload.origin.check()
    with folder.database.read() as session:
        competition = caller.competition_to_change(session, upload.competition)
        if not caller.is_host:
            team = caller.team(session, competition, upload.team)
            _check_may_change(team, competition, time.time())
            allowances.uploads.use(caller)
    limits = read_limits(settings_of(competition).limits)
    with folder.bundle_store.scratch() as scratch:
        _receive(upload.chunks, scratch / "upload", limits)
        with uploads.receiving(competition.id) as uploaded_at:
            # Apart from the stored bundles, so that a refused upload leaves nothing behind.
            arrivals = BundleStore(scratch)
            with uploads.turn_to_unpack(caller):
                upload.check_wanted()
                bundle = arrivals.add(scratch / "upload", limits).hash
                params = arrivals.manifest_of(bundle).params
            with folder.database.write() as session:
                upload.check_wanted()
                submission, displaced = _accept(
                    session, caller, competition.id, upload, bundle, params, uploaded_at
                )
                folder.bundle_store.keep(arrivals.zip_of(bundle), bundle)
                notices.withdraw(session, bundle, Notice.FILES_LOST)
                message = described(session, submission, caller)
    message.displaced_version = displaced
    return message


def _receive(chunks: Iterable[bytes], path: Path, limits: Limits) -> None:
    with path.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            if file.tell() > limits.packed_mib * MIB:
                raise OverLimit(
                    f"The upload is over the limit of {limits.packed_mib} MiB. "
                    "Leave out the files that the bot does not need."
                )


def _accept(
    session: Session,
    caller: Caller,
    competition_id: int,
    upload: Upload,
    bundle: str,
    params: Params,
    now: float,
) -> tuple[Submission, int]:
    """Gives the version with these files. If it is an earlier one, also the one it displaces."""
    name = session.get_one(Competition, competition_id).name
    competition = caller.competition_to_change(session, name)
    if caller.is_host and is_the_hosts_own(upload.team):
        team = house_bots.team_for(session, competition, upload.team)
    elif caller.is_host:
        name = upload.team or upload.bot_name
        if is_of_the_house(name):
            check_not_replaced(folded(name), bundle)
        team = teams.named(session, competition, name) or teams.find_or_add(
            session, competition, name, private=is_mail_address(name)
        )
    else:
        team = caller.team(session, competition, upload.team)
        _check_may_change(team, competition, now)
        check_own_work(bundle)
    earlier = submissions.with_bundle(session, team, bundle)
    if earlier and earlier.notice != Notice.DOES_NOT_BUILD:  # That one needs a new trial.
        chosen = submissions.last_not_failed(session, team.id)
        submissions.choose(session, earlier, now)
        upload.origin.amend(earlier)
        return earlier, chosen.version if chosen and chosen is not earlier else 0
    due_at = None
    if not caller.is_host:
        settings = settings_of(competition)
        _check_quotas(session, team, settings.submissions_per_day, now)
        due_at = settings.deadline.seconds or None
    added = submissions.add(session, team, bundle, now, due_at)
    added.params = dict(params)
    upload.origin.record(added, caller)
    milestones.note_upload(session, team, added)
    return added, 0


def _check_may_change(team: Team, competition: Competition, now: float) -> None:
    check_may_play(team)
    deadline = teams.deadline_of(team, competition)
    if deadline and now > deadline:
        raise NotNow(
            f"The deadline was {local_time(deadline, settings_of(competition).time_zone)}. "
            "If you need more time, ask the host for an extension."
        )


def _check_quotas(session: Session, team: Team, per_day: int, now: float) -> None:
    if submissions.quota_used(session, team, now) >= per_day:
        raise OverLimit(f"You have sent the {per_day} versions that are allowed in 24 hours.")
    on_trial = col(Submission.state).in_(UNDECIDED), Submission.notice != Notice.FILES_LOST
    if submissions.count(session, team, *on_trial) >= _ON_TRIAL_AT_ONCE:
        raise OverLimit(f"{_ON_TRIAL_AT_ONCE} of your versions are still on trial. Wait for one.")


def _name_of(folder: DataFolder, caller: Caller) -> str:
    with folder.database.read() as session:
        team = caller.team_id and session.get(Team, caller.team_id)
        return team.name if team else "the host"


def described(session: Session, row: Submission, reader: Caller) -> messages.Submission:
    """Describes a version without its log, for its own team or the host."""
    state = "withdrawn" if row.withdrawn else row.state
    team, passed = session.get_one(Team, row.team_id), row.state == Trial.PASSED
    message = messages.Submission(
        id=row.id,
        competition=session.get_one(Competition, team.competition_id).name,
        team=team.name,
        version=row.version,
        bundle=row.bundle,
        state=messages.SubmissionState.Value(f"SUBMISSION_STATE_{state.upper()}"),
        reason=notices.of_version(row),
        trial_games=SCENES,
        trial_games_played=SCENES if passed else 0,
        is_entry=passed and submissions.entry_of(session, team.id) is row,
        message=row.message,
        sender=sender_of(session, row, reader),
        sender_is_claimed=bool(row.claimed_sender),
        params={name: as_typed(value) for name, value in (row.params or {}).items()},
        git_commit=row.git_commit,
        uncommitted_changes=row.uncommitted_changes,
    )
    message.uploaded_at.FromSeconds(int(row.uploaded_at))
    return message
