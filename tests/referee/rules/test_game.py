import pytest

from dos_referee.rules.cards import DECKS, Card, parse_cards, write_cards
from dos_referee.rules.deal import Deal
from dos_referee.rules.moves import Move
from dos_referee.rules.settings import Edition, Rules
from tests.support.games import new_game


def test_with_two_seats_a_forfeit_ends_the_game_and_scores_nothing():
    game = new_game(Rules.of())
    game.forfeit([0])
    assert (game.over, game.winner, game.scores, game.legal) == (True, 1, [0, 0], [])


def test_a_game_in_which_all_forfeit_at_once_has_no_winner():
    game = new_game(Rules.of(seats=3))
    game.forfeit([0, 1, 2])
    assert (game.over, game.winner) == (True, None)


def test_a_forfeited_seat_that_reaches_the_target_ends_the_game_but_cannot_win():
    reached = 0
    for number in range(20):
        game = new_game(Rules.of(seats=3, target=1), number)
        game.forfeit([1])
        while not game.over:
            assert not (game.seat == 1 and game.needs_decision)
            game.play(game.legal[0])
        if game.scores[1]:
            reached += 1
            assert game.winner == min((0, 2), key=game.round.points_held)
    assert reached


def test_the_last_tie_break_is_the_lowest_seat():
    game = new_game(Rules.of(seats=4, target=1))
    game.forfeit([0])
    game.round.hands = [parse_cards(hand) for hand in ("R5", "R9", "B3", "G3")]
    game.round.row = parse_cards("G5 G10")
    game.round.open_turn()
    game.play(Move.parse("match R5 on G5"))
    assert game.winner == 2


def test_the_shuffle_and_the_seeds_never_change():
    deal = Deal.of(b"secret", 7)
    deck = deal.shuffle(list(DECKS[Edition.FIRST]), 1, 0)
    assert (deal.key.hex(), deal.seed(0), write_cards(deck[:6])) == (
        "04cd4b825f737df92e07412de7496c06",
        1287544519,
        "R7 W2 B8 G1 W2 R8",
    )


def test_each_round_and_reshuffle_has_its_own_order():
    deal, deck = Deal.of(b"secret", 7), list(DECKS[Edition.FIRST])
    orders = {tuple(deal.shuffle(deck, number, again)) for number in (1, 2) for again in (0, 1)}
    assert len(orders) == 4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"edition": "third"}, "no edition 'third'"),
        ({"seats": 5}, "2, 3 or 4 seats"),
        ({"target": 0}, "from 1 to"),
        ({"edition": "second", "options": ["stacking"]}, "no house rule 'stacking'"),
        ({"options": ["wild_dos_on_anything"]}, "needs the second edition"),
    ],
)
def test_impossible_rules_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        Rules.of(**settings)


@pytest.mark.parametrize(
    ("parse", "text"),
    [(Card.parse, "R2"), (Move.parse, "play W2 on left"), (Move.parse, "match R1+R1+R1 on R3")],
)
def test_bad_notation_gets_an_example(parse, text):
    with pytest.raises(ValueError, match="look like"):
        parse(text)


def test_an_edition_can_be_named_by_its_word():
    assert [Card.parse("W2").points(edition) for edition in ("first", "second")] == [20, 50]


def test_a_play_on_the_left_has_a_pile():
    assert Move.parse("play R1 on left").pile
