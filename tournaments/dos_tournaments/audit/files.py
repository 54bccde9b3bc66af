"""The audit files of a finished tournament, or of a ladder, made from its view."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dos_referee.protocol.json_form import as_dict
from dos_tournaments.audit import (
    BATCHES,
    ENTRIES,
    FILE_LIST,
    FORMAT,
    GAMES,
    LATE_ENTRY,
    MANIFEST,
    TALLIES,
    late_folder,
)
from dos_tournaments.audit.lines import encode, game_line, tally_lines
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.results import Results, Snapshot, View
from dos_tournaments.results.view import EntryInfo, ShownBatches
from dos_tournaments.whole_files import write_export

_BATCHES_A_FILE = 64
_TALLIES_A_FILE = 1024
_ENTRIES_A_FILE = 1000


class AuditFile(NamedTuple):
    path: str
    stamp: object  # While it stays the same, the file need not be written again.
    lines: Callable[[], Iterable[str]]


def audited_view(snapshot: Snapshot, tournament: int) -> View:
    """The tournament whose files check this one, which for a late entry is its final."""
    view = snapshot.view(tournament)
    view.check_auditable()
    return audited_view(snapshot, final) if (final := view.description.late_for) else view


def write_audit_files(results: Results, tournament: int, folder: Path) -> None:
    with results.snapshot(exact=True) as snapshot:
        files = audit_files(audited_view(snapshot, tournament))
        for stale in folder.glob(LATE_ENTRY):  # They may no longer count.
            shutil.rmtree(stale)
        (folder / FILE_LIST).unlink(missing_ok=True)
        for file in files:
            (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
            write_export(file.lines(), folder / file.path)


def audit_files(view: View) -> list[AuditFile]:
    """Lists an exact view's files. The manifest is last, so it never speaks of missing ones."""
    files = list(_of_ladder(view, view.batches) if view.batches else _of_schedule(view))
    for late in view.late_entries:
        folder = late_folder(Path(), late.id).as_posix()
        files[:0] = [file._replace(path=f"{folder}/{file.path}") for file in _of_schedule(late)]
    if view.batches or view.late_entries:
        # Whoever fetches the manifest first gets later files that hold all it speaks of.
        paths = [MANIFEST, *(file.path for file in files[:-1])]
        files.insert(-1, AuditFile(FILE_LIST, paths, lambda: paths))
    return files


def _manifest(view: View, details: Callable[[], dict[str, Any]]) -> AuditFile:
    def lines() -> list[str]:
        versions = {"rules_version": view.rules_version, "rating_method": view.rating_method}
        return [json.dumps(as_dict(view.standings()) | {"format": FORMAT} | versions | details())]

    return AuditFile(MANIFEST, view.stamp, lines)


def _public(entry: EntryInfo) -> EntryInfo:
    """Hides who was disqualified."""
    return entry._replace(name="", version=0, bundle="") if entry.disqualified else entry


# A fixed schedule


def _of_schedule(view: View) -> Iterator[AuditFile]:
    def details() -> dict[str, Any]:
        lineups, sittings = view.schedule()
        entries = [
            {"name": entry.name, "bundle": entry.bundle, "disqualified": entry.disqualified}
            for entry in map(_public, view.entries)
        ]
        late = {"late_tournaments": [n.id for n in view.late_entries]} if view.late_entries else {}
        return {"entries": entries, "groups_per_deal": lineups, "sittings": sittings} | late

    yield AuditFile(GAMES, view.stamp, partial(_game_lines, view))
    yield _manifest(view, details)


def _game_lines(view: View) -> Iterator[str]:
    """Short records, a hundredth of the size of the export. No game is replayed to write them."""
    for game in view.games.stored():
        record, forfeits = game.record, [asdict(forfeit) for forfeit in game.record.forfeits]
        line = game_line(game.number, game.bots, game.winner, game.scores, forfeits, record.moves)
        yield encode(line | {"deal": record.deal.key.hex()})


# A ladder. All but its newest files stay as they are while it plays on.


def _of_ladder(view: View, batches: ShownBatches) -> Iterator[AuditFile]:
    for numbers, _, stamp in _runs(batches, _BATCHES_A_FILE):
        if numbers[-1] > batches.last_expired:
            lines = partial(_batch_lines, batches, numbers)
            yield AuditFile(_numbered(BATCHES, numbers[0]), stamp, lines)
    for numbers, tallies, stamp in _runs(batches, _TALLIES_A_FILE):
        yield AuditFile(_numbered(TALLIES, numbers[0]), stamp, partial(_tally_lines, tallies))
    entries = [(n.number, n.name, n.version, n.bundle) for n in map(_public, view.entries)]
    for start in range(0, len(entries), _ENTRIES_A_FILE):
        run = entries[start : start + _ENTRIES_A_FILE]
        yield AuditFile(_numbered(ENTRIES, start), run, partial(_entry_lines, run))
    details = {
        "entry_count": len(entries),
        "disqualified": sorted(view.disqualified),
        "last_batch": batches.last,
        "last_expired_batch": batches.last_expired,
        "in_play": [promise._asdict() for promise in batches.in_play],
    }
    yield _manifest(view, lambda: details)


def _numbered(pattern: str, first: int) -> str:
    return pattern.replace("*", f"{first:08}")


def _runs(batches: ShownBatches, size: int) -> Iterator[tuple[range, Tallies, object]]:
    """The batches, so many at a time, each run with its tallies and a stamp."""
    every, in_play = batches.tallies, [promise.batch for promise in batches.in_play]
    firsts = range(1, batches.last + 1, size)
    parts = np.split(every.rows, np.searchsorted(every.batch, firsts[1:]))
    for first, rows in zip(firsts, parts, strict=False):
        numbers = range(first, min(first + size, batches.last + 1))
        digest = hashlib.sha256(rows.tobytes()).digest()
        stamp = numbers, [number for number in in_play if number in numbers], digest
        yield numbers, Tallies(every.seats, rows), stamp


def _batch_lines(batches: ShownBatches, numbers: range) -> Iterator[str]:
    for promise, secret, games in batches.ended(numbers):
        line = promise._asdict() | {"abandoned": secret is None}
        if secret:
            line |= {"secret": secret.hex(), "games": [game_line(*game) for game in games]}
        yield encode(line)


def _tally_lines(tallies: Tallies) -> Iterator[str]:
    return map(encode, tally_lines(tallies))


def _entry_lines(entries: Sequence[tuple[int, str, int, str]]) -> Iterator[str]:
    for entry, name, version, bundle in entries:
        yield encode({"entry": entry, "name": name, "version": version, "bundle": bundle})
