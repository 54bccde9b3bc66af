"""A linear policy, shared by the trainer and the bot.

The first edition has thousands of actions, most of them rare. So a move is scored by a few
traits, and what is learned about one move carries over to those like it.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dos_sdk import CardKind, Edition, Move, MoveKind
from dos_sdk.rl import Encoding

Array = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("weights.npz")
ENCODINGS = {edition: Encoding(edition) for edition in Edition}
TRAITS = len(MoveKind) + len(CardKind) + 3


@cache
def traits_of(move: Move) -> list[float]:
    return [
        *(move.kind is kind for kind in MoveKind),
        *(sum(card.kind is kind for card in move.cards) for kind in CardKind),
        move.colour_match,
        move.colour_match and len(move.cards) == 2,
        sum(card.number or 0 for card in move.cards) / 10,
    ]


def inputs(
    encoding: Encoding, observation: Array, actions: NDArray[np.intp]
) -> tuple[Array, Array]:
    """Each action's traits, and the situation that says what each trait is worth."""
    traits = np.array([traits_of(encoding.move(action)) for action in actions], np.float32)
    # The constant outweighs the rest, so what is good everywhere is learned first.
    situation = np.append(observation / 20, 1).astype(np.float32)
    return traits, situation


def scores(weights: Array, traits: Array, situation: Array) -> Array:
    return traits @ (weights @ situation)
