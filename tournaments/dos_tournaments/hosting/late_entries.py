"""Having one team play the field of a final afterwards: after an extension, or a dispute."""

import time

from sqlmodel import Session, col, select

from dos_tournaments.errors import NotNow
from dos_tournaments.kinds import late_entry
from dos_tournaments.scheduling.late_entry import LATE_BOT
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.store import submissions, teams, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import (
    UNENDED,
    Competition,
    Entry,
    LateEntry,
    State,
    Submission,
    Team,
    Tournament,
)

LastPlayed = dict[int, tuple[Tournament, int]]  # By the team's id, with the submission's id.


def start(
    session: Session, competition: Competition, final: Tournament, team: Team, deals: int = 0
) -> Tournament:
    """Has the team's present entry play the final's field."""
    if team.disqualified:
        raise NotNow(f"{team.name} has been disqualified.")
    if submissions.on_trial(session, competition, Team.id == team.id):
        raise NotNow(f"A version of {team.name} is still on trial. Try again in a moment.")
    if (entry := submissions.entry_of(session, team.id)) is None:
        raise NotNow(f"{team.name} has no version that has passed its trial.")
    if _is_playing(_last_played(session, final), team):
        raise NotNow(f"{team.name} is being judged already. Let that finish, or cancel it.")
    entrant, held = Entrant(team.name, entry.bundle, entry.id), settings_of(competition).hold_final
    return late_entry.create(session, final, entrant, deals, held)


def due(session: Session, competition: Competition, now: float) -> list[tuple[Tournament, Team]]:
    """The teams whose extension has ended with a new entry, each with the final to play."""
    final = tournaments.latest_final(session, competition.id)
    deadline = settings_of(competition).deadline.seconds
    if final is None or final.state != State.FINISHED or final.started_at <= deadline:
        return []
    played = _last_played(session, final)
    return [
        (final, team)
        for team, ends in extensions(session, competition)
        if now > ends
        and not _is_playing(played, team)
        and _has_new_entry(session, played, team, ends)
        and not submissions.on_trial(session, competition, Team.id == team.id)
    ]


def extensions(session: Session, competition: Competition) -> list[tuple[Team, float]]:
    """The teams that may submit after the deadline, each with the end of its extension."""
    settings = settings_of(competition)
    if not settings.deadline.seconds:
        return []
    late = col(Team.extension) > settings.deadline.seconds
    query = select(Team).where(Team.competition_id == competition.id, late, ~col(Team.disqualified))
    return [(team, team.extension or 0) for team in session.exec(query.order_by(col(Team.id)))]


def awaited(session: Session, competition: Competition, final_id: int) -> list[Team]:
    """The teams that may yet get a new result in this final."""
    final = session.get_one(Tournament, final_id)
    played, now = _last_played(session, final), time.time()
    to_come = {
        team.id
        for team, ends in extensions(session, competition)
        if now <= ends
        or _has_new_entry(session, played, team, ends)
        or submissions.on_trial(session, competition, Team.id == team.id)
    }
    everyone = teams.all_in(session, competition)
    return [team for team in everyone if team.id in to_come or _is_playing(played, team)]


def _last_played(session: Session, final: Tournament) -> LastPlayed:
    """Where each team last began to play this field, even if that was cancelled."""
    as_late_bot = (col(LateEntry.final_id) == final.id) & (col(Entry.number) == LATE_BOT)
    query = select(Submission.team_id, Tournament, Submission.id).select_from(Entry)
    query = query.join(Submission).join(Tournament).outerjoin(LateEntry)
    query = query.where(as_late_bot | (Tournament.id == final.id))
    rows = session.exec(query.order_by(col(Tournament.id)))
    return {team: (tournament, submission) for team, tournament, submission in rows}


def _is_playing(played: LastPlayed, team: Team) -> bool:
    last, _ = played.get(team.id, (None, 0))
    return bool(last and last.late_entry and last.state in UNENDED)


def _has_new_entry(session: Session, played: LastPlayed, team: Team, until: float) -> bool:
    """Whether the team has chosen another entry within its extension.

    Neither the host's later changes count, nor a fall back to an earlier version under new rules.
    """
    entry = submissions.entry_of(session, team.id)
    _, submission = played.get(team.id, (None, 0))
    last_choice = session.get_one(Submission, submission).choice if submission else 0
    return entry is not None and entry.choice > last_choice and entry.chosen_at <= until
