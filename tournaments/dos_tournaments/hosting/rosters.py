"""Bringing teams and their members in line with a roster, and inviting them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from sqlalchemy.orm import object_session
from sqlmodel import Session, col, select

from dos_proto.v1 import competition_pb2 as messages
from dos_proto.v1.referee_pb2 import ImportRosterResponse
from dos_referee.errors import UserError
from dos_referee.text import folded, harmless
from dos_tournaments.errors import AlreadyExists
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import (
    Caller,
    Invite,
    Role,
    allowed_for,
    bare,
    new_token,
    token_hash,
)
from dos_tournaments.hosting.team_rules import members_text, not_of_the_house
from dos_tournaments.store import members, teams
from dos_tournaments.store.models import Competition, Member, Team

_MAX_ROSTER_TEXT = 20_000  # For one team, with the headings of each member's cells.


@dataclass
class _Listing:
    """A person in the new roster."""

    team: Team
    listed: messages.Member
    known: Member | None = None  # The same person, from an earlier roster.


@dataclass
class _ListedTeam:
    team: Team
    people: list[_Listing] = field(default_factory=list)


@allowed_for(Role.HOST)
def import_roster(
    folder: DataFolder,
    caller: Caller,
    competition_name: str,
    wanted: Iterable[messages.Team],
    invite: Invite,
    dry_run: bool = False,
    invite_members: bool = False,
) -> ImportRosterResponse:
    """Adds all of a roster's teams, or none. Whoever has an invitation already keeps it."""
    with folder.database.write(announce=not dry_run) as session:
        competition = caller.competition_to_change(session, competition_name)
        before = {team.id: team for team in teams.all_in(session, competition) if not team.house}
        named = [(_find_or_add(session, competition, each), each) for each in wanted]
        listed: dict[int, _ListedTeam] = {}
        for team, each in named:
            entry = listed.setdefault(team.id, _ListedTeam(team))
            entry.people += [_Listing(team, member) for member in _people_in(session, team, each)]
        answer = ImportRosterResponse(
            moves=_store_members(session, before, listed),
            new_teams=[_added_as(each.team) for key, each in listed.items() if key not in before],
            unlisted_teams=[_added_as(team) for key, team in before.items() if key not in listed],
        )
        stored = members.by_team(session, (each.team for each in listed.values()))
        for team, _ in named:
            invited = _invited(team, stored[team.id], None if dry_run else invite, invite_members)
            if dry_run and team.roster_name and team.id not in before:
                invited.team = ""  # The real import will draw another number.
            answer.teams.append(invited)
        if dry_run:
            session.rollback()
    return answer


def _people_in(session: Session, team: Team, wanted: messages.Team) -> Sequence[messages.Member]:
    """A team's members. Without a roster, any new text in `members` stands for one."""
    if wanted.roster:
        return wanted.roster
    text = members_text(wanted.members)
    is_new = text and text != members.text_for_host(session, team.id)
    return [messages.Member(name=text, unnamed=True)] if is_new else []


def _added_as(team: Team) -> str:
    return team.roster_name or team.name


def _find_or_add(session: Session, competition: Competition, wanted: messages.Team) -> Team:
    name = not_of_the_house(wanted.name or wanted.roster_name)
    team = teams.find_or_add(session, competition, name, private=not wanted.name)
    if team.folded_roster_name not in (None, folded(name)):  # It is not that team.
        raise AlreadyExists(f"{team.roster_name} has taken the name {team.name}. Rename it first.")
    if wanted.division:
        teams.set_division(session, competition, team, wanted.division)
    return team


def _store_members(
    session: Session, before: dict[int, Team], listed: dict[int, _ListedTeam]
) -> list[ImportRosterResponse.Move]:
    """A team for which the roster gives no members keeps those that went to no other team."""
    had = members.by_team(session, before.values())
    listings = [person for each in listed.values() for person in each.people]
    for each in listed.values():
        _check_people(each)
    _check_keys(listings)
    unmatched = _recognise(listings, [member for team in had.values() for member in team])

    moves = []

    def report(member: Member, old: Team | None, new: Team | None) -> None:
        moves.append(
            ImportRosterResponse.Move(
                member=member_message(member),
                from_team=_added_as(old) if old else "",
                to_team=_added_as(new) if new else "",
            )
        )

    for person in listings:
        old = before[person.known.team_id] if person.known else None
        member = _store(session, person)
        if old is not person.team and (old or had[person.team.id]):
            report(member, old, person.team)
    replaced = {key for key, each in listed.items() if each.people}
    for member in unmatched:
        if member.team_id in replaced:
            report(member, before[member.team_id], None)
            session.delete(member)
    return moves


def _check_people(listed: _ListedTeam) -> None:
    name = _added_as(listed.team)
    if sum(person.listed.ByteSize() for person in listed.people) > _MAX_ROSTER_TEXT:
        raise UserError(
            f"The roster has more than {_MAX_ROSTER_TEXT:,} bytes about {name}, which is the limit "
            "for a team. Leave out the columns that you do not need."
        )
    if not all(person.listed.name.strip() for person in listed.people):
        raise UserError(f"A member of {name} has no name.")


def _check_keys(listings: Sequence[_Listing]) -> None:
    first: dict[str, _Listing] = {}
    for person in listings:
        key = person.listed.key
        if key and (other := first.setdefault(folded(key), person)) is not person:
            raise UserError(
                f"{key!r:.80} is listed twice, in {_added_as(other.team)} and in "
                f"{_added_as(person.team)}. Remove one of them."
            )


def _recognise(listings: Sequence[_Listing], stored: Iterable[Member]) -> list[Member]:
    """Sets each listing's `known`, and gives the stored members who are not listed."""
    left = {member.id: member for member in stored}

    def match(by: Callable[[int, str, str], object], namesakes: bool = False) -> None:
        """Pairs up members by `by(team id, name, key)`. With `namesakes`, equals pair in order."""
        old, new = defaultdict(list), defaultdict(list)
        for member in left.values():
            old[by(member.team_id, folded(member.name), folded(member.key))].append(member)
        for person in listings:
            if not person.known:
                name, key = folded(person.listed.name), folded(person.listed.key)
                new[by(person.team.id, name, key)].append(person)
        for sign, people in new.items():
            if sign and (namesakes or len(people) == len(old[sign]) == 1):
                for person, member in zip(people, old[sign], strict=False):
                    if not (member.key and person.listed.key) or _same_key(member, person.listed):
                        person.known = left.pop(member.id)

    match(lambda team, name, key: key)
    match(lambda team, name, key: (team, name), namesakes=True)
    match(lambda team, name, key: name)
    return list(left.values())


def _same_key(member: Member, listed: messages.Member) -> bool:
    return bool(member.key) and folded(member.key) == folded(listed.key)


def _store(session: Session, person: _Listing) -> Member:
    member = person.known or Member(team_id=person.team.id, name="", key="", cells=[])
    if member.team_id != person.team.id and not _same_key(member, person.listed):
        member.token_hash = None  # It may be a namesake, whom it must not let into this team.
    member.team_id = person.team.id
    member.name = harmless(" ".join(person.listed.name.split()))
    member.unnamed = person.listed.unnamed
    member.key = harmless(person.listed.key)
    member.cells = [[harmless(cell.heading), harmless(cell.value)] for cell in person.listed.cells]
    session.add(member)
    return member


def _invited(
    team: Team, people: Sequence[Member], invite: Invite | None, each_their_own: bool
) -> messages.Invited:
    """A team whose members have their own invitations gets no shared one."""
    invited = messages.Invited(team=team.name, roster_name=team.roster_name)
    for member in people:
        if invite and each_their_own and not member.token_hash:
            invited.roster.append(invite_member(member, invite))
        else:
            invited.roster.append(member_message(member))
    if invite and not team.token_hash and not any(member.token_hash for member in people):
        invited.invitation = invite_team(team, invite).invitation
    return invited


def invite_team(team: Team, invite: Invite) -> messages.Invited:
    invitation = _renew(team, invite)
    return messages.Invited(team=team.name, roster_name=team.roster_name, invitation=invitation)


def invite_member(member: Member, invite: Invite) -> messages.Member:
    invitation = _renew(member, invite)
    message = member_message(member)
    message.invitation = invitation
    return message


def member_message(member: Member) -> messages.Member:
    """Describes a member, for the host alone."""
    cells = [messages.Member.Cell(heading=heading, value=value) for heading, value in member.cells]
    return messages.Member(
        name=member.name,
        key=member.key,
        cells=cells,
        invited=bool(member.token_hash),
        unnamed=member.unnamed,
    )


def _renew(holder: Team | Member, invite: Invite) -> str:
    """Replaces a token, also in the other competitions where the same people hold it."""
    token, session = new_token(), cast(Session, object_session(holder))
    model, old = type(holder), holder.token_hash
    same_token: Any = select(model).where(col(model.token_hash).startswith(bare(old or "")))
    for each in session.exec(same_token).all() if old else ():
        if each.token_hash and _people_of(session, each) == _people_of(session, holder):
            each.token_hash = each.token_hash.replace(bare(each.token_hash), token_hash(token))
    if not old:
        holder.token_hash = token_hash(token)
    return invite(token)


def _people_of(session: Session, holder: Team | Member) -> set[str]:
    """Who is in a team. If it has other members now, they get nothing of its earlier work."""
    people = members.by_team(session, [holder])[holder.id] if isinstance(holder, Team) else []
    return {folded(member.key or member.name) for member in people}
