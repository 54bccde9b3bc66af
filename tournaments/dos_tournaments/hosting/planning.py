"""Which tournament a competition would play now, and how long it would take."""

import time
from dataclasses import dataclass
from statistics import fmean

from sqlmodel import Session

from dos_proto.v1.competition_pb2 import Milestone, Settings
from dos_proto.v1.results_pb2 import Goal
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.text import folded
from dos_sdk.sources import HOUSE_BOTS
from dos_tournaments.errors import NotNow
from dos_tournaments.hosting import estimating, freeze, milestones
from dos_tournaments.kinds.round_robin import RoundRobinKind
from dos_tournaments.play import lifecycle
from dos_tournaments.scheduling.budget import (
    DEFAULT_BUDGET_SECONDS,
    Pace,
    Size,
    block_ends,
    within_games,
    within_time,
)
from dos_tournaments.scheduling.plan import Entrant, Plan
from dos_tournaments.scheduling.round_robin import MAX_GAMES
from dos_tournaments.store import submissions
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition, Final, Submission, Team, Tournament


@dataclass(frozen=True)
class Proposal:
    plan: Plan
    games: int
    seconds: float
    budget_seconds: int | None
    block_ends: list[int]
    milestone: Milestone | None = None


def propose(
    session: Session,
    competition: Competition,
    workers: int,
    deals: int = 0,
    seed: str = "",
    milestone: Milestone | None = None,
) -> Proposal:
    settings = settings_of(competition)
    rules = read_rules(settings.rules)
    if milestone:
        entries = submissions.entries_at(session, competition, milestone.deadline.seconds)
    else:
        entries = submissions.current_entries(session, competition)
    if submissions.on_trial(session, competition, Team.house):
        raise NotNow("The house bots are still on trial. Try again in a moment.")
    if submissions.on_trial(session, competition, Submission.passed_before):
        raise NotNow(
            "Entries are being tried under the new settings. Try again when they have been."
        )
    playing = {team.name for team, _ in entries}
    if missing := set(settings.house_bots) - playing - set(HOUSE_BOTS):
        # Grades may depend on it, and it cannot be added afterwards.
        raise NotNow(
            f"Your bot {min(missing)} cannot play. Mend it, or take it out of `house_bots`."
        )
    if len(entries) < rules.seats:
        raise NotNow(f"A table of {rules.seats} seats needs as many entries, not {len(entries)}.")

    pace = Pace(
        fmean(entry.game_seconds for _, entry in entries),
        fmean(entry.startup_seconds for _, entry in entries),
    )
    size = size_for(settings, len(entries), pace, workers, deals)
    entrants = tuple(entrant_of(team, entry) for team, entry in entries)
    limits, packages = read_limits(settings.limits), tuple(settings.packages)
    plan = Plan(
        entrants,
        rules,
        limits,
        size.deals,
        seed or None,
        packages=packages,
        max_games=size.max_games,
    )
    budget, ends = None if deals else budget_of(settings), []
    if budget:
        slowest = estimating.paces(rules, limits, None)["whole_clock"]
        ends = block_ends(size, budget, pace, slowest, workers)
    return Proposal(plan, size.games, size.seconds(pace, workers), budget, ends, milestone)


def entrant_of(team: Team, version: Submission) -> Entrant:
    return Entrant(team.name, version.bundle, version.id, division=team.division)


def budget_of(settings: Settings) -> int | None:
    """A tournament's seconds. None if the host has asked for deals, however long they take."""
    return None if settings.deals else settings.time_budget.seconds or DEFAULT_BUDGET_SECONDS


def size_for(settings: Settings, entries: int, pace: Pace, workers: int, deals: int = 0) -> Size:
    """A tournament's size. The settings' deals give way to `max_games`, but `deals` do not."""
    seats, max_games = read_rules(settings.rules).seats, settings.max_games
    if deals:
        return Size.of(entries, seats, deals, max_games)
    if (budget := budget_of(settings)) is None:
        return within_games(entries, seats, max_games, settings.deals)
    if not settings.HasField("time_budget"):
        usual = within_games(entries, seats, max_games or MAX_GAMES)
        if usual.seconds(pace, workers) <= budget:
            return usual
        max_games = usual.games
    return within_time(entries, seats, max_games, budget, pace, workers)


def start(
    session: Session, competition: Competition, proposal: Proposal, final: bool
) -> Tournament:
    """Starts a round robin: the proposal's milestone, the `final`, or one for no grades."""
    settings, row, milestone = settings_of(competition), None, proposal.milestone
    freeze.follow(session, competition, time.time())
    held = competition.frozen_at is not None
    if milestone:
        names = [folded(entrant.name) for entrant in proposal.plan.in_order]
        anchor = names.index(folded(settings.anchor)) if folded(settings.anchor) in names else None
        row = Final(deadline=milestone.deadline.seconds, name=milestone.name, anchor=anchor)
        held |= settings.hold_final
        milestones.note_who_is_in(session, competition, milestone)
    elif final:
        last_choice = submissions.last_choice(session)
        row = Final(deadline=settings.deadline.seconds, last_choice=last_choice)
        held = settings.hold_final
    tournament = lifecycle.start(
        session, proposal.plan, competition.id, row, held, proposal.block_ends
    )
    tournament.expected_seconds = proposal.seconds
    tournament.round_robin.seconds_left = proposal.budget_seconds
    if final and settings.settle:
        goal = Goal(places=settings.settle)
        RoundRobinKind(session, tournament).set_goal(goal, settings.settle_games)
    return tournament


def entries_are_final(session: Session, competition: Competition, now: float) -> bool:
    """Whether the deadline has passed and no trial is left. Extensions hold up nobody."""
    deadline = settings_of(competition).deadline.seconds
    return 0 < deadline < now and not submissions.on_trial(session, competition)
