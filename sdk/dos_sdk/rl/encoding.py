"""Turning a bot's views and moves into a policy's arrays and numbers, and back."""

from operator import index
from typing import Final, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from dos_referee.rules.illegal import IllegalMove
from dos_referee.rules.moves import Move
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import View
from dos_sdk.rl.moves import FEATURE_SIZE, every_move, features_of
from dos_sdk.rl.observations import Observer


class Encoding:
    """One edition's observations and actions, whatever the seats, target and house rules."""

    def __init__(self, edition: str) -> None:
        self._edition = Rules.of(edition).edition
        self._observer = Observer(self._edition)
        self.moves: Final = every_move(self._edition)
        self.observation_size: Final = self._observer.size
        self.feature_size: Final = FEATURE_SIZE
        self._actions = {move: action for action, move in enumerate(self.moves)}

    def observation(self, view: View) -> NDArray[np.float32]:
        self._check(view)
        return self._observer.observe(view)

    def mask(self, view: View) -> NDArray[np.int8]:
        """An array with 1 for each legal action. Gymnasium's `sample` takes only int8."""
        self._check(view)
        mask = np.zeros(len(self.moves), dtype=np.int8)
        mask[[self._actions[move] for move in view.legal]] = 1
        return mask

    def features(self, view: View) -> NDArray[np.float32]:
        """A row for each move of `view.legal`, which says what the move would do."""
        self._check(view)
        rows = np.array([features_of(view, move) for move in view.legal], dtype=np.float32)
        return np.minimum(rows.reshape(len(view.legal), FEATURE_SIZE), np.float32(1))

    def action(self, move: Move) -> int:
        if move not in self._actions:
            raise IllegalMove(f"{move!r} is never legal in the {self._edition} edition.")
        return self._actions[move]

    def move(self, action: SupportsIndex) -> Move:
        try:
            number = index(action)
        except TypeError:
            number = -1
        # Indexing alone would turn a negative number into some other move.
        if not 0 <= number < len(self.moves):
            raise IllegalMove(
                f"{action!r} is not an action. Give an integer from 0 to {len(self.moves) - 1}."
            )
        return self.moves[number]

    def _check(self, view: View) -> None:
        if view.rules.edition is not self._edition:
            raise ValueError(
                f"This encoding is for the {self._edition} edition, "
                f"but the view is of the {view.rules.edition}."
            )
