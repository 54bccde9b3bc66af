"""Steps a second of one rules engine under random play, with the legal moves listed at each.

    python -m benchmarks.rules_speed ENGINE [SECONDS]

The engines are first, second, cpp_first, cpp_second, rlcard and open_spiel.

Dealing and drawing are timed, but only players' moves count as steps. OpenSpiel deals and draws by
chance steps. Their share is found beforehand, so that telling them apart costs it no time.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

PlayOneGame = Callable[[], float]
random = Random(0).random


def dos(edition: str) -> PlayOneGame:
    from dos_referee.rules.deal import Deal
    from dos_sdk import Game, Rules

    rules = Rules.of(edition)

    def play() -> int:
        game, steps = Game.start(rules, Deal(str(random()).encode())), 0
        while not game.over:
            legal = game.legal
            game.play(legal[int(random() * len(legal))])
            steps += 1
        return steps

    return play


def rlcard_uno() -> PlayOneGame:
    import rlcard

    game = rlcard.make("uno", {"seed": 0}).game

    def play() -> int:
        (state, _), steps = game.init_game(), 0
        while not game.is_over():
            legal = state["legal_actions"]
            state, _ = game.step(legal[int(random() * len(legal))])
            steps += 1
        return steps

    return play


def crazy_eights() -> PlayOneGame:
    import pyspiel

    game = pyspiel.load_game("crazy_eights")

    def play() -> float:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            legal = state.legal_actions()
            state.apply_action(legal[int(random() * len(legal))])
            steps += 1
        return steps * players_share

    chance = []
    for _ in range(500):
        sample = game.new_initial_state()
        while not sample.is_terminal():
            chance.append(sample.is_chance_node())
            sample.apply_action(Random(len(chance)).choice(sample.legal_actions()))
    players_share = chance.count(False) / len(chance)
    return play


def measure_cpp(edition: str, seconds: str) -> None:
    """The C++ starter's engine, built with the starter's own flags."""
    starter = files("dos_sdk.starters").joinpath("cpp")
    with TemporaryDirectory() as folder:
        source, program = Path(__file__).with_suffix(".cpp"), Path(folder, "rules_speed")
        subprocess.run(
            ["g++", "-std=c++17", "-O2", f"-I{starter}", "-o", program, source], check=True
        )
        subprocess.run([program, edition, seconds], check=True)


def main(engine: str, seconds: str = "1") -> None:
    if engine.startswith("cpp_"):
        measure_cpp(engine.removeprefix("cpp_"), seconds)
        return
    peers = {"rlcard": rlcard_uno, "open_spiel": crazy_eights}
    play = peers[engine]() if engine in peers else dos(engine)
    warm = process_time() + float(seconds) / 2
    while process_time() < warm:
        play()
    steps, wall, cpu = 0, perf_counter(), process_time()
    while process_time() - cpu < float(seconds):
        steps += play()
    print(json.dumps({"count": steps, "wall": perf_counter() - wall, "cpu": process_time() - cpu}))


if __name__ == "__main__":
    main(*sys.argv[1:])
