"""A ladder: versions come and go, and play batch after batch. A league is one with no competition.

`play/batches.py` plays it. Each batch has a secret of its own, so it opens as soon as it ends, and
`audit/verify_ladder.py` checks its schedule by itself.

A freeze is a mark on it. The ladder plays on, but all except the host are shown it up to the mark.
"""

from collections.abc import Sequence
from functools import cached_property

from sqlmodel import Session

from dos_proto.v1 import results_pb2
from dos_proto.v1.standings_pb2 import Standing
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.errors import NotNow
from dos_tournaments.kinds.base import Kind, Ratings, Turn
from dos_tournaments.store import ladders, stages, tournaments
from dos_tournaments.store.games import OpenNumbers
from dos_tournaments.store.models import Cause, Entry, KindName, LadderMarks, State, Tournament
from dos_tournaments.store.shown_batches import ShownBatches
from dos_tournaments.store.tournaments import EntryInfo
from dos_tournaments.wording.seat_names import find_version


def create(
    session: Session, rules: Rules, limits: Limits, competition_id: int | None
) -> Tournament:
    ladder = tournaments.create(session, KindName.LADDER, competition_id, rules, limits, None)
    ladder.marks = LadderMarks()
    return ladder


def freeze(session: Session, ladder: Tournament, now: float) -> None:
    """Marks how it stands. Batches in play are abandoned, so that all before the mark is open."""
    _abandon_open_batches(session, ladder)
    marks, last = ladder.marks, stages.last_stage(session, ladder.id)
    marks.frozen_at, marks.last_public_batch = now, last.number if last else 0
    marks.last_public_game = stages.last_numbers(session, ladder.id)[1]
    marks.public_entries = stages.entry_count(session, ladder.id)
    marks.public_current = [entry.number for entry in ladders.current_entries(session, ladder.id)]
    tournaments.mark_changed(ladder)


def unfreeze(ladder: Tournament) -> None:
    ladder.marks.frozen_at = None
    tournaments.mark_changed(ladder)


def _abandon_open_batches(session: Session, ladder: Tournament) -> None:
    for batch in ladders.open_batches(session, ladder.id):
        ladders.abandon_batch(session, ladder, batch.number)


class LadderKind(Kind):
    turn = Turn.IN_BATCHES
    no_such_game = (
        "The ladder has no game {game} to show. Its batch may still be in play, or it may have "
        "expired. `dos replay list --ladder` lists those that are open."
    )

    @cached_property
    def entries(self) -> list[EntryInfo]:
        entries = tournaments.entry_infos(self.session, self.tournament.id)
        if (frozen_at := self.frozen_at) is None:
            return entries
        marks = self.tournament.marks
        current = set(marks.public_current)
        return [
            entry._replace(
                current=entry.number in current and bool(entry.bundle),
                chosen_at=entry.chosen_at and min(entry.chosen_at, frozen_at),
            )
            for entry in entries[: marks.public_entries]
        ]

    @property
    def frozen_at(self) -> float | None:
        return None if self.for_host else self.tournament.marks.frozen_at

    def revision(self, exact: bool) -> tuple[int, ...]:
        """Batches end faster than it can be rated, so its player raises the stored revision."""
        if self.frozen_at is not None:
            return (self.tournament.team_revision,)
        if exact:
            return self.tournament.revision, self.batches.last, -len(self.batches.in_play)
        return super().revision(exact)

    def stop(self) -> State:
        _abandon_open_batches(self.session, self.tournament)
        return State.FINISHED

    def reopen(self, deals: int, goal: results_pb2.Goal) -> None:
        raise NotNow(f"Tournament {self.tournament.id} is a ladder, which adds its own batches.")

    def drop(self, entry: Entry) -> Cause:
        """An erased entry's games stay, as links between the other ratings."""
        ladders.remove_entry(self.session, self.tournament, entry)
        return Cause.NONE

    def readmit(self, entry: Entry) -> bool:
        return True  # The batches that it missed were simply not scheduled.

    def open_games(self) -> OpenNumbers:
        return self.batches.open_games

    @cached_property
    def batches(self) -> ShownBatches:
        return ShownBatches(self.session, self.tournament, frozen=self.frozen_at is not None)

    def rate(self, anchor: str) -> Ratings:
        """Rates all versions in one fit, and lists the current ones."""
        from dos_tournaments.ratings.ladder_ratings import rate_ladder  # It needs SciPy.

        entries, listed = self.entries, self._listed()
        pinned, anchor = find_version(anchor, {n.number: (n.name, n.version) for n in listed})
        tallies = self.batches.tallies.without(self.disqualified)
        current = [entry.number for entry in listed]
        method = self.tournament.rating_method
        rated = rate_ladder(tallies, len(entries), current, pinned, method, self.labels)

        def named(line: Standing) -> Standing:
            line.bot, line.version = entries[line.entry].name, entries[line.entry].version
            return line

        def line_of(entry: int) -> Standing | None:
            is_rated = entry < len(entries) and not entries[entry].disqualified
            return named(rated.line(entry)) if is_rated else None

        rated.standings.anchor = anchor
        for line in rated.standings.standings:
            named(line)
        return Ratings(rated.standings, line_of, rated.covariance)

    def anchor_named(self, asked: str, bots: Sequence[str]) -> str:
        """The name to pin. In a league it may name a version, which `rate` looks up."""
        return super().anchor_named(asked, bots) if self.competition else asked

    def check_auditable(self) -> None:
        return

    def _listed(self) -> list[EntryInfo]:
        return [entry for entry in self.entries if entry.current and not entry.disqualified]

    def _describe_play(self, message: results_pb2.Tournament) -> None:
        counted = self.batches.tallies.without(self.disqualified)
        message.ladder, message.deals = True, int(counted.deals.sum())
        message.games = message.games_played = int(counted.games.sum())
        message.bots.extend(entry.name for entry in self._listed())
        if self.frozen_at is not None:  # Even whether it plays or rests is hidden.
            message.frozen, message.state = True, results_pb2.TOURNAMENT_STATE_FINISHED
            message.reason = "It is frozen until the final's results are out."
            message.finished_at.FromSeconds(int(self.frozen_at))
        elif self.tournament.marks.frozen_at is not None:
            message.held = True
