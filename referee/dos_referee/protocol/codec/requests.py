"""Encoding the referee's requests, which is most of its work.

Two encoded messages, joined, are one message with the fields of both. So protobuf encodes each
field's value once, as a message of its own, and a request is joined from those.
"""

from functools import cache, lru_cache
from typing import Final

from dos_proto.v1 import bot_pb2
from dos_referee.protocol.codec import packed, varint
from dos_referee.protocol.codec.event_queue import EventQueue
from dos_referee.protocol.codec.values import card_bytes, move_bytes, top_bytes
from dos_referee.rules.cards import CARDS, Top
from dos_referee.rules.game import Game
from dos_referee.rules.moves import Move

_KEPT: Final = 1 << 14
_ID: Final = varint.number_tag(bot_pb2.Request.ID_FIELD_NUMBER)
_TIME_LEFT: Final = varint.number_tag(bot_pb2.Request.TIME_LEFT_MS_FIELD_NUMBER)
_REQUEST: Final = varint.nested_tag(bot_pb2.RefereeMessage.REQUEST_FIELD_NUMBER)
_DECISION: Final = varint.nested_tag(bot_pb2.Request.DECISIONS_FIELD_NUMBER)
_VIEW: Final = varint.nested_tag(bot_pb2.Decision.VIEW_FIELD_NUMBER)


class Request:
    """The next message to one bot, which its tables add to."""

    def __init__(self) -> None:
        self._fields: list[bytes] = []

    def add_result(self, table: int, queue: EventQueue, seat: int) -> None:
        events = packed.Decision.FromString(b"".join(queue.take(seat))).events
        result = {"table": table, "events": events}
        self._fields.append(packed.Request(results=[result]).SerializeToString())

    def add_decision(self, table: int, seed: int, game: Game, queue: EventQueue) -> None:
        """Adds the decision of the seat that is to move."""
        seat, view = game.round.seat, _view(game)
        fields = [_table(table, queue.is_new_to(seat), seed), _VIEW, varint.encode(len(view)), view]
        fields += queue.take(seat)
        for move in game.round.legal:
            fields.append(_LEGAL.get(move.notation) or _first_sight(move)[0])
        decision = b"".join(fields)
        self._fields.append(_DECISION)
        self._fields.append(varint.encode(len(decision)))
        self._fields.append(decision)

    def take(self, number: int, time_left_ms: int) -> bytes:
        """Gives the whole RefereeMessage, and empties this request."""
        self._fields += (_ID, varint.encode(number), _TIME_LEFT, varint.encode(time_left_ms))
        request, self._fields = b"".join(self._fields), []
        return b"".join([_REQUEST, varint.encode(len(request)), request])


def _view(game: Game) -> bytes:
    """Encodes what `Game.view` holds, apart from the history."""
    now = game.round
    fields: list[bytes] = [
        _step(now.seat, now.on_turn, now.caller, now.phase._value_, now.clockwise, now.demand),
        _standing(now.number, now.dealer, game.forfeited, tuple(game.scores)),
        _progress(len(now.stock), now.turns_taken),
        _hands(tuple([len(hand) for hand in now.hands]), tuple(now.debts)),
    ]
    for card in now.hands[now.seat]:
        fields.append(_HAND[card.id])
    for card in now.row:
        fields.append(_ROW[card.id])
    for top in now.piles:
        fields.append(_pile(top))
    for move in now.turn_moves:
        fields.append(_TURN_MOVES.get(move.notation) or _first_sight(move)[1])
    return b"".join(fields)


def _of_view(**fields: object) -> bytes:
    return bytes(packed.View(**fields).SerializeToString())


def _of_decision(**fields: object) -> bytes:
    return bytes(packed.Decision(**fields).SerializeToString())


_HAND: Final = [_of_view(hand=[card_bytes(card)]) for card in CARDS]
_ROW: Final = [_of_view(row=[card_bytes(card)]) for card in CARDS]
_LEGAL: Final[dict[str, bytes]] = {}
_TURN_MOVES: Final[dict[str, bytes]] = {}


@cache
def _step(
    seat: int, on_turn: int, caller: int | None, phase: int, clockwise: bool, demand: int
) -> bytes:
    return _of_view(
        seat=seat, on_turn=on_turn, caller=caller, phase=phase, clockwise=clockwise, demand=demand
    )


@lru_cache(_KEPT)
def _standing(number: int, dealer: int, forfeited: object, scores: object) -> bytes:
    return _of_view(round=number, dealer=dealer, forfeited=forfeited, scores=scores)


@lru_cache(_KEPT)
def _progress(stock_size: int, turns_taken: int) -> bytes:
    return _of_view(stock_size=stock_size, turns_taken=turns_taken)


@lru_cache(_KEPT)
def _hands(sizes: object, debts: object) -> bytes:
    return _of_view(hand_sizes=sizes, debts=debts)


@cache
def _pile(top: Top) -> bytes:
    return _of_view(piles=[top_bytes(top)])


def _first_sight(move: Move) -> tuple[bytes, bytes]:
    legal = _LEGAL[move.notation] = _of_decision(legal=[move_bytes(move)])
    turn_move = _TURN_MOVES[move.notation] = _of_view(turn_moves=[move_bytes(move)])
    return legal, turn_move


@lru_cache(_KEPT)
def _table(table: int, new_game: bool, seed: int) -> bytes:
    return _of_decision(table=table, new_game=new_game, seed=seed)
