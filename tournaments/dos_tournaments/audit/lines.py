"""The parts that audit files are made of, as JSON."""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from dos_tournaments.ratings.tallies import Tallies

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_TALLY = ("batch", "deals", "lineup", "forfeits", "wins", "win_products")


def game_line(
    number: int,
    bots: Sequence[str | int],
    winner: int | None,
    scores: list[int],
    forfeits: list[dict[str, Any]],
    moves: bytes,
) -> dict[str, Any]:
    return {
        "id": str(number),
        "bots": bots,
        "winner": winner,
        "scores": scores,
        "forfeits": forfeits,
        "moves": base64.b64encode(moves).decode(),
    }


def tally_lines(tallies: Tallies) -> Iterator[dict[str, Any]]:
    for values in zip(*(getattr(tallies, key).tolist() for key in _TALLY), strict=True):
        yield dict(zip(_TALLY, values, strict=True))


def read_tallies(seats: int, lines: Iterable[Any]) -> Tallies:
    """Reads lines of tallies. Any other line raises ValueError, LookupError or TypeError."""
    rows = [
        [
            *(line["batch"], line["deals"], *line["lineup"], *line["forfeits"], *line["wins"]),
            *(product for row in line["win_products"] for product in row),
        ]
        for line in lines
    ]
    return Tallies.joined(seats, [Tallies(seats, np.array(rows, np.int32))] if rows else [])
