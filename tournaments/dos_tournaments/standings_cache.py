"""Rating a tournament once. Teams ask far more often than its games or entries change."""

import threading
from collections import OrderedDict

from sqlmodel import Session

from dos_proto.v1 import results_pb2
from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.goals import error_rate
from dos_tournaments.ratings.standings import standings_of
from dos_tournaments.store import games
from dos_tournaments.store.models import Tournament

_MOST_KEPT = 64
_kept: OrderedDict[tuple[object, bytes, str], bytes] = OrderedDict()
# One rating at a time, so that many callers need no more memory than one, and share its work.
_rating = threading.Lock()


def rated(
    session: Session, tournament: Tournament, about: results_pb2.Tournament, anchor: str
) -> Standings:
    """`about` describes the tournament as `session` sees it, and so sums up games and entries."""
    key = session.get_bind().engine, about.SerializeToString(), anchor
    if (table := _kept.get(key)) is None:  # An answer that is ready waits for no other.
        with _rating:
            if (table := _kept.get(key)) is None:
                outcomes = games.outcomes(session, tournament)
                table = standings_of(outcomes, error_rate(about.goal), anchor).SerializeToString()
                _kept[key] = table
                if len(_kept) > _MOST_KEPT:
                    _kept.popitem(last=False)
    return Standings.FromString(table)
