"""Every change of a tournament's state.

    start ──▶ RUNNING ◀──▶ PAUSED
              │  ▲           │
       finish │  │ add_stage │ cancel (also while it runs)
              ▼  │           ▼
            FINISHED     CANCELLED, or FINISHED again if it had finished before

A ladder runs until its competition's settings end it, and is then FINISHED. A freeze ends it
too, and a held ladder carries it on. So what the public can read holds no later result.

A goal adds stages until the first places are settled, as `scheduling/settling.py` chooses them.
"""

import logging
from collections.abc import Sequence
from time import time

from sqlmodel import Session

from dos_proto.v1.results_pb2 import Goal
from dos_referee.errors import UserError
from dos_tournaments.errors import NotNow
from dos_tournaments.scheduling import late_entry, settling
from dos_tournaments.scheduling.plan import Entrant, Plan
from dos_tournaments.store import ladders, late_entries, sittings, stages, teams, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import (
    UNENDED,
    ArchivedOutcomes,
    Competition,
    Entry,
    State,
    Submission,
    Team,
    Tournament,
)

log = logging.getLogger(__name__)
_GOAL = ("settle_places", "settle_deals", "settle_looks", "settle_games")


def start(
    session: Session,
    plan: Plan,
    competition_id: int,
    final: bool,
    held: bool = False,
    block_ends: Sequence[int] = (),
) -> Tournament:
    """A competition plays one tournament at a time. The final takes the place of any other."""
    if unended := tournaments.unended(session, competition_id):
        if unended.final or not final:
            raise NotNow(
                f"Tournament {unended.id} is {unended.state}. Let it finish, or cancel it."
            )
        cancel(session, unended, "The final took its place.")
        log.info("Tournament %d: cancelled, as the final takes its place.", unended.id)
    tournament = tournaments.create(session, plan, competition_id, block_ends)
    tournament.final, tournament.held = final, held
    return tournament


def start_late_entry(
    session: Session, final: Tournament, entrant: Entrant, deals: int, held: bool
) -> Tournament:
    """`deals` for each bot of the field, or with 0, as in the final. It holds up no tournament."""
    if final.state != State.FINISHED:
        raise NotNow(f"The final, tournament {final.id}, is {final.state}. Let it finish first.")
    field = [each for each in late_entries.field_of(session, final) if each.name != entrant.name]
    shape, first_stage = stages.shape_of(session, final), stages.stages_of(session, final.id)[0]
    if len(field) < shape.seats - 1:
        raise NotNow(f"Too few of the final's bots are left to play {entrant.name}.")
    deals = deals or late_entry.deals_as_in(shape, first_stage.deals)
    schedule = late_entry.against_field(len(field), shape.seats, deals)
    late = late_entries.create(session, final, [entrant, *field], schedule)
    late.held = held or final.held
    share = schedule.deals * shape.seats / shape.games(first_stage.deals)
    late.expected_seconds = final.expected_seconds and share * final.expected_seconds
    return late


def release(tournament: Tournament) -> None:
    """It is no longer held, or no longer stands in for a ladder that was."""
    if tournament.frozen:
        tournament.reason = "This is how it stood when it was frozen. A later ladder carries it on."
    tournament.held = tournament.frozen = False
    tournaments.mark_changed(tournament)


def start_or_resume(session: Session, plan: Plan, goal: Goal) -> tuple[Tournament, bool]:
    """A tournament outside any competition, and whether it was begun before."""
    if begun := tournaments.unended_with_plan(session, plan):
        resume(begun)
        return begun, True
    tournament = tournaments.create(session, plan)
    if goal.places:
        set_goal(session, tournament, goal)
    return tournament, False


def start_challenge(
    session: Session, plan: Plan, competition_id: int, challenger: int
) -> Tournament:
    """`challenger` is an entry's number. A challenge holds up no tournament."""
    challenge = tournaments.create(session, plan, competition_id)
    challenge.challenger = challenger
    return challenge


def pause(tournament: Tournament, reason: str) -> None:
    _check_unended(tournament)
    _set_state(tournament, State.PAUSED, reason)


def resume(tournament: Tournament) -> None:
    _check_unended(tournament)
    _set_state(tournament, State.RUNNING)


def cancel(session: Session, tournament: Tournament, reason: str) -> None:
    """After its first stage, it loses only the stage in play, and is finished without it."""
    _check_unended(tournament)
    if tournament.ladder:
        end_ladder(session, tournament, reason)
        return
    if tournament.finished_at is None and len(stages.stages_of(session, tournament.id)) == 1:
        # If the clock was ahead then, a final that began too early must not pass for the real one.
        tournament.started_at = min(tournament.started_at, time())
        _set_state(tournament, State.CANCELLED, reason)
        return
    stages.drop_unfinished_stage(session, tournament)
    tournament.finished_at = tournament.finished_at or time()
    deals, before = stages.deals_in(session, tournament.id), tournament.before_reopening
    if before and before["deals"] == deals:  # No new game is kept, so no new look was taken.
        tournament.sqlmodel_update({field: before[field] for field in _GOAL})
    tournament.settle_deals = min(tournament.settle_deals, deals)
    _set_state(tournament, State.FINISHED)


def end_ladder(session: Session, ladder: Tournament, reason: str) -> None:
    """Its standings stay as they are now."""
    for batch in ladders.open_batches(session, ladder.id):
        ladders.abandon_batch(session, ladder, batch.number)
    ladder.finished_at = time()
    _set_state(ladder, State.FINISHED, reason)
    log.info("Ladder %d: ended. %s", ladder.id, reason)


def freeze_ladder(session: Session, ladder: Tournament) -> None:
    state, reason = State(ladder.state), ladder.reason
    end_ladder(session, ladder, "It is frozen until the final's results are out.")
    ladder.frozen = True
    successor = ladders.carry_on(session, ladder)
    successor.held = True
    _set_state(successor, state, reason)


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


def explain_rest(ladder: Tournament, reason: str) -> None:
    """Why a running ladder begins no batch, or nothing if it does."""
    if ladder.state == State.RUNNING:
        _set_state(ladder, State.RUNNING, reason)


def stop_running(database: Database, tournament_id: int, state: State, reason: str = "") -> None:
    """Play has come to its end, or to a fault. If the host has stopped it meanwhile, that holds."""
    with database.write() as session:
        tournament = session.get_one(Tournament, tournament_id)
        if tournament.state == State.RUNNING:
            _set_state(tournament, state, reason)
            if state is State.FINISHED:
                tournament.finished_at = time()


def close_time_budget(session: Session, tournament: Tournament) -> None:
    """Ends its first stage with the blocks that are complete, which may be all of them."""
    tournament.seconds_left = None
    if tournament.state in UNENDED and stages.cut_first_stage(session, tournament):
        if tournament.settle_places:  # Its budget and its looks follow from the first stage.
            settings = settings_of(session.get_one(Competition, tournament.competition_id))
            goal = Goal(places=tournament.settle_places)
            set_goal(session, tournament, goal, settings.settle_games)
        tournaments.mark_changed(tournament)
        deals = stages.deals_in(session, tournament.id)
        log.info("Tournament %d: its time ran out, so it has %d deals.", tournament.id, deals)


def add_stage(session: Session, tournament: Tournament, deals: int, goal: Goal) -> None:
    """Reopens a finished tournament. By default, all play as many deals as they all have."""
    _check_may_reopen(session, tournament)
    if deals and goal.places:
        raise UserError("Give either a number of deals, or places to settle.")
    dealt = stages.deals_in(session, tournament.id)
    earlier_goal = {field: getattr(tournament, field) for field in _GOAL}
    tournament.before_reopening = {"deals": dealt} | earlier_goal
    if goal.places:
        set_goal(session, tournament, goal)
    else:
        earlier = stages.stages_of(session, tournament.id)
        deals = deals or sum(stage.deals for stage in earlier if not stage.contenders)
        stages.add_stage(session, tournament, stages.next_round_robin(session, tournament, deals))
        if tournament.settle_places:  # One more look, and no more stages by themselves.
            tournament.settle_looks += 1
            tournament.settle_deals = stages.deals_in(session, tournament.id)
    _set_state(tournament, State.RUNNING)


def add_stage_or_resume(session: Session, tournament: Tournament, deals: int, goal: Goal) -> bool:
    """For a command that may have been interrupted. True if its stage had been added already."""
    if tournament.state not in UNENDED or tournament.ladder:
        add_stage(session, tournament, deals, goal)
        return False
    if not _is_in_play(session, tournament, deals, goal):
        cure = "the command that began it" if not tournament.competition_id else "its server"
        raise NotNow(
            f"Tournament {tournament.id} is {tournament.state}, not finished. "
            f"Finish it first, with {cure}."
        )
    resume(tournament)
    return True


def set_goal(session: Session, tournament: Tournament, goal: Goal, more_games: int = 0) -> None:
    so_far, shape = stages.extent_of(session, tournament.id), stages.shape_of(session, tournament)
    budget = settling.budget_for(shape, so_far, goal.max_deals, more_games)
    if budget.deals < so_far.deals:
        raise UserError(
            f"The budget is {budget.deals:,} deals in all, but there are {so_far.deals:,} already."
        )
    shape.among(shape.seats).check_size(budget.deals - so_far.deals, so_far.games)
    tournament.settle_places = min(goal.places, shape.entries - 1)  # The last place follows.
    tournament.settle_deals, tournament.settle_games = budget.deals, budget.games
    tournament.settle_looks = settling.looks_for(so_far, budget)


def add_stage_towards_goal(
    session: Session, tournament: Tournament, contenders: list[int] | None = None
) -> bool:
    """False if the budget is spent, or the tournament has ended. Without contenders, all play."""
    so_far, shape = stages.extent_of(session, tournament.id), stages.shape_of(session, tournament)
    if tournament.state not in UNENDED or so_far.deals >= tournament.settle_deals:
        return False
    budget = settling.Extent(tournament.settle_deals, tournament.settle_games)
    playing = shape.among(len(contenders)) if contenders else shape
    deals = settling.next_deals(playing, so_far, budget)
    if deals < so_far.deals:
        tournament.settle_deals = so_far.deals + deals
    tournaments.mark_changed(tournament)
    if deals and contenders:
        stages.add_stage(session, tournament, shape.stage_among(contenders, so_far.deals, deals))
    elif deals:
        stages.add_stage(session, tournament, shape.stage(so_far.deals, deals))
    return deals > 0


def set_disqualified(session: Session, team: Team, disqualified: bool) -> None:
    """Its unplayed sittings are dropped, or given back where that is still fair."""
    if team.disqualified == disqualified:
        return
    team.disqualified = disqualified
    teams.mark_tournaments_changed(session, team)
    for entry in teams.entries_of(session, team):
        tournament = session.get_one(Tournament, entry.tournament_id)
        if tournament.ladder:  # The batches that it misses are simply not scheduled.
            if disqualified and tournament.state in UNENDED:
                ladders.remove_entry(session, tournament, entry)
        elif tournament.challenger is not None:
            if disqualified and tournament.state in UNENDED:
                cancel(session, tournament, "One of its teams is no longer playing.")
        elif not disqualified:
            _readmit(session, tournament, entry)
        elif tournament.state in UNENDED:
            stages.skip_dropped_entries(session, tournament)


def _readmit(session: Session, tournament: Tournament, entry: Entry) -> None:
    """A stage's secret opens when none of its sittings is left, and then none may be played."""
    if entry.disqualified or tournament.expired:
        return
    skipped = stages.stages_skipped(session, tournament, entry.number)
    if skipped - sittings.unplayed_games(session, tournament.id).keys():
        entry.disqualified = True
        log.warning(
            "Tournament %d: %s stays out of it, because a stage ended without its games. "
            "To rate it, start a new tournament.",
            *(tournament.id, entry.name),
        )
    elif skipped:
        stages.unskip(session, tournament, entry.number)


def withdraw_erased(session: Session, tournament: Tournament, entry: Entry) -> None:
    """A tournament goes on without the entry. One that had finished before stays as it was then."""
    if tournament.ladder:  # Its games stay, as links between the other ratings.
        ladders.remove_entry(session, tournament, entry)
        explain_rest(tournament, "")  # The reason may have named the team.
        return
    if tournament.finished_at is None:
        entry.disqualified = True
    left = [each for each in tournaments.entries_of(session, tournament.id) if each.bundle]
    if tournament.finished_at is not None or len(left) < tournament.rules["seats"]:
        cancel(session, tournament, "A team was erased, and too few were left.")
        return
    stages.skip_dropped_entries(session, tournament)
    if tournament.reason:  # It may name the team.
        pause(
            tournament,
            "It was paused before a team was erased. The host can resume it.",
        )


def expire(session: Session, tournament: Tournament, kept: ArchivedOutcomes) -> None:
    """From now on it is rated from `kept`, and its games may be deleted."""
    for number in tournaments.disqualified_entries(session, tournament.id):
        if stages.stages_skipped(session, tournament, number):  # Later, nobody could tell.
            session.get_one(Entry, (tournament.id, number)).disqualified = True
    tournament.expired = True
    tournaments.mark_changed(tournament)
    session.add(kept)


def expire_batches(ladder: Tournament, last: int) -> None:
    """From now on the games of the batches up to this one are not read, and may be deleted."""
    ladder.last_expired_stage = last


def _set_state(tournament: Tournament, state: State, reason: str = "") -> None:
    tournament.state, tournament.reason = state, reason
    tournaments.mark_changed(tournament)


def _is_in_play(session: Session, tournament: Tournament, deals: int, goal: Goal) -> bool:
    """Whether `add_stage` with these arguments would have begun what is being played."""
    if tournament.finished_at is None:
        return False
    if goal.places:
        places = min(goal.places, len(tournaments.entries_of(session, tournament.id)) - 1)
        return places == tournament.settle_places and goal.max_deals in (0, tournament.settle_deals)
    return deals in (0, stages.stages_of(session, tournament.id)[-1].deals)


def _check_unended(tournament: Tournament) -> None:
    if tournament.state not in UNENDED:
        raise NotNow(f"Tournament {tournament.id} is {tournament.state}.")


def _check_may_reopen(session: Session, tournament: Tournament) -> None:
    if tournament.ladder:
        raise NotNow(f"Tournament {tournament.id} is a ladder, which adds its own batches.")
    if tournament.challenger is not None:
        raise NotNow(f"Number {tournament.id} is a challenge. For more games, start another.")
    if tournament.late_for:
        raise NotNow(
            f"Tournament {tournament.id} is a late entry. For more games, "
            "use `dos tournament judge` with --deals."
        )
    if tournament.state != State.FINISHED:
        raise NotNow(f"Tournament {tournament.id} is {tournament.state}, not finished.")
    tournaments.check_not_expired(session, tournament.id)
    entries = tournaments.entries_of(session, tournament.id)
    if any(not entry.bundle and not entry.disqualified for entry in entries):
        raise NotNow(f"A team of tournament {tournament.id} was erased. Start a new tournament.")
    if tournament.competition_id and tournaments.unended(session, tournament.competition_id):
        raise NotNow("Another tournament is under way. Let it finish, or cancel it.")
