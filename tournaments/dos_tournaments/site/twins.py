"""Where two games on one deal stop being the same game."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from dos_referee.records.record import GameRecord
from dos_referee.records.replay import Replay
from dos_referee.rules.moves import Move


@dataclass(frozen=True)
class Parting:
    step: int  # The first with different moves, or else the last that both games have.
    same_throughout: bool


def parting(moves: Sequence[Move], twin: GameRecord) -> Parting:
    """Each seat has the same cards in both, so they differ only once the moves do."""
    for shared, (move, step) in enumerate(zip_longest(moves, Replay.of(twin))):
        if move is None or step is None:
            return Parting(shared, same_throughout=False)
        if move is not step.move:
            return Parting(step.number, same_throughout=False)
    return Parting(len(moves), same_throughout=True)
