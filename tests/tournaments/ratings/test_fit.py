import choix
import numpy as np
import pytest

from dos_tournaments.ratings.standings import standings_of
from tests.tournaments.ratings.simulation import ELO_PER_UNIT, from_wins, simulate


def elo_by_name(outcomes):
    lines = sorted(standings_of(outcomes).standings, key=lambda line: line.bot)
    return np.array([line.elo for line in lines])


def test_the_fit_agrees_with_stiglers_table_of_journal_citations():
    table = [[0, 730, 498, 221], [33, 0, 68, 17], [320, 813, 0, 142], [284, 276, 325, 0]]
    wins = {"abcd"[i] + "abcd"[j]: count for (i, j), count in np.ndenumerate(table) if i != j}
    elo = elo_by_name(from_wins(**wins))
    published = np.array([0, -2.94907, -0.47957, 0.26895]) * ELO_PER_UNIT
    assert elo - elo[0] == pytest.approx(published, abs=1)


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_the_fit_agrees_with_choix_on_an_uneven_schedule(seats):
    rng = np.random.default_rng(seats)
    games = simulate(rng, [-200, -50, 0, 30, 90, 250], seats, 150)
    games = games.where(rng.random(len(games.deal)) < 1 / (1 + games.seats[:, 0]))
    losers = games.seats[~games.won].reshape(-1, seats - 1).tolist()
    results = list(zip(games.winning_bot.tolist(), losers, strict=True))
    if seats == 2:
        theirs = choix.ilsr_pairwise(6, [(winner, loser) for winner, (loser,) in results])
    else:
        theirs = choix.ilsr_top1(6, results)
    assert elo_by_name(games) == pytest.approx(1500 + ELO_PER_UNIT * theirs, abs=1)
