import numpy as np
import pytest

from dos_proto.v1 import results_pb2
from dos_proto.v1.results_pb2 import Bracket, Match
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.scheduling import bracket

SHOWN, OUT_OF_DEALS = results_pb2.MATCH_ENDING_SHOWN_BETTER, results_pb2.MATCH_ENDING_OUT_OF_DEALS


def played_out(entries, pick=min):
    def decide(number, match):
        match.winner, match.ending = pick(match.entries), SHOWN

    return Bracket(matches=bracket.matches_of(entries, decide))


def games(winners):
    """`winners` has, for each deal, who won its two games: entry 0, entry 1 or nobody."""
    won = np.asarray(winners).ravel()
    seats = np.tile([[0, 1], [1, 0]], (len(winners), 1))
    seat = np.where(won == NO_WINNER, NO_WINNER, (seats[:, 1] == won).astype(int))
    number = np.arange(len(won))
    return Outcomes(["a", "b"], number + 1, seats, seat, number // 2 + 1, 0 * number, [0, 1])


def scored(winners, budget=None, entries=(0, 1)):
    match = Match(entries=entries)
    bracket.score(match, games(winners), budget or len(winners))
    return match


def test_the_best_seeds_meet_last_and_get_the_byes():
    matches = played_out(6).matches
    assert [(each.round, *each.entries) for each in matches] == [
        *[(1, 0), (1, 3, 4), (1, 1), (1, 2, 5)],
        *[(2, 0, 3), (2, 1, 2)],
        *[(3, 3, 2), (3, 0, 1)],
    ]
    assert [each.for_third_place for each in matches].index(True) == 6
    assert [n for n, each in enumerate(matches) if each.ending == results_pb2.MATCH_ENDING_BYE] == [
        0,
        2,
    ]


@pytest.mark.parametrize("entries", [*range(2, 20), bracket.MOST_ENTRIES])
@pytest.mark.parametrize("pick", [min, max])
def test_every_size_ends_with_one_of_each_of_the_first_places(entries, pick):
    drawn = played_out(entries, pick)
    reach = [bracket.ranks_within_reach(drawn, entry) for entry in range(entries)]
    assert all(best == worst for best, worst in reach)
    ranks = sorted(best for best, _ in reach)
    assert ranks == [n + 1 if n < 4 else 2 ** (n.bit_length() - 1) + 1 for n in range(entries)]
    assert reach[pick(range(entries))] == (1, 1)
    assert sum(len(each.entries) == 2 for each in drawn.matches) == bracket.matches_to_play(entries)


def test_before_play_every_rank_is_within_reach():
    drawn = Bracket(matches=bracket.matches_of(6, lambda number, match: None))
    assert [bracket.ranks_within_reach(drawn, entry) for entry in (0, 5)] == [(1, 4), (1, 5)]


def test_a_match_ends_at_the_first_look_that_shows_a_side_better():
    match = scored([[1, 1]] * 64, budget=1000)
    assert (match.ending, match.winner, match.deals, match.wins) == (SHOWN, 1, 32, [0, 64])


def test_an_undecided_match_asks_for_its_next_deals_from_both_seats():
    match = scored([[0, 1]] * 128, budget=200)
    assert (match.ending, match.deals) == (0, 128)
    assert [(n.seats, n.first_deal, n.deals) for n in bracket.next_blocks(2, match, 200)] == [
        *[((0, 1), 529, 64), ((1, 0), 529, 64)],
        *[((0, 1), 593, 8), ((1, 0), 593, 8)],
    ]


@pytest.mark.parametrize("entries", [(0, 1), (1, 0)])
def test_when_the_deals_run_out_more_wins_decide_and_then_the_seed(entries):
    ahead = scored([[0, 1]] * 9 + [[1, NO_WINNER]], entries=entries)
    level = scored([[0, 1]] * 10, entries=entries)
    assert [(each.ending, each.winner) for each in (ahead, level)] == [
        (OUT_OF_DEALS, 1),
        (OUT_OF_DEALS, 0),
    ]


def share_shown_better(elo, matches=400):
    """With no luck of the cards for the duplicate deals to cancel, which is the hardest case."""
    rng, chance = np.random.default_rng(elo), 1 / (1 + 10 ** (elo / 400))
    ended = [scored((rng.random((1000, 2)) < chance).astype(int)) for _ in range(matches)]
    return np.mean([each.ending == SHOWN for each in ended])


def test_equal_bots_are_seldom_told_apart_and_a_clear_gap_is_found():
    shares = [share_shown_better(elo) for elo in (0, 25, 50)]
    assert shares[0] <= 0.05
    assert 0.5 < shares[1] < 0.7
    assert shares[2] > 0.97
