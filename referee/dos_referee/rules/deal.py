"""Where all chance comes from. Any change here changes stored games: see `RULES_VERSION`."""

import hashlib
import struct
from dataclasses import dataclass
from functools import partial
from typing import Final, Protocol

from dos_referee.rules.cards import Card, canonical

# Names the rules, the order of legal moves and the shuffle that a game record was made under.
RULES_VERSION: Final = 1


class Shuffler(Protocol):
    def shuffle(self, cards: list[Card], round_number: int, reshuffles: int) -> list[Card]:
        """The cards in a new order, first card drawn first."""


def _derive(key: bytes, label: str, size: int) -> bytes:
    return hashlib.blake2b(label.encode(), key=key, digest_size=size).digest()


def secret_from_seed(seed: str) -> bytes:
    return hashlib.sha256(seed.encode(errors="surrogateescape")).digest()


def commitment(secret: bytes) -> str:
    """What is published before play, to show afterwards that the secret was not changed."""
    return hashlib.sha256(secret).hexdigest()


@dataclass(frozen=True)
class Deal:
    """The key from which all of one game's shuffles follow."""

    key: bytes

    @staticmethod
    def of(secret: bytes, number: int) -> "Deal":
        return Deal(_derive(secret, f"deal {number}", 16))

    def shuffle(self, cards: list[Card], round_number: int, reshuffles: int) -> list[Card]:
        key = _derive(self.key, f"shuffle {round_number} {reshuffles}", 32)
        lots = struct.unpack(f">{len(cards)}Q", hashlib.shake_256(key).digest(8 * len(cards)))
        # Each card draws a lot, in canonical order. `sorted` asks for each key once, in order.
        return sorted(sorted(cards, key=canonical), key=partial(next, iter(lots)))

    def seed(self, seat: int) -> int:
        """A seat's seed. It has 32 bits, as protobuf's JSON form would quote a longer number."""
        return int.from_bytes(_derive(self.key, f"seed {seat}", 4))
