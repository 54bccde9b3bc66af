"""A ladder at one moment, with standings that follow from exactly the batches that had ended.

The cache will not do for publishing, because its standings can lag a few batches behind.
"""

from functools import cached_property

import numpy as np
from sqlmodel import Session

from dos_proto.v1.standings_pb2 import Standings
from dos_referee.text import folded
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.results.describing import describe, stage_message
from dos_tournaments.results.ladder import RatedLadder
from dos_tournaments.store import games, ladders, shown_batches, stages, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition, State, Tournament


class LadderMoment:
    """`session` is of a snapshot. What is costly is read when it is first asked for."""

    def __init__(self, session: Session, ladder: Tournament) -> None:
        self._session = session
        self.ladder = ladder
        self.in_play = ladders.open_batches(session, ladder.id)
        last = stages.last_stage(session, ladder.id)
        self.last_batch = last.number if last else 0
        competition = ladder.competition_id and session.get(Competition, ladder.competition_id)
        self._anchor = folded(settings_of(competition).anchor) if competition else ""
        # Two moments with the same signature show the same. It holds a secret, so hash it.
        self.signature = (
            (ladder.revision, ladder.last_expired_stage, ladder.started_at),
            (self.last_batch, last and last.secret, [batch.number for batch in self.in_play]),
            (competition and competition.name, self._anchor),
        )

    @cached_property
    def versions(self) -> list[shown_batches.Version]:
        return shown_batches.versions_of(self._session, self.ladder.id)

    @cached_property
    def disqualified(self) -> frozenset[int]:
        return tournaments.disqualified_entries(self._session, self.ladder.id)

    @cached_property
    def tallies(self) -> Tallies:
        """In the order of the batches, those of disqualified entries too."""
        every = ladders.tallies(self._session, self.ladder)
        return Tallies(every.seats, every.rows[np.argsort(every.batch)])

    @cached_property
    def open_tallies(self) -> Tallies:
        """Of the batches that count, and still have their games."""
        counted = self.tallies.without(self.disqualified)
        return Tallies(counted.seats, counted.rows[counted.batch > self.ladder.last_expired_stage])

    @cached_property
    def seating(self) -> games.Seating:
        return [each.name for each in self.versions], self.disqualified

    @cached_property
    def ratings(self) -> RatedLadder:
        current = shown_batches.versions_of(self._session, self.ladder.id, only_current=True)
        names = [each.name for each in current if each.entry not in self.disqualified]
        anchor = next((name for name in names if folded(name) == self._anchor), "")
        return RatedLadder(self._session, self.ladder, anchor)

    @cached_property
    def standings(self) -> Standings:
        """Without `head_to_head`, which grows with the square of the teams."""
        standings = self.ratings.standings()
        standings.ClearField("head_to_head")
        standings.tournament.CopyFrom(describe(self._session, self.ladder))
        standings.tournament.stages.extend(stage_message(each, False) for each in self.in_play)
        standings.provisional = self.ladder.state != State.FINISHED
        return standings
