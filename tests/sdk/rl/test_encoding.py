import hashlib
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from dos_referee.rules.cards import DECKS
from dos_sdk import Edition, IllegalMove, Move, Rules, position, sample
from dos_sdk.rl import Encoding
from tests.support.games import VARIANTS, new_game, random_states


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_the_mask_gives_back_exactly_the_legal_moves_in_their_order(rules):
    encoding = Encoding(rules.edition)
    for number, stalling in enumerate([0.0, 0.0, 0.6]):
        for game in random_states(replace(rules, target=1), number, stalling):
            actions = np.flatnonzero(encoding.mask(game.view(game.seat)))
            assert [encoding.move(action) for action in actions] == game.legal
            assert [encoding.action(move) for move in game.legal] == list(actions)


@pytest.mark.parametrize("edition", Edition)
def test_hand_and_discards_are_counted_rightly_through_reshuffles(edition):
    encoding, copies = Encoding(edition), Counter(sorted(DECKS[edition]))
    for game in random_states(Rules.of(edition, 4, 1), 0, stalling=0.6):
        seen = encoding.observation(game.view(1))
        assert 0 <= seen.min() <= seen.max() <= 1
        counts = np.rint(seen[: 2 * len(copies)].reshape(2, -1) * list(copies.values()))
        truth = [Counter(game.round.hands[1]), Counter(game.round.discards)]
        assert counts.tolist() == [[held[card] for card in copies] for held in truth]
    assert game.round.reshuffles


@pytest.mark.parametrize("edition", Edition)
def test_a_sampled_game_looks_to_its_seat_like_the_real_one(edition):
    encoding = Encoding(edition)
    for game in random_states(Rules.of(edition, 2, 1), 0):
        if not game.over:
            real = game.view(game.seat)
            guess = sample(real, Random(0)).view(game.seat)
            assert (encoding.observation(guess) == encoding.observation(real)).all()
    assert game.round.discards


@pytest.mark.parametrize(
    ("edition", "actions", "size", "digest"),
    [("first", 6030, 213, "3962c8737f6a08f5"), ("second", 476, 307, "d7ff941aa7196cd2")],
)
def test_the_layout_that_trained_weights_depend_on_stays_the_same(edition, actions, size, digest):
    encoding = Encoding(edition)
    assert len(set(encoding.moves)) == len(encoding.moves) == actions
    assert encoding.observation_size == size
    record = hashlib.sha256(str(encoding.moves).encode())
    for game in random_states(Rules.of(edition, 3, 100), 0):
        record.update(encoding.observation(game.view(1)).astype("<f4").tobytes())
    assert record.hexdigest()[:16] == digest


@pytest.mark.parametrize("action", [-1, 10**6, 1.0, "draw"])
def test_what_is_no_action_is_refused(action):
    with pytest.raises(IllegalMove, match="is not an action"):
        Encoding("second").move(action)


def test_views_and_moves_of_the_other_edition_are_refused():
    encoding, view = Encoding("second"), new_game(Rules.of("first")).view(0)
    for encode in (encoding.observation, encoding.mask, encoding.features):
        with pytest.raises(ValueError, match="for the second edition"):
            encode(view)
    with pytest.raises(IllegalMove, match="never legal"):
        encoding.action(Move.parse("lay R5"))


def test_without_pettingzoo_the_encoding_works_and_the_environment_names_the_cure():
    script = """
import sys, dos_sdk
assert not {"dos_sdk.rl", "numpy"} & set(sys.modules)
sys.modules["pettingzoo"] = sys.modules["gymnasium"] = None
from dos_sdk.rl import Encoding, make_env
print(Encoding("second").moves[-1])
make_env(dos_sdk.Rules.of())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "pass\n"
    assert "pip install pettingzoo" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("table", "move", "columns"),
    [
        (
            {"row": "R5 B9"},
            "match R1+R4 on R5",
            {0: 1, 7: 1, 14: 1, 15: 1, 16: 0.05, 18: 0.5, 21: 0.5}
            | {24: 2 / 32, 25: 1, 26: 27 / 500, 27: 1 / 8, 28: 0.2, 29: 0.25},
        ),
        (
            {"piles": "B9 R5"},
            "play R4 on right",
            {1: 1, 7: 0.5, 15: 1 / 3, 16: 0.04, 20: 1, 21: 0.4, 22: 0.4, 23: 1 / 8}
            | {24: 3 / 32, 26: 58 / 500, 27: 1 / 8, 28: 0.3, 29: 0.5},
        ),
    ],
)
def test_a_moves_features_are_as_the_manual_lists_them(table, move, columns):
    view = position("R1 R4 G7 W2", **table)
    row = Encoding(view.rules.edition).features(view)[view.legal.index(Move.parse(move))]
    assert {n: row[n] for n in np.flatnonzero(row)} == pytest.approx(columns)


def test_every_legal_move_has_features_whose_layout_stays_the_same():
    record, used = hashlib.sha256(), 0
    for edition in Edition:
        encoding = Encoding(edition)
        for game in random_states(Rules.of(edition, 3, 300), 0):
            view = game.view(game.seat)
            rows = encoding.features(view)
            assert rows.shape == (len(view.legal), encoding.feature_size)
            assert ((rows >= 0) & (rows <= 1)).all()
            used += rows.sum(axis=0)
            record.update(rows.astype("<f4").tobytes())
    assert used.all()
    assert record.hexdigest()[:16] == "fb0a4342f7611256"
