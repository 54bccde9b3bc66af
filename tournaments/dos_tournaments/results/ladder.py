"""A stored ladder's ratings, with the teams' names and versions."""

from sqlmodel import Session

from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_tournaments.store import ladders, tournaments
from dos_tournaments.store.models import Tournament
from dos_tournaments.wording.seat_names import find_version


class RatedLadder:
    """`session` is of a snapshot. `anchor` names a current entry, or is empty."""

    def __init__(self, session: Session, ladder: Tournament, anchor: str) -> None:
        # SciPy is a quarter of a command's start, and exports and logs do without it.
        from dos_tournaments.ratings.ladder_ratings import rate_ladder

        self._names = tournaments.names_in(session, ladder.id)
        self._versions = ladders.versions(session, ladder)
        self._dropped = tournaments.disqualified_entries(session, ladder.id)
        entries = ladders.current_entries(session, ladder.id)
        current = [each.number for each in entries if each.number not in self._dropped]
        listed = {entry: (self._names[entry], self._versions[entry]) for entry in current}
        pinned, self._anchor = find_version(anchor, listed)
        self._ratings = rate_ladder(
            ladders.tallies(session, ladder).without(self._dropped),
            len(self._names),
            current,
            pinned,
            ladder.rating_method,
        )

    def standings(self) -> Standings:
        """Of the current entries."""
        standings = Standings(anchor=self._anchor)
        standings.MergeFrom(self._ratings.standings)
        for line in standings.standings:
            self._label(line)
        return standings

    def line(self, entry: int) -> Standing | None:
        """Of any version, unless it is disqualified, or joined after these ratings were made."""
        if entry in self._dropped or entry >= len(self._names):
            return None
        return self._label(self._ratings.line(entry))

    def _label(self, line: Standing) -> Standing:
        line.bot, line.version = self._names[line.entry], self._versions[line.entry]
        return line
