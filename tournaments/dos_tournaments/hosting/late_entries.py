"""Having one team play a final's or a milestone's field afterwards, as after an extension."""

import time
from math import inf

from sqlmodel import Session, col, select

from dos_referee.limits import Limits
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.rules.settings import Rules
from dos_tournaments.errors import NotNow
from dos_tournaments.hosting.planning import entrant_of
from dos_tournaments.kinds import late_entry
from dos_tournaments.scheduling.late_entry import LATE_BOT
from dos_tournaments.store import milestones, submissions, teams, tournaments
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
    session: Session,
    competition: Competition,
    final: Tournament,
    team: Team,
    deals: int = 0,
    version: Submission | None = None,
) -> Tournament:
    """Has a version play the final's field. By default it is the team's entry for that."""
    if team.disqualified:
        raise NotNow(f"{team.name} has been disqualified.")
    if _is_on_trial(session, competition, final, team):
        raise NotNow(f"A version of {team.name} is still on trial. Try again in a moment.")
    if (version := version or _entry_for(session, final, team)) is None:
        when = " in time" if final.milestone else ""
        raise NotNow(f"{team.name} has no version that has passed its trial{when}.")
    if _is_playing(_last_played(session, final), team):
        raise NotNow(f"{team.name} is being judged already. Let that finish, or cancel it.")
    held = settings_of(competition).hold_final
    if final.milestone:
        if milestones.part_of(session, team, final.milestone).disqualified:
            raise NotNow(
                f"{team.name} is disqualified from this milestone. First undo that, with "
                "`dos team disqualify --undo --tournament`."
            )
        held |= competition.frozen_at is not None
    return late_entry.create(session, final, entrant_of(team, version), deals, held)


def _entry_for(session: Session, final: Tournament, team: Team) -> Submission | None:
    """The team's entry. For a milestone, it is the one that it had at its own deadline."""
    if not final.milestone:
        return submissions.entry_of(session, team.id)
    chosen = _entry_at(session, final, team, _cut_off(session, final, team))
    return chosen[0] if chosen else None


def has_old_rules(session: Session, final: Tournament) -> bool:
    """Whether today's trials say nothing of a milestone, since it has other rules or limits."""
    now = settings_of(session.get_one(Competition, final.competition_id))
    then = Rules.of(**final.rules), Limits(**final.limits), final.packages
    is_same = then == (read_rules(now.rules), read_limits(now.limits), now.packages[:])
    return bool(final.milestone) and not is_same


def due(session: Session, competition: Competition, now: float) -> list[tuple[Tournament, Team]]:
    """The teams whose extension has ended with a new entry, each with the final to play."""
    settings, pairs = settings_of(competition), []
    deadlines = {"": settings.deadline} | {each.name: each.deadline for each in settings.milestones}
    for milestone, deadline in deadlines.items():
        ended = [each for each in extensions(session, competition, milestone) if now > each[1]]
        final = tournaments.latest_final(session, competition.id, milestone) if ended else None
        if final is None or final.state != State.FINISHED or final.started_at <= deadline.seconds:
            continue
        played = _last_played(session, final)
        pairs += [
            (final, team)
            for team, ends in ended
            if not _is_playing(played, team)
            and _has_new_entry(session, final, played, team, ends)
            and not _is_on_trial(session, competition, final, team)
        ]
    return pairs


def extensions(
    session: Session, competition: Competition, milestone: str = ""
) -> list[tuple[Team, float]]:
    """The teams that may submit after a deadline, each with the end of its extension."""
    if milestone:
        return milestones.extensions(session, competition, milestone)
    settings = settings_of(competition)
    if not settings.deadline.seconds:
        return []
    late = col(Team.extension) > settings.deadline.seconds
    query = select(Team).where(Team.competition_id == competition.id, late, ~col(Team.disqualified))
    return [(team, team.extension or 0) for team in session.exec(query.order_by(col(Team.id)))]


def awaited(session: Session, competition: Competition, final_id: int) -> list[Team]:
    """The teams that may yet get a new result in this final or milestone."""
    final = session.get_one(Tournament, final_id)
    played, now = _last_played(session, final), time.time()
    to_come = {
        team.id
        for team, ends in extensions(session, competition, final.milestone)
        if now <= ends
        or _has_new_entry(session, final, played, team, ends)
        or _is_on_trial(session, competition, final, team)
    }
    everyone = teams.all_in(session, competition)
    return [team for team in everyone if team.id in to_come or _is_playing(played, team)]


def _entry_at(
    session: Session, final: Tournament, team: Team, moment: float
) -> tuple[Submission, float] | None:
    return submissions.entry_at(session, team.id, moment, has_old_rules(session, final))


def _cut_off(session: Session, final: Tournament, team: Team) -> float:
    """The time after which the team's uploads are for something later. A final has none."""
    if not (final.milestone and final.final):
        return inf
    return milestones.deadline_of(session, team, final.milestone, final.final.deadline or 0)


def _is_on_trial(session: Session, competition: Competition, final: Tournament, team: Team) -> bool:
    in_time = Submission.uploaded_at <= _cut_off(session, final, team)
    return submissions.on_trial(session, competition, Team.id == team.id, in_time)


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


def _has_new_entry(
    session: Session, final: Tournament, played: LastPlayed, team: Team, until: float
) -> bool:
    """Whether the team has chosen another entry within its extension.

    Neither the host's later changes count, nor a fall back to an earlier version under new rules.
    """
    last, submission = played.get(team.id, (None, 0))
    if final.milestone and final.final:  # The team goes on submitting, so its entry says nothing.
        entry, chosen_at = _entry_at(session, final, team, until) or (None, 0)
        if entry is None or entry.id == submission or chosen_at <= (final.final.deadline or 0):
            return False
        if not (last and last.late_entry) or chosen_at > last.started_at:
            return True
        # The host has judged the team since. That stands, unless this is newer and has not played.
        has_played = select(Entry).join(Tournament).join(LateEntry)
        has_played = has_played.where(
            LateEntry.final_id == final.id, Entry.submission_id == entry.id
        )
        return entry.id > submission and not session.exec(has_played).first()
    entry = submissions.entry_of(session, team.id)
    last_choice = session.get_one(Submission, submission).choice if submission else 0
    return entry is not None and entry.choice > last_choice and entry.chosen_at <= until
