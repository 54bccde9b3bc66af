"""Plays by a model that was saved as ONNX. It needs onnxruntime, but not what trained it."""

from pathlib import Path

import numpy as np
import onnxruntime

from dos_sdk import Bot, Move, View
from dos_sdk.rl import Encoding

ENCODING = Encoding("first")  # The edition that the model was trained for.

# A bot is charged for the time of all its threads, and idle ones would spin.
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
MODEL = onnxruntime.InferenceSession(Path(__file__).with_name("policy.onnx"), options)


class Trained(Bot):
    def choose(self, view: View) -> Move:
        (logits,) = MODEL.run(None, {"observation": ENCODING.observation(view)[np.newaxis]})
        legal = np.flatnonzero(ENCODING.mask(view))
        return view.legal[logits[0, legal].argmax()]
