"""How often `dos competition similar` is right about bots' choices, in a simulated class.

    python -m benchmarks.copying_simulated [--edition second]

200 independent bots each score a move by the same eight features, with random weights. Twenty of
them are copied with a disguise. The bots play in this process, which takes about a minute.
"""

import argparse
from time import process_time

import numpy as np

from dos_referee.rules.deal import Deal
from dos_referee.table import Table
from dos_sdk import Bot, Move, MoveKind, Rules, View
from dos_sdk.house import eager, greedy, random, search
from dos_sdk.loading import load_bot
from dos_sdk.player import Player
from dos_sdk.rl import Encoding
from dos_sdk.starters import PYTHON_STARTER
from dos_tournaments.hosting.copying.choices import compare_choices

SMALL_CLASS = 5
# Columns of Encoding.features, each with the range of its weight.
WEIGHTS = {
    14: (0, 1),  # A colour match.
    15: (3, 3),  # Cards shed.
    16: (-1, 3),  # Points shed.
    21: (-0.5, 0.5),  # The sum of the numbers played.
    23: (-1, 1),  # Cards kept of the colour that it leaves.
    27: (0, 12),  # Wild cards kept.
    28: (-2, 2),  # Different numbers kept.
    29: (-1, 1),  # Colours kept.
}


def weighing(encoding: Encoding, weights: np.ndarray, slips: float = 0) -> type[Bot]:
    class Weighing(Bot):
        def choose(self, view: View) -> Move:
            if self.rng.random() < slips:
                return self.rng.choice(view.legal)
            idle = [move.kind in (MoveKind.DRAW, MoveKind.PASS) for move in view.legal]
            scores = encoding.features(view)[:, list(WEIGHTS)] @ weights
            return view.legal[np.where(idle, -np.inf, scores).argmax()]

    return Weighing


def choices_of(bot: type[Bot], rules: Rules, rounds: int) -> list[list[int]]:
    choices = []
    for number in range(rounds):
        table = Table(rules, Deal.of(b"simulated", number), {})
        players, chosen = [Player(bot, table.seeds[0]), Player(greedy.Greedy, 0)], [[], []]
        while not (game := table.game).over:
            chosen[game.seat].append(players[game.seat].choose(game.view(game.seat)))
            table.pick(chosen[game.seat][-1])
        choices.append(chosen[0])
    return choices


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--edition", default="first")
    parser.add_argument("--teams", type=int, default=200, help="A multiple of 5.")
    parser.add_argument("--copies", type=int, default=20, help="At most the teams, less 3.")
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    team_count, copy_count, rounds = options.teams, options.copies, options.rounds
    rules, rng = Rules.of(options.edition, target=1), np.random.default_rng(0)
    encoding = Encoding(rules.edition)
    starter = load_bot(PYTHON_STARTER / "bot.py")
    house = [eager.Eager, greedy.Greedy, random.Random, search.Search]
    given = {bot.__name__: choices_of(bot, rules, rounds) for bot in (starter, *house)}
    weights = rng.uniform(*zip(*WEIGHTS.values(), strict=True), (team_count, len(WEIGHTS)))
    own = [choices_of(weighing(encoding, each), rules, rounds) for each in weights]
    disguised = [
        weighing(encoding, each, slips=0.02)
        if number % 2
        else weighing(encoding, each * rng.uniform(0.9, 1.1, len(each)))
        for number, each in enumerate(weights[:copy_count])
    ]
    copies = [choices_of(bot, rules, rounds) for bot in disguised]

    def groups(teams: range | list[int], copied: range | list[int]) -> list[set[str]]:
        bots = {f"team {n}": own[n] for n in teams} | {f"copy {n}": copies[n] for n in copied}
        return [set(group.teams) for group in compare_choices(bots, given).alike]

    def shows(number: int, found: list[set[str]]) -> bool:
        return any({f"team {number}", f"copy {number}"} <= group for group in found)

    began = process_time()
    wrongly = sum(map(len, groups(range(team_count), [])))
    print(f"Comparing the choices of {team_count} took {process_time() - began:.1f} s of CPU time.")
    found = groups(range(team_count), range(copy_count))
    caught = sum(shows(number, found) for number in range(copy_count))
    honest = f"{wrongly} of {team_count} honest teams"
    print(f"One class: {caught} of {copy_count} copies show, and {honest}.")
    classes = [range(start, start + SMALL_CLASS) for start in range(0, team_count, SMALL_CLASS)]
    wrongly = sum(len(group) for teams in classes for group in groups(teams, []))
    others = range(copy_count, copy_count + SMALL_CLASS - 2)
    caught = sum(shows(n, groups([n, *others], [n])) for n in range(copy_count))
    print(f"Classes of {SMALL_CLASS}: {caught} copies show, and {wrongly} honest teams.")


if __name__ == "__main__":
    main()
