"""Sending a seat's messages from a finished game again: to a bot's process, or into a file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import trio

from dos_referee.bundles.params import Params
from dos_referee.errors import HostFault, ungrouped
from dos_referee.limits import KIB, LONGEST_NOTE, Limits
from dos_referee.protocol.codec import Request
from dos_referee.protocol.framing import FRAMINGS
from dos_referee.protocol.messages import hello, with_params
from dos_referee.rules.moves import Move
from dos_referee.seats.seat import Connect, Seat
from dos_referee.verdicts import BotFault
from dos_tournaments.authoring.debug import TABLE, PastDecision, PastSeat

OnChoice = Callable[[PastDecision, Move, str], object]  # With the bot's move now, and its note.


@dataclass(frozen=True)
class Fault:
    step: int  # 0 if the bot never got ready.
    verdict: str
    reason: str


def full_clock_ms(limits: Limits) -> int:
    """The time that each decision is shown with: a full clock, as a game does not record it."""
    return limits.bank_ms + limits.increment_ms


def messages_of(past: PastSeat, limits: Limits, encoding: str, params: Params) -> Iterator[bytes]:
    """Yields a bot's whole input."""
    framing, request = FRAMINGS[encoding](limits.answer_kib * KIB), Request()
    yield framing.encode(with_params(hello(past.rules, limits), params))
    for _ in past.decisions(request):
        yield framing.encode(request.take_next(full_clock_ms(limits)))
    yield framing.encode(request.take_next(limits.bank_ms))


async def refeed(
    games: Sequence[tuple[PastSeat, OnChoice]], connect: Connect, limits: Limits
) -> tuple[Fault | None, str]:
    """Seats the bot under its usual clock, until its first fault. Gives that fault, and its log.

    The games have the same rules. All but the last must be whole, since they share one table.
    """
    seat = Seat(connect, games[0][0].rules, limits)
    with ungrouped(HostFault), ungrouped(OSError):
        async with trio.open_nursery() as watchers:
            try:
                await seat.start(watchers)
                for past, on_choice in games:
                    if fault := await _ask_all(past, seat, on_choice):
                        break
                await seat.leave(politely=True)
            finally:
                with trio.CancelScope(shield=True):
                    await seat.leave(politely=False)
    return fault, seat.totals.log.text()


async def _ask_all(past: PastSeat, seat: Seat, on_choice: OnChoice) -> Fault | None:
    if unready := seat.last_fault:
        return Fault(0, unready.verdict, unready.reason)
    for decision in past.decisions(seat.request):
        legal = decision.view.legal
        try:
            choice = (await seat.ask({TABLE: len(legal)}))[TABLE]
        except BotFault as fault:
            choice = fault
        if isinstance(choice, BotFault):
            return Fault(decision.step, choice.verdict, choice.reason)
        on_choice(decision, legal[choice], seat.last_notes.get(TABLE, "")[:LONGEST_NOTE])
    return None
