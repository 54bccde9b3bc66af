"""Rules, limits and views as messages, and back."""

from collections.abc import Iterable
from dataclasses import asdict, fields

from dos_proto.v1 import bot_pb2, game_pb2
from dos_referee.limits import Limits
from dos_referee.protocol import packed
from dos_referee.protocol.packed import Packed
from dos_referee.protocol.pieces import (
    card_bytes,
    event_bytes,
    move_bytes,
    read_card,
    read_event,
    read_move,
    read_top,
    top_bytes,
)
from dos_referee.rules.events import Event
from dos_referee.rules.settings import Edition, Rules
from dos_referee.rules.view import Phase, View

PROTOCOL_VERSION = 1

_EDITIONS = {Edition.FIRST: game_pb2.EDITION_FIRST, Edition.SECOND: game_pb2.EDITION_SECOND}
_PHASES = {phase.value: phase for phase in Phase}


def rules_message(rules: Rules) -> game_pb2.Rules:
    return game_pb2.Rules(
        edition=_EDITIONS[rules.edition],
        seats=rules.seats,
        target=rules.target,
        options=rules.options,
    )


def read_rules(message: game_pb2.Rules) -> Rules:
    """What the message leaves at zero takes its default."""
    edition = Edition.SECOND if message.edition == game_pb2.EDITION_SECOND else Edition.FIRST
    return Rules.of(edition, message.seats or 2, message.target or None, list(message.options))


def limits_message(limits: Limits) -> bot_pb2.Limits:
    return bot_pb2.Limits(**asdict(limits))


def read_limits(message: bot_pb2.Limits) -> Limits:
    """What the message leaves at zero takes its default."""
    given = {field.name: getattr(message, field.name) for field in fields(Limits)}
    return Limits(**{name: value for name, value in given.items() if value})


def hello(rules: Rules, limits: Limits) -> Packed:
    greeting = bot_pb2.Hello(
        protocol_version=PROTOCOL_VERSION, rules=rules_message(rules), limits=limits_message(limits)
    )
    return packed.twin_of(bot_pb2.RefereeMessage(hello=greeting))


def add_result(request: Packed, table: int, events: list[Event]) -> None:
    request.results.add(table=table, events=list(map(event_bytes, events)))


def add_decision(
    request: Packed, table: int, new_game: bool, seed: int, view: View, events: list[Event]
) -> None:
    request.decisions.add(
        table=table,
        new_game=new_game,
        seed=seed,
        events=list(map(event_bytes, events)),
        legal=list(map(move_bytes, view.legal)),
        view={
            "seat": view.seat,
            "hand": list(map(card_bytes, view.hand)),
            "hand_sizes": view.hand_sizes,
            "stock_size": view.stock_size,
            "scores": view.scores,
            "forfeited": view.forfeited,
            "round": view.round,
            "dealer": view.dealer,
            "clockwise": view.clockwise,
            "turns_taken": view.turns_taken,
            "on_turn": view.on_turn,
            "turn_moves": list(map(move_bytes, view.turn_moves)),
            "phase": view.phase.value,
            "caller": view.caller,
            "row": list(map(card_bytes, view.row)),
            "debts": view.debts,
            "piles": list(map(top_bytes, view.piles)),
            "demand": view.demand,
        },
    )


def read_events(events: Iterable[bytes]) -> tuple[Event, ...]:
    return tuple(filter(None, map(read_event, events)))


def read_view(rules: Rules, decision: Packed) -> View:
    seen = decision.view
    # A repeated field is much quicker to slice than to iterate over.
    return View(
        rules=rules,
        seat=seen.seat,
        legal=tuple(map(read_move, decision.legal[:])),
        hand=tuple(map(read_card, seen.hand[:])),
        hand_sizes=tuple(seen.hand_sizes[:]),
        stock_size=seen.stock_size,
        scores=tuple(seen.scores[:]),
        forfeited=tuple(seen.forfeited[:]),
        round=seen.round,
        dealer=seen.dealer,
        clockwise=seen.clockwise,
        turns_taken=seen.turns_taken,
        on_turn=seen.on_turn,
        turn_moves=tuple(map(read_move, seen.turn_moves[:])),
        phase=_PHASES[seen.phase],
        caller=seen.caller if seen.HasField("caller") else None,
        row=tuple(map(read_card, seen.row[:])),
        debts=tuple(seen.debts[:]),
        piles=tuple(map(read_top, seen.piles[:])),
        demand=seen.demand,
        events=read_events(decision.events[:]),
    )
