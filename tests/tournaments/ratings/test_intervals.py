import numpy as np
import pytest

from dos_tournaments.ratings.fit import fit
from dos_tournaments.ratings.standings import standings_of
from tests.tournaments.ratings.simulation import covered, simulate

pytestmark = pytest.mark.extended

FIELD = [-120, -40, 0, 50, 110]
ONLY_THE_CARDS = {"cards": 1, "style": 0}


def coverage(elo, seats, deals, runs, **luck):
    rng = np.random.default_rng(0)
    games = (simulate(rng, elo, seats, deals, **luck) for _ in range(runs))
    return np.mean([covered(each, fit(each), elo) for each in games])


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_intervals_hold_the_true_elo_95_times_in_100_though_luck_is_shared(seats):
    assert 0.93 <= coverage(FIELD, seats, 100, runs=300) <= 0.97


@pytest.mark.parametrize(("seats", "deals"), [(2, 1), (3, 5), (4, 10)])
def test_intervals_err_on_the_wide_side_with_few_deals(seats, deals):
    assert coverage(FIELD, seats, deals, runs=150) >= 0.95


@pytest.mark.parametrize(("elo", "seats"), [([0, 10], 2), ([0, 5, 10], 3)])
def test_intervals_err_on_the_wide_side_for_bots_that_split_nearly_every_deal(elo, seats):
    assert coverage(elo, seats, 50, runs=60, **ONLY_THE_CARDS) >= 0.95


@pytest.mark.parametrize(("elo", "seats"), [([0, 800], 2), ([0, 50, 100, -700], 3)])
def test_intervals_err_on_the_wide_side_for_lopsided_bots(elo, seats):
    assert coverage(elo, seats, 50, runs=150) >= 0.95


def a_sample_of_the_pairings(games):
    return np.isin((games.seats[:, 0] - games.seats[:, 1]) % 12, [1, 11, 4, 8])


def contenders_after_20_deals(games):
    wins = games.count(games.winning_bot[games.deal < 20])
    return (games.deal < 20) | np.isin(games.seats, np.argsort(-wins)[:4]).all(axis=1)


@pytest.mark.parametrize("schedule", [a_sample_of_the_pairings, contenders_after_20_deals])
def test_intervals_and_settled_places_hold_on_an_uneven_schedule(schedule):
    rng, elo, held, wrong = np.random.default_rng(0), [*range(-200, 100, 30), 100, 101], [], []
    for _ in range(100):
        games = simulate(rng, elo, 2, 80)
        games = games.where(schedule(games))
        held.append(covered(games, fit(games), elo))
        rated = standings_of(games)
        wrong.append(rated.settled_places > 0 and rated.standings[0].bot != "11")
    assert 0.93 <= np.mean(held) <= 0.97
    assert np.mean(wrong) <= 0.05


def test_shares_hold_their_true_values_and_few_pairings_surprise_by_luck():
    rng, seats = np.random.default_rng(0), 3
    all_standings = [standings_of(simulate(rng, FIELD, seats, 60)) for _ in range(150)]
    held = []
    for rated in all_standings:
        elo = [FIELD[int(line.bot)] for line in rated.standings]
        for pair in rated.head_to_head:
            true = 1 / (1 + 10 ** ((elo[pair.opponent] - elo[pair.bot]) / 400))
            held.append(pair.result.low <= true <= pair.result.high)
    assert 0.93 <= np.mean(held) <= 0.98
    assert (
        np.mean([t.first_seat.low <= 1 / seats <= t.first_seat.high for t in all_standings]) >= 0.92
    )
    assert np.mean([any(pair.surprising for pair in t.head_to_head) for t in all_standings]) <= 0.05
