"""Naming a difference, and telling a habit from luck."""

from random import Random

import pytest

from dos_tournaments.authoring.review.costs import cost_of, find_habits
from dos_tournaments.authoring.review.differences import Difference
from dos_tournaments.authoring.review.habits import OPPOSITES, habits_shown
from dos_tournaments.authoring.review.playouts import Price
from tests.support.reviews import choice_between

PAIR, WILD = "Passes up a pair that fits", "Keeps a wild card that the coach plays"
DRAWS = "Draws when it could play"


ROW, PILES = {"row": "Y5 B3"}, {"piles": "R5 B3"}
DRAWN = ROW | {"after": "draw", "stock": "W2"}
# The start of a habit's name, a hand, the table, and the bot's move beside the coach's.
CASES = [
    ("Draws when", "G5 R1 Y9 Y8", ROW, "draw / match G5 on Y5"),
    ("Passes up a pair", "G5 R1 B4 Y7 Y8", ROW, "match G5 on Y5 / match R1+B4 on Y5"),
    ("Passes up a colour", "G5 Y5 R9 B8", ROW, "match G5 on Y5 / match Y5 on Y5"),
    ("Keeps a wild card", "R# R9 B8", ROW, "draw / match R# on Y5"),
    ("Lays a wild card", "G7 R9", DRAWN, "lay W2 / lay R9"),
    ("Lays a lower card", "G7 R9", DRAWN, "lay G7 / lay R9"),
    ("Ends its turn", "G5 R9", DRAWN, "lay G5 / match G5 on Y5"),
    ("Does not call", "R1 G4", ROW | {"caller": 0}, "pass / call"),
    ("Does not catch", "R1", PILES | {"others": [2], "caller": 1}, "pass / catch"),
    ("Keeps a Skip", "R1 RS G9 G8", PILES, "play R1 on left / play RS on left"),
    ("Plays low cards", "R1 R9 G7 G8", PILES, "play R1 on left / play R9 on left"),
    (
        "Leaves colours on top that it holds few",
        "WP G7 G8",
        PILES,
        "play WP:R on left / play WP:G on left",
    ),
    ("Misses a chance to go out", "R3 R7", PILES, "play R3 on left / play R7 on left"),
    ("Blocks its own", "R3 R7 G9 G8", PILES, "play R3 on left / play R7 on left"),
]


@pytest.mark.parametrize(("name", "hand", "table", "moves"), CASES)
def test_a_difference_is_named_and_its_reverse_gets_the_opposite(name, hand, table, moves):
    view, own, coach = choice_between(hand, *moves.split(" / "), **table)
    shown = habits_shown(view, own, coach)
    assert any(each.startswith(name) for each in shown)
    assert habits_shown(view, coach, own) == [OPPOSITES[each] for each in shown]


def steps(rng, names, points, times, games=100, noise=6):
    """Made-up steps, about so many `times` in a game, whose prices scatter around `points`."""
    return [
        Difference(
            rng.randrange(games), 0, None, None, names, Price(rng.gauss(points, noise), noise**2)
        )
        for _ in range(round(times * games))
    ]


def test_a_cause_takes_all_its_steps_and_no_step_counts_twice():
    rng = Random(1)
    differences = steps(rng, [PAIR, WILD], 5, 3) + steps(rng, [PAIR, DRAWS], 5, 3)
    differences += steps(rng, [DRAWS], 5, 2) + steps(rng, [OPPOSITES[WILD]], -10, 1)
    habits, unclear = find_habits(differences, 100, 200)
    assert [(each.name, each.times) for each in habits] == [
        (PAIR, 6),
        (DRAWS, 2),
        (OPPOSITES[WILD], 1),
    ]
    assert [each.is_strength for each in habits] == [False, False, True]
    assert sum(each.cost.value for each in habits) == pytest.approx(cost_of(differences, 100).value)
    assert not unclear


def test_a_bot_that_strays_both_ways_or_loses_next_to_nothing_has_no_habit():
    rng = Random(2)
    both_ways = steps(rng, [PAIR], 10, 2) + steps(rng, [OPPOSITES[PAIR]], -10, 2)
    assert not find_habits(both_ways, 100, 200)[0]
    assert not find_habits(steps(rng, [PAIR], 0.5, 4, noise=0.1), 100, 200)[0]


def test_too_few_games_leave_a_habit_unclear():
    habits, unclear = find_habits(steps(Random(3), [PAIR], 3, 5, games=6, noise=10), 6, 200)
    assert (habits, [each.name for each in unclear]) == ([], [PAIR])


@pytest.mark.parametrize("games", [1, 8, 40])
def test_luck_alone_seldom_makes_a_habit_and_a_true_cost_is_in_its_interval(games):
    accused = held = 0
    for run in range(60):
        rng = Random(run)
        luck = [each for name in OPPOSITES for each in steps(rng, [name], 0, 1, games, noise=40)]
        accused += bool(find_habits(luck, games, 200)[0])
        cost = cost_of(steps(rng, [PAIR], 4, 5, games), games)
        held += cost.low < 20 < cost.high
    assert accused <= 6
    assert held >= 54
