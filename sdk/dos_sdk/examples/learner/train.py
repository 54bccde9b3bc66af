"""Trains the policy for both editions by self-play (REINFORCE), and saves it beside bot.py."""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
from policy import ENCODINGS, TRAITS, WEIGHTS, Array, inputs, scores

from dos_sdk import Edition, Rules
from dos_sdk.rl import make_env

ROUNDS_IN_A_BATCH = 10
STEP_SIZE = 1.0


def train(edition: Edition, batches: int, seed: int) -> Array:
    env = make_env(Rules.of(edition, target=1))  # Single rounds bring the reward soonest.
    env.reset(seed=seed)
    rng = np.random.default_rng(seed)
    weights = np.zeros((TRAITS, ENCODINGS[edition].observation_size + 1), np.float32)
    squares = np.full((TRAITS, 1), 1e-6, np.float32)
    for _ in range(batches):
        gradient = np.zeros_like(weights)
        for _ in range(ROUNDS_IN_A_BATCH):
            gradient += sum(play(env, edition, weights, rng))
        # A step size for each trait, as in AdaGrad, so that rare traits are learned too.
        squares += (gradient**2).sum(axis=1, keepdims=True)
        weights += STEP_SIZE * gradient / np.sqrt(squares)
    return weights


def play(env: Any, edition: Edition, weights: Array, rng: np.random.Generator) -> Iterator[Array]:
    """One episode. For each seat, the way to repeat its moves if it won, or avoid them if not."""
    env.reset()
    towards = {agent: np.zeros_like(weights) for agent in env.agents}
    for agent in env.agent_iter():
        seen, reward, over, _, _ = env.last()
        if over:
            yield reward * towards[agent]
            env.step(None)
            continue
        actions = np.flatnonzero(seen["action_mask"])
        traits, situation = inputs(ENCODINGS[edition], seen["observation"], actions)
        liking = scores(weights, traits, situation)
        chances = np.exp(liking - liking.max())
        chances /= chances.sum()
        pick = rng.choice(len(actions), p=chances)
        towards[agent] += np.outer(traits[pick] - chances @ traits, situation)
        env.step(actions[pick])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=50, help="for each edition, of 10 rounds")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    first, second = (train(edition, options.batches, options.seed) for edition in Edition)
    np.savez(WEIGHTS, first=first, second=second)
    print(f"Saved {WEIGHTS}")


if __name__ == "__main__":
    main()
