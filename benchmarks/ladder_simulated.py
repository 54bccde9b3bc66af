"""How quickly a ladder rates a new version, and whether its intervals and its scale hold.

    python -m benchmarks.ladder_simulated [PART]... [--seats N] [--fields N]

The matchmaker and the fit are the real ones. The bots' strengths are made up, and so are known.
"""

import argparse
from collections.abc import Sequence
from statistics import mean, median, quantiles, stdev

import numpy as np

from dos_tournaments.ratings import widest_margin
from tests.support.ladder_simulation import Bot, SimulatedLadder

SPREAD = 100  # The standard deviation of ordinary bots' Elo.
WEAK = -400  # A fifth of the teams are around here.
CHANGE = 50  # The standard deviation of what a new version changes.
NEWCOMERS = 8
SLOW = 8  # Seconds for a game, of a bot that uses its clock. A quick one takes 0.01.
WATCHED, HOUR = 300, 3600  # In seconds.
PARTS = ["large", "improving", "mixed", "joining"]


def rated_field(teams: int, seats: int, seed: int) -> SimulatedLadder:
    random = np.random.default_rng([seed, 1])
    elos = random.normal(0, SPREAD, teams) + WEAK * (np.arange(teams) % 5 == 4)
    ladder = SimulatedLadder(elos, seats, rate_every=10, seed=seed)
    ladder.run()
    return ladder


def errors(ladder: SimulatedLadder) -> np.ndarray:
    """Of each current entry's Elo."""
    return np.array([ladder.ratings.line(n).elo - ladder.bots[n].elo for n in ladder.current])


def held(ladder: SimulatedLadder) -> list[bool]:
    """For each rated current entry, whether its interval holds its true gap to the centre."""
    return [ladder.holds(entry) for entry in ladder.current if ladder.ratings.line(entry).group]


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


def summary(values: Sequence[float]) -> str:
    most = quantiles(values, n=10)[-1]
    return f"median {median(values):.0f}, mean {mean(values):.0f}, 9 in 10 within {most:.0f}"


def large(teams: int, seats: int, fields: int) -> None:
    at_rest, early, from_nothing, to_50, to_25 = [], [], [], [], []
    for seed in range(fields):
        ladder = rated_field(teams, seats, seed)
        from_nothing.append(ladder.games)
        at_rest.extend(held(ladder))
        ladder.rate_every = 0.25
        for team in [team for team in range(teams) if team % 5 != 4][:NEWCOMERS]:
            entry, before = new_version(ladder, team, 0), ladder.games
            to_50.append(games_to_reach(ladder, entry, 50))
            early.append(ladder.holds(entry))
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
            in_play.extend(held(ladder))
            ladder.run()
            at_rest.extend(held(ladder))
        drifts.append(errors(ladder).mean() - level)
        true = [ladder.bots[entry].elo for entry in ladder.current]
        stretches.append(np.polyfit(true, errors(ladder), 1)[0])
    print(f"The field gains {rounds * gain:.0f} Elo, {'all at once' if at_once else 'in turn'}:")
    print(f"  The scale drifts by {mean(drifts):+.0f} Elo, standard deviation {stdev(drifts):.0f}")
    print(f"  It is stretched by {mean(stretches):+.1%}")
    print(f"  Intervals that hold in play: {share(in_play)}. At rest: {share(at_rest)}")


def mixed(seats: int, fields: int, quick: int = 2, slow: int = 3) -> None:
    """Quick and slow bots start together. They are looked at after five minutes, and at rest."""
    wasted, margins, slow_games, unfairness, early, at_rest, lasting = [], [], [], [], [], [], []
    quick += seats - 2
    for seed in range(fields):
        ladder = SimulatedLadder(seats=seats, rate_every=1, seed=seed)
        for team, elo in enumerate(ladder.random.normal(0, SPREAD, quick + slow)):
            ladder.enter(Bot(team, elo) if team < quick else Bot(team, elo, SLOW))
        ladder.run(WATCHED)
        lines = [ladder.ratings.line(entry) for entry in ladder.current]
        wasted.append(ladder.games_among(range(quick)))
        margins.extend(map(widest_margin, lines[:quick]))
        slow_games.extend(line.games for line in lines[quick:])
        early.extend(held(ladder))
        ladder.rate_every = 60
        ladder.run(HOUR - WATCHED)
        seconds = [ladder.seconds[team] for team in range(quick, quick + slow)]
        unfairness.append(max(seconds) / min(seconds))
        ladder.run()
        at_rest.extend(held(ladder))
        level = errors(ladder).mean()
        lasting.extend(
            line.low <= ladder.bots[line.entry].elo + level <= line.high for line in lines
        )
    print(f"{quick} quick bots and {slow} slow ones, after five minutes:")
    print(f"  Games among the quick ones: {summary(wasted)}")
    print(f"  Their margin: {summary(margins)}")
    print(f"  Games of a slow one: {summary(slow_games)}")
    print(f"  Intervals that hold: {share(early)}. At rest: {share(at_rest)}")
    print(f"  Those that hold the true Elo on the scale that it has at rest: {share(lasting)}")
    print(f"  In an hour, one slow team's time over another's: at most {max(unfairness):.2f}")


def joining(seats: int, fields: int, teams: int = 4) -> None:
    """A slow bot joins a few quick ones that were at rest, and is watched for five minutes."""
    runs = [watch_joining(rated_field(teams, seats, seed)) for seed in range(fields)]
    widest, moved, wasted, hits = zip(*runs, strict=True)
    print(f"A slow bot joins {teams} quick ones at rest. In the next five minutes:")
    print(f"  The widest margin of the others: {summary(widest)}")
    print(f"  The furthest that one of their ratings moves: {summary(moved)}")
    print(f"  Games without the newcomer: {summary(wasted)}")
    print(f"  Intervals that hold at the end: {share([hit for each in hits for hit in each])}")


def watch_joining(ladder: SimulatedLadder) -> tuple[float, float, int, list[bool]]:
    others, games = ladder.current, ladder.games
    before = [ladder.ratings.line(entry) for entry in others]
    ladder.enter(Bot(len(others), ladder.random.normal(0, SPREAD), SLOW))
    ladder.rate_every, widest, moved = 1, 0.0, 0.0
    for _ in range(WATCHED // 5):
        ladder.run(5)
        for old in before:
            line = ladder.ratings.line(old.entry)
            widest, moved = max(widest, widest_margin(line)), max(moved, abs(line.elo - old.elo))
    return widest, moved, ladder.games_among(others) - games, held(ladder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"Any of: {', '.join(PARTS)}.")
    parser.add_argument("--seats", type=int, default=2)
    parser.add_argument("--fields", type=int, default=8, help="At least 2.")
    parser.add_argument("--small-fields", type=int, default=40, help="For mixed and joining.")
    parser.add_argument("--teams", type=int, default=60)
    parser.add_argument("--improving-teams", type=int, default=15)
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"There is no part called {unknown.pop()}.")
    if "large" in given.parts:
        large(given.teams, given.seats, given.fields)
    if "improving" in given.parts:
        for at_once in (False, True):
            improving(given.improving_teams, given.seats, given.fields, at_once)
    if "mixed" in given.parts:
        mixed(given.seats, given.small_fields)
    if "joining" in given.parts:
        joining(given.seats, given.small_fields)


if __name__ == "__main__":
    main()
