"""Deleting a team or a competition from the store. `Erasure` notes what the disk still holds."""

import logging

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from dos_referee.errors import UserError
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.play import lifecycle
from dos_tournaments.store import teams
from dos_tournaments.store.models import (
    UNENDED,
    Competition,
    Erasure,
    SeatReport,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.store.tournaments import IS_UNENDED

log = logging.getLogger(__name__)


@allowed_for(Role.HOST)
def erase_team(folder: DataFolder, caller: Caller, competition_name: str, team: str) -> list[int]:
    """Erases a team, and gives the tournaments that were playing it. Its games stay."""
    with folder.database.write() as session:
        competition = caller.competition(session, competition_name)
        erased = caller.team(session, competition, team)
        if erased.house:
            raise UserError(f"{erased.name} is a house bot. Leave it out of --house-bot.")
        disturbed = _delete_team(session, competition, erased)
    log.info("Team %d: erased.", erased.id)
    return disturbed


@allowed_for(Role.HOST)
def erase_competition(folder: DataFolder, caller: Caller, competition: str) -> list[int]:
    """Erases a competition, and gives its tournaments that had not ended."""
    if not competition:
        raise UserError("Name the competition to erase.")
    with folder.database.write() as session:
        erased = caller.competition(session, competition)
        disturbed = _delete_competition(session, erased)
    log.info("Competition %d: erased.", erased.id)
    return disturbed


def _delete_team(session: Session, competition: Competition, team: Team) -> list[int]:
    disturbed = []
    teams.mark_tournaments_changed(session, team)
    stand_in = f"{teams.ERASED_PREFIX} {team.id})"
    for entry in teams.entries_of(session, team):
        tournament = session.get_one(Tournament, entry.tournament_id)
        entry.name, entry.bundle = stand_in, ""
        fixed = entry.team_disqualified
        entry.disqualified |= team.disqualified if fixed is None else fixed
        if tournament.round_robin:  # A guess at the name could be tried against this hash.
            tournament.round_robin.fingerprint = ""
        reports = update(SeatReport).filter_by(tournament_id=tournament.id, entry=entry.number)
        session.execute(reports.values(log=None, notes=None))
        if tournament.state in UNENDED:
            lifecycle.withdraw_erased(session, tournament, entry)
            disturbed.append(tournament.id)
    teams.move_anchor(competition, team.name, stand_in)
    teams.move_anchor(competition, team.roster_name, "")
    bundles = select(Submission.bundle).where(Submission.team_id == team.id)
    session.add(Erasure(bundles=list(session.exec(bundles.distinct()))))
    session.execute(delete(Team).where(col(Team.id) == team.id))
    return disturbed


def _delete_competition(session: Session, competition: Competition) -> list[int]:
    played = select(Tournament.id).where(Tournament.competition_id == competition.id)
    unended = list(session.exec(played.where(IS_UNENDED)))
    bundles = select(Submission.bundle).join(Team).where(Team.competition_id == competition.id)
    session.add(Erasure(bundles=list(session.exec(bundles.distinct()))))
    session.execute(delete(Tournament).where(col(Tournament.competition_id) == competition.id))
    session.execute(delete(Competition).where(col(Competition.id) == competition.id))
    return unended
