"""Every change of a tournament's state. Its kind says what each change means for its games.

start ──▶ RUNNING ◀──▶ PAUSED
          │  ▲           │
   finish │  │ add_stage │ cancel (also while it runs)
          ▼  │           ▼
        FINISHED     CANCELLED, or FINISHED if it has results that stand
"""

import logging
from collections.abc import Sequence
from time import time

from sqlmodel import Session

from dos_proto.v1.results_pb2 import Goal
from dos_referee.text import folded
from dos_tournaments.errors import NotNow
from dos_tournaments.kinds import kind_of, round_robin
from dos_tournaments.kinds.base import Turn, cause_in_words
from dos_tournaments.scheduling.plan import Plan
from dos_tournaments.store import ladders, milestones, stages, teams, tournaments
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import (
    UNENDED,
    ArchivedOutcomes,
    Cause,
    Entry,
    Final,
    KindName,
    State,
    Submission,
    Team,
    Tournament,
)

log = logging.getLogger(__name__)


def start(
    session: Session,
    plan: Plan,
    competition_id: int,
    final: Final | None,
    held: bool = False,
    block_ends: Sequence[int] = (),
) -> Tournament:
    """Starts a competition's round robin. Any but a final or a milestone plays alone.

    Those cancel such a one. They play beside each other, so that no deadline waits for another.
    """
    milestone = folded(final.name) if final else ""
    for unended in tournaments.unended(session, competition_id, KindName.ROUND_ROBIN):
        if not final or (unended.final and unended.milestone == milestone):
            raise NotNow(
                f"Tournament {unended.id} is {unended.state}. Let it finish, or cancel it."
            )
        if not unended.final:
            cause = Cause.MILESTONE_BEGAN if milestone else Cause.FINAL_BEGAN
            cancel(session, unended, cause)
            log.info("Tournament %d: cancelled. %s", unended.id, cause_in_words(cause))
    tournament = round_robin.create(session, plan, competition_id, block_ends)
    tournament.final, tournament.milestone, tournament.held = final, milestone, held
    return tournament


def start_or_resume(session: Session, plan: Plan, goal: Goal) -> tuple[Tournament, bool]:
    """Gives a tournament outside any competition, and whether it was begun before."""
    if begun := round_robin.unended_with_plan(session, plan):
        resume(begun)
        return begun, True
    tournament = round_robin.create(session, plan)
    if goal.places:
        round_robin.RoundRobinKind(session, tournament).set_goal(goal)
    return tournament, False


def release(tournament: Tournament) -> None:
    """Shows a tournament that was held."""
    tournament.held, tournament.released_at = False, time()
    tournaments.mark_changed(tournament)


def pause(tournament: Tournament, cause: Cause) -> None:
    _check_unended(tournament)
    _set_state(tournament, State.PAUSED, cause)


def resume(tournament: Tournament) -> None:
    _check_unended(tournament)
    _set_state(tournament, State.RUNNING)


def cancel(session: Session, tournament: Tournament, cause: Cause) -> None:
    """Ends it now. Its kind says whether it has results that stand."""
    kind = kind_of(session, tournament)
    if not kind.may_be_discarded():
        _check_unended(tournament)
    if kind.stop() is State.CANCELLED:
        # If the clock was ahead then, a final that began too early must not pass for the real one.
        tournament.started_at = min(tournament.started_at, time())
        _set_state(tournament, State.CANCELLED, cause)
        return
    tournament.finished_at = tournament.finished_at or time()
    # Whole stages stand as if no more had been asked for. Batches end only for a cause.
    _set_state(tournament, State.FINISHED, cause if kind.turn is Turn.IN_BATCHES else Cause.NONE)


def stop_running(database: Database, tournament_id: int, state: State, fault: str = "") -> None:
    """Notes that play has come to its end, or to a fault, unless the host stopped it meanwhile."""
    with database.write() as session:
        tournament = session.get_one(Tournament, tournament_id)
        if tournament.state == State.RUNNING:
            _set_state(tournament, state, Cause.OTHER if fault else Cause.NONE, fault)
            if state is State.FINISHED:
                tournament.finished_at = time()


def add_stage(session: Session, tournament: Tournament, deals: int, goal: Goal) -> None:
    """Reopens a finished tournament, for more deals or to settle its first places."""
    kind_of(session, tournament).reopen(deals, goal)
    _set_state(tournament, State.RUNNING)


def add_stage_or_resume(database: Database, tournament_id: int, deals: int, goal: Goal) -> bool:
    """Adds a stage for a command that may have been interrupted. True if it was there already."""
    with database.write() as session:
        tournament = session.get_one(Tournament, tournament_id)
        kind = kind_of(session, tournament)
        if kind.is_reopened_for(deals, goal):
            resume(tournament)
            return True
        if tournament.state in UNENDED and kind.turn is not Turn.IN_BATCHES:
            cure = "its server" if tournament.competition_id else "the command that began it"
            raise NotNow(
                f"Tournament {tournament.id} is {tournament.state}, not finished. "
                f"Finish it first, with {cure}."
            )
        add_stage(session, tournament, deals, goal)
        return False


def explain_rest(ladder: Tournament, cause: Cause, fault: str = "") -> None:
    """Notes why a running ladder begins no batch, or with no cause, that it does."""
    if ladder.state == State.RUNNING:
        _set_state(ladder, State.RUNNING, cause, fault)


def rest_entry(session: Session, ladder: Tournament, number: int, reason: str) -> None:
    """Takes a version that has stopped working off the ladder, with its batches in play."""
    entry = session.get_one(Entry, (ladder.id, number))
    if entry.submission_id is None or not entry.current:
        return
    session.get_one(Submission, entry.submission_id).rested_for = reason
    ladders.remove_entry(session, ladder, entry)
    tournaments.mark_changed(ladder)
    log.warning(
        "Ladder %d: version %d of %s forfeits game after game, and has been taken off.",
        *(ladder.id, entry.version, entry.name),
    )


def set_disqualified(session: Session, team: Team, disqualified: bool) -> None:
    """Drops a team from what it is playing, or brings it back where that is still fair.

    Finished milestones stay as they are.
    """
    if team.disqualified == disqualified:
        return
    team.disqualified = disqualified
    teams.mark_tournaments_changed(session, team)
    for entry in teams.entries_of(session, team):
        tournament = session.get_one(Tournament, entry.tournament_id)
        if entry.team_disqualified is None and tournaments.is_sealed(tournament):
            entry.team_disqualified = not disqualified
        elif entry.team_disqualified is None:
            if tournament.milestone and tournament.final and tournament.state in UNENDED:
                milestones.part_of(session, team, tournament.milestone).disqualified = disqualified
            _drop_or_readmit(session, tournament, entry, disqualified)


def set_disqualified_in(session: Session, team: Team, milestone: str, disqualified: bool) -> None:
    """Drops a team from one milestone and its late entries, or brings it back."""
    milestones.part_of(session, team, milestone).disqualified = disqualified
    teams.mark_tournaments_changed(session, team)
    for entry in teams.entries_of(session, team):
        tournament = session.get_one(Tournament, entry.tournament_id)
        if tournament.milestone == folded(milestone):
            entry.team_disqualified = disqualified
            _drop_or_readmit(session, tournament, entry, disqualified)


def _drop_or_readmit(session: Session, tournament: Tournament, entry: Entry, drop: bool) -> None:
    if drop and tournament.state in UNENDED:
        _drop(session, tournament, entry)
    elif not drop and not kind_of(session, tournament).readmit(entry):
        log.warning(
            "Tournament %d: %s stays out of it, because a stage ended without its games. "
            "To rate it, start a new tournament.",
            *(tournament.id, entry.name),
        )


def withdraw_erased(session: Session, tournament: Tournament, entry: Entry) -> None:
    """Goes on without an erased entry, if it can. The words of a fault may name it, and go too."""
    _drop(session, tournament, entry)
    if tournament.state == State.PAUSED and tournament.detail:
        pause(tournament, Cause.PAUSED_BEFORE_ERASURE)
    explain_rest(tournament, Cause.NONE)


def expire(session: Session, tournament: Tournament, kept: ArchivedOutcomes) -> None:
    """Marks it as expired. From now on it is rated from `kept`, and its games may be deleted."""
    for number in tournaments.disqualified_entries(session, tournament.id):
        if stages.stages_skipped(session, tournament, number):  # Later, nobody could tell.
            session.get_one(Entry, (tournament.id, number)).disqualified = True
    tournament.expired = True
    tournaments.mark_changed(tournament)
    session.add(kept)


def _drop(session: Session, tournament: Tournament, entry: Entry) -> None:
    if cause := kind_of(session, tournament).drop(entry):
        cancel(session, tournament, cause)


def _set_state(
    tournament: Tournament, state: State, cause: Cause = Cause.NONE, detail: str = ""
) -> None:
    tournament.state, tournament.cause, tournament.detail = state, cause, detail
    tournaments.mark_changed(tournament)


def _check_unended(tournament: Tournament) -> None:
    if tournament.state not in UNENDED:
        raise NotNow(f"Tournament {tournament.id} is {tournament.state}.")
