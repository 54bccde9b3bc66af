"""Which games a ladder plays, in seeded simulations with the real fit."""

from collections import Counter
from math import inf

import numpy as np
import pytest

from dos_proto.v1.standings_pb2 import Standing
from dos_tournaments.scheduling.ladder_field import Player
from dos_tournaments.scheduling.matchmaker import Batch, Matchmaker, Usage
from tests.support.ladder_simulation import Bot, SimulatedLadder

HOUR = 3600


def rested(elos, precision=60, **settings):
    ladder = SimulatedLadder(elos, precision=precision, rate_every=2, **settings)
    assert ladder.run(HOUR)
    return ladder


def batches_for(ladder, entry):
    return [batch for batch in ladder.begun if entry in batch.lineup]


def player(entry, elo=0, margin=20, games=1000, group=1, seconds=0.01, startup=0.1, earlier=None):
    line = Standing(elo=elo, low=elo - margin, high=elo + margin, games=games, group=group)
    return Player(entry, entry, line, seconds, startup, earlier)


def newcomer(entry, **details):
    return player(entry, margin=0, games=0, group=0, **details)


def matchmaker_of(players, seats=2, seed=0):
    matchmaker = Matchmaker(seats, seed)
    matchmaker.update(players, 25, [])
    return matchmaker


def begin_all(matchmaker, now=0):
    begun = []
    while batch := matchmaker.next_batch(now):
        matchmaker.begin(batch, now)
        begun.append(batch)
    return begun


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_field_is_joined_up_and_rests_once_every_rating_is_precise(seats):
    ladder = rested(range(0, 320, 40), seats=seats)
    players = [ladder.player(entry) for entry in ladder.current]
    assert {each.line.group for each in players} == {1}
    assert max(each.margin for each in players) <= 60
    assert all(len(set(batch.lineup)) == seats for batch in ladder.begun)

    games, ladder.precision = ladder.games, 40
    assert ladder.run(HOUR)
    assert ladder.games > games


@pytest.mark.parametrize("seats", [2, 4])
def test_too_few_entries_get_no_batch(seats):
    assert not matchmaker_of([newcomer(n) for n in range(seats - 1)], seats).next_batch(0)


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_new_version_is_rated_by_its_own_games_against_several_opponents(seats):
    ladder = rested(range(0, 320, 40), seats=seats)
    ladder.begun.clear()
    ladder.precision = 70  # So the others stay precise enough while the field's centre moves.
    new = ladder.enter(Bot(3, 150))
    assert ladder.run(HOUR)
    assert ladder.player(new).margin <= 70
    assert batches_for(ladder, new) == ladder.begun
    assert len({entry for batch in ladder.begun for entry in batch.lineup}) > 3


def test_a_new_version_goes_first_with_a_short_batch_against_bots_like_its_earlier_one():
    field = [player(n, elo=50 * n, margin=100, games=50) for n in range(20)]
    field += [newcomer(20, earlier=player(99, elo=800)), newcomer(21)]
    opponents = []
    for seed in range(12):
        first, second, *_ = begin_all(matchmaker_of(field, seed=seed))
        assert (first.lineup[0], second.lineup[0], first.deals) == (20, 21, 8)
        opponents.append([50 * first.lineup[1], 50 * second.lineup[1]])
    assert np.mean(opponents, axis=0) == pytest.approx([800, 475], abs=80)


def test_the_least_certain_rating_goes_first():
    field = [player(n, margin=margin) for n, margin in enumerate([20, 30, 90, 50])]
    assert matchmaker_of(field).next_batch(0).lineup[0] == 2


def test_pending_batches_count_until_they_are_dropped_or_rated():
    field = [player(0, margin=30), player(1), player(2)]
    matchmaker = matchmaker_of(field)
    begun = begin_all(matchmaker)
    assert 2 * sum(batch.deals for batch in begun) == pytest.approx(742 * (1 - 25**2 / 30**2), 0.1)
    matchmaker.drop(begun[0])
    again = begin_all(matchmaker)
    assert again
    matchmaker.update(field, 25, [])
    assert not matchmaker.next_batch(0)
    matchmaker.update(field, 25, begun + again)
    assert matchmaker.next_batch(0)


def test_many_workers_finish_sooner_with_hardly_more_games():
    few, many = (rested([0] * 12, workers=workers) for workers in (1, 32))
    assert many.games < 1.4 * few.games
    assert many.now < few.now / 4


@pytest.mark.parametrize(("seats", "orders"), [(3, 2), (4, 6)])
def test_the_orders_around_the_table_even_out(seats, orders):
    matchmaker = matchmaker_of([player(n, margin=90) for n in range(seats)], seats)
    batches = [matchmaker.next_batch(0) for _ in range(2 * orders)]
    seatings = Counter(block.seats for batch in batches for block in batch.schedule(1).blocks)
    assert (len(seatings), set(seatings.values())) == (orders * seats, {2})


@pytest.mark.parametrize("seats", [2, 3])
@pytest.mark.parametrize("gain", [100, 2000])
def test_a_field_that_changes_all_at_once_is_linked_to_the_old_one(seats, gain):
    ladder = rested([0, 50, 100], seats=seats)
    for _ in range(2):  # The versions in between never play.
        new = [ladder.enter(Bot(team, gain + 50 * team)) for team in range(3)]
    assert ladder.run(HOUR)
    across = [b for b in ladder.begun if min(b.lineup) < 3 and max(b.lineup) in new]
    assert seats * sum(batch.deals for batch in across) >= 64
    among_themselves = any(set(batch.lineup) <= set(new) for batch in ladder.begun)
    assert among_themselves or max(ladder.player(entry).margin for entry in new) <= 60
    assert all(len({ladder.bots[n].team for n in b.lineup}) == seats for b in ladder.begun)
    assert len({ladder.ratings.line(entry).group for entry in [0, 1, 2, *new]}) == 1


def test_a_group_that_never_met_the_others_is_joined_to_them():
    field = [player(0), player(1), player(2), player(3, group=2), player(4, group=2)]
    begun = begin_all(matchmaker_of(field))
    assert {batch.lineup[0] for batch in begun} == {3, 4}
    assert {batch.lineup[1] for batch in begun} <= {0, 1, 2}


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("outliers", [[3000], [-3000], [-inf], [-3000, -3000], [-inf] * 4])
def test_bots_that_no_opponent_can_measure_are_not_played_for_ever(seats, outliers):
    ladder = rested([*outliers, 0, 20, 40, 60, 80], precision=100, seats=seats)
    assert max(ladder.ratings.line(entry).games for entry in range(len(outliers))) < 700


@pytest.mark.parametrize("seed", range(3))
def test_two_bots_that_have_lost_every_game_meet_each_other(seed):
    assert rested([6000, 3000, 0], precision=400, seed=seed).ratings.line(1).wins


def test_a_field_in_which_nobody_wins_rests():
    assert rested([-inf] * 3).games < 400


def test_a_bot_that_wins_everything_plays_again_when_a_rival_comes():
    field = [player(0, elo=1000, margin=300, games=200), player(1), player(2)]
    assert not matchmaker_of(field).next_batch(0)
    assert matchmaker_of([*field, player(3, elo=700)]).next_batch(0).lineup == (0, 3)


@pytest.mark.parametrize("trial_seconds", [23, 0.01])
def test_a_slow_bot_gets_its_share_of_the_time_and_no_more(trial_seconds):
    ladder = SimulatedLadder(precision=5, rate_every=120, workers=1)
    for team in range(5):
        ladder.enter(Bot(team, 0, game_seconds=0.5, startup_seconds=1))
    ladder.enter(Bot(5, 0, game_seconds=23, trial_seconds=trial_seconds))
    ladder.run(HOUR)
    assert 0.5 / 6 < ladder.seconds[5] / ladder.seconds.total() < 1.5 / 6


def mixed_field(quick, slow, precision=50, rate_every=5):
    """The Elo of some quick bots, and of some that use their clock."""
    ladder = SimulatedLadder(quick, precision=precision, rate_every=rate_every)
    for elo in slow:
        ladder.enter(Bot(len(ladder.bots), elo, game_seconds=8))
    return ladder


def test_quick_bots_among_slow_ones_become_precise_and_then_only_serve_as_opponents():
    ladder = mixed_field([0, 30], [-50, 50, 100], precision=25)
    ladder.run(150)
    assert max(ladder.player(entry).margin for entry in (0, 1)) < 28
    assert min(ladder.player(entry).margin for entry in (2, 3, 4)) > 100
    ladder.begun.clear()
    ladder.run(150)
    assert ladder.games_among([0, 1]) < 400
    assert sum(min(batch.lineup) < 2 <= batch.lineup[0] for batch in ladder.begun) >= 5


def test_a_slow_newcomer_does_not_set_a_field_at_rest_playing_again():
    ladder = rested([0, 30, 60], precision=40)
    games = ladder.games
    ladder.enter(Bot(3, 30, game_seconds=8))
    ladder.run(200)
    assert ladder.ratings.line(3).games >= 20
    assert ladder.games_among([0, 1, 2]) < games + 50


def test_two_bots_that_know_their_gap_play_only_others_however_slow():
    field = [player(0, margin=90), player(1, margin=90), player(2, seconds=8)]
    covariance = np.array([[90**2, 89**2, 0], [89**2, 90**2, 0], [0, 0, 20**2]]) / 340**2
    for seed in range(5):
        matchmaker = Matchmaker(2, seed)
        matchmaker.update(field, 25, [], covariance)
        assert matchmaker.next_batch(0).lineup[1] == 2
    matchmaker.update([*field[:2], player(2, elo=900)], 25, [], covariance)
    assert not matchmaker.next_batch(0)


def test_two_bots_far_above_the_rest_learn_their_own_gap_and_then_rest():
    ladder = rested([0, 20, 40, 60, 3000, 3000], precision=50)
    assert 80 < ladder.games_among([4, 5]) < 250


def test_quick_bots_that_need_one_slow_opponent_do_not_starve_the_other_slow_ones():
    field = [player(n, margin=200, seconds=8 if n > 1 else 0.01) for n in range(3)]
    field += [player(n, elo=2000, margin=200, seconds=8) for n in (3, 4)]
    covariance = np.eye(5) * 200**2 / 340**2
    covariance[0, 1] = covariance[1, 0] = covariance[0, 0]
    matchmaker, seconds = Matchmaker(2, 0), Counter()
    for now in range(0, 2000, 20):
        matchmaker.update(field, 25, [], covariance)
        matchmaker.begin(batch := matchmaker.next_batch(now), now)
        used = {n: Usage(2, 2 * field[n].game_seconds, 2, 0.2) for n in batch.lineup}
        matchmaker.charge(batch, used, now)
        matchmaker.drop(batch)
        seconds.update({n: each.seconds for n, each in used.items()})
    assert seconds[3] > seconds.total() / 6


def test_a_team_that_uploads_all_day_gets_its_share_and_starves_nobody():
    ladder = SimulatedLadder(precision=5, rate_every=30)
    for team in range(8):
        ladder.enter(Bot(team, 0, game_seconds=0.2))
    for _ in range(40):
        ladder.enter(Bot(0, 0, game_seconds=0.2))
        ladder.run(30)
    shares = np.array([ladder.seconds[team] for team in range(8)]) / ladder.seconds.total()
    assert shares[0] < 1.3 / 8
    assert shares.min() > 0.7 / 8


def test_a_nearly_precise_rating_gets_its_turn_among_vague_ones():
    field = [player(0, elo=400, margin=26), *(player(n, margin=200) for n in range(1, 9))]
    matchmaker, askers = matchmaker_of(field), []
    for now in range(0, HOUR, 20):
        matchmaker.begin(batch := matchmaker.next_batch(now), now)
        matchmaker.drop(batch)
        askers.append(batch.lineup[0])
    assert 0 < askers.count(0) < askers.count(1)


def test_an_entry_whose_batch_could_not_be_played_lets_others_go_first():
    matchmaker = matchmaker_of([newcomer(0), player(1, margin=30), player(2)])
    matchmaker.put_back(matchmaker.next_batch(0), 0)
    assert matchmaker.next_batch(30).lineup[0] == 1


@pytest.mark.parametrize(
    ("seconds", "startup", "workers", "deals"),
    [(23, 1, 2, 1), (0.1, 0.1, 2, 10), (0.1, 1, 2, 50), (0.1, 0.1, 100, 50), (0.001, 0.1, 2, 93)],
)
def test_sittings_are_sized_by_time(seconds, startup, workers, deals):
    field = [player(n, margin=60, seconds=seconds, startup=startup) for n in range(2)]
    assert matchmaker_of(field).next_batch(0, workers).deals == deals


def test_measured_times_take_over_from_those_of_the_trial():
    ladder = SimulatedLadder([0], rate_every=5)
    ladder.enter(Bot(1, 0, game_seconds=1, trial_seconds=0.001))
    ladder.run(100)
    assert ladder.sitting_seconds(ladder.begun[0]) > 8
    assert ladder.sitting_seconds(ladder.begun[-1]) < 2.5


def test_a_batch_from_before_a_restart_may_hold_a_replaced_version():
    matchmaker, batch = matchmaker_of([player(1), player(2)]), Batch((0, 1), 8)
    matchmaker.begin(batch, 0)
    matchmaker.charge(batch, {}, 1)
    matchmaker.update([player(1), newcomer(3)], 25, [batch])
    assert matchmaker.next_batch(2).lineup == (3, 1)
