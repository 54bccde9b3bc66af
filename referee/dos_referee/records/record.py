"""The least that must be kept of a game to play it back."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from dos_referee.rules.deal import RULES_VERSION, Deal
from dos_referee.rules.settings import Rules


@dataclass(frozen=True)
class Forfeit:
    seat: int
    step: int  # How many steps of the game had been played, forced ones included.
    verdict: str
    reason: str  # The referee's sentence. It never holds the bot's own words.


@dataclass(frozen=True)
class GameRecord:
    rules: Rules
    deal: Deal
    moves: bytes  # See `pack_moves`.
    forfeits: tuple[Forfeit, ...] = ()
    version: int = RULES_VERSION


def pack_moves(picks: Iterable[int]) -> bytes:
    """Packs each decision's index among its legal moves as a UTF-8 code point, and deflates."""
    return zlib.compress("".join(map(chr, picks)).encode(), level=9, wbits=-15)


def unpack_moves(moves: bytes) -> list[int]:
    return list(map(ord, zlib.decompress(moves, wbits=-15).decode()))
