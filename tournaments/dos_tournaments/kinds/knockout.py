"""A knock-out: pairs play matches, and the winners go on. `scheduling/bracket.py` has its rules.

It has one stage, so one hash promises all its deals. Sittings are added as the matches need them.
"""

from google.protobuf.json_format import MessageToDict, ParseDict
from sqlmodel import Session

from dos_proto.v1 import results_pb2
from dos_proto.v1.results_pb2 import Bracket, Match
from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.errors import NotNow
from dos_tournaments.kinds.base import Kind, Ratings
from dos_tournaments.ratings.outcomes import Ints, Outcomes
from dos_tournaments.scheduling import bracket
from dos_tournaments.scheduling.plan import Plan
from dos_tournaments.scheduling.schedule import Block, Schedule
from dos_tournaments.store import games, stages, tournaments
from dos_tournaments.store.models import (
    UNENDED,
    Cause,
    Entry,
    KindName,
    Knockout,
    State,
    Tournament,
)


def create(session: Session, plan: Plan, competition_id: int, origin: Bracket) -> Tournament:
    """Schedules the first round. The plan's entrants are in the order of their seeds."""
    terms = plan.rules, plan.limits, plan.packages, plan.entrants
    knockout = tournaments.create(session, KindName.KNOCKOUT, competition_id, *terms)
    drawn = Bracket(seeded_from=origin.seeded_from, division=origin.division, deals=plan.deals)
    drawn.matches.extend(bracket.matches_of(len(plan.entrants), lambda number, match: None))
    knockout.knockout = Knockout(bracket=MessageToDict(drawn))
    every_deal = Schedule(1, len(drawn.matches) * plan.deals, _next_blocks(drawn))
    stages.insert_stage(session, knockout, every_deal, plan.seed)
    return knockout


def _next_blocks(drawn: Bracket) -> list[Block]:
    """The next sittings of each match that can be played."""
    return [
        block
        for number, match in enumerate(drawn.matches)
        if len(match.entries) == 2 and not match.ending
        for block in bracket.next_blocks(number, match, drawn.deals)
    ]


class KnockoutKind(Kind):
    def describe(self) -> results_pb2.Tournament:
        message = super().describe()
        shown = message.bracket
        shown.CopyFrom(self._seeded())
        for match in shown.matches:
            if self.disqualified.intersection(match.entries):
                match.deals, match.wins[:] = 0, []
        message.deals = message.games // 2
        message.fewest_meetings = message.most_meetings = 0
        if self.tournament.state != State.FINISHED:  # Between two looks, nothing is unplayed.
            message.stages[0].secret = ""
        return message

    def may_go_on(self) -> bool:
        return self.tournament.state in UNENDED

    def add_next_stage(self, standings: Standings) -> bool:
        """Ends the matches that the games have decided, and gives the others more deals."""
        session, tournament, drawn = self.session, self.tournament, self._bracket()
        if not self.may_go_on():
            return False
        outcomes = games.all_outcomes(session, tournament)

        def decide(number: int, match: Match) -> None:
            if drawn.matches[number].ending:
                match.CopyFrom(drawn.matches[number])
            elif self.disqualified.intersection(match.entries):
                match.winner = min(match.entries, key=lambda n: (n in self.disqualified, n))
                match.ending = results_pb2.MATCH_ENDING_WALKOVER
            else:
                bracket.score(match, bracket.games_of(number, drawn.deals, outcomes), drawn.deals)

        matches = bracket.matches_of(len(self.entries), decide)
        del drawn.matches[:]
        drawn.matches.extend(matches)
        tournament.knockout.bracket = MessageToDict(drawn)
        tournaments.mark_changed(tournament)
        stages.insert_sittings(session, tournament, 1, blocks := _next_blocks(drawn))
        return bool(blocks)

    def stop(self) -> State:
        self.tournament.finished_at = None
        return super().stop()

    def may_be_discarded(self) -> bool:
        return self.tournament.held and self.tournament.state == State.FINISHED

    def reopen(self, deals: int, goal: results_pb2.Goal) -> None:
        raise NotNow(f"Tournament {self.tournament.id} is a knock-out. Start another.")

    def drop(self, entry: Entry) -> Cause:
        """One that is still in loses by walkover, and for good, as the others play on."""
        best, worst = bracket.ranks_within_reach(self._bracket(), entry.number)
        entry.disqualified |= best != worst
        return super().drop(entry)

    def readmit(self, entry: Entry) -> bool:
        return not entry.disqualified

    def rate(self, anchor: str) -> Ratings:
        return Ratings(bracket.ranked_by(self._seeded(), super().rate(anchor).standings))

    @staticmethod
    def schedule_problems(
        description: results_pb2.Tournament, bots: int, lineups: int, deal: Ints, seating: Ints
    ) -> list[str]:
        from dos_tournaments.scheduling.fairness import check_knockout  # It needs SciPy.

        return list(check_knockout(description, bots, deal, seating))

    @staticmethod
    def result_problems(description: results_pb2.Tournament, outcomes: Outcomes) -> list[str]:
        from dos_tournaments.scheduling.fairness import check_matches

        return list(check_matches(description.bracket, outcomes))

    @staticmethod
    def ranked(description: results_pb2.Tournament, rated: Standings) -> Standings:
        return bracket.ranked_by(description.bracket, rated)

    def _bracket(self) -> Bracket:
        return ParseDict(self.tournament.knockout.bracket, Bracket())

    def _seeded(self) -> Bracket:
        drawn = self._bracket()
        drawn.seeds.extend("" if entry.disqualified else entry.name for entry in self.entries)
        return drawn
