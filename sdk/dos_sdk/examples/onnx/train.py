"""Trains with MaskablePPO, and saves the policy beside bot.py.

It needs: dos python -m pip install sb3-contrib onnxscript
"""

import argparse
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO

from dos_sdk import Rules
from dos_sdk.rl import make_gym_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
parser.add_argument("--against", default="house:eager", help="any bot")
options = parser.parse_args()

env = make_gym_env(Rules.of("first", target=1), options.against)
policy = MaskablePPO("MlpPolicy", env, seed=0, verbose=1).learn(options.steps).policy

# The part that chooses: from an observation to a score for each action.
actor = torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net).cpu().eval()
example = torch.zeros(1, *env.observation_space.shape)
model = Path(__file__).with_name("policy.onnx")
torch.onnx.export(actor, (example,), model, input_names=["observation"], external_data=False)
