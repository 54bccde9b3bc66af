"""What every way of choosing games hands to the store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Block:
    """One sitting: the entry in each seat, and a run of deals."""

    seats: tuple[int, ...]
    first_deal: int
    deals: int


@dataclass(frozen=True)
class Schedule:
    """One stage: its run of deals, and the sittings that play them. `blocks` is read once."""

    first_deal: int
    deals: int
    blocks: Iterable[Block]
    contenders: list[int] | None = None  # The entries that play it, unless all do.


def in_every_rotation(lineup: Sequence[int], first_deal: int, deals: int) -> list[Block]:
    """The sittings in which each bot of a lineup plays these deals from every seat."""
    turns = range(len(lineup))
    return [Block((*lineup[turn:], *lineup[:turn]), first_deal, deals) for turn in turns]
