"""A late entry: one bot plays a final's or a milestone's field afterwards, on its scale."""

from sqlmodel import Session

from dos_proto.v1 import results_pb2
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.errors import NotNow
from dos_tournaments.kinds.base import Kind, Ratings
from dos_tournaments.kinds.round_robin import RoundRobinKind
from dos_tournaments.ratings.outcomes import Ints
from dos_tournaments.scheduling.late_entry import LATE_BOT, against_field, deals_as_in
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.store import stages, tournaments
from dos_tournaments.store.models import KindName, LateEntry, State, Tournament


def create(
    session: Session, final: Tournament, entrant: Entrant, deals: int, held: bool
) -> Tournament:
    """Schedules `deals` against each bot of the field, or with 0, as many as the final had."""
    if final.state != State.FINISHED:
        raise NotNow(f"Tournament {final.id} is {final.state}. Let it finish first.")
    played = RoundRobinKind(session, final)
    field = [
        Entrant(entry.name, entry.bundle, entry.submission_id)
        for entry in played.entries
        if entry.bundle and not entry.disqualified and entry.name != entrant.name
    ]
    shape, first_stage = played.shape, stages.stages_of(session, final.id)[0]
    if len(field) < shape.seats - 1:
        raise NotNow(f"Too few of the final's bots are left to play {entrant.name}.")
    schedule = against_field(
        len(field), shape.seats, deals or deals_as_in(shape, first_stage.deals)
    )
    terms = Rules.of(**final.rules), Limits(**final.limits), final.packages, [entrant, *field]
    late = tournaments.create(session, KindName.LATE_ENTRY, final.competition_id, *terms)
    late.late_entry, late.rating_method = LateEntry(final_id=final.id), final.rating_method
    late.milestone = final.milestone
    for entry in tournaments.entries_of(session, late.id) if final.milestone else ():
        if entry.number != LATE_BOT:  # The field stays as the milestone had it.
            entry.team_disqualified = False
    stages.add_stage(session, late, schedule)
    late.held = held or final.held
    share = schedule.deals * shape.seats / shape.games(first_stage.deals)
    late.expected_seconds = final.expected_seconds and share * final.expected_seconds
    return late


class LateEntryKind(Kind):
    def describe(self) -> results_pb2.Tournament:
        message = super().describe()
        message.late_for = self.tournament.late_entry.final_id
        if graded := self.scale.tournament.final:
            message.milestone = graded.name
        message.late_version = self.entries[LATE_BOT].submission_version or 0
        message.late_bot = self.entries[LATE_BOT].name
        return message

    def revision(self, exact: bool) -> tuple[int, ...]:
        return *super().revision(exact), *self.scale.revision(exact)

    def reopen(self, deals: int, goal: results_pb2.Goal) -> None:
        raise NotNow(
            f"Tournament {self.tournament.id} is a late entry. For more games, "
            "use `dos tournament judge` with --deals."
        )

    def rate(self, anchor: str) -> Ratings:
        from dos_tournaments.ratings.late_entry import late_standings  # It needs SciPy.

        terms = self.scale.error_rate, anchor, self.tournament.rating_method
        labels = self.scale.labels, self.labels.get(LATE_BOT)
        return Ratings(
            late_standings(self.scale.outcomes, self.outcomes, LATE_BOT, *terms, *labels)
        )

    @property
    def usual_anchor(self) -> str:
        return self.scale.usual_anchor

    @property
    def scale(self) -> Kind:
        final = self.session.get_one(Tournament, self.tournament.late_entry.final_id)
        return RoundRobinKind(self.session, final, self.for_host)

    @staticmethod
    def schedule_problems(
        description: results_pb2.Tournament, bots: int, lineups: int, deal: Ints, seating: Ints
    ) -> list[str]:
        from dos_tournaments.scheduling.fairness import check_late_entry  # It needs SciPy.

        return list(check_late_entry(description, bots, deal, seating))
