"""One set of checks over every edition and seat count."""

import copy
import pickle
import random
from dataclasses import replace

import pytest

from dos_referee.rules.cards import DECKS
from dos_referee.rules.events import RoundEnded
from dos_referee.rules.illegal import IllegalMove
from dos_referee.rules.moves import Move, MoveKind
from dos_referee.rules.round import TURN_CAP
from tests.support.games import VARIANTS, new_game, pick, random_states

pytestmark = pytest.mark.parametrize("rules", VARIANTS, ids=str)


@pytest.mark.parametrize("stalling", [0, 0.8])
def test_no_card_is_ever_lost(rules, stalling):
    deck = sorted(card.id for card in DECKS[rules.edition])
    for number in range(2):
        for game in random_states(rules, number, stalling):
            now = game.round
            places = [*now.hands, now.stock, now.discards, now.row, [t.card for t in now.piles]]
            assert sorted(card.id for place in places for card in place) == deck


@pytest.mark.parametrize("stalling", [0, 0.9, 1])
def test_every_round_ends_and_the_game_is_won_at_the_target(rules, stalling):
    rules = replace(rules, target=1) if stalling else rules
    for number in range(3):
        for steps, game in enumerate(random_states(rules, number, stalling)):
            assert game.round.turns_taken <= TURN_CAP
            assert steps < 100_000
        assert game.scores[game.winner] == max(game.scores) >= rules.target


def test_legal_moves_are_distinct_in_order_and_parse_back(rules):
    rank = {
        MoveKind.LAY: 1,
        MoveKind.CALL: 2,
        MoveKind.CATCH: 2,
        MoveKind.DRAW: 3,
        MoveKind.PASS: 3,
    }
    for game in random_states(rules, 1, 0.3):
        assert bool(game.legal) != game.over
        assert len(set(game.legal)) == len(game.legal)
        assert game.legal == sorted(game.legal, key=lambda move: rank.get(move.kind, 0))
        assert [Move.parse(f" {move} ".upper()) for move in game.legal] == game.legal


def rearranged(game, seat, move, rng):
    """A copy with other cards wherever `seat` cannot see, but for those about to be shown."""
    twin = game.copy()
    now = twin.round
    others = [other for other in range(game.rules.seats) if other != seat]
    after = game.copy()
    after.round.play(move)
    reshuffled = after.round.reshuffles > now.reshuffles
    taken = len(now.stock) if reshuffled else len(now.stock) - len(after.round.stock)
    shown = after.round.hands[seat] + after.round.row
    # Cards that only other seats draw in this step stay hidden, and so are rearranged too.
    loose = [
        place
        for place, card in enumerate(now.stock)
        if place < len(now.stock) - taken or card not in shown
    ]
    kept = {other: list(move.cards) if other == now.seat else [] for other in others}
    hidden = [now.stock[place] for place in loose]
    for other in others:
        for card in kept[other]:
            now.hands[other].remove(card)
        hidden += now.hands[other]
    rng.shuffle(hidden)
    for other in others:
        now.hands[other] = sorted(kept[other] + [hidden.pop() for _ in now.hands[other]])
    for place in loose:
        now.stock[place] = hidden.pop()
    return twin


def test_a_seat_learns_nothing_from_cards_that_it_cannot_see(rules):
    rng = random.Random(5)
    really_changed = 0
    for number in range(3):
        for game in random_states(replace(rules, target=1), number, stalling=0.25 * number):
            if game.over:
                break
            seat, move = rng.randrange(rules.seats), pick(game, rng)
            real, twin = game.copy(), rearranged(game, seat, move, rng)
            really_changed += real.round.hands != twin.round.hands
            assert twin.view(seat) == real.view(seat)
            real.play(move)
            twin.play(move)
            if not real.over:  # The end of a round shows all hands.
                assert twin.view(seat) == real.view(seat)
                assert twin.round.log.told[seat] == real.round.log.told[seat]
    assert really_changed > 20


@pytest.mark.parametrize(
    "duplicate", [lambda game: game.copy(), copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_from_any_step_plays_on_alike_and_alone(rules, duplicate):
    rules = replace(rules, target=1)
    game, rng = new_game(rules, 2), random.Random(2)
    copies, moves = [], []
    while not game.over:
        copies.append(duplicate(game) if len(moves) < 25 else None)
        moves.append(pick(game, rng))
        game.play(moves[-1])
    for start, twin in enumerate(copies[:25]):
        for move in moves[start:]:
            twin.play(move)
        assert twin.round.log.events == game.round.log.events
    assert isinstance(game.round.log.events[-2], RoundEnded)


def test_an_illegal_move_is_refused_and_changes_nothing(rules):
    game = new_game(rules)
    before = game.view(0)
    with pytest.raises(IllegalMove, match="catch is not legal here"):
        game.play(Move.parse("catch"))
    assert game.view(0) == before
