"""Measure house:search against house:greedy, and the CPU time of its decisions.

python -m benchmarks.search_strength first --deals 200
"""

import argparse
from time import process_time

from dos_sdk import Move, Rules, View, play_games
from dos_sdk.house import search
from dos_sdk.house.greedy import Greedy

seconds: list[float] = []


class Search(search.Search):
    def choose(self, view: View) -> Move:
        start = process_time()
        move = super().choose(view)
        seconds.append(process_time() - start)
        return move


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure house:search against house:greedy.")
    parser.add_argument("edition")
    parser.add_argument("--seats", type=int, default=2)
    parser.add_argument("--deals", type=int, default=200)
    parser.add_argument("--seed", default="measure")
    options = parser.parse_args()
    rules = Rules.of(options.edition, options.seats)
    bots = [Search, *[Greedy] * (rules.seats - 1)]
    print(rules)
    print(play_games(bots, options.deals, rules=rules, seed=options.seed))
    mean, longest = 1000 * sum(seconds) / len(seconds), 1000 * max(seconds)
    print(f"{len(seconds)} decisions: {mean:.1f} ms on average, {longest:.0f} ms at most")


if __name__ == "__main__":
    main()
