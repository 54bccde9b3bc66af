"""Taking the teams of one competition over into the next. Their invitations open both."""

import time

from sqlmodel import Session

from dos_proto.v1.competition_pb2 import Settings
from dos_referee.text import folded
from dos_tournaments.hosting.access import shared_with
from dos_tournaments.hosting.team_rules import is_of_the_house
from dos_tournaments.store import members, submissions, teams
from dos_tournaments.store.models import Competition, Member, Team

# An extension or a disqualification was about the earlier work, and so is not among these.
_OF_A_TEAM = {
    *("name", "folded_name", "roster_name", "folded_roster_name", "house", "division"),
    *("joined_at", "contact", "address_hash", "awaits_approval"),
}
_OF_A_MEMBER = {"name", "key", "cells", "unnamed"}


def take_over_teams(
    session: Session, earlier: Competition, competition: Competition, settings: Settings
) -> None:
    """Copies the teams and their members, and those house bots that the `settings` name."""
    every = teams.all_in(session, earlier)
    people = members.by_team(session, every)
    divisions = {folded(name): name for name in settings.divisions}
    for old in every:
        if is_of_the_house(old.name) and old.name not in settings.house_bots:
            continue
        new = Team(competition_id=competition.id, **old.model_dump(include=_OF_A_TEAM))
        new.token_hash = shared_with(old.token_hash, competition)
        new.division = divisions.get(folded(old.division), "")
        session.add(new)
        session.flush()
        for member in people[old.id]:
            copy = Member(team_id=new.id, **member.model_dump(include=_OF_A_MEMBER))
            copy.token_hash = shared_with(member.token_hash, competition)
            session.add(copy)
        if old.house and (version := submissions.last_not_failed(session, old.id)):
            again = submissions.add(session, new, version.bundle, time.time())
            again.passed_before = True  # So the host is told if it fails under the new settings.
