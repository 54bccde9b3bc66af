"""Adding teams, inviting them, and changing them."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlmodel import Session, col, select

from dos_proto.v1 import competition_pb2 as messages
from dos_proto.v1.referee_pb2 import GetStatusResponse
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_tournaments.errors import NotFound
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import milestones, rosters
from dos_tournaments.hosting.access import Caller, Invite, Role, allowed_for
from dos_tournaments.hosting.competitions import competition_message
from dos_tournaments.hosting.ladders import ratings_of
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.rate_limits import Allowances
from dos_tournaments.hosting.rosters import invite_member, invite_team, member_message
from dos_tournaments.hosting.settings import check_time
from dos_tournaments.hosting.team_rules import (
    check_not_disqualified,
    members_text,
    no_mail_address,
    not_of_the_house,
    reason_text,
)
from dos_tournaments.play import lifecycle
from dos_tournaments.results import Results, Snapshot
from dos_tournaments.store import members, notices, stages, submissions, teams, visibility
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Member, Team
from dos_tournaments.store.team_status import TeamStatus, team_status
from dos_tournaments.store.visibility import final_to_come
from dos_tournaments.wording.times import local_time


@allowed_for(Role.HOST)
def add(
    folder: DataFolder,
    caller: Caller,
    competition: str,
    wanted: Iterable[messages.Team],
    invite: Invite,
) -> list[messages.Invited]:
    """Adds and invites teams. One that has an invitation already keeps it."""
    return list(rosters.import_roster(folder, caller, competition, wanted, invite).teams)


@allowed_for(Role.HOST)
def listed(
    folder: DataFolder, caller: Caller, competition_name: str, page: Page
) -> tuple[list[messages.Team], str]:
    with folder.database.read() as session:
        competition = caller.competition(session, competition_name)
        query = select(Team).where(Team.competition_id == competition.id, ~col(Team.house))
        rows, token = page.read(session, query, Team.id)
        people = members.by_team(session, rows)
        return [_described(session, team, people[team.id]) for team in rows], token


@allowed_for(Role.HOST)
def update(
    folder: DataFolder,
    caller: Caller,
    competition_name: str,
    wanted: messages.Team,
    fields: Sequence[str],
    milestone: str = "",
) -> messages.Team:
    check_time(wanted.extension.seconds, "extension")
    check_time(wanted.late_after.seconds, "late_after")
    text = members_text(wanted.members)
    values = {
        "extension": wanted.extension.seconds or None,
        "late_after": wanted.late_after.seconds or None,
        "disqualified": wanted.disqualified,
        "disqualification_reason": reason_text(wanted.disqualification_reason),
        "awaits_approval": wanted.awaits_approval,
    }
    if not {"members", "division", *values} >= set(fields):
        raise UserError(f"Of a team, only members, division, {', '.join(values)} can be changed.")
    with folder.database.write() as session:
        competition = caller.competition_to_change(session, competition_name)
        team = caller.team(session, competition, wanted.name)
        if milestone:
            milestones.update_team(session, team, milestone, wanted, fields)
            fields = ()
        if "division" in fields:
            not_of_the_house(team.name)
            teams.set_division(session, competition, team, wanted.division)
        if "extension" in fields and wanted.extension.seconds:
            _check_extension(wanted.extension.seconds, settings_of(competition))
        if "disqualified" in fields:
            lifecycle.set_disqualified(session, team, wanted.disqualified)
        if "members" in fields and text != members.text_for_host(session, team.id):
            members.replace_with_one(session, team, text)
        if "extension" in fields:
            team.late_after = None
        team.sqlmodel_update({field: values[field] for field in fields if field in values})
        if not team.disqualified:
            team.disqualification_reason = ""
        return _described(session, team, members.by_team(session, [team])[team.id])


@allowed_for(Role.HOST, Role.TEAM)
def rename(
    folder: DataFolder,
    caller: Caller,
    competition_name: str,
    team: str,
    name: str,
    allowances: Allowances,
) -> messages.Team:
    with folder.database.write() as session:
        # The host may have to take a name off the site, even of a closed competition.
        find = caller.competition if caller.is_host else caller.competition_to_change
        competition = find(session, competition_name)
        renamed = caller.team(session, competition, team)
        not_of_the_house(renamed.name)
        if not caller.is_host:
            check_not_disqualified(renamed)
            no_mail_address(name)
        name = teams.free_name(
            session, competition, not_of_the_house(name), renamed, caller.is_host
        )
        teams.rename(session, competition, renamed, name)
        if not caller.is_host:
            allowances.renames.use(caller)  # Last, so that a refused name costs nothing.
        return _described(session, renamed)


@allowed_for(Role.HOST)
def replace_token(
    folder: DataFolder,
    caller: Caller,
    competition: str,
    team: str,
    invite: Invite,
    member: str = "",
) -> messages.Invited:
    """The one that the team shares, or one member's own. The others go on working."""
    with folder.database.write() as session:
        owner = caller.team(session, caller.competition(session, competition), team)
        people = members.by_team(session, [owner])[owner.id]
        if not member:
            invited = invite_team(owner, invite)
            invited.roster.extend(map(member_message, people))
            return invited
        own = invite_member(_member_named(owner, people, member), invite)
        return messages.Invited(
            team=owner.name, roster_name=owner.roster_name, invitation=own.invitation, roster=[own]
        )


@allowed_for(Role.HOST, Role.TEAM)
def status(folder: DataFolder, caller: Caller, competition: str, team: str) -> GetStatusResponse:
    """Says where a team stands, in one read: before a deadline, each further one would queue."""
    with Results(folder.database).snapshot() as snapshot:
        session, team_id = snapshot.session, caller.team_id
        if team_id is None or team or competition:
            team_id = caller.team(session, caller.competition(session, competition), team).id
        as_a_team = replace(caller, role=Role.TEAM)  # The host is shown what the team sees.
        return _status_message(snapshot, team_status(session, team_id, time.time()), as_a_team)


def _status_message(snapshot: Snapshot, status: TeamStatus, reader: Caller) -> GetStatusResponse:
    session = snapshot.session
    competition = competition_message(status.competition, reader)
    answer = GetStatusResponse(
        team=_team_message(session, status.team, status.version or 0),
        competition=competition,
        submissions_left=max(competition.settings.submissions_per_day - status.quota_used, 0),
        not_working=notices.of_broken(session, status.broken),
    )
    if final := final_to_come(session, status.competition, time.time()):
        answer.final_hashes.extend(stages.commitments(session, final.id))
    if status.event:
        awaited, published = visibility.events(session, status.competition, time.time())
        answer.MergeFrom(GetStatusResponse(awaited=awaited, published=published))
    if status.last_tournament is not None and status.last_entry is not None:
        last = snapshot.view_for_team(status, status.last_tournament)
        line = last.line(status.last_entry)
        answer.MergeFrom(GetStatusResponse(tournament=last.description, standing=line))
    if competition.settings.ladder:
        ladder, lines = ratings_of(snapshot, status, most=2)
        current = lines.pop(status.version or 0, None)
        previous = next(iter(lines.values()), None)
        answer.MergeFrom(
            GetStatusResponse(ladder=ladder, ladder_standing=current, previous_standing=previous)
        )
    return answer


def _member_named(team: Team, people: Sequence[Member], wanted: str) -> Member:
    matches = [each for each in people if folded(each.key) == folded(wanted)]
    matches = matches or [each for each in people if folded(each.name) == folded(wanted)]
    if len(matches) == 1:
        return matches[0]
    if not people:
        raise NotFound(f"No roster has listed the members of {team.name}. Leave out --member.")
    choices = ", ".join(repr(each.key or each.name) for each in matches or people)
    if matches:
        raise UserError(f"{team.name} has several members {wanted!r:.60}. Name one of {choices}.")
    raise NotFound(f"{team.name} has no member {wanted!r:.60}. It has {choices:.500}.")


def _check_extension(until: int, settings: messages.Settings) -> None:
    hint = " For a milestone, add --tournament NAME." if settings.milestones else ""
    if not settings.deadline.seconds:
        raise UserError(f"The competition has no deadline to extend.{hint}")
    if until <= settings.deadline.seconds:
        deadline = local_time(settings.deadline.seconds, settings.time_zone)
        raise UserError(f"An extension must end after the deadline, which is {deadline}.{hint}")


def _described(session: Session, team: Team, people: Iterable[Member] = ()) -> messages.Team:
    """Describes a team. Only the host may be given the `people`."""
    entry = submissions.entry_of(session, team.id)
    message = _team_message(session, team, entry.version if entry else 0)
    message.roster.extend(map(member_message, people))
    if message.roster:
        message.members = ", ".join(each.name for each in message.roster)
    return message


def _team_message(session: Session, team: Team, version: int) -> messages.Team:
    message = messages.Team(
        name=team.name,
        roster_name=team.roster_name,
        members=members.names_in(session, team.id),
        disqualified=team.disqualified,
        disqualification_reason=team.disqualification_reason,
        entry=version,
        division=team.division,
        contact=team.contact,
        awaits_approval=team.awaits_approval,
        milestone_extensions=milestones.extensions_of(session, team),
    )
    if team.joined_at:
        message.joined_at.FromSeconds(int(team.joined_at))
    if team.extension:
        message.extension.FromSeconds(int(team.extension))
    if team.late_after:
        message.late_after.FromSeconds(int(team.late_after))
    return message
