"""A ladder's audit files. All but the newest stay as they are while it plays on."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sqlmodel import Session

from dos_referee.protocol.json_form import as_dict
from dos_referee.rules.deal import commitment
from dos_tournaments.audit import BATCHES, ENTRIES, FILE_LIST, MANIFEST, TALLIES
from dos_tournaments.audit.lines import encode, game_line, manifest_head, tally_lines
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.results.ladder_moment import LadderMoment
from dos_tournaments.store import shown_batches
from dos_tournaments.store.models import Stage, Tournament

_BATCHES_A_FILE = 64
_TALLIES_A_FILE = 1024
_ENTRIES_A_FILE = 1000


@dataclass(frozen=True)
class AuditFile:
    name: str
    source: object  # Cheap to compare. While it stays the same, the file need not be written.
    lines: Callable[[], Iterable[str]]


def ladder_files(session: Session, moment: LadderMoment) -> list[AuditFile]:
    """The manifest comes last, so that it never speaks of what is still to be written."""
    ladder = moment.ladder
    files = []
    for numbers, _, source in _runs(moment, _BATCHES_A_FILE):
        if numbers[-1] > ladder.last_expired_stage:
            lines = partial(_batch_lines, session, ladder, numbers)
            files.append(AuditFile(_name(BATCHES, numbers[0]), source, lines))
    for numbers, tallies, source in _runs(moment, _TALLIES_A_FILE):
        lines = partial(_encoded_tallies, tallies)
        files.append(AuditFile(_name(TALLIES, numbers[0]), source, lines))
    versions = [
        _anonymous(each) if each.entry in moment.disqualified else each for each in moment.versions
    ]
    for start in range(0, len(versions), _ENTRIES_A_FILE):
        run = versions[start : start + _ENTRIES_A_FILE]
        files.append(AuditFile(_name(ENTRIES, start), run, partial(_entry_lines, run)))
    # Whoever fetches the manifest first gets later files that hold all it speaks of.
    names = [MANIFEST, *(file.name for file in files)]
    manifest = json.dumps(_manifest(moment))
    return [
        *files,
        AuditFile(FILE_LIST, names, lambda: names),
        AuditFile(MANIFEST, manifest, lambda: [manifest]),
    ]


def _anonymous(version: shown_batches.Version) -> shown_batches.Version:
    """The site does not say who was disqualified."""
    return version._replace(name="", version=0, bundle="")


def _name(pattern: str, first: int) -> str:
    return pattern.replace("*", f"{first:08}")


def _runs(moment: LadderMoment, size: int) -> Iterator[tuple[range, Tallies, object]]:
    """The batches, so many at a time, with their tallies, and what shows a change in them."""
    every, in_play = moment.tallies, [batch.number for batch in moment.in_play]
    firsts = range(1, moment.last_batch + 1, size)
    parts = np.split(every.rows, np.searchsorted(every.batch, firsts[1:]))
    for first, rows in zip(firsts, parts, strict=False):
        numbers = range(first, min(first + size, moment.last_batch + 1))
        digest = hashlib.sha256(rows.tobytes()).digest()
        source = numbers, [number for number in in_play if number in numbers], digest
        yield numbers, Tallies(every.seats, rows), source


def _manifest(moment: LadderMoment) -> dict[str, Any]:
    return (
        as_dict(moment.standings)
        | manifest_head(moment.ladder)
        | {
            "entry_count": len(moment.versions),
            "disqualified": sorted(moment.disqualified),
            "last_batch": moment.last_batch,
            "last_expired_batch": moment.ladder.last_expired_stage,
            "in_play": list(map(_promise, moment.in_play)),
        }
    )


def _promise(batch: Stage) -> dict[str, Any]:
    """What is public before a batch is played."""
    return {
        "batch": batch.number,
        "first_deal": batch.first_deal,
        "deals": batch.deals,
        "commitment": commitment(batch.secret),
    }


def _batch_lines(session: Session, ladder: Tournament, numbers: range) -> Iterator[str]:
    for batch, games in shown_batches.ended_batches(session, ladder, numbers):
        line = _promise(batch) | {"abandoned": batch.abandoned}
        if not batch.abandoned:
            line["secret"] = batch.secret.hex()
            line["games"] = [game_line(*game) for game in games]
        yield encode(line)


def _encoded_tallies(tallies: Tallies) -> Iterator[str]:
    return map(encode, tally_lines(tallies))


def _entry_lines(versions: list[shown_batches.Version]) -> Iterator[str]:
    for entry, name, version, bundle, _ in versions:
        yield encode({"entry": entry, "name": name, "version": version, "bundle": bundle})
