"""Having one team play the field of a final afterwards: after an extension, or a dispute."""

import time

from sqlmodel import Session, col, select

from dos_tournaments.errors import NotNow
from dos_tournaments.play import lifecycle
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.store import late_entries, submissions, teams, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.late_entries import LastPlayed
from dos_tournaments.store.models import UNENDED, Competition, State, Submission, Team, Tournament


def start(
    session: Session, competition: Competition, final: Tournament, team: Team, deals: int = 0
) -> Tournament:
    """With the entry that the team has now."""
    if team.disqualified:
        raise NotNow(f"{team.name} has been disqualified.")
    if submissions.on_trial(session, competition, Team.id == team.id):
        raise NotNow(f"A version of {team.name} is still on trial. Try again in a moment.")
    if (entry := submissions.entry_of(session, team.id)) is None:
        raise NotNow(f"{team.name} has no version that has passed its trial.")
    if _is_playing(late_entries.last_played(session, final), team):
        raise NotNow(f"{team.name} is being judged already. Let that finish, or cancel it.")
    entrant, held = Entrant(team.name, entry.bundle, entry.id), settings_of(competition).hold_final
    return lifecycle.start_late_entry(session, final, entrant, deals, held)


def due(session: Session, competition: Competition, now: float) -> list[tuple[Tournament, Team]]:
    """The teams whose extension has ended with a new entry, each with the final to play."""
    final = tournaments.latest_final(session, competition.id)
    deadline = settings_of(competition).deadline.seconds
    if final is None or final.state != State.FINISHED or final.started_at <= deadline:
        return []
    played = late_entries.last_played(session, final)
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


def awaited(session: Session, competition: Competition, final: Tournament) -> list[Team]:
    """The teams that may yet get a new result in this final."""
    played, now = late_entries.last_played(session, final), time.time()
    to_come = {
        team.id
        for team, ends in extensions(session, competition)
        if now <= ends
        or _has_new_entry(session, played, team, ends)
        or submissions.on_trial(session, competition, Team.id == team.id)
    }
    everyone = teams.all_in(session, competition)
    return [team for team in everyone if team.id in to_come or _is_playing(played, team)]


def _is_playing(played: LastPlayed, team: Team) -> bool:
    last, _ = played.get(team.id, (None, 0))
    return bool(last and last.late_for and last.state in UNENDED)


def _has_new_entry(session: Session, played: LastPlayed, team: Team, until: float) -> bool:
    """Whether the team has chosen another entry within its extension.

    Neither the host's later changes count, nor a fall back to an earlier version under new rules.
    """
    entry = submissions.entry_of(session, team.id)
    _, submission = played.get(team.id, (None, 0))
    last_choice = session.get_one(Submission, submission).choice if submission else 0
    return entry is not None and entry.choice > last_choice and entry.chosen_at <= until
