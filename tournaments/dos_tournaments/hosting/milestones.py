"""The rules of milestones: changing them, when one starts, and a team's own terms in one."""

import time
from collections.abc import Sequence

from google.protobuf.timestamp_pb2 import Timestamp
from sqlmodel import Session

from dos_proto.v1 import competition_pb2 as messages
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_tournaments.errors import NotNow
from dos_tournaments.play import lifecycle
from dos_tournaments.store import milestones, submissions, teams, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition, MilestoneTeam, Submission, Team
from dos_tournaments.wording.times import local_time


def keep_those_played(session: Session, competition: Competition, new: messages.Settings) -> None:
    """Checks the `new` milestones, and puts back any that has been played and is left out."""
    wanted, zone = {folded(each.name): each for each in new.milestones}, new.time_zone
    played = [
        each
        for each in settings_of(competition).milestones
        if tournaments.latest_final(session, competition.id, each.name)
    ]
    for old in played:
        if wanted.pop(folded(old.name), old).deadline != old.deadline:
            raise NotNow(
                f"{old.name} has started, so its deadline stays "
                f"{local_time(old.deadline.seconds, zone)}. Give a team more time with "
                "`dos team extend --tournament`, or add another milestone."
            )
    for old, each in _renamed(competition, new):
        if old in played:
            raise NotNow(f"{old.name} has started, so it keeps its name.")
        milestones.rename(session, competition, old.name, each.name)
    for each in wanted.values():
        if 0 < new.deadline.seconds < each.deadline.seconds:
            raise UserError(
                f"The milestone {each.name} is due after the competition's deadline, which is "
                f"{local_time(new.deadline.seconds, zone)}. Move one of them."
            )
    every = sorted([*played, *wanted.values()], key=lambda each: each.deadline.seconds)
    kept = messages.Settings(milestones=every)
    new.ClearField("milestones")
    new.MergeFrom(kept)


def _renamed(
    competition: Competition, new: messages.Settings
) -> list[tuple[messages.Milestone, messages.Milestone]]:
    """Each milestone that the new list leaves out, with a new one that has its deadline."""
    before = settings_of(competition).milestones
    old_names, new_names = ({folded(n.name) for n in each} for each in (before, new.milestones))
    gone = {n.deadline.seconds: n for n in before if folded(n.name) not in new_names}
    added = {n.deadline.seconds: n for n in new.milestones if folded(n.name) not in old_names}
    return [(gone[deadline], added[deadline]) for deadline in gone.keys() & added.keys()]


def waits_for_trials(session: Session, competition: Competition, deadline: float) -> bool:
    """Whether a version from before the deadline is on trial. Later ones hold up nothing."""
    return submissions.on_trial(session, competition, Submission.uploaded_at <= deadline)


def note_who_is_in(
    session: Session, competition: Competition, milestone: messages.Milestone
) -> None:
    """Notes how each team stands as it starts, so that nothing later changes its export."""
    for team in teams.all_in(session, competition):
        part = milestones.part_of(session, team, milestone.name)
        part.disqualified = team.disqualified
        _note_last_upload(session, part, milestone)


def _note_last_upload(session: Session, part: MilestoneTeam, milestone: messages.Milestone) -> None:
    in_time = Submission.uploaded_at <= max(milestone.deadline.seconds, part.extension or 0)
    last = submissions.last_uploaded(session, part.team_id, in_time)
    part.last_upload = last.id if last else None


def note_upload(session: Session, team: Team, upload: Submission) -> None:
    """Counts an upload for each milestone whose extension is still running."""
    for part in milestones.extensions_of(session, team):
        if upload.uploaded_at <= (part.extension or 0):
            part.last_upload = upload.id


def update_team(
    session: Session, team: Team, name: str, wanted: messages.Team, fields: Sequence[str]
) -> None:
    """Extends or disqualifies a team for one milestone alone."""
    competition = session.get_one(Competition, team.competition_id)
    milestone = milestones.named(competition, name)
    if not set(fields) <= {"extension", "late_after", "disqualified"}:
        raise UserError("For one milestone, a team can only be extended or disqualified.")
    if "extension" in fields:
        _check_extension(team, competition, milestone, wanted.extension.seconds)
        part = milestones.part_of(session, team, name)
        part.extension, part.late_after = wanted.extension.seconds or None, None
        _note_last_upload(session, part, milestone)
    if "late_after" in fields:
        milestones.part_of(session, team, name).late_after = wanted.late_after.seconds or None
    if "disqualified" in fields:
        played = tournaments.latest_final(session, competition.id, name)
        if not (played and tournaments.is_sealed(played)):
            raise NotNow(f"{milestone.name} has not finished. Wait, or leave out --tournament.")
        lifecycle.set_disqualified_in(session, team, name, wanted.disqualified)


def extensions_of(session: Session, team: Team) -> list[messages.MilestoneExtension]:
    every = settings_of(session.get_one(Competition, team.competition_id)).milestones
    parts = {n.milestone: n for n in milestones.extensions_of(session, team)} if every else {}
    return [
        messages.MilestoneExtension(
            milestone=each.name,
            extension=Timestamp(seconds=int(part.extension or 0)),
            late_after=Timestamp(seconds=int(part.late_after)) if part.late_after else None,
        )
        for each in every
        if (part := parts.get(folded(each.name)))
    ]


def is_wanted_for_grading(session: Session, competition: Competition, version: Submission) -> bool:
    """Whether a milestone is still to play this version, or grades it in place of an entry."""
    team = session.get_one(Team, version.team_id)
    for milestone in settings_of(competition).milestones:
        due = milestones.deadline_of(session, team, milestone.name, milestone.deadline.seconds)
        if time.time() > due:
            entry, _ = submissions.entry_at(session, team.id, due) or (None, 0)
            last = submissions.last_uploaded(session, team.id, Submission.uploaded_at <= due)
            if (entry or last) is version:
                return True
    return False


def _check_extension(
    team: Team, competition: Competition, milestone: messages.Milestone, until: int
) -> None:
    zone, last = settings_of(competition).time_zone, teams.deadline_of(team, competition)
    if 0 < until <= milestone.deadline.seconds:
        deadline = local_time(milestone.deadline.seconds, zone)
        raise UserError(f"An extension must end after {milestone.name} is due, at {deadline}.")
    if last and until > last:
        raise UserError(
            f"{team.name} cannot submit after {local_time(last, zone)}. End the extension by then, "
            "or first extend that deadline."
        )
