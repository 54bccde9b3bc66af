"""A round robin: all entries play the same deals, in a practice run, a milestone or a final.

A goal adds stages until the first places are settled, as `scheduling/settling.py` chooses them.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from sqlmodel import Session, col, func, select

from dos_proto.v1 import results_pb2
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.errors import UserError
from dos_tournaments.errors import NotNow
from dos_tournaments.kinds.base import Kind
from dos_tournaments.ratings import error_rate_for
from dos_tournaments.ratings.divisions import among_teams, count_teams
from dos_tournaments.scheduling import settling
from dos_tournaments.scheduling.plan import Plan
from dos_tournaments.scheduling.round_robin import Shape
from dos_tournaments.scheduling.schedule import Schedule
from dos_tournaments.store import stages, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import (
    UNENDED,
    Goal,
    KindName,
    LateEntry,
    RoundRobin,
    Sitting,
    State,
    Tournament,
)


def create(
    session: Session, plan: Plan, competition_id: int | None = None, block_ends: Sequence[int] = ()
) -> Tournament:
    terms = plan.rules, plan.limits, plan.packages, plan.in_order
    tournament = tournaments.create(session, KindName.ROUND_ROBIN, competition_id, *terms)
    tournament.round_robin = RoundRobin(
        lineups=plan.shape.lineups, seed=plan.seed, fingerprint=plan.fingerprint
    )
    stages.add_stage(session, tournament, plan.shape.stage(0, plan.deals, block_ends), plan.seed)
    return tournament


def unended_with_plan(session: Session, plan: Plan) -> Tournament | None:
    """The practice run that this plan began, if it is still to be finished."""
    query = select(Tournament).join(RoundRobin).where(RoundRobin.fingerprint == plan.fingerprint)
    is_practice = col(Tournament.competition_id).is_(None)
    return session.exec(query.where(is_practice, tournaments.IS_UNENDED)).first()


class RoundRobinKind(Kind):
    def describe(self) -> results_pb2.Tournament:
        message = super().describe()
        if final := self.tournament.final:
            message.final, message.milestone = not final.name, final.name
        if self.tournament.goal:
            message.goal.CopyFrom(self._goal_message())
        return message

    def may_go_on(self) -> bool:
        tournament, goal = self.tournament, self.tournament.goal
        if goal is None or tournament.state not in UNENDED:
            return False
        return stages.deals_in(self.session, tournament.id) < goal.max_deals

    def add_next_stage(self, standings: Standings) -> bool:
        places, standings = self._goal_message().places, among_teams(standings)
        if standings.settled_places >= min(places, count_teams(standings.standings)):
            return False
        return self.add_stage_towards_goal(settling.contenders(standings, places, self.shape.seats))

    def add_stage_towards_goal(self, contenders: list[int] | None = None) -> bool:
        """Adds deals for the contenders, or for all. False if the goal's budget is spent."""
        tournament, goal, shape = self.tournament, self.tournament.goal, self.shape
        if not (goal and self.may_go_on()):
            return False
        so_far = stages.extent_of(self.session, tournament.id)
        playing = shape.among(len(contenders)) if contenders else shape
        deals = settling.next_deals(
            playing, so_far, settling.Extent(goal.max_deals, goal.max_games)
        )
        if deals < so_far.deals:
            goal.max_deals = so_far.deals + deals
        tournaments.mark_changed(tournament)
        if deals and contenders:
            self._add_stage(shape.stage_among(contenders, so_far.deals, deals))
        elif deals:
            self._add_stage(shape.stage(so_far.deals, deals))
        return deals > 0

    def stop(self) -> State:
        """Gives up the stage in play. If that is not its first, it is finished without it."""
        session, tournament, row = self.session, self.tournament, self.tournament.round_robin
        if tournament.finished_at is None and len(stages.stages_of(session, tournament.id)) == 1:
            return State.CANCELLED
        stages.drop_unfinished_stage(session, tournament)
        deals = stages.deals_in(session, tournament.id)
        if row.earlier_deals == deals:  # No new game is kept, so no new look was taken.
            self._store_goal(row.earlier_goal)
        if tournament.goal:
            tournament.goal.max_deals = min(tournament.goal.max_deals, deals)
        return State.FINISHED

    def reopen(self, deals: int, goal: results_pb2.Goal) -> None:
        """Adds deals or a goal. By default, all play as many deals as they all have."""
        session, tournament, row = self.session, self.tournament, self.tournament.round_robin
        self._check_may_reopen()
        if deals and goal.places:
            raise UserError("Give either a number of deals, or places to settle.")
        so_far, earlier = stages.extent_of(session, tournament.id), tournament.goal
        row.earlier_deals = so_far.deals
        row.earlier_goal = earlier.model_dump(exclude={"tournament_id"}) if earlier else None
        if goal.places:
            self.set_goal(goal)
            return
        every_stage = stages.stages_of(session, tournament.id)
        deals = deals or sum(stage.deals for stage in every_stage if not stage.contenders)
        self.shape.check_size(deals, so_far.games)
        self._add_stage(self.shape.stage(so_far.deals, deals))
        if earlier:  # One more look, and no more stages by themselves.
            earlier.looks, earlier.max_deals = earlier.looks + 1, so_far.deals + deals

    def is_reopened_for(self, deals: int, goal: results_pb2.Goal) -> bool:
        if self.tournament.state not in UNENDED or self.tournament.finished_at is None:
            return False
        if goal.places:
            present, places = self._goal_message(), min(goal.places, self.shape.entries - 1)
            return places == present.places and goal.max_deals in (0, present.max_deals)
        return deals in (0, stages.stages_of(self.session, self.tournament.id)[-1].deals)

    @property
    def error_rate(self) -> float:
        return error_rate_for(self._goal_message())

    @property
    def usual_anchor(self) -> str:
        if self.tournament.milestone and (final := self.tournament.final):
            return "" if final.anchor is None else self.entries[final.anchor].name
        return super().usual_anchor

    def late_entries(self, *conditions: Any) -> Sequence[Tournament]:
        query = select(Tournament).join(LateEntry).where(LateEntry.final_id == self.tournament.id)
        query = query.where(Tournament.state == State.FINISHED, *conditions)
        return self.session.exec(query.order_by(col(Tournament.id))).all()

    @property
    def lineups(self) -> int:
        return self.tournament.round_robin.lineups

    @cached_property
    def shape(self) -> Shape:
        entries = stages.entry_count(self.session, self.tournament.id)
        return Shape(entries, self.tournament.rules["seats"], self.lineups)

    def set_goal(self, goal: results_pb2.Goal, more_games: int = 0) -> None:
        so_far, shape = stages.extent_of(self.session, self.tournament.id), self.shape
        budget = settling.budget_for(shape, so_far, goal.max_deals, more_games)
        if budget.deals < so_far.deals:
            raise UserError(
                f"The budget is {budget.deals:,} deals in all, but there are {so_far.deals:,} "
                "already."
            )
        shape.among(shape.seats).check_size(budget.deals - so_far.deals, so_far.games)
        places = min(goal.places, shape.entries - 1)  # The last place follows.
        limits = {"max_deals": budget.deals, "max_games": budget.games}
        self._store_goal({"places": places, "looks": settling.looks_for(so_far, budget)} | limits)

    def close_time_budget(self) -> bool:
        """Ends its first stage with the blocks that are complete. True if that cut it short."""
        tournament = self.tournament
        tournament.round_robin.seconds_left = None
        if tournament.state not in UNENDED or not stages.cut_first_stage(self.session, tournament):
            return False
        if tournament.goal and self.competition:  # Its budget and looks follow the first stage.
            goal = results_pb2.Goal(places=tournament.goal.places)
            self.set_goal(goal, settings_of(self.competition).settle_games)
        tournaments.mark_changed(tournament)
        return True

    def _games_opened_before(self) -> int:
        """How many games were shown before the host added a stage. They stay open."""
        deals = self.tournament.round_robin.earlier_deals
        earlier = Sitting.tournament_id == self.tournament.id, Sitting.first_deal <= deals
        games = select(func.sum(Sitting.deals)).where(*earlier)
        return int(self.session.exec(games).one()) if deals else 0

    def _goal_message(self) -> results_pb2.Goal:
        if goal := self.tournament.goal:
            return results_pb2.Goal(places=goal.places, max_deals=goal.max_deals, looks=goal.looks)
        return results_pb2.Goal()

    def _store_goal(self, values: dict[str, int] | None) -> None:
        if values and self.tournament.goal:
            self.tournament.goal.sqlmodel_update(values)
        else:
            self.tournament.goal = Goal(**values) if values else None

    def _add_stage(self, schedule: Schedule) -> None:
        stages.add_stage(self.session, self.tournament, schedule, self.tournament.round_robin.seed)

    def _check_may_reopen(self) -> None:
        session, tournament = self.session, self.tournament
        if tournament.state != State.FINISHED:
            raise NotNow(f"Tournament {tournament.id} is {tournament.state}, not finished.")
        if tournaments.is_sealed(tournament):
            raise NotNow(
                f"Tournament {tournament.id} is a milestone, whose grades stand. For more games of "
                "one team, use `dos tournament judge` with --deals."
            )
        tournaments.check_not_expired(session, tournament.id)
        entries = tournaments.entries_of(session, tournament.id)
        if any(not entry.bundle and not entry.disqualified for entry in entries):
            raise NotNow(
                f"A team of tournament {tournament.id} was erased. Start a new tournament."
            )
        key = tournament.competition_id
        if key and tournaments.unended(session, key, KindName.ROUND_ROBIN):
            raise NotNow("Another tournament is under way. Let it finish, or cancel it.")
