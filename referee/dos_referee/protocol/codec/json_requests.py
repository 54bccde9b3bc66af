"""The referee's requests as JSON, straight from the game.

The text is what `to_json` would make of the binary request, in a fraction of the time.
"""

from functools import cache
from typing import Final

from dos_referee.protocol.codec.event_queue import EventQueue
from dos_referee.protocol.codec.json_pieces import pieces
from dos_referee.protocol.codec.requests import Request
from dos_referee.protocol.codec.values import card_bytes, move_bytes, top_bytes
from dos_referee.rules.cards import CARDS, TOPS, Card, Top
from dos_referee.rules.game import Game
from dos_referee.rules.moves import Move
from dos_referee.rules.view import Phase

_PHASES: Final = {phase._value_: f"PHASE_{phase.name}" for phase in Phase}
_NUMBERS: Final = [str(number) for number in range(1000)]


class _Lists:
    """Lists of cards, moves and events, as the text between their brackets."""

    def __init__(self, compact: bool) -> None:
        kinds = pieces(compact).kinds
        self._cards = [kinds["Card"].text(card_bytes(card)) for card in CARDS]
        self._tops = {top.id: kinds["Top"].text(top_bytes(top)) for top in TOPS.values()}
        self._moves: dict[str, str] = {}
        self._move_pieces = kinds["Move"]
        self._event_pieces = kinds["Event"]

    def cards(self, cards: list[Card]) -> str:
        return ",".join([self._cards[card.id] for card in cards])

    def tops(self, tops: list[Top]) -> str:
        return ",".join([self._tops[top.id] for top in tops]) if tops else ""

    def moves(self, moves: list[Move]) -> str:
        return ",".join([self._moves.get(move.notation) or self._new_move(move) for move in moves])

    def events(self, events: list[bytes]) -> str:
        return ",".join([self._event_pieces.text(event) for event in events])

    def _new_move(self, move: Move) -> str:
        text = self._moves[move.notation] = self._move_pieces.text(move_bytes(move))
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
            f'{{"table":{_number(table)},"events":[{self._lists.events(queue.take(seat))}]}}'
        )

    def add_decision(self, table: int, seed: int, game: Game, queue: EventQueue) -> None:
        now, lists = game.round, self._lists
        new_game = _truth(queue.is_new_to(now.seat))
        caller = "" if now.caller is None else f'"caller":{now.caller},'
        self._decisions.append(
            f'{{"table":{_number(table)},"new_game":{new_game},"seed":{seed},'
            f'"view":{{"seat":{_number(now.seat)},'
            f'"hand":[{lists.cards(now.hands[now.seat])}],'
            f'"hand_sizes":[{_numbers([len(hand) for hand in now.hands])}],'
            f'"stock_size":{_number(len(now.stock))},"scores":[{_numbers(game.scores)}],'
            f'"forfeited":[{_numbers(list(game.forfeited))}],'
            f'"round":{_number(now.number)},"dealer":{_number(now.dealer)},'
            f'"clockwise":{_truth(now.clockwise)},'
            f'"turns_taken":{_number(now.turns_taken)},"on_turn":{_number(now.on_turn)},'
            f'"turn_moves":[{lists.moves(now.turn_moves)}],'
            f'"phase":"{_PHASES[now.phase._value_]}",{caller}"row":[{lists.cards(now.row)}],'
            f'"debts":[{_numbers(now.debts)}],"piles":[{lists.tops(now.piles)}],'
            f'"demand":{_number(now.demand)}}},'
            f'"events":[{lists.events(queue.take(now.seat))}],'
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
    return ",".join([_number(value) for value in values])


def _number(value: int) -> str:
    return _NUMBERS[value] if value < len(_NUMBERS) else str(value)
