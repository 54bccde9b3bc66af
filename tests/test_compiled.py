"""`make test` runs these on the plain source, and `make test-compiled` on a wheel."""

import copy
import hashlib
import os
import pickle
from random import Random

import pytest

import dos_sdk
from dos_referee.compiled import is_compiled
from dos_referee.rules.deal import Deal
from dos_referee.table import Table
from dos_sdk import Rules, Top, effect, play_games, position, sample
from dos_sdk.house.eager import Eager
from tests.support.system import dos_json


def test_the_doctor_says_which_build_is_in_use(sandbox):
    wanted = os.environ.get("DOS_COMPILE") == "1"
    assert is_compiled() == wanted
    assert dos_json("doctor")["compiled"] == wanted


def played(rules):
    table, rng = Table(rules, Deal(b"pinned"), {}), Random(0)
    while not table.game.over:
        table.pick(int(rng.random() * len(table.game.legal)))
    return table.game


def test_whole_games_are_the_same_in_every_build_and_release():
    both = ["wild_dos_on_anything", "reverse_skips_with_two"]
    variants = [Rules.of("first", seats, 100) for seats in (2, 3, 4)]
    variants += [Rules.of("second", seats, 150) for seats in (2, 3, 4)]
    variants.append(Rules.of("second", 2, 150, both))
    told = repr([played(rules).round.log.events for rules in variants])
    assert hashlib.sha256(told.encode()).hexdigest()[:16] == "d2f86afb8f8ff9c1"


@pytest.mark.parametrize("choice", [None, "draw", 0])
def test_a_choice_of_the_wrong_type_is_an_illegal_move(choice):
    class Muddled(dos_sdk.Bot):
        def choose(self, view):
            return choice

    with pytest.raises(dos_sdk.IllegalMove, match="not one of view"):
        play_games([Muddled, Eager], 1)


@pytest.mark.parametrize("move", [None, "draw", 0])
def test_a_game_takes_only_moves(move):
    game = sample(position("R1 R4", row="R1 G3"), Random(0))
    for played_on in (game, game.round):
        with pytest.raises(TypeError, match="Move"):
            played_on.play(move)


def specimens():
    view = position("R1 R4 W2", piles="R5 W2:G")
    game, move = sample(view, Random(0)), view.legal[0]
    ended = played(Rules.of("second"))
    return [
        *(view, view.rules, view.rules.edition, view.phase, view.hand[0], Top.parse("W2:G")),
        *(move, move.kind, move.pile, view.hand[0].kind, view.hand[0].colour, effect(view, move)),
        *(game, game.round, ended, ended.view(0), dos_sdk.IllegalMove("no")),
        *{type(event): event for event in ended.round.log.events}.values(),
        play_games([Eager, Eager], 1),
    ]


def described(value):
    if isinstance(value, dos_sdk.Round):
        return value.hands, value.stock, value.piles, value.legal, value.seat
    return repr(value)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]
)
def test_public_values_can_be_copied_and_pickled(duplicate):
    for value in specimens():
        twin = duplicate(value)
        assert (type(twin), described(twin)) == (type(value), described(value))
        if isinstance(value, dos_sdk.Card | dos_sdk.Move | Top):
            assert twin is value
