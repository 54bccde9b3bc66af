"""Checking a tournament from its published files alone."""

from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dos_proto.v1.standings_pb2 import Standings
from dos_referee.errors import UserError
from dos_referee.records.export_lines import read_export
from dos_referee.rules.deal import Deal, commitment
from dos_tournaments.audit import FILE_LIST, GAMES, MANIFEST, late_folder
from dos_tournaments.audit.checks import Claim, check_promises, check_secret, judge
from dos_tournaments.audit.manifest import Manifest, compare_standings, reading
from dos_tournaments.ratings import error_rate_for
from dos_tournaments.ratings.counting import last_late_entries
from dos_tournaments.ratings.divisions import labels_in
from dos_tournaments.ratings.late_entry import late_standings
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.ratings.standings import standings_of
from dos_tournaments.scheduling.late_entry import LATE_BOT
from dos_tournaments.scheduling.round_robin import MAX_GAMES
from dos_tournaments.workers.interface import core_count
from dos_tournaments.workers.parallel_map import parallel_map

_MISSING = -2


class Audit:
    """The check of one tournament. That of a final includes its late entries."""

    def __init__(self, manifest: Path) -> None:
        read = Manifest(manifest)
        self.published, self._rules, self._method = read.standings, read.rules, read.method
        self._kind = read.kind
        self.description, self._folder = self.published.tournament, manifest.parent
        with reading(manifest):
            self._read(read.fields)
            late = sorted(set(map(int, read.fields.get("late_tournaments", ()))))
        manifests = [late_folder(self._folder, number) / MANIFEST for number in late]
        if missing := next((each for each in manifests if not each.exists()), None):
            raise UserError(
                f"This final has late entries, but {missing} is missing. "
                f"Fetch all the files that {FILE_LIST}, beside its {MANIFEST}, names."
            )
        self.late = list(map(Audit, manifests))

    def _read(self, manifest: dict[str, Any]) -> None:
        self._lines_have_entries = any("entry" in line for line in manifest["standings"])
        self._secrets = [bytes.fromhex(stage.secret) for stage in self.description.stages]
        self._names = [str(entry["name"]) for entry in manifest["entries"]]
        self._bundles = [str(entry["bundle"]) for entry in manifest["entries"]]
        self._dropped = [n for n, entry in enumerate(manifest["entries"]) if entry["disqualified"]]
        self._lineups = int(manifest["groups_per_deal"])
        seats, first_deals, deals = (
            np.array(c, np.int32) for c in zip(*manifest["sittings"], strict=True)
        )
        if deals.min() < 1 or deals.sum() > MAX_GAMES or self.description.deals > MAX_GAMES:
            raise ValueError("its schedule has too many games, or too few")
        if seats.shape[1] != self._rules.seats or not 0 <= seats.min() <= seats.max() < len(
            self._names
        ):
            raise ValueError("its schedule does not fit its entries")
        # A row for each scheduled game, in the order of their ids.
        self._seats = np.repeat(seats, deals, axis=0)
        self._deal = np.repeat(first_deals - (deals.cumsum() - deals), deals) + np.arange(
            deals.sum()
        )
        self._counts = np.asarray(~np.isin(self._seats, self._dropped).any(axis=1))

    @property
    def games(self) -> int:
        return int(self._counts.sum()) + sum(late.games for late in self.late)

    @property
    def hashes(self) -> list[str]:
        return [
            stage.commitment for each in (self, *self.late) for stage in each.description.stages
        ]

    def problems(
        self, games: Path, promised: Sequence[str], on_games: Callable[[int], object]
    ) -> Iterator[str]:
        """Says what is wrong. `promised` are hashes that the reader noted before play."""
        opened = [commitment(secret) for each in (self, *self.late) for secret in each._secrets]
        if unsound := [*self._check_stages(), *check_promises("stage", promised, opened, {}, "")]:
            yield from unsound
            return
        # With a wrong game the standings are sure to differ, and that would say nothing new.
        if (outcomes := (yield from self._replay(games, on_games))) is None:
            return
        if unsound := self._kind.result_problems(self.description, outcomes):
            yield from unsound
            return
        terms = error_rate_for(self.description.goal), self.published.anchor, self._method
        rated = standings_of(outcomes, *terms, labels_in(self.published.standings))
        true = self._kind.ranked(self.description, rated)
        for late in self.late:
            for problem in late._problems_as_late_entry(self, outcomes, true, on_games):
                yield f"Late entry {late.description.id}: {problem}"
        true.late_entries.extend(last_late_entries(late.published for late in self.late))
        yield from compare_standings(self.published, true, self._lines_have_entries)

    def _problems_as_late_entry(
        self, final: "Audit", field: Outcomes, scale: Standings, on_games: Callable[[int], object]
    ) -> Iterator[str]:
        """Says what is wrong. `field` and `scale` are the final's true outcomes and standings."""
        if unsound := [*self._check_against(final), *self._check_stages()]:
            yield from unsound
        elif outcomes := (yield from self._replay(self._folder / GAMES, on_games)):
            terms = scale.error_rate, scale.anchor, final._method
            labels = labels_in(scale.standings), labels_in(self.published.standings).get(LATE_BOT)
            true = late_standings(field, outcomes, LATE_BOT, *terms, *labels)
            yield from compare_standings(self.published, true)

    def _check_against(self, final: "Audit") -> Iterator[str]:
        if (self.description.late_for, self._rules) != (final.description.id, final._rules):
            yield "It is not for this final, or not under its rules."
        if set(self._secrets) & set(final._secrets):
            yield "Its deals are not fresh: it has a secret of the final."
        played = set(zip(final._names, final._bundles, strict=True))
        # The final does not name an entry that it has dropped, even if its team is back. Games
        # against such an opponent do not count towards a late bot's rating.
        nameless = final._names.count("")
        for number, (name, bundle) in enumerate(zip(self._names, self._bundles, strict=True)):
            if number == LATE_BOT or number in self._dropped or (name, bundle) in played:
                continue
            if nameless and name not in final._names:
                nameless -= 1
            else:
                yield f"Its opponent {name} is not a bot that played the final."

    def _replay(
        self, games: Path, on_games: Callable[[int], object]
    ) -> Generator[str, None, Outcomes | None]:
        """Gives the problems. If there are none, it returns the outcomes that count."""
        winner, forfeited = np.full(len(self._deal), _MISSING), np.zeros(len(self._deal), np.int32)
        sound = True
        for problem in self._check_games(games, winner, forfeited, on_games):
            sound = False
            yield problem
        numbers, entries = np.arange(1, len(winner) + 1), range(len(self._names))
        every = Outcomes(self._names, numbers, self._seats, winner, self._deal, forfeited, entries)
        return every.without(self._dropped) if sound else None

    def _check_stages(self) -> Iterator[str]:
        for number, stage in enumerate(self.description.stages, 1):
            yield from check_secret(f"stage {number}", self._secrets[number - 1], stage.commitment)
        schedule = len(self._names), self._lineups, self._deal, self._seats
        yield from self._kind.schedule_problems(self.description, *schedule)

    def _check_games(
        self, games: Path, winner: Any, forfeited: Any, on_games: Callable[[int], object]
    ) -> Iterator[str]:
        """Replays each game, and fills in `winner` and `forfeited`."""
        for row, verdict in parallel_map(judge, zip(self._claims(games, winner)), core_count()):
            if isinstance(verdict, str):
                yield verdict
            else:
                winner[row], forfeited[row] = verdict
            on_games(row is not None)
        for missing in np.flatnonzero((winner == _MISSING) & self._counts):
            yield f"Game {missing + 1} is missing."

    def _claims(self, games: Path, winner: Any) -> Iterator[Claim | str]:
        """For each line, the game to check or why it is out of place. Marks rows in `winner`."""
        for number, line in read_export(games):
            game_id = str(line.get("id"))[:20]
            row = int(game_id) - 1 if game_id.isdecimal() else -1
            if not 0 <= row < len(winner) or not self._counts[row]:
                yield f"Line {number} has game {game_id}, which is not in the schedule."
            elif winner[row] != _MISSING:
                yield f"Game {game_id} is there twice."
            else:
                winner[row] = NO_WINNER
                bots = [self._names[entry] for entry in self._seats[row]]
                yield Claim(row, line, self._rules, self._deal_of(int(self._deal[row])), bots)

    def _deal_of(self, number: int) -> Deal:
        stage = sum(stage.first_deal <= number for stage in self.description.stages) - 1
        return Deal.of(self._secrets[stage], number)
