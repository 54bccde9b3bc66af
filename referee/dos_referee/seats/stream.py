"""A bot at the far end of a stream of messages. Its clock counts wall time."""

from contextlib import suppress

import trio

from dos_proto.v1.bot_pb2 import BotMessage
from dos_referee.blame import Stopwatch
from dos_referee.limits import Limits
from dos_referee.protocol.codec import Request
from dos_referee.seats.clock import Clock
from dos_referee.seats.totals import SeatTotals

_NETWORK_SECONDS = 0.5  # Free in each exchange.


class StreamChannel:
    """A channel whose holder takes from `outbox`, and puts each answer into `answers`."""

    line = None

    def __init__(self, limits: Limits) -> None:
        self.clock = Clock(limits)
        self.request = Request()
        self._outgoing, self.outbox = trio.open_memory_channel[bytes](2)
        self.answers, self._incoming = trio.open_memory_channel[BotMessage](2)

    async def connect(
        self, nursery: trio.Nursery, limits: Limits, totals: SeatTotals
    ) -> "StreamChannel":
        return self

    async def exchange(self, message: bytes) -> BotMessage:
        stopwatch, allowed = Stopwatch(), self.clock.left + _NETWORK_SECONDS
        unsent = [message]

        async def ask() -> BotMessage:
            if unsent:
                await self._outgoing.send(message)
                unsent.clear()
            return await self._incoming.receive()

        answer = await stopwatch.wait_for(ask, allowed)
        self.clock.spend(max(stopwatch.seconds() - _NETWORK_SECONDS, 0))
        if answer is None:
            raise self.clock.timeout()
        self.clock.answered()
        return answer

    async def last_words(self) -> bytes:
        return b""

    async def close(self, last_message: bytes | None) -> None:
        with self._outgoing, suppress(trio.WouldBlock):
            if last_message is not None:
                self._outgoing.send_nowait(last_message)
