"""What settling places costs, how often it errs, and whether `dos estimate` has the precision.

    python -m benchmarks.settling cost|errors|precision

Seeded tournaments go through the real scheduler and fit. Only the games are simulated: each is won
by a draw from the bots' true strengths, with no luck shared between the games of a deal.
"""

import argparse
from dataclasses import replace

import numpy as np

from dos_proto.v1.results_pb2 import Goal
from dos_tournaments.hosting.estimating import margin
from dos_tournaments.ratings import error_rate_for
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.ratings.standings import standings_of
from dos_tournaments.scheduling import settling
from dos_tournaments.scheduling.budget import Size, within_games
from dos_tournaments.scheduling.round_robin import Shape
from dos_tournaments.scheduling.settling import Extent


def play(schedule, elo, rng, earlier=None):
    blocks = list(schedule.blocks)
    seats = np.repeat([block.seats for block in blocks], [block.deals for block in blocks], axis=0)
    deal = np.concatenate([block.first_deal + np.arange(block.deals) for block in blocks])
    winner = (elo[seats] * np.log(10) / 400 + rng.gumbel(size=seats.shape)).argmax(axis=1)
    if earlier:
        seats, winner = np.vstack([earlier.seats, seats]), np.append(earlier.winner, winner)
        deal = np.append(earlier.deal, deal)
    number, names = np.arange(len(deal)), [f"{bot:04}" for bot in range(len(elo))]
    return Outcomes(names, number, seats, winner, deal, 0 * number)


def settle(elo, shape, deals, places, seed, everyone=False):
    """Gives the games that were played, and the bots whose places were called settled."""
    rng = np.random.default_rng(seed)
    games = play(shape.stage(0, deals), elo, rng)
    so_far = Extent(deals, len(games.deal))
    budget = settling.budget_for(shape, so_far, 16 * deals if everyone else 0)
    rate = error_rate_for(Goal(places=places, looks=settling.looks_for(so_far, budget)))
    while (standings := standings_of(games, rate)).settled_places < places:
        chosen = None if everyone else settling.contenders(standings, places, shape.seats)
        more = settling.next_deals(shape.among(len(chosen)) if chosen else shape, so_far, budget)
        if not more:
            break
        if more < so_far.deals:
            budget = replace(budget, deals=so_far.deals + more)
        if chosen:
            games = play(shape.stage_among(chosen, so_far.deals, more), elo, rng, games)
        else:
            games = play(shape.stage(so_far.deals, more), elo, rng, games)
        so_far = Extent(so_far.deals + more, len(games.deal))
    settled = standings.standings[: min(standings.settled_places, places)]
    return so_far.games, [line.entry for line in settled]


def field(bots, seed):
    return np.random.default_rng([seed, 1]).normal(0, 100, bots)


def cost(options):
    """Both ways have the same fields, the same first stage and the same most games."""
    shape = Shape.of(options.bots, options.seats, options.deals, options.max_games)
    totals = []
    for name, everyone in [("All play", True), ("Contenders play", False)]:
        runs = [
            settle(field(options.bots, seed), shape, options.deals, options.places, seed, everyone)
            for seed in range(options.runs)
        ]
        totals.append(np.mean([games for games, _ in runs]))
        done = sum(len(settled) == options.places for _, settled in runs)
        print(f"{name}: {totals[-1]:,.0f} games on average, settled in {done} of {options.runs}")
    print(f"Ratio {totals[1] / totals[0]:.3f}; the first stage is {shape.games(options.deals):,}")


def errors(options):
    """The leaders are a hair apart, which is the worst case: any other order of them is wrong."""
    shape = Shape.of(options.bots, options.seats, options.deals, options.max_games)
    for leaders in options.leaders:
        wrong = 0
        for seed in range(options.runs):
            elo = -np.abs(field(options.bots, seed)) - 10
            elo[:leaders] = -1e-6 * np.arange(leaders)
            _, settled = settle(elo, shape, options.deals, options.places, [seed, leaders])
            wrong += settled != np.argsort(-elo)[: len(settled)].tolist()
        print(f"{leaders} near-equal leaders: a wrong place in {wrong} of {options.runs}")


def precision(options):
    if options.max_games:
        size = within_games(options.bots, options.seats, options.max_games)
    else:
        size = Size.of(options.bots, options.seats, options.deals, 0)
    margins = []
    for seed in range(options.runs):
        elo, rng = field(options.bots, seed), np.random.default_rng(seed)
        standings = standings_of(play(size.shape.stage(0, size.deals), elo, rng))
        margins += [(line.high - line.low) / 2 for line in standings.standings]
    print(f"{size.games:,} games on {size.deals} deals: the median margin is", end=" ")
    print(f"{np.median(margins):.1f} Elo, and the estimate {margin(size):.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {"cost": cost, "errors": errors, "precision": precision}
    parser.add_argument("measure", choices=measures)
    for name, default in [("bots", 40), ("seats", 2), ("deals", 20), ("places", 1), ("runs", 40)]:
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--max-games", type=int, default=0)
    parser.add_argument("--leaders", type=int, nargs="+", default=[2, 5])
    options = parser.parse_args()
    measures[options.measure](options)


if __name__ == "__main__":
    main()
