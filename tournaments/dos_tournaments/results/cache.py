"""The one cache of descriptions and standings. They are asked for far more than they change.

What is kept holds for one revision of a tournament. Each process keeps the latest answers in
memory. The ratings of an ended tournament also go in a file of the data folder, which the server,
its site writer and commands share. The file holds no names, so erasing a team need not find it.
"""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from math import inf
from pathlib import Path
from threading import Lock, current_thread, main_thread
from time import monotonic
from typing import Generic, TypeVar

from sqlmodel import Session, select

from dos_proto.v1 import results_pb2, standings_pb2
from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_referee.text import folded
from dos_tournaments.ratings import error_rate_for
from dos_tournaments.results.describing import describe
from dos_tournaments.results.ladder import RatedLadder
from dos_tournaments.scheduling.late_entry import LATE_BOT
from dos_tournaments.store import games, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import UNENDED, Competition, State, Tournament

_MOST_KEPT = 64
_SEAL_BYTES = 32
_PATIENCE_SECONDS = 0.2
# A ladder with more entries changes more often than it can be rated. Its player sets that pace.
_MANY_ENTRIES = 50
_STALE_SECONDS = 15
_Value = TypeVar("_Value")


class _Memory(Generic[_Value]):
    """A value for each tournament and anchor, of the newest revision that has been read."""

    def __init__(self) -> None:
        self._kept: OrderedDict[object, tuple[int, _Value]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: object, revision: int) -> _Value | None:
        with self._lock:
            if key not in self._kept or self._kept[key][0] != revision:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][1]

    def latest(self, key: object) -> _Value | None:
        """Of whatever revision."""
        with self._lock:
            return self._kept[key][1] if key in self._kept else None

    def put(self, key: object, revision: int, value: _Value) -> _Value:
        with self._lock:
            if key not in self._kept or self._kept[key][0] < revision:
                self._kept[key] = revision, value
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
        return value

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()


@dataclass(frozen=True)
class _Rated:
    """Each reader gets messages of its own, so that none can change what is kept."""

    standings: bytes
    line: Callable[[int], Standing | None]  # Of an entry.
    made_at: float = field(default_factory=monotonic)


_descriptions: _Memory[bytes] = _Memory()
_ratings: _Memory[_Rated] = _Memory()
# One rating at a time, so that many callers share its work and need no more memory than one.
# A lock would not do: malloc keeps what a thread has freed for that thread.
_rater = ThreadPoolExecutor(1)
_rating_since: dict[object, float] = {}  # When the fit that is under way began.


class CachedTournament:
    """`session` is of a snapshot, from which `tournament` was read."""

    def __init__(self, database: Database, session: Session, tournament: Tournament) -> None:
        self._folder = database.standings_folder
        self._key = database.engine, tournament.id
        self._session = session
        self._tournament = tournament
        revision = tournament.revision
        described = _descriptions.get(self._key, revision) or _descriptions.put(
            self._key, revision, describe(session, tournament).SerializeToString()
        )
        self.description = results_pb2.Tournament.FromString(described)
        # A late entry is rated on its final's scale, so its rating depends on both.
        final = session.get_one(Tournament, tournament.late_for) if tournament.late_for else None
        self._final = CachedTournament(database, session, final) if final else None
        self._revision = revision + (final.revision if final else 0)
        self._scale = (self._final or self).description

    def standings(self, anchor: str = "") -> Standings:
        standings = Standings.FromString(self._rated(anchor).standings)
        standings.tournament.CopyFrom(self.description)
        standings.provisional = self._tournament.state != State.FINISHED
        return standings

    def line(self, entry: int) -> Standing | None:
        """A ladder's may be a moment old, so that no status call waits for a long fit."""
        return self._rated("", may_be_old=self._tournament.ladder).line(entry)

    def _rated(self, asked: str, may_be_old: bool = False) -> _Rated:
        if not asked and (competition := self._tournament.competition_id):
            asked = settings_of(self._session.get_one(Competition, competition)).anchor
        bots = self._scale.bots if (asked := folded(asked)) else ()
        anchor = next((bot for bot in bots if folded(bot) == asked), "")
        if self._tournament.ladder and not self._tournament.competition_id:
            anchor = asked  # A league's may name a version, so `RatedLadder` looks it up.
        key, revision = (self._key, anchor), self._revision

        def rate_once() -> _Rated:
            _rating_since[key] = monotonic()
            try:
                return _ratings.get(key, revision) or _ratings.put(
                    key, revision, self._load(anchor)
                )
            finally:
                _rating_since.pop(key, None)

        if ready := _ratings.get(key, revision):  # It waits for no other rating.
            return ready
        if may_be_old and (old := _ratings.latest(key)):
            is_slow = monotonic() - _rating_since.get(key, inf) > _PATIENCE_SECONDS
            is_large = len(self.description.bots) > _MANY_ENTRIES
            if is_slow or (is_large and monotonic() - old.made_at < _STALE_SECONDS):
                return old
        is_a_command = current_thread() is main_thread()  # Its later work can use that memory.
        return rate_once() if is_a_command else _rater.submit(rate_once).result()

    def _load(self, anchor: str) -> _Rated:
        if self._tournament.ladder:
            rated = RatedLadder(self._session, self._tournament, anchor)
            return _Rated(rated.standings().SerializeToString(), rated.line)
        if self._folder and self._tournament.state not in UNENDED:
            standings = self._through_file(self._folder, anchor)
        else:
            standings = self._rate(anchor)
        lines = {line.entry: line.SerializeToString() for line in standings.standings}
        return _Rated(
            standings.SerializeToString(),
            lambda entry: Standing.FromString(lines[entry]) if entry in lines else None,
        )

    def _rate(self, anchor: str) -> Standings:
        # SciPy is a quarter of a command's start, and exports and logs do without it.
        from dos_tournaments.ratings.late_entry import late_standings
        from dos_tournaments.ratings.standings import standings_of

        outcomes = games.outcomes(self._session, self._tournament)
        error_rate, method = error_rate_for(self._scale.goal), self._tournament.rating_method
        if self._final:
            field = games.outcomes(self._session, self._final._tournament)
            return late_standings(field, outcomes, LATE_BOT, error_rate, anchor, method)
        return standings_of(outcomes, error_rate, anchor, method)

    def _through_file(self, folder: Path, anchor: str) -> Standings:
        """A file that is old, half written or of other data fails its seal, and is replaced."""
        names = tournaments.names_in(self._session, self._tournament.id)
        # One file with an anchor and one without, so that trying anchors cannot fill the disk.
        file = folder / f"{self._tournament.id}{'-anchored' if anchor else ''}.binpb"
        source = self._source(self._scale.bots[:].index(anchor) if anchor else None)
        if (standings := _read_sealed(file, source)) is None:
            standings = self._rate(anchor)
            standings.anchor = ""
            for line in standings.standings:
                line.bot = ""
            _write_sealed(file, source, standings)
        standings.anchor = anchor
        for line in standings.standings:
            line.bot = names[line.entry]
        return standings

    def _source(self, anchor: int | None) -> bytes:
        """What the ratings were made from.

        The revision alone is not enough for a file. Another database counts its own revisions, and
        one that is put back to an earlier day counts some of them again.
        """
        ours = self._tournament
        dropped = sorted(tournaments.disqualified_entries(self._session, ours.id))
        code = version("dos-arena"), standings_pb2.DESCRIPTOR.serialized_pb, ours.rating_method
        play = ours.started_at, ours.finished_at, self.description.games_played
        of_final = self._final._source(None) if self._final else b""
        return repr((code, ours.revision, play, dropped, anchor)).encode() + of_final


def forget_names() -> None:
    """Empties this process's memory, which holds the teams' names."""
    _descriptions.clear()
    _rater.submit(_ratings.clear).result()


def delete_unused_files(database: Database) -> None:
    """Those of tournaments that were erased."""
    with database.read() as session:
        stored = set(map(str, session.exec(select(Tournament.id))))
    folder = database.standings_folder
    for file in folder.glob("*.binpb") if folder else ():
        if file.stem.partition("-")[0] not in stored:
            file.unlink(missing_ok=True)


def _read_sealed(file: Path, source: bytes) -> Standings | None:
    try:
        kept = file.read_bytes()
    except OSError:
        return None
    seal, content = kept[:_SEAL_BYTES], kept[_SEAL_BYTES:]
    return Standings.FromString(content) if seal == _seal(source, content) else None


def _write_sealed(file: Path, source: bytes, standings: Standings) -> None:
    content = standings.SerializeToString()
    with suppress(OSError):  # A reader that cannot write still gets its answer.
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(_seal(source, content) + content)


def _seal(source: bytes, content: bytes) -> bytes:
    return hashlib.sha256(source + content).digest()
