"""Joining a competition by its link, and the signs that one person has done so several times."""

import logging
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network, ip_address

from dos_proto.v1 import competition_pb2 as messages
from dos_proto.v1.overview_pb2 import SignedUpAlike
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_tournaments.errors import NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import Caller, Invite, Role, allowed_for, token_hash
from dos_tournaments.hosting.rate_limits import Allowances
from dos_tournaments.hosting.rosters import invite_team
from dos_tournaments.hosting.team_rules import contact_text, no_mail_address, not_of_the_house
from dos_tournaments.store import teams
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition, Team

log = logging.getLogger(__name__)


@allowed_for(Role.LINK)
def join(
    folder: DataFolder,
    caller: Caller,
    name: str,
    address: str,
    invite: Invite,
    allowances: Allowances,
    contact: str = "",
    division: str = "",
) -> messages.Invited:
    contact = contact_text(contact)
    with folder.database.write() as session:
        competition = caller.competition_to_change(session, "")
        settings = settings_of(competition)
        if 0 < settings.deadline.seconds < time.time():
            raise NotNow(f"The deadline of {competition.name} has passed.")
        if settings.approve_teams and not contact:
            raise UserError("The host approves each team. Say how to reach you, with --contact.")
        if settings.divisions and not division:
            raise UserError(f"Choose a division with --division: {', '.join(settings.divisions)}.")
        name = teams.free_name(session, competition, no_mail_address(name), None, by_host=False)
        team = teams.add(session, competition, not_of_the_house(name))
        teams.set_division(session, competition, team, division)
        team.joined_at, team.contact = time.time(), contact
        team.address_hash = _address_hash(competition, address)
        team.awaits_approval = settings.approve_teams
        allowances.joins.use(address)  # Last, so that a refused name costs nothing.
        invited = invite_team(team, invite)
    log.info("Team %d: joined %s by the link.", team.id, competition.name)
    return invited


def signed_up_alike(everyone: Sequence[Team]) -> list[SignedUpAlike]:
    """The teams that left the same contact, and those that joined from the same network."""
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for team in everyone:
        # A mail address with a +tag reaches the same person.
        contact = re.sub(r"\+[^@\s]*(?=@)|\s", "", folded(team.contact))
        for sign in (("contact", contact), ("network address", team.address_hash)):
            if sign[1] and not team.disqualified:
                names[sign].append(team.name)
    shared = (SignedUpAlike(same=what, teams=each) for (what, _), each in names.items())
    return sorted((each for each in shared if len(each.teams) > 1), key=lambda each: each.same)


def _address_hash(competition: Competition, address: str) -> str:
    """Equal for callers on one connection. With IPv6, each of those has a whole network."""
    with suppress(ValueError):  # A proxy may give anything.
        parsed = ip_address(address)
        if isinstance(parsed, IPv6Address):
            address = str(parsed.ipv4_mapped or IPv6Network((parsed, 64), strict=False))
    return token_hash(f"{competition.created_at} {address}")[:16]
