"""Telling a ladder's entry that forfeits now and then from one that has stopped working.

An entry that forfeits becomes a suspect, and plays only checks of one deal until the answer is
known. Its batches wait meanwhile. They count if it works, and are abandoned if it does not.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

import trio

from dos_tournaments.scheduling.matchmaker import Batch
from dos_tournaments.store.ladders import Forfeits

_FORFEITS_IN_A_ROW = 4  # In its checks. A bot that forfeits one game in ten hardly ever does so.


@dataclass
class Suspect:
    check: Batch | None = None  # The one in play.
    forfeits: int = 0
    works: bool = False
    decided: trio.Event = field(default_factory=trio.Event)


class Suspects:
    def __init__(self) -> None:
        self._by_entry: dict[int, Suspect] = {}

    @property
    def entries(self) -> Collection[int]:
        return self._by_entry.keys()

    def next_to_check(self) -> int | None:
        return next((entry for entry, each in self._by_entry.items() if not each.check), None)

    def begin_check(self, check: Batch) -> None:
        self._by_entry[check.lineup[0]].check = check

    def end_check(self, batch: Batch) -> Suspect | None:
        """The suspect that this batch was to check, if any. It may then be checked again."""
        suspect = self._by_entry.get(batch.lineup[0])
        if suspect is None or suspect.check is not batch:
            return None
        suspect.check = None
        return suspect

    def take_in(self, batch: Batch, forfeits: Forfeits) -> tuple[list[Suspect], int | None]:
        """Gives those whose answer a played batch must wait for, and an entry shown not to work."""
        entry, forfeiting = batch.lineup[0], set(forfeits.by_entry)
        broken = None
        if checked := self.end_check(batch):
            checked.forfeits += forfeits.by_entry[entry]
            if forfeits.games < batch.deals * len(batch.lineup):  # A game was played to its end.
                self.decide(entry, works=True)
                forfeiting.discard(entry)
            elif checked.forfeits >= _FORFEITS_IN_A_ROW:
                broken = entry
        return [self._by_entry.setdefault(each, Suspect()) for each in forfeiting], broken

    def decide(self, entry: int, works: bool) -> None:
        if suspect := self._by_entry.pop(entry, None):
            suspect.works = works
            suspect.decided.set()
