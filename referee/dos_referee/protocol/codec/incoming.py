"""Reading the referee's requests. Only what every bot needs is decoded here."""

from collections.abc import Callable
from functools import partial
from typing import Final

from dos_proto.v1 import bot_pb2, game_pb2
from dos_referee.protocol.codec.fields import Fields
from dos_referee.protocol.codec.values import read_move
from dos_referee.protocol.codec.views import HeardView, History
from dos_referee.rules.moves import Move
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import View

_REQUEST: Final[int] = bot_pb2.RefereeMessage.REQUEST_FIELD_NUMBER
_ID: Final[int] = bot_pb2.Request.ID_FIELD_NUMBER
_TIME_LEFT: Final[int] = bot_pb2.Request.TIME_LEFT_MS_FIELD_NUMBER
_RESULT: Final[int] = bot_pb2.Request.RESULTS_FIELD_NUMBER
_DECISION: Final[int] = bot_pb2.Request.DECISIONS_FIELD_NUMBER
_TABLE: Final[int] = bot_pb2.Decision.TABLE_FIELD_NUMBER
_NEW_GAME: Final[int] = bot_pb2.Decision.NEW_GAME_FIELD_NUMBER
_SEED: Final[int] = bot_pb2.Decision.SEED_FIELD_NUMBER
_EVENT: Final[int] = bot_pb2.Decision.EVENTS_FIELD_NUMBER
_LEGAL: Final[int] = bot_pb2.Decision.LEGAL_FIELD_NUMBER
_ROUND_STARTED: Final[int] = game_pb2.Event.ROUND_STARTED_FIELD_NUMBER
_NEW_VIEW: Final[Callable[[], HeardView]] = partial(object.__new__, HeardView)


class HeardDecision:
    def __init__(self, data: bytes) -> None:
        self.encoded = data
        self.table = 0
        self.new_game = False
        self.seed = 0
        self.starts_round = False
        self.legal: list[Move] = []
        fields = Fields(data)
        while fields.next():
            if fields.field == _LEGAL:
                self.legal.append(read_move(fields.nested()))
            elif fields.field == _EVENT:
                self.starts_round |= fields.first_nested_field() == _ROUND_STARTED
            elif fields.field == _SEED:
                self.seed = fields.value
            elif fields.field == _TABLE:
                self.table = fields.value
            elif fields.field == _NEW_GAME:
                self.new_game = fields.value != 0


class HeardRequest:
    def __init__(self, fields: Fields) -> None:
        self.id = 0
        self.time_left_ms = 0
        self.results: list[bytes] = []
        self.decisions: list[HeardDecision] = []
        while fields.next():
            if fields.field == _DECISION:
                self.decisions.append(HeardDecision(fields.nested()))
            elif fields.field == _ID:
                self.id = fields.value
            elif fields.field == _TIME_LEFT:
                self.time_left_ms = fields.value
            elif fields.field == _RESULT:
                self.results.append(fields.nested())


def read_request(message: bytes) -> HeardRequest | None:
    """The request in an encoded RefereeMessage. None if it is another kind of message."""
    fields = Fields(message)
    while fields.next():
        if fields.field == _REQUEST:
            return HeardRequest(fields.nested_fields())
    return None


class ViewReader:
    """Makes the views of one seat in one game. Give it every decision, in order."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._start_round()

    def _start_round(self) -> None:
        self._decisions: list[bytes] = []
        self._history = History(self._decisions)

    def read(self, decision: HeardDecision, time_left: float) -> View:
        if decision.starts_round:
            self._start_round()
        self._decisions.append(decision.encoded)
        view = _NEW_VIEW()
        view._history = self._history
        view._place = len(self._decisions) - 1
        view.rules = self._rules
        view.legal = tuple(decision.legal)
        view.time_left = time_left
        return view
