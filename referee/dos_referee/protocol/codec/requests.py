"""Encoding the referee's requests, which is most of its work.

A message is its fields, one after another in any order. Most are ready-made, and are only joined.
"""

from typing import Final

from dos_proto.v1 import bot_pb2, game_pb2
from dos_referee.protocol.codec.event_queue import EventQueue
from dos_referee.protocol.codec.values import card_bytes, move_bytes, top_bytes
from dos_referee.protocol.codec.varint import Field
from dos_referee.rules.cards import CARDS, TOPS
from dos_referee.rules.game import Game
from dos_referee.rules.moves import Move

_REQUEST: Final = Field(bot_pb2.RefereeMessage, "request")
_ID: Final = Field(bot_pb2.Request, "id")
_TIME_LEFT: Final = Field(bot_pb2.Request, "time_left_ms")
_RESULT: Final = Field(bot_pb2.Request, "results")
_RESULTS_TABLE: Final = Field(bot_pb2.Result, "table")
_RESULTS_EVENT: Final = Field(bot_pb2.Result, "events")
_DECISION: Final = Field(bot_pb2.Request, "decisions")
_TABLE: Final = Field(bot_pb2.Decision, "table")
_NEW_GAME: Final = Field(bot_pb2.Decision, "new_game")
_SEED: Final = Field(bot_pb2.Decision, "seed")
_VIEW: Final = Field(bot_pb2.Decision, "view")
_EVENT: Final = Field(bot_pb2.Decision, "events")
_LEGAL: Final = Field(bot_pb2.Decision, "legal")
_SEAT: Final = Field(game_pb2.View, "seat")
_HAND: Final = Field(game_pb2.View, "hand")
_HAND_SIZES: Final = Field(game_pb2.View, "hand_sizes")
_STOCK_SIZE: Final = Field(game_pb2.View, "stock_size")
_SCORES: Final = Field(game_pb2.View, "scores")
_FORFEITED: Final = Field(game_pb2.View, "forfeited")
_ROUND: Final = Field(game_pb2.View, "round")
_DEALER: Final = Field(game_pb2.View, "dealer")
_CLOCKWISE: Final = Field(game_pb2.View, "clockwise")
_TURNS_TAKEN: Final = Field(game_pb2.View, "turns_taken")
_ON_TURN: Final = Field(game_pb2.View, "on_turn")
_TURN_MOVES: Final = Field(game_pb2.View, "turn_moves")
_PHASE: Final = Field(game_pb2.View, "phase")
_CALLER: Final = Field(game_pb2.View, "caller")
_ROW: Final = Field(game_pb2.View, "row")
_DEBTS: Final = Field(game_pb2.View, "debts")
_PILES: Final = Field(game_pb2.View, "piles")
_DEMAND: Final = Field(game_pb2.View, "demand")

_HAND_CARDS: Final = [_HAND.nested(card_bytes(card)) for card in CARDS]
_ROW_CARDS: Final = [_ROW.nested(card_bytes(card)) for card in CARDS]
_TOPS: Final = {top.id: _PILES.nested(top_bytes(top)) for top in TOPS.values()}
_MOVES: Final[dict[str, bytes]] = {}


class Request:
    """The next message to one bot, which its tables add to."""

    def __init__(self) -> None:
        self.number = 0  # The id of the last that `take_next` gave.
        self._fields: list[bytes] = []

    def add_result(self, table: int, queue: EventQueue, seat: int) -> None:
        events = b"".join([_RESULTS_EVENT.nested(event) for event in queue.take(seat)])
        self._fields.append(_RESULT.nested(_RESULTS_TABLE.number(table) + events))

    def add_decision(self, table: int, seed: int, game: Game, queue: EventQueue) -> None:
        """Adds the decision of the seat that is to move."""
        seat, view = game.round.seat, _view(game)
        is_new = int(queue.is_new_to(seat))
        fields = [
            _TABLE.number(table),
            _NEW_GAME.number(is_new),
            _SEED.number(seed),
            _VIEW.start(len(view)),
            view,
        ]
        for event in queue.take(seat):
            fields.append(_EVENT.start(len(event)))
            fields.append(event)
        _add_moves(fields, _LEGAL, game.round.legal)
        self._fields.append(_DECISION.nested(b"".join(fields)))

    def take_next(self, time_left_ms: int) -> bytes:
        self.number += 1
        return self.take(self.number, time_left_ms)

    def take(self, number: int, time_left_ms: int) -> bytes:
        """Gives the whole RefereeMessage, and empties this request."""
        fields, self._fields = self._fields, []
        fields.append(_ID.number(number))
        fields.append(_TIME_LEFT.number(time_left_ms))
        return _REQUEST.nested(b"".join(fields))


def _view(game: Game) -> bytes:
    """Encodes what `Game.view` holds, apart from the history."""
    now = game.round
    fields = [
        _SEAT.number(now.seat),
        _HAND_SIZES.numbers([len(hand) for hand in now.hands]),
        _STOCK_SIZE.number(len(now.stock)),
        _SCORES.numbers(game.scores),
        _FORFEITED.numbers(list(game.forfeited)) if game.forfeited else b"",
        _ROUND.number(now.number),
        _DEALER.number(now.dealer),
        _CLOCKWISE.number(int(now.clockwise)),
        _TURNS_TAKEN.number(now.turns_taken),
        _ON_TURN.number(now.on_turn),
        _PHASE.number(now.phase._value_),
        b"" if now.caller is None else _CALLER.number(now.caller),
        _DEBTS.numbers(now.debts),
        _DEMAND.number(now.demand),
    ]
    for card in now.hands[now.seat]:
        fields.append(_HAND_CARDS[card.id])
    for card in now.row:
        fields.append(_ROW_CARDS[card.id])
    for top in now.piles:
        fields.append(_TOPS[top.id])
    _add_moves(fields, _TURN_MOVES, now.turn_moves)
    return b"".join(fields)


def _add_moves(fields: list[bytes], field: Field, moves: list[Move]) -> None:
    for move in moves:
        message = _MOVES.get(move.notation)
        if message is None:
            message = _MOVES[move.notation] = move_bytes(move)
        fields.append(field.start(len(message)))
        fields.append(message)
