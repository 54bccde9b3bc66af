"""Count how often the intervals of short tournaments hold the Elo of a long one, in real games.

python -m benchmarks.interval_coverage
"""

import argparse
from itertools import permutations
from time import process_time

import numpy as np

from dos_referee.rules.deal import Deal, secret_from_seed
from dos_sdk import Rules
from dos_sdk.house.eager import Eager
from dos_sdk.house.greedy import Greedy
from dos_sdk.house.random import Random
from dos_sdk.tuning import _play
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.ratings.standings import standings_of

BOTS = [Random, Eager, Greedy]


def play(rules: Rules, deals: int, seed: str) -> Outcomes:
    secret = secret_from_seed(seed)
    dealt = [Deal.of(secret, number + 1) for number in range(deals)]
    rows = [
        (number, _play([(BOTS[bot], {}) for bot in seats], rules, deal), *seats)
        for number, deal in enumerate(dealt)
        for seats in permutations(range(len(BOTS)), rules.seats)
    ]
    table, names = np.array(rows), [bot.__name__ for bot in BOTS]
    number = np.arange(len(table))
    return Outcomes(names, number, table[:, 2:], table[:, 1], table[:, 0], np.zeros_like(number))


def main() -> None:
    parser = argparse.ArgumentParser(description="Check the intervals on games of house bots.")
    parser.add_argument("--edition", default="first")
    parser.add_argument("--deals", type=int, default=5000, help="of the long run")
    parser.add_argument("--short", type=int, nargs="+", default=[10, 25, 50])
    parser.add_argument("--seed", default="measure")
    options = parser.parse_args()
    games = play(Rules.of(options.edition, target=1), options.deals, options.seed)
    long_run = {line.bot: line for line in standings_of(games).standings}
    for line in long_run.values():
        print(f"{line.bot}: {line.elo:.0f} ({line.low:.0f} to {line.high:.0f})")
    for deals in options.short:
        held = [
            line.low <= long_run[line.bot].elo <= line.high
            for part in range(options.deals // deals)
            for line in standings_of(games.where(games.deal // deals == part)).standings
        ]
        print(f"{deals} deals: {sum(held)} of {len(held)} intervals hold it, {np.mean(held):.1%}")
    print(f"{len(games.number):,} games, {process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
