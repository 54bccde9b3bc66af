"""The referee's requests as JSON, straight from the game.

The text is what `to_json` would make of the binary request, in a fraction of the time.
"""

from functools import cache
from typing import Final

from dos_referee.protocol.codec import json_text, packed
from dos_referee.protocol.codec.event_queue import EventQueue
from dos_referee.protocol.codec.requests import Request
from dos_referee.protocol.codec.values import card_bytes, move_bytes, top_bytes
from dos_referee.rules.cards import CARDS, Card, Top
from dos_referee.rules.game import Game
from dos_referee.rules.moves import Move
from dos_referee.rules.view import Phase

_KEPT: Final = 1 << 15
_PHASES: Final = {phase._value_: f"PHASE_{phase.name}" for phase in Phase}
_NUMBERS: Final = [str(number) for number in range(1000)]


class _Lists:
    """Lists of cards, moves and events, as the text between their brackets."""

    def __init__(self, compact: bool) -> None:
        self._form = json_text.form(compact)
        self._cards: list[str] = [self._form.card(card_bytes(card)) for card in CARDS]
        self._moves: dict[str, str] = {}
        self._events: dict[bytes, str] = {}

    def cards(self, cards: list[Card]) -> str:
        return ",".join([self._cards[card.id] for card in cards])

    def tops(self, tops: list[Top]) -> str:
        return ",".join([self._form.top(top_bytes(top)) for top in tops])

    def moves(self, moves: list[Move]) -> str:
        return ",".join([self._moves.get(move.notation) or self._new_move(move) for move in moves])

    def events(self, fields: list[bytes]) -> str:
        return ",".join([self._events.get(field) or self._new_event(field) for field in fields])

    def _new_move(self, move: Move) -> str:
        text = self._moves[move.notation] = self._form.move(move_bytes(move))
        return text

    def _new_event(self, field: bytes) -> str:
        if len(self._events) >= _KEPT:
            self._events.clear()
        text = self._events[field] = self._form.event(packed.Decision.FromString(field).events[0])
        return text


@cache
def _lists(compact: bool) -> _Lists:
    return _Lists(compact)


class JsonRequest(Request):
    def __init__(self, compact: bool) -> None:
        super().__init__()
        self._lists: _Lists = _lists(compact)
        self._results: list[str] = []
        self._decisions: list[str] = []

    def add_result(self, table: int, queue: EventQueue, seat: int) -> None:
        self._results.append(
            f'{{"table":{table},"events":[{self._lists.events(queue.take(seat))}]}}'
        )

    def add_decision(self, table: int, seed: int, game: Game, queue: EventQueue) -> None:
        now, lists = game.round, self._lists
        new_game = _truth(queue.is_new_to(now.seat))
        caller = "" if now.caller is None else f'"caller":{now.caller},'
        self._decisions.append(
            f'{{"table":{table},"new_game":{new_game},"seed":{seed},"view":{{"seat":{now.seat},'
            f'"hand":[{lists.cards(now.hands[now.seat])}],'
            f'"hand_sizes":[{_numbers([len(hand) for hand in now.hands])}],'
            f'"stock_size":{len(now.stock)},"scores":[{_numbers(game.scores)}],'
            f'"forfeited":[{_numbers(list(game.forfeited))}],'
            f'"round":{now.number},"dealer":{now.dealer},"clockwise":{_truth(now.clockwise)},'
            f'"turns_taken":{now.turns_taken},"on_turn":{now.on_turn},'
            f'"turn_moves":[{lists.moves(now.turn_moves)}],'
            f'"phase":"{_PHASES[now.phase._value_]}",{caller}"row":[{lists.cards(now.row)}],'
            f'"debts":[{_numbers(now.debts)}],"piles":[{lists.tops(now.piles)}],'
            f'"demand":{now.demand}}},"events":[{lists.events(queue.take(now.seat))}],'
            f'"legal":[{lists.moves(now.legal)}]}}'
        )

    def take(self, number: int, time_left_ms: int) -> bytes:
        """Gives the request as a line with its newline, and empties it."""
        results, decisions = ",".join(self._results), ",".join(self._decisions)
        self._results, self._decisions = [], []
        return (
            f'{{"request":{{"id":{number},"time_left_ms":{time_left_ms},'
            f'"results":[{results}],"decisions":[{decisions}]}}}}\n'
        ).encode()


def _truth(value: bool) -> str:
    return "true" if value else "false"


def _numbers(values: list[int]) -> str:
    return ",".join([_NUMBERS[value] if value < len(_NUMBERS) else str(value) for value in values])
