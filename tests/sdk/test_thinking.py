from itertools import islice
from random import Random

import pytest

from dos_referee.rules.deal import Deal, secret_from_seed
from dos_referee.rules.game import Game
from dos_sdk import (
    Bot,
    Card,
    Edition,
    GameEnded,
    IllegalMove,
    Move,
    MoveKind,
    Phase,
    Rules,
    effect,
    play_games,
    position,
    sample,
    unseen,
)
from dos_sdk.house.eager import Eager
from dos_sdk.house.greedy import Greedy
from tests.support.games import VARIANTS, random_states


def test_a_position_has_the_legal_moves_of_its_edition():
    first = position("G3 G1 B4", row="R3 R5")
    assert list(map(str, first.legal)) == ["match G3 on R3", "match G1+B4 on R5", "draw"]
    second = position("R3 B7 B9", piles="WP:R R4", demand=2, others=[1, 9], scores=[0, 5, 499])
    assert second.legal == (Move.parse("draw"),)
    assert second.rules == Rules.of(Edition.SECOND, 3)
    assert (second.hand_sizes, second.scores, second.stock_size) == ((3, 1, 9), (0, 5, 499), 97)


def test_a_position_can_lead_to_a_bonus_a_call_or_a_catch():
    bonus = position("G3 B9 Y7", row="R5 R1", after="draw, match R5 on R5, pass", stock="R5 G8")
    assert (bonus.phase, str(bonus.row), len(bonus.legal)) == (Phase.BONUS, "(R1, G8)", 3)
    assert position("R1 G4", piles="R5 B9", caller=0).phase is Phase.CALL
    catch = position("R1", row="R5 B9", others=[2, 5], caller=1)
    assert (catch.phase, catch.caller) == (Phase.CATCH, 1)
    ahead = sample(catch, Random(0))
    ahead.play(Move.parse("catch"))
    assert (ahead.seat, ahead.round.debts) == (1, [0, 2, 0])


def test_the_cards_that_a_position_names_are_not_unseen():
    cards = unseen(position("R9 W2", row="W2 B1", discards="R9"))
    assert (len(cards), cards.count(Card.parse("R9")), cards.count(Card.parse("W2"))) == (
        103,
        0,
        10,
    )


@pytest.mark.parametrize(
    ("hand", "keywords", "message"),
    [
        ("R1", {}, "Give either row"),
        ("R1", {"row": "R3", "piles": "R3 R4"}, "Give either row"),
        ("R1", {"piles": "R3"}, "two piles"),
        ("R1", {"piles": "R3 W2"}, "cannot top a pile"),
        ("R2", {"row": "R3"}, "not a card"),
        ("RS", {"row": "R3"}, "first edition has 0 of RS"),
        ("R9 R9", {"row": "R9"}, "has 2 of R9, not 3"),
        ("", {"row": "R3"}, "at least one card"),
        ("R1", {"row": "R3", "others": [200]}, "cannot hold 200"),
        ("R1", {"row": "R3", "others": []}, "2, 3 or 4 seats"),
        ("R1", {"row": "R3", "demand": 2}, "needs piles"),
        ("R1", {"row": "R3", "caller": 0}, "a seat with two cards"),
        ("R1 G4", {"row": "R3", "caller": 2}, "a seat with two cards"),
        ("R1", {"row": "R3", "after": "pass"}, "not legal"),
        ("R1 G4 G5 G6", {"row": "B1 B9", "after": "match R1 on B1, pass"}, "not your step"),
        ("R9", {"row": "R9", "stock": "R9"}, "has 2 of R9, not 3"),
        ("R1", {"row": "R3", "scores": [0, 200]}, "2 scores from 0 to 199"),
    ],
)
def test_a_position_that_cannot_be_is_refused_with_the_reason(hand, keywords, message):
    with pytest.raises(ValueError, match=message):
        position(hand, **keywords)


@pytest.mark.parametrize(
    ("hand", "table", "move", "expected"),
    [
        ("R1 R4 G3", {"row": "R5 B9"}, "match R1+R4 on R5", (3, 5, True, 1, False)),
        ("R1 R4", {"row": "R5 B9"}, "match R1+R4 on R5", (2, 5, True, 1, False)),
        ("R1 G4 G3", {"row": "R5 B9"}, "match R1+G4 on R5", (2, 5, False, 0, False)),
        ("R1", {"row": "R5 B9"}, "draw", (0, 0, False, 0, False)),
        ("RD G3", {"piles": "R5 B9"}, "play RD on left", (1, 20, False, 2, True)),
        ("WP", {"piles": "R5 B9"}, "play WP:G on left", (1, 50, True, 2, False)),
        ("RR G3", {"piles": "R5 B9"}, "play RR on left", (1, 20, False, 0, False)),
        (
            "RR G3",
            {"piles": "R5 B9", "options": ["reverse_skips_with_two"]},
            "play RR on left",
            (1, 20, False, 0, True),
        ),
    ],
)
def test_an_effect_tells_what_a_move_sheds_and_does_to_others(hand, table, move, expected):
    does = effect(position(hand, **table), Move.parse(move))
    assert (does.shed, does.points, does.goes_out, does.attack, does.skips) == expected


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_a_move_goes_out_just_when_ending_the_turn_after_it_wins(rules):
    for game in islice(random_states(rules, 3), 400):
        view = game.view(game.seat)
        for move in view.legal:
            if move.cards:
                ahead = sample(view, Random(0)).round if len(view.hand) < 3 else game.round.copy()
                ahead.play(move)
                while ahead.winner is None and ahead.turns_taken == view.turns_taken:
                    if ahead.legal[-1].kind is MoveKind.PLAY:  # A demand wants another card.
                        break
                    ahead.play(ahead.legal[-1])
                assert effect(view, move).goes_out == (ahead.winner == view.seat), (view, move)


def test_an_illegal_move_has_no_effect_to_tell():
    with pytest.raises(IllegalMove, match="pass is not legal"):
        effect(position("R1", row="R5 B9"), Move.parse("pass"))


class First(Bot):
    def choose(self, view):
        return view.legal[0]


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_equal_bots_share_duplicate_deals_equally(seats):
    tally = play_games([First] * seats, 5, rules=Rules.of("second", seats, 1))
    assert (tally.games, tally.wins) == (5 * seats, (5,) * seats)


def test_wins_go_to_the_bot_whichever_seat_it_is_in():
    class Drawer(Bot):
        def choose(self, view):
            return view.legal[-1]

    tally = play_games([Drawer, Greedy, Drawer], 3, rules=Rules.of("second", 3, 1))
    assert tally.wins == (0, 9, 0)
    assert 0 < tally.intervals[1][0] < 0.9
    assert str(tally).splitlines()[1].startswith("Greedy  won 100.0%")


def test_the_seed_names_the_referees_deals_and_bots_hear_the_end():
    rules, ends = Rules.of(target=60), []

    class Listener(First):
        def observe(self, event):
            if type(event) is GameEnded:
                ends.append(event.scores)

    play_games([Listener, First], 1, rules=rules, seed="x")
    game = Game.start(rules, Deal.of(secret_from_seed("x"), 1))
    while not game.over:
        game.play(game.legal[0])
    assert ends == [tuple(game.scores)] * 2


@pytest.mark.parametrize(
    ("bots", "deals", "error", "message"),
    [
        ([Eager(), Eager], 1, TypeError, "Pass the class"),
        ([Eager] * 3, 1, ValueError, "need 2 bots"),
        ([Eager] * 2, 0, ValueError, "at least one deal"),
    ],
)
def test_games_that_cannot_be_played_are_refused(bots, deals, error, message):
    with pytest.raises(error, match=message):
        play_games(bots, deals, rules=Rules.of())
