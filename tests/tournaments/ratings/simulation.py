"""Games between bots whose strengths are known."""

from itertools import combinations

import numpy as np

from dos_tournaments.ratings.fit import centre_of, weights_of
from dos_tournaments.ratings.likelihood import Lineups
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.ratings.tallies import Tallies

ELO_PER_UNIT = 173.7178


def outcomes_of(names, seats, winner, deal=None, forfeited=0):
    """With no deals given, each game has its own."""
    number = np.arange(len(winner))
    deal = number if deal is None else np.asarray(deal)
    seats, winner = np.asarray(seats, np.int32), np.asarray(winner, np.int32)
    return Outcomes(list(names), number, seats, winner, deal, 0 * number + forfeited)


def from_wins(**wins):
    """`ab=3` is three games that a won against b."""
    names = sorted(set("".join(wins)))
    seats = [[*map(names.index, seated)] for seated, count in wins.items() for _ in range(count)]
    return outcomes_of(names, seats, [0] * len(seats))


def simulate(rng, elo, seats, deals, cards=0.3, style=0.4):
    """Every lineup plays every deal in every rotation. Bot i is named "i".

    The highest strength plus Gumbel luck wins, which gives each bot its share of the strengths.
    In a part `cards` of the games the luck is that of the seat's cards in that deal. In a part
    `style` it is how the deal suits the bot. In the rest it is fresh.
    """
    lineups = np.array(list(combinations(range(len(elo)), seats)))
    seatings = np.concatenate([np.roll(lineups, turn, axis=1) for turn in range(seats)])
    seated, deal = np.tile(seatings, (deals, 1)), np.repeat(np.arange(deals), len(seatings))
    kind = rng.random((len(deal), 1))
    luck = np.select(
        [kind < cards, kind < cards + style],
        [
            rng.gumbel(size=(deals, seats))[deal],
            rng.gumbel(size=(deals, len(elo)))[deal[:, None], seated],
        ],
        rng.gumbel(size=seated.shape),
    )
    winner = (np.array(elo)[seated] / ELO_PER_UNIT + luck).argmax(axis=1)
    return outcomes_of(map(str, range(len(elo))), seated, winner, deal)


def covered(games, fitted, elo):
    """Whether each bot's interval holds its true Elo, centred as the standings are."""
    true = np.array(elo) / ELO_PER_UNIT
    true = 1500 + ELO_PER_UNIT * (true - centre_of(true, weights_of(Lineups.of(games))))
    down, up = fitted.margins
    return (fitted.elo - down <= true) & (true <= fitted.elo + up)


def tallies_of(rng, elo, lineups, deals, cards=0.3, style=0.4):
    """A batch of so many fresh deals for each lineup, with the luck that `simulate` has."""
    lineups = np.sort(lineups, axis=1)
    count, seats = lineups.shape
    of_seats, of_bots = rng.gumbel(size=(2, count, deals, seats))
    wins = np.zeros((count, deals, seats), np.int32)
    for turn in range(seats):
        kind = rng.random((count, deals, 1))
        luck = np.select(
            [kind < cards, kind < cards + style],
            [np.roll(of_seats, turn, axis=2), of_bots],
            rng.gumbel(size=wins.shape),
        )
        winner = (np.asarray(elo)[lineups][:, None] / ELO_PER_UNIT + luck).argmax(axis=2)
        wins += winner[..., None] == np.arange(seats)
    products = np.einsum("bdi,bdj->bij", wins, wins).reshape(count, -1)
    head = [np.arange(count), np.full(count, deals)]
    rows = np.column_stack([*head, lineups, 0 * lineups, wins.sum(axis=1), products])
    return Tallies(seats, rows.astype(np.int32))


def long_ladder(rng, teams, versions, batches, seats=2, deals=8, gain=10):
    """Teams replace their entries, some far more often than others, and gain a little each time.

    Each new version plays so many batches against current entries of like strength.
    Gives the true Elo, the tallies and the current entries.
    """
    elo, current = np.zeros(versions), np.arange(teams)
    elo[:teams] = rng.normal(0, 150, teams)
    eagerness = rng.exponential(size=teams)
    team_of = rng.choice(teams, versions, p=eagerness / eagerness.sum())
    team_of[:teams] = current
    lineups = []
    for version, team in enumerate(team_of):
        if version >= teams:
            elo[version] = (elo[current[team]] + elo[current].mean()) / 2 + rng.normal(gain, 100)
            current[team] = version
        others = np.delete(current, team)
        near = others[np.argsort(np.abs(elo[others] - elo[version]))[: max(teams // 3, 4)]]
        chosen = rng.random((batches, len(near))).argsort(axis=1)[:, : seats - 1]
        lineups.append(np.column_stack([np.full(batches, version), near[chosen]]))
    return elo, tallies_of(rng, elo, np.concatenate(lineups), deals), current.tolist()
