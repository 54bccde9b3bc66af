"""Asking sandboxed bots without trio, for as long as they answer at once.

A turn of trio's loop costs more than a quick bot's whole answer. So this compiled loop plays on by
itself while each answer is prompt, in time, and only a legal move. It judges nothing: any other
answer is left as it came, and the seat takes over the request, with all its checks.
"""

import os
from collections.abc import Callable
from time import perf_counter
from typing import Final

from dos_referee.protocol.codec import EventQueue, Request
from dos_referee.protocol.framing import Framing
from dos_referee.sandbox.process import Descriptors
from dos_referee.seats.clock import Clock
from dos_referee.seats.totals import SeatTotals
from dos_referee.table import Table

LONGEST_RUN: Final = 0.02  # Seconds, after which trio's other tasks are due their turn.
_PATIENCE_MS: Final = 1  # For an answer.
_CHUNK: Final = 1 << 16
# Compiled code looks up a module's other names at each use.
_now: Final[Callable[[], float]] = perf_counter
_read: Final[Callable[[int, int], bytes]] = os.read
_write: Final[Callable[[int, bytes], int]] = os.write


class QuickLine:
    """The pipes to one bot. What it reads and does not use is left in `framing`."""

    def __init__(
        self,
        descriptors: Descriptors,
        read_time: Callable[[], float],
        framing: Framing,
        request: Request,
        clock: Clock,
        totals: SeatTotals,
    ) -> None:
        self._stdin = descriptors.stdin
        self._stdout = descriptors.stdout
        self._wait_for_output = descriptors.wait_for_output
        self._read_time = read_time
        self._framing = framing
        self._clock = clock
        self._totals = totals
        self.request = request
        self.is_open = True  # Once it is not, the descriptors' numbers may mean other files.
        self.begun: bytes | None = None  # A message that `ask` sent, and left to the seat.
        self._unsent = b""

    def ask(self, table: int, moves: int) -> int:
        """Sends a request of one decision. Gives the move's index, or -1 and sets `begun`."""
        clock, framing, totals = self._clock, self._framing, self._totals
        clock.add_decisions(1)
        message = self.request.take_next(clock.left_ms())
        asked_at = _now()
        received = self._exchange(framing.encode(message))
        totals.wall_seconds += _now() - asked_at
        index = framing.bare_move(received, self.request.number, table)
        if 0 <= index < moves and clock.charge_if_in_time(self._read_time()):
            totals.add_answer(clock.spent)
            totals.decisions += 1
            clock.answered()
            return index
        framing.feed(received)
        self.begun = message
        return -1

    def send(self, data: bytes) -> bytes:
        """Sends `data` unless it is `begun`, and reads what comes at once. Gives what is unsent."""
        if self.begun is None:
            self._framing.feed(self._exchange(data))
        self.begun = None
        return self._unsent

    def _exchange(self, data: bytes) -> bytes:
        self._unsent = data
        if not self.is_open:
            return b""
        try:
            self._unsent = data[_write(self._stdin, data) :]
            if not self._unsent and self._wait_for_output(_PATIENCE_MS):
                return _read(self._stdout, _CHUNK)
        except OSError:  # The pipe is full or broken, which trio's streams deal with.
            pass
        return b""


def play_quickly(
    number: int, table: Table, queue: EventQueue, lines: list[QuickLine | None]
) -> None:
    """Plays on at a sitting's only open table. `lines` has each seat's, if it has one.

    It stops at the game's end, after `LONGEST_RUN`, or at a step that needs the seat on turn.
    """
    game, until = table.game, _now() + LONGEST_RUN
    while not game.over and _now() < until:
        seat = game.round.seat
        line = lines[seat]
        if line is None:
            return
        line.request.add_decision(number, table.seeds[seat], game, queue)
        index = line.ask(number, len(game.round.legal))
        if index < 0:
            return
        table.pick(index)
