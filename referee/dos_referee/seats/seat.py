"""The referee's side of the conversation with one bot, whatever carries it."""

from collections.abc import Awaitable, Callable
from time import perf_counter
from typing import Protocol

import trio

from dos_proto.v1 import bot_pb2
from dos_referee import verdicts
from dos_referee.failure_text import REFEREE
from dos_referee.limits import KIB, Limits
from dos_referee.protocol import messages
from dos_referee.protocol.codec import Request
from dos_referee.protocol.replies import read_reply
from dos_referee.rules.settings import Rules
from dos_referee.sandbox.log import BoundedLog
from dos_referee.seats.clock import Clock
from dos_referee.seats.quick_line import QuickLine
from dos_referee.seats.totals import SeatTotals
from dos_referee.verdicts import BotFault, Verdict

# A seat is given up after 3 timeouts in a row, or after 8 of the faults that cost little time.
_PATIENCE = 8
_STRIKES_FOR_A_TIMEOUT = 3
_MOST_TABLES = 256  # Whatever the limit says, so that a trial can open as many as any sitting.


class Channel(Protocol):
    """One life of a bot. It keeps the clock, and ends at the bot's first fault."""

    clock: Clock
    request: Request  # The next one, in the form that suits this bot.

    @property
    def line(self) -> QuickLine | None:
        """A way to ask it without trio, if it has one."""

    async def exchange(self, message: bytes) -> bot_pb2.BotMessage:
        """Send a binary RefereeMessage, or what was taken from `request`. Raises BotFault."""

    async def last_words(self) -> bytes:
        """What a bot printed last, when it has just resigned."""

    async def close(self, last_message: bytes | None) -> None: ...


Connect = Callable[[trio.Nursery, Limits, SeatTotals], Awaitable[Channel]]


class Seat:
    def __init__(
        self, connect: Connect, rules: Rules, limits: Limits, totals: SeatTotals | None = None
    ) -> None:
        self._connect = connect
        self._rules = rules
        self._limits = limits
        self._channel: Channel | None = None
        self._strikes = 0
        self.request = Request()
        self.totals = totals or SeatTotals(BoundedLog(limits.log_kib * KIB))
        self.tables = min(limits.tables, _MOST_TABLES)
        self.last_fault: BotFault | None = None
        self.last_notes: dict[int, str] = {}  # By table, from the reply to the last `ask`.

    @property
    def ready(self) -> bool:
        return self._channel is not None

    @property
    def line(self) -> QuickLine | None:
        return self._channel.line if self._channel else None

    @property
    def given_up(self) -> bool:
        return self._strikes >= _PATIENCE

    async def start(self, nursery: trio.Nursery) -> None:
        """Starts the bot. Afterwards the seat is `ready`, or has a new `last_fault`."""
        try:
            self._channel = await self._connect(nursery, self._limits, self.totals)
            self.request = self._channel.request
            answer = await self._channel.exchange(messages.hello(self._rules, self._limits))
            if not answer.HasField("ready"):
                raise verdicts.bad_message("it did not answer the hello with `ready`")
        except BotFault as fault:
            await self._fail(fault)
        else:
            self.tables = min(self.tables, answer.ready.tables or 1)
            self.totals.tables = max(self.totals.tables, self.tables)

    async def ask(self, legal_counts: dict[int, int]) -> dict[int, int | BotFault]:
        """Send the request. For each table: the index of a move, or why that game is lost.

        If its line has begun a request, it waits for the answer to that one.
        Raises BotFault, and is no longer `ready`, if the bot has failed as a whole.
        """
        channel = self._channel
        assert channel is not None
        request = channel.line.begun if channel.line else None
        if request is None:
            channel.clock.add_decisions(len(legal_counts))
            request = self._take_request(channel)
        self.last_notes.clear()
        asked_at = perf_counter()
        try:
            try:
                answer = await channel.exchange(request)
            finally:
                self.totals.wall_seconds += perf_counter() - asked_at
            choices = read_reply(answer, self.request.number, legal_counts, self.last_notes)
        except BotFault as fault:
            await self._fail(fault)
            raise
        self.totals.decisions += len(choices)
        outcome: dict[int, int | BotFault] = {}
        faults: dict[int, BotFault] = {}  # By cause, so that the log has each once.
        for table, choice in choices.items():
            if isinstance(choice, int):
                outcome[table] = choice
                continue
            if choice.cause not in faults:
                faults[choice.cause] = await self._resigned(channel, choice)
            outcome[table] = faults[choice.cause]
        return outcome

    def finished_a_game(self) -> None:
        self._strikes = 0

    async def leave(self, politely: bool) -> None:
        """End the bot, after telling it the last results if `politely`."""
        if channel := self._channel:
            self._channel = None
            last = self._take_request(channel)
            await channel.close(last if politely else None)

    def _take_request(self, channel: Channel) -> bytes:
        return self.request.take_next(channel.clock.left_ms())

    async def _resigned(self, channel: Channel, resignation: bot_pb2.Resignation) -> BotFault:
        last_words = await channel.last_words()
        if resignation.cause == bot_pb2.RESIGN_CAUSE_ERROR:
            fault = verdicts.raised(last_words, self._limits)
        elif resignation.cause == bot_pb2.RESIGN_CAUSE_ILLEGAL_MOVE:
            fault = verdicts.illegal_choice()
        else:
            fault = verdicts.resigned()
        self._log(fault)
        return fault

    def _log(self, fault: BotFault) -> None:
        self.totals.log.write(f"\n{REFEREE}{fault.reason}\n".encode())
        self.totals.log.take_last_words()

    async def _fail(self, fault: BotFault) -> None:
        await self.leave(politely=False)
        self._log(fault)
        self.last_fault = fault
        self._strikes += _STRIKES_FOR_A_TIMEOUT if fault.verdict is Verdict.TIMEOUT else 1
        self.tables = 1  # So that its next fault costs it one game, not a whole batch.
