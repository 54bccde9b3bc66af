"""A competition's house bots: those that come with DOS Arena, and the host's own.

Each is entered as a team that nobody can join, and so has a trial and a version like any other.
"""

import time

from sqlmodel import Session

from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_sdk.sources import HOUSE_BOTS, store_bot
from dos_tournaments.folder import DataFolder
from dos_tournaments.store import submissions, teams
from dos_tournaments.store.models import Competition, Team


def enter(folder: DataFolder, session: Session, competition: Competition, name: str) -> str:
    """Enters a house bot that the settings name, and gives its name as its team spells it."""
    if name in HOUSE_BOTS:
        team = team_for(session, competition, name)
        bundle = store_bot(name, folder.bundle_store, Limits()).hash
        chosen = submissions.last_not_failed(session, team.id)
        if chosen is None or chosen.bundle != bundle:
            submissions.add(session, team, bundle, time.time())
        return name
    own = teams.named(session, competition, name)
    if own is None or not own.house:
        raise UserError(
            f"There is no {name:.60}. The house bots are {', '.join(HOUSE_BOTS)}. "
            "For a bot of your own, give its path, such as ./staff.py."
        )
    return own.name


def team_for(session: Session, competition: Competition, name: str) -> Team:
    team = teams.find_or_add(session, competition, name)
    if not team.house:
        team.house = True
        teams.set_division(session, competition, team, "")
        teams.mark_tournaments_changed(session, team)
    return team
