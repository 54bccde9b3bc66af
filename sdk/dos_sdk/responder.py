"""The bot's side of the protocol. No I/O, but for tracebacks on standard error."""

import traceback
from collections.abc import Mapping
from time import perf_counter, process_time

from dos_proto.v1 import bot_pb2
from dos_referee.limits import KIB
from dos_referee.protocol.codec import (
    Result,
    ViewReader,
    answer,
    pick,
    read_events,
    read_request,
    write_reply,
)
from dos_referee.protocol.messages import read_params, read_rules
from dos_referee.rules.illegal import IllegalChoice
from dos_referee.rules.settings import Rules
from dos_sdk import notes
from dos_sdk.bot import Bot
from dos_sdk.mistakes import print_crash
from dos_sdk.notes import written
from dos_sdk.player import Player

_GLANCE = 0.0005  # A reading of the CPU clock is kept for this long.
_BARE_ANSWER = 32  # More bytes than an answer takes beside its note.


class Responder:
    def __init__(self, bot_class: type[Bot], params: Mapping[str, object] | None = None) -> None:
        self._bot_class = bot_class
        self._params = dict(params or {})
        self._rules = Rules.of()
        self._note_bytes = 0
        self._players: dict[int, Player] = {}
        self._readers: dict[int, ViewReader] = {}

    def respond(self, data: bytes) -> bytes:
        """Answers an encoded RefereeMessage with an encoded BotMessage."""
        request = read_request(data)
        if request is None:
            return self._greet(bot_pb2.RefereeMessage.FromString(data).hello)
        time_left = request.time_left_ms / 1000
        # Reading the CPU clock is a system call, which a lone decision can do without.
        is_shared = len(request.results) + len(request.decisions) > 1
        deadline = process_time() + time_left if is_shared else 0.0
        looked = perf_counter() if is_shared else 0.0
        for result in request.results:
            self._finish(result)
        if written:  # It belongs to no decision.
            written.clear()
        answers = []
        for decision in request.decisions:
            table, new_game = decision.table, decision.new_game
            if new_game:
                self._readers[table] = ViewReader(self._rules)
            if is_shared and perf_counter() - looked > _GLANCE:
                time_left, looked = deadline - process_time(), perf_counter()
            view = self._readers[table].read(decision, time_left)
            try:
                if new_game:
                    self._players[table] = Player(self._bot_class, decision.seed, self._params)
                index = self._players[table].choose(view)
            except Exception as error:
                self._players.pop(table, None)
                notes.write("".join(traceback.format_exception_only(error)))
                note = self._take_note()
                answers.append(answer(table, _report(error), note))
                written.clear()
            else:
                answers.append(
                    answer(table, index, self._take_note()) if written else pick(table, index)
                )
        return write_reply(request.id, answers)

    def _greet(self, hello: bot_pb2.Hello) -> bytes:
        self._rules = read_rules(hello.rules)
        self._params |= read_params(hello)
        tables = min(self._bot_class.tables, hello.limits.tables)
        self._note_bytes = max(hello.limits.answer_kib * KIB // (tables or 1) - _BARE_ANSWER, 0)
        return bot_pb2.BotMessage(ready=bot_pb2.Ready(tables=tables)).SerializeToString()

    def _take_note(self) -> str:
        """Takes the note, cut so that a reply with one at every table is within `answer_kib`."""
        return notes.take().encode()[: self._note_bytes].decode(errors="ignore")

    def _finish(self, data: bytes) -> None:
        result = Result.FromString(data)
        if player := self._players.pop(result.table, None):
            try:
                player.hear(read_events(result.events))
            except Exception as error:  # The game is over, so there is nothing left to resign.
                _report(error)


def _report(error: Exception) -> bot_pb2.Resignation:
    print_crash(error)
    if isinstance(error, IllegalChoice):
        return bot_pb2.Resignation(cause=bot_pb2.RESIGN_CAUSE_ILLEGAL_MOVE)
    return bot_pb2.Resignation(cause=bot_pb2.RESIGN_CAUSE_ERROR)
