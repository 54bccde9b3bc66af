from itertools import combinations

import numpy as np
import pytest

from dos_tournaments.ratings import RATING_METHOD, ladder_fit, strengths
from dos_tournaments.ratings.ladder_ratings import rate_ladder
from dos_tournaments.ratings.standings import standings_of
from dos_tournaments.ratings.tallies import Tallies
from tests.tournaments.ratings.simulation import long_ladder, outcomes_of, tallies_of

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def rate(tallies, entries, current=None, pinned=None):
    current = range(entries) if current is None else current
    return rate_ladder(tallies, entries, current, pinned, RATING_METHOD)


def figures(ratings, entries):
    """Rows of Elo, low and high."""
    lines = map(ratings.line, range(entries))
    return np.array([(line.elo, line.low, line.high) for line in lines]).T


def batches(*results):
    """Each is two entries and their wins, in an even number of games."""
    parts = []
    for one, other, won, lost in results:
        seats, winner = [[one, other]] * (won + lost), [0] * won + [1] * lost
        games = outcomes_of("", seats, winner, np.arange(won + lost) // 2)
        parts.append(Tallies.of_batch(len(parts), games))
    return Tallies.joined(2, parts)


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_tallies_give_the_standings_that_their_games_would_in_a_tournament(rng, seats):
    lineups = np.repeat(list(combinations(range(5), seats)), 20 * seats, axis=0)
    number = np.arange(len(lineups))
    winner = (lineups / 4 + rng.gumbel(size=lineups.shape)).argmax(axis=1)
    games = outcomes_of("abcde", lineups, winner, number // seats)
    batch = number // (5 * seats)
    parts = [Tallies.of_batch(each, games.where(batch == each)) for each in np.unique(batch)]
    # In method 2, a ladder has the centre that a tournament has.
    ours = rate_ladder(Tallies.joined(seats, parts), 5, range(5), None, 2).standings
    theirs = standings_of(games)
    shift = ours.standings[0].elo - theirs.standings[0].elo
    for line, expected in zip(ours.standings, theirs.standings, strict=True):
        for name in ["entry", "rank", "best_rank", "worst_rank", "games", "wins"]:
            assert getattr(line, name) == getattr(expected, name)
        for name in ["elo", "low", "high"]:
            assert getattr(line, name) - shift == pytest.approx(getattr(expected, name), abs=0.03)
    assert ours.settled_places == theirs.settled_places
    for pair, expected in zip(ours.head_to_head, theirs.head_to_head, strict=True):
        assert (pair.result.wins, pair.result.games) == (
            expected.result.wins,
            expected.result.games,
        )
        assert pair.result.low == pytest.approx(expected.result.low, abs=0.002)


def test_the_order_of_batches_and_of_current_entries_changes_nothing(rng):
    _, tallies, current = long_ladder(rng, 8, 30, 6, seats=3)
    shuffled = rate(Tallies(3, rng.permutation(tallies.rows)), 30, current[::-1])
    assert shuffled.standings == rate(tallies, 30, current).standings


def test_old_versions_link_the_current_ones_and_have_no_rank():
    ratings = rate(batches((0, 1, 50, 50), (0, 2, 20, 80), (1, 3, 80, 20)), 4, [2, 3])
    assert [(line.entry, line.rank) for line in ratings.standings.standings] == [(2, 1), (3, 2)]
    assert (ratings.standings.groups, ratings.standings.settled_places) == (1, 2)
    old = ratings.line(0)
    assert (old.rank, old.group, old.games, old.wins) == (0, 1, 200, 70)
    assert old.low < old.elo < old.high


def test_a_version_with_no_decided_game_has_its_counts_and_no_rating():
    undecided = Tallies.of_batch(1, outcomes_of("", [[0, 2], [2, 0]], [-1, -1], [0, 0], 3))
    ratings = rate(Tallies.joined(2, [batches((0, 1, 6, 4)), undecided]), 4)
    lines = [(s.entry, s.group, s.games, s.forfeits) for s in ratings.standings.standings]
    assert lines == [(0, 1, 12, 2), (1, 1, 10, 0), (2, 0, 2, 2), (3, 0, 0, 0)]
    assert [line.group for line in rate(batches(), 2).standings.standings] == [0, 0]


def test_the_group_with_the_most_current_entries_is_first():
    tallies = batches((0, 1, 6, 4), (2, 3, 6, 4), (4, 5, 6, 4))
    ratings = rate(tallies, 6, [2, 4, 5])
    assert [ratings.line(entry).group for entry in range(6)] == [3, 3, 2, 2, 1, 1]
    assert (ratings.standings.groups, ratings.standings.settled_places) == (2, 0)


def test_a_long_chain_of_better_versions_is_not_compressed_and_moves_no_founder():
    chain = [(version, version + 1, 108, 192) for version in range(40)]  # 100 Elo each.
    early, late = (figures(rate(batches(*chain[:n]), n + 1, [n - 1, n]), n + 1) for n in (5, 40))
    assert late[0, -1] - late[0, 0] == pytest.approx(4000, rel=0.005)
    assert late[0, :5] == pytest.approx(early[0, :5], abs=0.5)
    assert late[2, -1] - late[1, -1] == pytest.approx(early[2, -1] - early[1, -1], abs=1)


def test_a_hopeless_founder_and_its_lucky_win_leave_the_level_alone():
    even = [(one, other, 50, 50) for one, other in combinations(range(1, 6), 2)]
    never, once = (rate(batches(*even, (0, 1, won, 100 - won)), 6) for won in (0, 1))
    assert never.line(2).elo == 1500
    assert once.line(2).elo == pytest.approx(1500, abs=11)


SETTLED = [(0, 1, 210, 190), (0, 2, 200, 200), (1, 2, 190, 210)]


@pytest.mark.parametrize(
    "newcomers",
    [
        [(0, 3, 1, 1)],
        [(0, 3, 10, 20)],
        [(0, 3, 10, 20), (1, 4, 10, 20), (2, 5, 10, 20)],
        [(0, 3, 1, 3), (3, 4, 150, 150)],  # Many games, but nearly all with each other.
    ],
)
def test_barely_rated_entries_move_no_other_rating_and_widen_no_other_interval(newcomers):
    entries = 1 + max(each[1] for each in newcomers)
    before = figures(rate(batches(*SETTLED), 3), 3)
    after = figures(rate(batches(*SETTLED, *newcomers), entries), 3)
    assert after == pytest.approx(before, abs=1.5)


def test_a_new_version_does_not_change_the_interval_of_its_only_rival():
    before = figures(rate(batches((0, 1, 200, 200)), 2), 1)
    after = figures(rate(batches((0, 1, 200, 200), (0, 2, 10, 10)), 3, [0, 2]), 1)
    assert after == pytest.approx(before, abs=1.5)


def test_slow_founders_do_not_move_the_level_as_their_games_come_in():
    opening = [(0, 2, 1, 1), (1, 3, 1, 1), (0, 1, 150, 150)]
    for games in (10, 1000):
        ratings = rate(batches(*opening, (0, 2, games, 3 * games), (1, 3, games, 3 * games)), 4)
        assert ratings.line(0).elo == pytest.approx(1500, abs=3)


def test_a_ladder_of_method_2_keeps_its_figures():
    tallies = batches(*SETTLED, (0, 3, 10, 20), (3, 4, 6, 2))
    ratings = rate_ladder(tallies, 5, [0, 2, 3, 4], None, 2)
    assert figures(ratings, 5).T.tolist() == [
        [1474.46, 1398.89, 1550.03],
        [1457.09, 1374.62, 1539.51],
        [1474.46, 1395.07, 1553.86],
        [1593.99, 1457.84, 1748.93],
        [1411.48, 411.48, 2398.61],
    ]


def test_the_covariance_is_of_the_entries_asked_for_and_none_of_an_unrated_one():
    ratings = rate(batches(*SETTLED, (0, 3, 10, 10)), 5)
    variance = ratings.covariance([3, 4, 1]).diagonal()
    assert variance[0] > 20 * variance[2] > variance[1] == 0


def test_pinning_a_version_shifts_every_figure_alike(rng):
    _, tallies, current = long_ladder(rng, 6, 12, 10)
    free, pinned = (figures(rate(tallies, 12, current, pin), 12) for pin in (None, 7))
    assert pinned[0, 7] == 1500
    assert np.ptp(pinned - free) < 0.03


def test_a_new_version_is_within_50_elo_after_300_games_and_a_perfect_score_is_lopsided(rng):
    elo = [*rng.normal(0, 100, 60), 0, 3000, -3000]
    field = tallies_of(rng, elo, list(combinations(range(60), 2)), 7)
    newcomers = tallies_of(rng, elo, [(old, new) for new in (60, 61, 62) for old in range(30)], 5)
    ratings = rate(Tallies.joined(2, [field, newcomers]), 63)
    usual, best, worst = map(ratings.line, (60, 61, 62))
    assert usual.games == 300
    assert max(usual.high - usual.elo, usual.elo - usual.low) < 50
    assert (best.worst_rank, worst.best_rank) == (1, 63)
    assert best.high - best.elo > 1.5 * (best.elo - best.low)
    assert worst.elo - worst.low > 1.5 * (worst.high - worst.elo)


def test_a_large_ladder_has_the_exact_ratings_and_nearly_the_exact_intervals(rng, monkeypatch):
    _, tallies, current = long_ladder(rng, 60, 600, 15)
    monkeypatch.setattr(ladder_fit, "EXACT_OLD_VERSIONS", 600)
    exact = figures(rate(tallies, 600, current), 600)
    monkeypatch.setattr(strengths, "_DENSE_BOTS", 100)
    monkeypatch.setattr(ladder_fit, "EXACT_OLD_VERSIONS", 100)
    rough = figures(rate(tallies, 600, current), 600)
    assert rough[0] == pytest.approx(exact[0], abs=0.011)
    assert rough[2] - rough[1] == pytest.approx(exact[2] - exact[1], rel=0.12)


@pytest.mark.extended
@pytest.mark.parametrize(("seats", "deals"), [(2, 1), (4, 4)])
def test_intervals_hold_though_opponents_are_chosen_by_results(rng, seats, deals):
    held = []
    for _ in range(20):
        true, elo, parts = rng.normal(0, 120, 40), np.zeros(40), []
        for turn in range(1, 5):
            askers = np.repeat(np.arange(40), 64 * turn // seats**2 // deals)
            lots = rng.gumbel(size=(len(askers), 40)) - ((elo[askers, None] - elo) / 200) ** 2 / 2
            lots[np.arange(len(askers)), askers] = np.inf
            parts.append(tallies_of(rng, true, np.argsort(-lots)[:, :seats], deals))
            ratings = rate(Tallies.joined(seats, parts), 40)
            elo, low, high = figures(ratings, 40)
        true += ratings.shares @ (elo - true)
        held.append((low <= true) & (true <= high))
    assert 0.93 <= np.mean(held) <= 0.97
