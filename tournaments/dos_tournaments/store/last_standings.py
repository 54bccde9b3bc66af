"""The newest standings of an author's folder, kept whole so that `dos standings` starts quickly.

Importing SQLModel takes most of that command's time, so this asks SQLite itself if they still hold.
A folder with competitions keeps none, as they would have teams' names that must be erasable.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED
from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.store.files import DATABASE, STANDINGS, onlookers_uri
from dos_tournaments.store.sealed_standings import read_sealed, write_sealed

# A tournament's row has its revision, which goes up with every change that its standings can show.
_NEWEST = """
    SELECT * FROM tournament, alembic_version WHERE NOT EXISTS (SELECT * FROM competition)
    ORDER BY tournament.id DESC LIMIT 1
"""


class LastStandings:
    """Make it before the standings are read, so that they are never older than its mark."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / STANDINGS / "last"
        self._newest: tuple[object, ...] | None = None
        uri = onlookers_uri(folder / DATABASE)
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as database:
            self._newest = database.execute(_NEWEST).fetchone()

    def read(self) -> Standings | None:
        return read_sealed(self._file, self._newest) if self._newest else None

    def keep(self, standings: Standings) -> None:
        """Keeps them, if they are of the newest tournament and that has finished."""
        tournament = standings.tournament
        is_newest = self._newest and self._newest[0] == tournament.id
        if is_newest and tournament.state == TOURNAMENT_STATE_FINISHED and not tournament.ladder:
            write_sealed(self._file, self._newest, standings)
