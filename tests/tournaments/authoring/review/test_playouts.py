"""The price of one step."""

from copy import deepcopy
from itertools import islice
from random import Random

import pytest

from dos_sdk import Move, Rules, position, sample
from dos_tournaments.authoring.debug import PastSeat
from dos_tournaments.authoring.review.differences import price_game
from dos_tournaments.authoring.review.playouts import (
    greedy_move,
    lead_from_round,
    plan_from,
    price,
)
from tests.support.games import VARIANTS, random_states
from tests.support.reviews import advice_of, choice_between, games_of, greedy, no_pairs


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_the_playouts_choose_as_house_greedy_does(rules):
    for game in islice(random_states(rules, 1), 300):
        if not game.over:
            assert greedy_move(game.round) is greedy(game.view(game.seat))


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_a_plan_is_legal_whatever_the_hidden_cards_are(rules):
    for game in islice(random_states(rules, 2, stalling=0.2), 0, 240, 6):
        if game.over:
            break
        view = game.view(game.seat)
        plan = plan_from(view, Random(0).choice(view.legal))
        for now in (game.round.copy(), sample(view, Random(1)).round):
            for move in plan.moves:
                assert now.seat == view.seat
                now.play(move)


def test_a_plan_goes_through_an_extra_turn_but_not_past_a_draw():
    view = position("RS R5 G9 Y1 Y7", piles="R8 B3")
    plan = plan_from(view, Move.parse("play RS on left"))
    assert [str(move) for move in plan.moves] == [
        "play RS on left",
        "pass",
        "play R5 on left",
        "pass",
    ]
    assert len(plan.turn) == 2
    assert plan_from(view, Move.parse("draw")).moves == (Move.parse("draw"),)


def test_the_same_plays_in_another_order_are_no_difference():
    moves = "match G3 on R3", "match B5 on Y5"
    _, one, other = choice_between("G3 B5 Y9 R9 G10", *moves, row="R3 Y5")
    assert one != other
    assert one.is_like(other)


def test_not_going_out_costs_points_and_the_reverse_gains_as_many():
    view, draws, wins = choice_between("R5", "draw", "play R5 on left", piles="R8 B3", others=[1])
    cost = price(view, draws, wins, 200, "s")
    assert cost.points > 5 * cost.variance**0.5 > 0
    assert price(view, wins, draws, 200, "s").points == -cost.points
    assert price(view, draws, draws, 20, "s").points == 0  # Both get the same guesses.


def test_no_hidden_card_changes_a_price():
    """Two cards that the seat never sees change places: the rival's last, and the stock's last."""

    def prices(past):
        return price_game(0, past, advice_of(greedy, [past])[0], 60)

    past = next(
        each
        for each in games_of(no_pairs, Rules.of(target=1), 9)
        if each.export["winner"] == each.seat
    )
    other = deepcopy(past.export)
    (played,) = other["rounds"]
    moves = " ".join(step["move"] for step in played["steps"]).replace("+", " ").split()
    dealt = range(1 - past.seat, 14, 2)
    unplayed = next(place for place in dealt if played["deck"][place] not in moves)
    assert played["deck"][unplayed] != played["deck"][-1]
    played["deck"][unplayed], played["deck"][-1] = played["deck"][-1], played["deck"][unplayed]
    assert (
        prices(PastSeat(other, past.rules, past.seat, 0, last_decision(past))) == prices(past) != []
    )


def last_decision(past):
    return max(decision.step for decision in past.decisions())


def test_a_round_counts_against_the_average_rival_and_for_no_more_than_the_target():
    assert lead_from_round(Rules.of(seats=3), 0, 0, 40) == 40
    assert lead_from_round(Rules.of(seats=3), 0, 2, 40) == -20
    assert lead_from_round(Rules.of(target=1), 0, 1, 40) == -1
