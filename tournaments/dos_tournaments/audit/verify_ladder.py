"""Checking a ladder from its published files alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED
from dos_referee.errors import UserError
from dos_referee.records.export_lines import read_export
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_tournaments.audit import BATCHES, ENTRIES, FILE_LIST, TALLIES
from dos_tournaments.audit.checks import check_game, check_promises, check_secret, outcome_of
from dos_tournaments.audit.lines import read_tallies, tally_lines
from dos_tournaments.audit.manifest import MALFORMED, Manifest, compare_standings, reading
from dos_tournaments.ratings.divisions import labels_in
from dos_tournaments.ratings.ladder_ratings import rate_ladder
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.scheduling.matchmaker import Batch
from dos_tournaments.workers.interface import core_count
from dos_tournaments.workers.parallel_map import parallel_map

_MOST_BATCHES = 100_000_000


@dataclass
class ReplayedBatch:
    where: str  # Such as "Line 3 of batches-1.jsonl.gz".
    line: Any
    games: int = 0
    problems: list[str] = field(default_factory=list)
    tally: Tallies | None = None  # What its games give, if all are sound.

    def malformed(self, error: Exception) -> str:
        return f"{self.where} is not a whole batch ({error!r:.80})."


def replay_batch(where: str, line: Any, rules: Rules) -> ReplayedBatch:
    batch = ReplayedBatch(where, line)
    try:
        _replay(batch, rules)
    except MALFORMED as error:
        batch.problems.append(batch.malformed(error))
    return batch


def _replay(batch: ReplayedBatch, rules: Rules) -> None:
    line, report = batch.line, batch.problems.append
    number, secret = int(line["batch"]), bytes.fromhex(line["secret"])
    games, deals = line["games"], line["deals"]
    batch.problems.extend(check_secret(f"batch {number}", secret, line["commitment"]))
    if batch.problems:
        return
    if len(games) != deals * rules.seats or len(games[0]["bots"]) != rules.seats:
        report(f"Batch {number} does not play each of its deals once in every rotation.")
        return
    schedule = Batch(tuple(games[0]["bots"]), deals).schedule(line["first_deal"])
    planned = [
        (block.seats, block.first_deal + step)
        for block in schedule.blocks
        for step in range(block.deals)
    ]
    first_game, results = (line["first_deal"] - 1) * rules.seats + 1, []
    for game_id, (game, (seats, dealt)) in enumerate(zip(games, planned, strict=True), first_game):
        deal = Deal.of(secret, dealt)
        try:
            if game["id"] != str(game_id):
                raise ValueError(f"game {game['id']!s:.20} is in its place")
            check_game(game | {"deal": deal.key.hex()}, rules, deal, list(seats))
        except ValueError as problem:
            report(f"Game {game_id}: {problem}.")
        else:
            results.append((dealt, *outcome_of(game)))
        batch.games += 1
    if len(results) == len(games):
        dealt_in, winner, forfeited = np.array(results).T
        seated = np.array([seats for seats, _ in planned])
        played = Outcomes([], np.arange(len(games)), seated, winner, dealt_in, forfeited)
        batch.tally = Tallies.of_batch(number, played)


class LadderAudit:
    """The check of one ladder. What its other files have gained since the manifest is skipped."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest, self._folder = manifest, manifest.path.parent
        self.description, self._seats = manifest.standings.tournament, manifest.rules.seats
        with reading(manifest.path):
            fields = manifest.fields
            self._last, self._expired = int(fields["last_batch"]), int(fields["last_expired_batch"])
            self._in_play = {int(each["batch"]): each["commitment"] for each in fields["in_play"]}
            self._dropped = set(map(int, fields["disqualified"]))
            entry_count = int(fields["entry_count"])
            if not 0 <= self._expired <= self._last <= _MOST_BATCHES or not all(
                self._expired < number <= self._last for number in self._in_play
            ):
                raise ValueError("its batches' numbers do not fit together")
        self._entries = self._read_entries(entry_count)
        self._tallies = self._read_tallies()
        self._numbers = np.ascontiguousarray(self._tallies.batch)  # Or each search would copy it.

        counted = self._tallies.without(self._dropped)
        kept = self._tallies.batch > self._expired
        self.games = int(self._tallies.games[kept].sum())  # That are replayed.
        self.batches = int(kept.sum())
        self.expired_games = int(counted.games[counted.batch <= self._expired].sum())
        self.uncounted_games = self.games + self.expired_games - int(counted.games.sum())
        self.hashes_in_play = list(map(str, self._in_play.values()))
        self.abandoned_batches = self._last - len(self._in_play) - len(self._tallies.rows)

    def problems(self, promised: Sequence[str], on_games: Callable[[int], object]) -> Iterator[str]:
        """Says what is wrong. `promised` are hashes that the reader noted before play."""
        if unsound := list(self._check_tallies()):
            yield from unsound
            return
        opened: set[str] = set()
        closed = dict.fromkeys(self.hashes_in_play, "is still in play")
        sound = True
        for problem in self._check_batches(opened, closed, on_games):
            sound = False
            yield problem
        hint = " Its batch may have expired." if self._expired else ""
        yield from check_promises("batch", promised, opened, closed, hint)
        if sound:
            yield from self._check_standings()

    def _files(self, pattern: str) -> list[Path]:
        return sorted(self._folder.glob(pattern))

    def _read_entries(self, count: int) -> list[tuple[str, int]]:
        """The name and the version of each entry."""
        entries = {}
        for path in self._files(ENTRIES):
            with reading(path, "a list of entries"):
                for line in _lines(path):
                    entries[line["entry"]] = str(line["name"]), int(line["version"])
        if any(entry not in entries for entry in range(count)):
            raise UserError(
                f"{self._folder} lacks some of the ladder's entries. "
                f"Fetch every file that its {FILE_LIST} names."
            )
        return [entries[entry] for entry in range(count)]

    def _read_tallies(self) -> Tallies:
        parts = []
        for path in self._files(TALLIES):
            with reading(path, "a list of tallies"):
                ended = (line for line in _lines(path) if self._had_ended(line["batch"]))
                parts.append(read_tallies(self._seats, ended))
        return Tallies.joined(self._seats, parts)

    def _had_ended(self, batch: int) -> bool:
        return batch <= self._last and batch not in self._in_play

    def _check_tallies(self) -> Iterator[str]:
        """Finds impossible tallies. Of expired batches, this is all that can be checked."""
        tallies = self._tallies
        faults = [
            np.diff(tallies.batch, prepend=0) <= 0,
            tallies.deals < 1,
            (tallies.rows < 0).any(axis=1),
            (np.diff(tallies.lineup) <= 0).any(axis=1),
            tallies.lineup[:, -1] >= len(self._entries),
            tallies.wins.sum(axis=1) > tallies.games,
            (tallies.forfeits > tallies.games[:, None]).any(axis=1),
        ]
        for batch in tallies.batch[np.any(faults, axis=0)]:
            yield f"The tally of batch {batch} is impossible, or is there twice."

    def _check_batches(
        self, opened: set[str], closed: dict[str, str], on_games: Callable[[int], object]
    ) -> Iterator[str]:
        """Fills in the hashes of the batches, by whether their secrets are open."""
        seen: set[int] = set()
        next_deal: dict[int, int] = {0: 1}  # After the batch that was read last.
        for batch in parallel_map(replay_batch, self._batch_lines(), core_count()):
            line = batch.line
            try:
                number = int(line["batch"])
                if number <= self._expired or not self._had_ended(number):
                    continue
                if number in seen:
                    yield f"Batch {number} is there twice."
                    continue
                seen.add(number)
                if line["first_deal"] != next_deal.get(number - 1, line["first_deal"]):
                    yield f"Batch {number} skips or repeats deals."
                next_deal = {number: line["first_deal"] + line["deals"]}
                if line["commitment"] in opened:
                    yield f"Batch {number} has the secret of an earlier batch."
                if line["abandoned"]:
                    closed[line["commitment"]] = "was abandoned"
                    if self._tally_of(number):
                        yield f"Batch {number} was abandoned, but it has a tally."
                else:
                    opened.add(line["commitment"])
                    yield from batch.problems
                    on_games(batch.games)
                    if batch.tally is not None:
                        yield from self._compare_tally(number, batch.tally)
            except MALFORMED as error:
                yield batch.malformed(error)
        for number in range(self._expired + 1, self._last + 1):
            if number not in seen and self._had_ended(number):
                yield f"Batch {number} is missing."

    def _batch_lines(self) -> Iterator[tuple[str, Any, Rules]]:
        for path in self._files(BATCHES):
            for place, line in enumerate(_lines(path), 1):
                yield f"Line {place} of {path.name}", line, self._manifest.rules

    def _tally_of(self, number: int) -> dict[str, Any]:
        """A batch's tally as a line, or nothing if it has none."""
        start, end = np.searchsorted(self._numbers, np.array([number, number + 1], np.int32))
        return next(tally_lines(Tallies(self._seats, self._tallies.rows[start:end])), {})

    def _compare_tally(self, number: int, counted: Tallies) -> Iterator[str]:
        if not (claimed := self._tally_of(number)):
            yield f"Batch {number} has no tally."
            return
        for key, true in next(tally_lines(counted)).items():
            if claimed[key] != true:
                yield (
                    f"The tally of batch {number} has `{key}` {claimed[key]}, "
                    f"but its games give {true}."
                )

    def _check_standings(self) -> Iterator[str]:
        published, counted = self._manifest.standings, self._tallies.without(self._dropped)
        if self.description.games_played != (games := int(counted.games.sum())):
            yield f"The ladder claims {self.description.games_played:,} games, but has {games:,}."
        current = sorted({line.entry for line in published.standings})
        if any(entry >= len(self._entries) or entry in self._dropped for entry in current):
            yield "The standings list an entry that is unknown or disqualified."
            return
        pinned = next((n for n in current if self._entries[n][0] == published.anchor), None)
        terms = pinned, self._manifest.method, labels_in(published.standings)
        true = rate_ladder(counted, len(self._entries), current, *terms).standings
        true.ClearField("head_to_head")  # A ladder does not publish it.
        true.anchor = "" if pinned is None else published.anchor
        true.provisional = self.description.state != TOURNAMENT_STATE_FINISHED
        for line in true.standings:
            line.bot, line.version = self._entries[line.entry]
        yield from compare_standings(published, true)


def _lines(path: Path) -> Iterator[Any]:
    return (line for _, line in read_export(path))
