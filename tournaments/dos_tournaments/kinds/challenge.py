"""A challenge: a few unrated games between teams' entries, which one of the teams asked for."""

from functools import cached_property

from sqlmodel import Session

from dos_proto.v1 import results_pb2
from dos_tournaments.errors import NotFound, NotNow
from dos_tournaments.kinds.base import Kind, Ratings, Turn
from dos_tournaments.scheduling.plan import Plan
from dos_tournaments.store import stages, tournaments
from dos_tournaments.store.models import Cause, Challenge, Entry, KindName, Tournament
from dos_tournaments.store.tournaments import EntryInfo


def create(session: Session, plan: Plan, competition_id: int) -> Tournament:
    """Schedules the plan's games. Its first entrant is the challenger."""
    terms = plan.rules, plan.limits, plan.packages, plan.in_order
    challenge = tournaments.create(session, KindName.CHALLENGE, competition_id, *terms)
    challenge.challenge = Challenge(challenger=plan.in_order.index(plan.entrants[0]))
    stages.add_stage(session, challenge, plan.shape.stage(0, plan.deals))
    return challenge


class ChallengeKind(Kind):
    turn = Turn.IN_SPARE_TIME

    @cached_property
    def entries(self) -> list[EntryInfo]:
        """Its entries, without their versions. In a freeze, those would tell of a rival's work."""
        entries = tournaments.entry_infos(self.session, self.tournament.id)
        return [entry._replace(submission_version=None) for entry in entries]

    def describe(self) -> results_pb2.Tournament:
        message = super().describe()
        message.challenger = self.entries[self.tournament.challenge.challenger].name
        return message

    def reopen(self, deals: int, goal: results_pb2.Goal) -> None:
        raise NotNow(f"Number {self.tournament.id} is a challenge. For more games, start another.")

    def drop(self, entry: Entry) -> Cause:
        return Cause.TEAM_LEFT

    def readmit(self, entry: Entry) -> bool:
        return True

    def rate(self, anchor: str) -> Ratings:
        raise NotFound(
            f"Number {self.tournament.id} is a challenge, which is unrated. "
            f"`dos replay list --tournament {self.tournament.id}` lists its games."
        )

    def check_auditable(self) -> None:
        raise NotNow(f"Number {self.tournament.id} is a challenge, which has no ratings to verify.")
