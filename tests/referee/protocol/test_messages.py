import copy
import json
import pickle
from dataclasses import replace
from math import inf
from random import Random

import pytest

from dos_proto.v1 import bot_pb2, game_pb2
from dos_referee.limits import Limits
from dos_referee.protocol import codec, messages
from dos_referee.protocol.codec import EventQueue, Request, ViewReader, values
from dos_referee.protocol.json_form import as_dict
from dos_referee.rules import events
from dos_referee.rules.cards import CardKind
from dos_referee.rules.deal import Deal
from dos_referee.rules.game import Game
from dos_referee.rules.log import Log
from dos_referee.rules.moves import MoveKind
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import Phase
from tests.support.games import VARIANTS


def decisions(rules, target=1):
    """Two games in step: one gives the rules' own views, and the other the referee's messages."""
    rules = replace(rules, target=target)
    deal, rng, log, queue = Deal(b"wire"), Random(3), Log(rules.seats), EventQueue(rules.seats)
    game, sent = Game.start(rules, deal, log), Game.start(rules, deal, queue)
    heard, request = [0] * rules.seats, Request()
    while not game.over:
        if game.needs_decision:
            view = game.view(game.seat)
            view.events = tuple(log.told[game.seat][heard[game.seat] :])
            heard[game.seat] += len(view.events)
            request.add_decision(0, 7, sent, queue)
            yield view, request.take(300, 2**31 - 1)
        move = game.legal[-1] if rng.random() < 0.3 else rng.choice(game.legal)
        game.play(move)
        sent.play(move)


def as_real(message):
    return bot_pb2.RefereeMessage.FromString(message)


def heard_views(rules, target):
    readers = [ViewReader(replace(rules, target=target)) for _ in range(rules.seats)]
    for view, message in decisions(rules, target):
        real = as_real(message)
        real.DiscardUnknownFields()
        request = codec.read_request(real.SerializeToString())
        assert (request.id, request.time_left_ms) == (300, 2**31 - 1)
        yield view, readers[view.seat].read(request.decisions[0], inf)


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_a_view_survives_the_real_schema(rules):
    for view, heard in heard_views(rules, 150):
        assert heard == view
        assert view == heard


def test_a_view_that_is_kept_and_read_later_shows_its_own_moment():
    kept = list(heard_views(VARIANTS[0], 150))
    assert kept[-1][0].round > 1
    for view, heard in reversed(kept):
        assert heard == view


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, replace, lambda view: pickle.loads(pickle.dumps(view))]
)
def test_a_view_that_is_still_unread_can_be_copied(duplicate):
    view, heard = list(heard_views(VARIANTS[0], 1))[-1]
    assert duplicate(heard) == view
    with pytest.raises(AttributeError, match="'View' object has no attribute 'hnad'"):
        _ = heard.hnad


@pytest.mark.parametrize("rules", [VARIANTS[0], VARIANTS[3]], ids=str)
def test_the_quick_json_is_protobufs_own_json_form(rules):
    for message in [messages.hello(rules, Limits()), *(m for _, m in decisions(rules))]:
        assert json.loads(codec.to_json(message)) == as_dict(as_real(message))


@pytest.mark.parametrize("rules", [VARIANTS[0], VARIANTS[3]], ids=str)
def test_compact_json_has_the_notation_in_place_of_each_card_top_and_move(rules):
    for _, message in decisions(rules):
        full = json.loads(
            codec.to_json(message), object_hook=lambda each: each.get("notation", each)
        )
        assert json.loads(codec.to_json(message, compact=True)) == full


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("rules", [VARIANTS[0], Rules.of("second", 3, 1200)], ids=str)
def test_json_straight_from_the_game_is_that_of_the_binary_request(rules, compact):
    def sent(request):
        rng, queue = Random(3), EventQueue(rules.seats)
        game = Game.start(rules, Deal(b"wire"), queue)
        game.scores[1] = rules.target - 50
        for step in range(1, 400):
            if step == 20 and rules.seats > 2:
                game.forfeit([0])
            if game.over:
                break
            if game.needs_decision:
                request.add_decision(step % 3, 2**32 - 1, game, queue)
            game.play(rng.choice(game.legal))
            if step % 5 == 0:
                yield request.take(step, 7)
        request.add_result(2, queue, 1)
        yield request.take(400, 0)

    expected = [f"{codec.to_json(message, compact)}\n".encode() for message in sent(Request())]
    assert list(sent(codec.JsonRequest(compact))) == expected


def test_json_keeps_the_released_order_of_fields():
    """A bot with a crude parser may depend on it."""
    for _, message in decisions(VARIANTS[3]):
        (decision,) = as_real(message).request.decisions
        text = codec.to_json(message)
        for piece in (*decision.events, *decision.legal):
            assert json.dumps(as_dict(piece), separators=(",", ":")) in text
        written = json.loads(text)["request"]["decisions"][0]
        for fields, schema in (written, bot_pb2.Decision), (written["view"], game_pb2.View):
            assert list(fields) == [f.name for f in schema.DESCRIPTOR.fields if f.name in fields]


def test_json_prints_seat_0_and_uses_the_protos_names():
    _, message = next(decisions(VARIANTS[0]))
    decision = json.loads(codec.to_json(message))["request"]["decisions"][0]
    assert (decision["table"], decision["view"]["seat"], decision["seed"]) == (0, 0, 7)
    assert decision["view"]["hand_sizes"] == [7, 7]


@pytest.mark.parametrize(
    ("ours", "theirs", "prefix"),
    [
        (CardKind, game_pb2.CardKind, "CARD_KIND_"),
        (MoveKind, game_pb2.MoveKind, "MOVE_KIND_"),
        (Phase, game_pb2.Phase, "PHASE_"),
        (events.DrawCause, game_pb2.DrawCause, "DRAW_CAUSE_"),
    ],
)
def test_enums_have_the_protos_numbers(ours, theirs, prefix):
    assert [(prefix + each.name, each.value) for each in ours] == theirs.items()[1:]


@pytest.mark.parametrize(
    "event", [events.GameEnded(None, (0, 0)), events.GameEnded(0, (1, 0)), events.Forfeited(0)]
)
def test_rare_events_survive(event):
    assert values.read_event(values.event_bytes(event)) == event


def test_an_event_from_a_later_release_is_ignored():
    assert codec.read_events([b"\xfa\x07\x00"]) == ()


def test_a_bot_passes_over_fields_that_a_later_release_adds():
    view, message = next(decisions(VARIANTS[0]))
    real = as_real(message)
    later = (
        b"\xf8\x07\x96\x01" + b"\xf9\x07" + bytes(8) + b"\xfa\x07\x02ab" + b"\xfd\x07" + bytes(4)
    )
    for part in (real, real.request, real.request.decisions[0]):
        part.MergeFromString(later)
    request = codec.read_request(later + real.SerializeToString())
    assert ViewReader(view.rules).read(request.decisions[0], inf) == view
