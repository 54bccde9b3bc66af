"""The one cache of descriptions and standings. They are asked for far more than they change.

What is kept holds for one revision of a tournament. Each process keeps the latest answers in
memory. The ratings of an ended tournament also go in a file of the data folder, which the server,
its site writer and commands share. The file holds no names, so erasing a team need not find it.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from threading import Lock, current_thread, main_thread
from time import monotonic
from typing import Generic, NamedTuple, TypeVar

from sqlmodel import select

from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_tournaments.kinds.base import Kind, Ratings
from dos_tournaments.ratings.outcomes import Floats
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Tournament
from dos_tournaments.store.sealed_standings import read_sealed, write_sealed
from dos_tournaments.store.tournaments import EntryInfo

_MOST_KEPT = 64
_PATIENCE_SECONDS = 0.2
# A ladder with more entries changes more often than it can be rated. Its player sets that pace.
_MANY_ENTRIES = 50
_STALE_SECONDS = 15

Revision = tuple[int, ...]
_Value = TypeVar("_Value")


class _Memory(Generic[_Value]):
    """A value for each tournament and anchor, of the newest revision that has been read."""

    def __init__(self) -> None:
        self._kept: OrderedDict[object, tuple[Revision, _Value]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: object, revision: Revision) -> _Value | None:
        with self._lock:
            if key not in self._kept or self._kept[key][0] != revision:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][1]

    def latest(self, key: object) -> _Value | None:
        """The value that is kept, of whatever revision."""
        with self._lock:
            return self._kept[key][1] if key in self._kept else None

    def put(self, key: object, revision: Revision, value: _Value) -> _Value:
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
class KeptRatings:
    """Ratings as bytes, so that each reader gets messages of its own."""

    standings: bytes
    line: Callable[[int], Standing | None]  # Of an entry.
    covariance: Callable[[Sequence[int]], Floats] | None
    listed: int
    made_at: float = field(default_factory=monotonic)

    @staticmethod
    def of(ratings: Ratings) -> "KeptRatings":
        lines = {line.entry: line.SerializeToString() for line in ratings.standings.standings}

        def listed_line(entry: int) -> Standing | None:
            return Standing.FromString(lines[entry]) if entry in lines else None

        encoded = ratings.standings.SerializeToString()
        return KeptRatings(encoded, ratings.line or listed_line, ratings.covariance, len(lines))


class Described(NamedTuple):
    """A description, as bytes for the same reason, and the entries that were read to make it.

    Only what a description or standings could show of the entries is sure to be up to date.
    """

    description: bytes
    entries: Sequence[EntryInfo]


_descriptions: _Memory[Described] = _Memory()
_ratings: _Memory[KeptRatings] = _Memory()
# One rating at a time, so that many callers share its work and need no more memory than one.
# A lock would not do: malloc keeps what a thread has freed for that thread.
_rater = ThreadPoolExecutor(1)
_rating_since: dict[object, float] = {}  # When the fit that is under way began.


def described(key: Hashable, revision: Revision, kind: Kind) -> Described:
    return _descriptions.get(key, revision) or _descriptions.put(
        key, revision, Described(kind.describe().SerializeToString(), kind.entries)
    )


def ratings(
    key: Hashable,
    revision: Revision,
    rate: Callable[[], Ratings],
    may_be_old: bool,
    before_waiting: Callable[[], None],
) -> KeptRatings:
    """The ratings of this revision. If they `may_be_old`, it waits for no long fit."""

    def rate_once() -> KeptRatings:
        _rating_since[key] = monotonic()
        try:
            kept = _ratings.get(key, revision)
            return kept or _ratings.put(key, revision, KeptRatings.of(rate()))
        finally:
            _rating_since.pop(key, None)

    if ready := _ratings.get(key, revision):  # It waits for no other rating.
        return ready
    if may_be_old and (old := _ratings.latest(key)):
        is_slow = monotonic() - _rating_since.get(key, inf) > _PATIENCE_SECONDS
        if is_slow or (old.listed > _MANY_ENTRIES and monotonic() - old.made_at < _STALE_SECONDS):
            return old
    before_waiting()
    is_a_command = current_thread() is main_thread()  # Its later work can use that memory.
    return rate_once() if is_a_command else _rater.submit(rate_once).result()


def through_file(file: Path, made_from: object, rate: Callable[[], Standings]) -> Standings:
    """Gives the standings without names. A file that is damaged, or of other data, is replaced."""
    if (standings := read_sealed(file, made_from)) is None:
        standings = rate()
        standings.anchor = ""
        for line in standings.standings:
            line.bot = ""
        write_sealed(file, made_from, standings)
    return standings


def forget_names() -> None:
    """Empties this process's memory, which holds the teams' names."""
    _descriptions.clear()
    _rater.submit(_ratings.clear).result()


def delete_unused_files(database: Database) -> None:
    """Deletes the files of tournaments that were erased."""
    with database.read() as session:
        stored = set(map(str, session.exec(select(Tournament.id))))
    folder = database.standings_folder
    for file in folder.glob("*.binpb") if folder else ():
        if file.stem.partition("-")[0] not in stored:
            file.unlink(missing_ok=True)
