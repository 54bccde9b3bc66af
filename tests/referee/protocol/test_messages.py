import json

import pytest

from dos_proto.v1 import bot_pb2, game_pb2
from dos_referee.limits import Limits
from dos_referee.protocol import messages, packed, pieces
from dos_referee.protocol.json_form import as_dict, packed_json
from dos_referee.rules import events
from dos_referee.rules.cards import CardKind
from dos_referee.rules.moves import MoveKind
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import Phase
from tests.support.games import VARIANTS, random_states


def decisions(rules):
    heard = [0] * rules.seats
    for game in random_states(Rules.of(rules.edition, rules.seats, 1, rules.options), 3, 0.3):
        told = game.round.log.told[game.seat]
        view = game.view(game.seat)
        view.history, view.events = (), tuple(told[heard[game.seat] :])
        heard[game.seat] = len(told)
        message = packed.RefereeMessage()
        messages.add_decision(message.request, 0, False, 7, view, list(view.events))
        yield view, message


def as_real(message):
    return bot_pb2.RefereeMessage.FromString(message.SerializeToString())


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_a_view_survives_the_real_schema(rules):
    for view, message in decisions(rules):
        real = as_real(message)
        real.DiscardUnknownFields()
        received = packed.RefereeMessage.FromString(real.SerializeToString())
        assert messages.read_view(view.rules, received.request.decisions[0]) == view


@pytest.mark.parametrize("rules", [VARIANTS[0], VARIANTS[3]], ids=str)
def test_the_quick_json_is_protobufs_own_json_form(rules):
    for message in [messages.hello(rules, Limits()), *(m for _, m in decisions(rules))]:
        assert json.loads(packed_json(message)) == as_dict(as_real(message))


def test_json_prints_seat_0_and_uses_the_protos_names():
    _, message = next(decisions(VARIANTS[0]))
    decision = json.loads(packed_json(message))["request"]["decisions"][0]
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
    assert pieces.read_event(pieces.event_bytes(event)) == event


def test_an_event_from_a_later_release_is_ignored():
    assert messages.read_events([b"\xfa\x07\x00"]) == ()
