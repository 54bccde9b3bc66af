"""Reading what was played. `Results` gives a snapshot, and that a view of each tournament."""

from dos_tournaments.results.reading import LISTED, RATED, Results, Snapshot
from dos_tournaments.results.view import View
from dos_tournaments.store.models import KindName
from dos_tournaments.store.visibility import THE_HOST, THE_PUBLIC, Audience

__all__ = [
    "LISTED",
    "RATED",
    "THE_HOST",
    "THE_PUBLIC",
    "Audience",
    "KindName",
    "Results",
    "Snapshot",
    "View",
]
