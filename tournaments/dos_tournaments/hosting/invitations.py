"""Invitations: one that a team shares, or one for each member. A new one voids the last."""

from dos_proto.v1 import competition_pb2 as messages
from dos_tournaments.hosting.access import Invite, new_token, token_hash
from dos_tournaments.store.models import Member, Team


def invite_team(team: Team, invite: Invite) -> messages.Invited:
    invitation = _renew(team, invite)
    return messages.Invited(team=team.name, roster_name=team.roster_name, invitation=invitation)


def invite_member(member: Member, invite: Invite) -> messages.Member:
    invitation = _renew(member, invite)
    message = member_message(member)
    message.invitation = invitation
    return message


def member_message(member: Member) -> messages.Member:
    """For the host alone."""
    cells = [messages.Member.Cell(heading=heading, value=value) for heading, value in member.cells]
    return messages.Member(
        name=member.name,
        key=member.key,
        cells=cells,
        invited=bool(member.token_hash),
        unnamed=member.unnamed,
    )


def _renew(holder: Team | Member, invite: Invite) -> str:
    token = new_token()
    holder.token_hash = token_hash(token)
    return invite(token)
