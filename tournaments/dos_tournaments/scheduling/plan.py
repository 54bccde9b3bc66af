"""A tournament before it is stored: who plays, and under what."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TypeVar

from dos_referee.bundles.params import Params
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.scheduling.round_robin import Shape

T = TypeVar("T")


def fill_seats(named: Sequence[T], seats: int) -> list[T]:
    """The bots, with copies of the last in the seats that are left. One alone gets no copies."""
    return [*named, *[named[-1]] * (seats - len(named))] if len(named) > 1 else list(named)


@dataclass(frozen=True)
class Entrant:
    name: str
    bundle: str
    submission_id: int | None = None
    params: Params = field(default_factory=dict, hash=False)  # In place of its bundle's defaults.
    division: str = ""


@dataclass(frozen=True)
class Plan:
    """All that decides a tournament's games, apart from an unseeded secret."""

    entrants: tuple[Entrant, ...]
    rules: Rules
    limits: Limits
    deals: int
    seed: str | None = None
    sandboxed: bool = True
    packages: tuple[str, ...] | None = None
    max_games: int = 0
    goal: tuple[int, int] = (0, 0)  # Places and the most deals, so that another is not resumed.

    @property
    def shape(self) -> Shape:
        return Shape.of(len(self.entrants), self.rules.seats, self.deals, self.max_games)

    @property
    def in_order(self) -> list[Entrant]:
        return sorted(self.entrants, key=lambda entrant: entrant.name)

    @property
    def fingerprint(self) -> str:
        entries = [(each.name, each.bundle, *sorted(each.params.items())) for each in self.in_order]
        whole = asdict(self) | {"entrants": entries}
        return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()
