"""How quickly a ladder rates a new version, and whether its intervals and its scale hold.

    python -m benchmarks.ladder_simulated [--seats N] [--fields N]

The matchmaker and the fit are the real ones. The bots' strengths are made up, and so are known.
"""

import argparse
from statistics import mean, median, quantiles, stdev

import numpy as np

from dos_tournaments.ratings.fit import centre_of
from dos_tournaments.ratings.likelihood import ELO_PER_UNIT
from tests.support.ladder_simulation import Bot, SimulatedLadder

SPREAD = 100  # The standard deviation of ordinary bots' Elo.
WEAK = -400  # A fifth of the teams are around here.
CHANGE = 50  # The standard deviation of what a new version changes.
NEWCOMERS = 8


def rated_field(teams: int, seats: int, seed: int) -> SimulatedLadder:
    random = np.random.default_rng([seed, 1])
    elos = random.normal(0, SPREAD, teams) + WEAK * (np.arange(teams) % 5 == 4)
    ladder = SimulatedLadder(elos, seats, rate_every=10, seed=seed)
    ladder.run()
    return ladder


def errors(ladder: SimulatedLadder) -> np.ndarray:
    """Of each current entry's Elo."""
    return np.array([ladder.ratings.line(n).elo - ladder.bots[n].elo for n in ladder.current])


def held(ladder: SimulatedLadder) -> np.ndarray:
    """For each current entry, whether its interval holds its true gap to the field's centre."""
    lines = [ladder.ratings.line(entry) for entry in ladder.current]
    true = np.array([ladder.bots[entry].elo for entry in ladder.current])
    low, elo, high = np.array([(line.low, line.elo, line.high) for line in lines]).T

    def centre(elos: np.ndarray) -> float:
        return ELO_PER_UNIT * centre_of(elos / ELO_PER_UNIT, np.ones(len(elos)))

    true += centre(elo) - centre(true)
    return (low <= true) & (true <= high)


def new_version(ladder: SimulatedLadder, team: int, gain: float) -> int:
    before = ladder.bots[ladder.versions[team][-1]].elo
    return ladder.enter(Bot(team, before + ladder.random.normal(gain, CHANGE)))


def games_to_reach(ladder: SimulatedLadder, entry: int, margin: float) -> int:
    """All that the ladder played meanwhile, for any entry."""
    before = ladder.games
    ladder.run(until=lambda: ladder.player(entry).margin <= margin)
    return ladder.games - before


def share(hits: list[bool]) -> str:
    return f"{mean(map(float, hits)):.1%} of {len(hits):,}"


def summary(games: list[int]) -> str:
    most = quantiles(games, n=10)[-1]
    return f"median {median(games):.0f}, mean {mean(games):.0f}, 9 in 10 within {most:.0f}"


def newcomers(teams: int, seats: int, fields: int) -> None:
    at_rest, early, from_nothing, to_50, to_25 = [], [], [], [], []
    for seed in range(fields):
        ladder = rated_field(teams, seats, seed)
        from_nothing.append(ladder.games)
        at_rest.extend(held(ladder))
        ladder.rate_every = 0.25
        for team in [team for team in range(teams) if team % 5 != 4][:NEWCOMERS]:
            entry, before = new_version(ladder, team, 0), ladder.games
            to_50.append(games_to_reach(ladder, entry, 50))
            early.append(held(ladder)[ladder.current.index(entry)])
            ladder.run()
            to_25.append(ladder.games - before)
    print(f"Games to rate {teams} bots from nothing: {mean(from_nothing):,.0f}")
    print(f"Games until a new version is at ±50: {summary(to_50)}")
    print(f"Games until the ladder rests again: {summary(to_25)}")
    print(f"Intervals that hold at rest: {share(at_rest)}. On reaching ±50: {share(early)}")


def improving(
    teams: int, seats: int, fields: int, at_once: bool, rounds: int = 5, gain: float = 40
) -> None:
    """In each round every team uploads a better version: all together, or one every 10 s."""
    drifts, stretches, in_play, at_rest = [], [], [], []
    for seed in range(fields):
        ladder = rated_field(teams, seats, seed)
        level = errors(ladder).mean()
        for _ in range(rounds):
            for team in ladder.random.permutation(teams).tolist():
                new_version(ladder, team, gain)
                if not at_once:
                    ladder.run(10)
            ladder.run(30)
            rated = [bool(ladder.ratings.line(entry).group) for entry in ladder.current]
            in_play.extend(held(ladder) if all(rated) else [])
            ladder.run()
            at_rest.extend(held(ladder))
        drifts.append(errors(ladder).mean() - level)
        true = [ladder.bots[entry].elo for entry in ladder.current]
        stretches.append(np.polyfit(true, errors(ladder), 1)[0])
    print(f"The field gains {rounds * gain:.0f} Elo, {'all at once' if at_once else 'in turn'}:")
    print(f"  The scale drifts by {mean(drifts):+.0f} Elo, standard deviation {stdev(drifts):.0f}")
    print(f"  It is stretched by {mean(stretches):+.1%}")
    print(f"  Intervals that hold in play: {share(in_play)}. At rest: {share(at_rest)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seats", type=int, default=2)
    parser.add_argument("--fields", type=int, default=8, help="At least 2.")
    parser.add_argument("--teams", type=int, default=60)
    parser.add_argument("--improving-teams", type=int, default=15)
    given = parser.parse_args()
    newcomers(given.teams, given.seats, given.fields)
    for at_once in (False, True):
        improving(given.improving_teams, given.seats, given.fields, at_once)


if __name__ == "__main__":
    main()
