"""The questions that every kind of tournament answers.

The answers here are those for a fixed field that plays a stored schedule. A kind overrides only
what differs. It never sets a tournament's state: `play/lifecycle.py` asks it, and does that.
"""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from sqlmodel import Session, select

from dos_proto.v1 import results_pb2
from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_referee.protocol.messages import rules_message
from dos_referee.rules.deal import commitment
from dos_referee.rules.settings import Rules
from dos_referee.text import folded
from dos_tournaments.errors import Expired, NotNow
from dos_tournaments.ratings import ERROR_RATE
from dos_tournaments.ratings.divisions import Label, Labels
from dos_tournaments.ratings.outcomes import Floats, Ints, Outcomes
from dos_tournaments.store import games, sittings, stages, tournaments
from dos_tournaments.store.columns import meetings, sitting_columns
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.games import OpenNumbers
from dos_tournaments.store.models import (
    UNENDED,
    ArchivedOutcomes,
    Cause,
    Competition,
    Entry,
    State,
    Tournament,
)
from dos_tournaments.store.shown_batches import ShownBatches
from dos_tournaments.store.tournaments import EntryInfo

_CAUSES = {
    Cause.HOST_PAUSED: "The host paused it.",
    Cause.HOST_CANCELLED: "The host cancelled it.",
    Cause.FINAL_BEGAN: "The final took its place.",
    Cause.MILESTONE_BEGAN: "A milestone took its place.",
    Cause.CLOSED: "The competition is closed.",
    Cause.TEAM_LEFT: "One of its teams is no longer playing.",
    Cause.TOO_FEW_LEFT: "A team was erased, and too few were left.",
    Cause.PAUSED_BEFORE_ERASURE: "It was paused before a team was erased. The host can resume it.",
    Cause.CHALLENGES_OFF: "The host has turned challenges off.",
    Cause.UNPLAYABLE: "The server could not play it. The host's log says why.",
    Cause.LADDER_OFF: "The host turned it off.",
    Cause.RULES_CHANGED: "The rules or limits changed, so a new ladder began.",
    Cause.TOO_FEW_ENTRIES: "It waits for more entries.",
    Cause.PRECISE: "It rests, as more games would not make any rating more precise than was asked.",
    Cause.DEADLINE: "The deadline has stopped it.",
    Cause.TOURNAMENT_FIRST: "It waits while a tournament is played.",
}


def cause_in_words(cause: Cause, detail: str = "") -> str:
    return _CAUSES.get(cause, detail)


class Turn(Enum):
    """When a server plays a tournament."""

    AT_ONCE = auto()  # On all the workers.
    IN_BATCHES = auto()  # While nothing is played at once.
    IN_SPARE_TIME = auto()  # On one worker, after the batches.


class Ratings(NamedTuple):
    standings: Standings
    line: Callable[[int], Standing | None] | None = None  # Only if some entries are not listed.
    covariance: Callable[[Sequence[int]], Floats] | None = None  # Only a ladder's, by entry.


class Kind:
    """One tournament, as the host sees it, or as everyone else does."""

    turn = Turn.AT_ONCE
    no_such_game = "Tournament {tournament} has no game {game}."

    def __init__(self, session: Session, tournament: Tournament, for_host: bool = True) -> None:
        self.session, self.tournament, self.for_host = session, tournament, for_host

    # What is it, and who is in it?

    def describe(self) -> results_pb2.Tournament:
        tournament = self.tournament
        message = results_pb2.Tournament(
            id=tournament.id,
            competition=self.competition.name if self.competition else "",
            state=results_pb2.TournamentState.Value(f"TOURNAMENT_STATE_{tournament.state.name}"),
            reason=cause_in_words(tournament.cause, tournament.detail),
            rules=rules_message(Rules.of(**tournament.rules)),
            held=tournament.held,
        )
        message.started_at.FromSeconds(int(tournament.started_at))
        if tournament.expected_seconds:
            message.expected.FromSeconds(ceil(tournament.expected_seconds))
        if tournament.finished_at:
            message.finished_at.FromSeconds(int(tournament.finished_at))
        self._describe_play(message)
        return message

    @cached_property
    def competition(self) -> Competition | None:
        key = self.tournament.competition_id
        return self.session.get(Competition, key) if key else None

    @cached_property
    def entries(self) -> list[EntryInfo]:
        return tournaments.entry_infos(self.session, self.tournament.id)

    @cached_property
    def disqualified(self) -> frozenset[int]:
        return frozenset(entry.number for entry in self.entries if entry.disqualified)

    @property
    def frozen_at(self) -> float | None:
        """The earlier time at which it is shown, or None if it is shown as it is now."""
        return None

    def revision(self, exact: bool) -> tuple[int, ...]:
        """Grows whenever its description or standings change. Unless `exact`, it may lag."""
        return (self.tournament.revision,)

    # What is played next?

    def may_go_on(self) -> bool:
        """Whether its results could call for more games, once all its sittings are played."""
        return False

    def add_next_stage(self, standings: Standings) -> bool:
        """Schedules what its standings call for. False if it is over."""
        return False

    def stop(self) -> State:
        """Gives up what is unplayed, and says in which state that leaves it."""
        return State.CANCELLED

    def may_be_discarded(self) -> bool:
        """Whether it can be cancelled although it has finished."""
        return False

    # May it reopen?

    def reopen(self, deals: int, goal: results_pb2.Goal) -> None:
        """Schedules more games after its end, or says why not."""
        raise NotNow(f"Tournament {self.tournament.id} cannot play more deals. Start another.")

    def is_reopened_for(self, deals: int, goal: results_pb2.Goal) -> bool:
        """Whether `reopen` with these arguments began what is being played."""
        return False

    # What if an entry drops out?

    def drop(self, entry: Entry) -> Cause:
        """Plays on without a disqualified or erased entry. If it cannot, it gives the cause."""
        if not entry.bundle:
            has_finished_before = self.tournament.finished_at is not None
            entry.disqualified |= not has_finished_before
            left = sum(bool(each.bundle) for each in self.entries)
            if has_finished_before or left < self.tournament.rules["seats"]:
                return Cause.TOO_FEW_LEFT
        stages.skip_dropped_entries(self.session, self.tournament)
        return Cause.NONE

    def readmit(self, entry: Entry) -> bool:
        """Gives an entry its games back. False if it must stay out, because a secret has opened."""
        session, tournament = self.session, self.tournament
        if entry.disqualified or tournament.expired:
            return True
        skipped = stages.stages_skipped(session, tournament, entry.number)
        if skipped - sittings.unplayed_games(session, tournament.id).keys():
            entry.disqualified = True
        elif skipped:
            stages.unskip(session, tournament, entry.number)
        return not entry.disqualified

    # Which games are open?

    def open_games(self) -> OpenNumbers:
        """The games that may be read. All play the same deals, so they are closed until the end."""
        tournament = self.tournament
        if tournament.competition_id and tournament.state in UNENDED and not self.for_host:
            return OpenNumbers(self._games_opened_before(), closed=True)
        return OpenNumbers(stages.last_numbers(self.session, tournament.id)[1])

    @cached_property
    def batches(self) -> ShownBatches | None:
        """What it has played, if it opens its games batch by batch."""
        return None

    # How is it ranked?

    def rate(self, anchor: str) -> Ratings:
        # SciPy is a quarter of a command's start, and exports and logs do without it.
        from dos_tournaments.ratings.standings import standings_of

        method = self.tournament.rating_method
        return Ratings(standings_of(self.outcomes, self.error_rate, anchor, method, self.labels))

    @property
    def labels(self) -> Labels:
        """Among whom each of its lines is ranked."""
        return {entry.number: Label(bool(entry.house), entry.division) for entry in self._listed()}

    @property
    def usual_anchor(self) -> str:
        """The name to pin at 1500, unless a reader asks for another."""
        return settings_of(self.competition).anchor if self.competition else ""

    @property
    def outcomes(self) -> Outcomes:
        """Who won each game that counts."""
        return games.all_outcomes(self.session, self.tournament).without(self.disqualified)

    @property
    def error_rate(self) -> float:
        return ERROR_RATE

    @property
    def scale(self) -> "Kind":
        """The tournament whose bots set its scale."""
        return self

    def anchor_named(self, asked: str, bots: Sequence[str]) -> str:
        """The name to pin at 1500, or nothing if none of the scale's `bots` has it."""
        return next((bot for bot in bots if folded(bot) == folded(asked)), "")

    def late_entries(self, *conditions: Any) -> Sequence[Tournament]:
        """The finished tournaments whose results take the place of some of its lines."""
        return []

    # How is its schedule checked?

    def check_auditable(self) -> None:
        """Refuses unless its secrets are out, and its games are there."""
        tournament = self.tournament
        if tournament.expired:
            raise Expired(tournament.id)
        if tournament.state != State.FINISHED:
            raise NotNow(
                f"Tournament {tournament.id} is {tournament.state}, so its secret is not out."
            )

    @property
    def lineups(self) -> int:
        """How many lineups play each deal."""
        return 1

    @staticmethod
    def schedule_problems(
        description: results_pb2.Tournament, bots: int, lineups: int, deal: Ints, seating: Ints
    ) -> list[str]:
        """What is unfair in a published schedule. `deal` and `seating` have a row for each game."""
        from dos_tournaments.scheduling.fairness import check_round_robin  # It needs SciPy.

        return list(check_round_robin(description, bots, lineups, deal, seating))

    @staticmethod
    def result_problems(description: results_pb2.Tournament, outcomes: Outcomes) -> list[str]:
        """What its description claims, and its games do not show."""
        return []

    @staticmethod
    def ranked(description: results_pb2.Tournament, rated: Standings) -> Standings:
        """Its standings, from those that the fit of its games gives."""
        return rated

    def _listed(self) -> list[EntryInfo]:
        """The entries that have a line in its standings."""
        return [entry for entry in self.entries if not entry.disqualified]

    def _games_opened_before(self) -> int:
        return 0

    def _describe_play(self, message: results_pb2.Tournament) -> None:
        session, tournament = self.session, self.tournament
        every_stage = stages.stages_of(session, tournament.id)
        unplayed = sittings.unplayed_games(session, tournament.id)
        message.bots.extend(entry.name for entry in self._listed())
        message.fewest_meetings = tournament.fewest_meetings
        message.most_meetings = tournament.most_meetings
        message.deals = sum(stage.deals for stage in every_stage)
        message.games = stages.last_numbers(session, tournament.id)[1]
        message.games_played = message.games - sum(unplayed.values())
        if tournament.expired:
            counts = select(ArchivedOutcomes.games, ArchivedOutcomes.games_played)
            kept = session.exec(counts.where(ArchivedOutcomes.tournament_id == tournament.id)).one()
            message.expired, (message.games, message.games_played) = True, kept
            unplayed = {len(every_stage): 1} if message.games_played < message.games else {}
        if self.disqualified:
            self._leave_out_disqualified(message)
        for stage in every_stage:
            message.stages.add(
                first_deal=stage.first_deal,
                deals=stage.deals,
                commitment=commitment(stage.secret),
                secret="" if stage.number in unplayed else stage.secret.hex(),
                contenders=stage.contenders,
                planned_deals=stage.planned_deals,
            )

    def _leave_out_disqualified(self, message: results_pb2.Tournament) -> None:
        """Counts the games again. This reads every sitting."""
        counting, unknown = [entry.number for entry in self.entries if not entry.disqualified], 0
        sizes: Ints
        played: Ints
        if message.expired:
            seats = games.all_outcomes(self.session, self.tournament).seats
            sizes = played = np.ones(len(seats), np.int32)
            # The archive does not say who was to play the games that a cancellation left unplayed.
            unknown = message.games - message.games_played
        else:
            seats, sizes, played = sitting_columns(self.session, self.tournament)
        counts = np.asarray(np.isin(seats, counting).all(axis=1))
        message.games = int(sizes[counts].sum()) + unknown
        message.games_played = int((sizes * played)[counts].sum())
        message.fewest_meetings, message.most_meetings = meetings(
            seats[counts], sizes[counts], counting
        )
