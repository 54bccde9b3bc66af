"""The notes that a bot wrote on its decisions in a sitting, cut down to a bounded size."""

from collections import Counter, defaultdict
from typing import NamedTuple

from dos_referee.limits import LONGEST_NOTE

NO_ROOM = "[referee] This game's later notes were left out, to keep within the limit log_kib."
_OVERHEAD = 16  # Bytes for a note's game and step.


class Note(NamedTuple):
    game: int  # Its place in the sitting, from 0.
    step: int  # The one that the bot was asked about, from 1.
    text: str


class BoundedNotes:
    """Keeps notes within a size. The games with the most lose their last, so all keep some."""

    def __init__(self, size: int) -> None:
        self._room = self._share = size  # What is left of the whole, and the most for one game.
        self._notes: defaultdict[int, list[Note]] = defaultdict(list)
        self._sizes: Counter[int] = Counter()
        self._cut_at: dict[int, int] = {}  # For each game that lost notes, the first such step.

    def add(self, game: int, step: int, text: str) -> None:
        if game in self._cut_at:
            return
        note = Note(game, step, text[:LONGEST_NOTE])
        self._notes[game].append(note)
        self._count(game, _size(note))
        self._cut(game)
        while self._room < 0:
            self._share = self._share * 15 // 16
            for each in self._notes:
                self._cut(each)

    def kept(self) -> tuple[Note, ...]:
        marks = [Note(game, step, NO_ROOM) for game, step in self._cut_at.items()]
        return tuple(sorted([*marks, *(note for notes in self._notes.values() for note in notes)]))

    def _cut(self, game: int) -> None:
        while self._sizes[game] > self._share:
            last = self._notes[game].pop()
            self._count(game, -_size(last))
            self._cut_at[game] = last.step

    def _count(self, game: int, size: int) -> None:
        self._sizes[game] += size
        self._room -= size


def _size(note: Note) -> int:
    return len(note.text.encode()) + _OVERHEAD
