"""Plays the move that the trained policy likes best. It needs NumPy, but not PettingZoo."""

import numpy as np
from policy import ENCODINGS, WEIGHTS, inputs, scores

from dos_sdk import Bot, Move, View

if not WEIGHTS.exists():
    raise FileNotFoundError(f"There is no {WEIGHTS.name} beside bot.py. Run train.py first.")
TRAINED = dict(np.load(WEIGHTS))


class Learner(Bot):
    def choose(self, view: View) -> Move:
        edition = view.rules.edition
        encoding = ENCODINGS[edition]
        actions = np.flatnonzero(encoding.mask(view))
        traits, situation = inputs(encoding, encoding.observation(view), actions)
        return encoding.move(actions[scores(TRAINED[edition], traits, situation).argmax()])
