from importlib.util import find_spec

import numpy as np

from dos_referee.records.replay import Replay
from dos_sdk.rl import Encoding
from tests.support.bots import forfeits, play
from tests.support.system import dos
from tests.support.tools import unavailable


def test_the_example_plays_by_its_model_in_the_sandbox(sandbox, bundle_store, tmp_path):
    if not find_spec("onnxruntime"):
        unavailable("onnxruntime is not installed. It needs a Python older than 3.15.")
    import onnx.parser

    encoding = Encoding("first")
    size, actions = encoding.observation_size, len(encoding.moves)
    weights = np.random.default_rng(0).normal(size=(size, actions)).astype(np.float32)
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : 17]>
        policy (float[1, {size}] observation) => (float[1, {actions}] logits) {{
            logits = MatMul(observation, weights)
        }}""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
    dos("new", bot := tmp_path / "bot", "--example", "onnx")
    onnx.save(model, bot / "policy.onnx")

    result = play(sandbox, bundle_store, bot)
    assert not forfeits(result), result.seats[0].log
    replay, decisions = Replay.of(result.games[0].record), 0
    view = replay.game.view(0)
    for step in replay:
        if step.seat == 0 and step.decided:
            logits = encoding.observation(view) @ weights
            assert step.move is max(view.legal, key=lambda move: logits[encoding.action(move)])
            decisions += 1
        view = replay.game.view(0)
    assert decisions > 5
