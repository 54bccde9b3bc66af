"""A seat for a person at the terminal."""

import sys
from collections.abc import Sequence
from math import inf

import trio

from dos_proto.v1 import bot_pb2
from dos_referee.limits import Limits
from dos_referee.protocol.codec import (
    RefereeMessage,
    Request,
    ViewReader,
    read_events,
    read_request,
)
from dos_referee.records.narration import Narrator, Words, listed
from dos_referee.rules.events import Event
from dos_referee.rules.moves import Move
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import Phase, View
from dos_referee.seats.clock import Clock
from dos_referee.seats.totals import SeatTotals
from dos_tournaments.cli.output import Story

_PROMPTS = {
    Phase.TURN: "Your move",
    Phase.BONUS: "Lay a card as your bonus",
    Phase.CALL: "You hold two cards",
    Phase.CATCH: "A call was missed",
}


class Person:
    """A person in a bot's seat, who hears only what a bot would and has no clock."""

    line = None

    def __init__(self, names: Sequence[str], rules: Rules) -> None:
        self.clock = Clock(Limits())
        self.request = Request()
        self._names = names
        self._views = ViewReader(rules)
        self._narrator = Narrator(names)
        self._story = Story()

    async def connect(self, nursery: trio.Nursery, limits: Limits, totals: SeatTotals) -> "Person":
        return self

    async def exchange(self, message: bytes) -> bot_pb2.BotMessage:
        request = read_request(message)
        if request is None:
            return bot_pb2.BotMessage(ready=bot_pb2.Ready(tables=1))
        (decision,) = request.decisions
        view = self._views.read(decision, inf)
        self._hear(view.events)
        self._show(view)
        index = await _ask(view)
        answer = bot_pb2.Answer(table=decision.table)
        if index is None:
            answer.resign.SetInParent()
        else:
            answer.index = index
        return bot_pb2.BotMessage(reply=bot_pb2.Reply(id=request.id, answers=[answer]))

    async def last_words(self) -> bytes:
        return b""

    async def close(self, last_message: bytes | None) -> None:
        for result in RefereeMessage.FromString(last_message or b"").request.results:
            self._hear(read_events(result.events))

    def _hear(self, events: Sequence[Event]) -> None:
        self._story.tell(self._narrator.tell(events))

    def _show(self, view: View) -> None:
        centre: Words = ["Row:   ", *listed(view.row)]
        if view.piles:
            centre = ["Piles: ", view.piles[0], " on the left, ", view.piles[1], " on the right"]
        held = zip(self._names, view.hand_sizes, strict=True)
        print()
        self._story.say(["Cards: ", ", ".join(f"{name} {count}" for name, count in held)])
        self._story.say(centre)
        self._story.say(["Hand:  ", *listed(view.hand)])
        for number, move in enumerate(view.legal, 1):
            print(f"{number:>5}) {move}{'  (colour match)' if move.colour_match else ''}")


async def _ask(view: View) -> int | None:
    """The index of a move, or None to resign."""
    while True:
        print(
            f"{_PROMPTS[view.phase]} (1 to {len(view.legal)}, or q to resign): ", end="", flush=True
        )
        line = await trio.to_thread.run_sync(_read_line, abandon_on_cancel=True)
        typed = line.strip().removesuffix(")")
        if not line or typed.lower() in ("q", "quit", "resign"):
            return None
        if typed.isdecimal() and 1 <= int(typed) <= len(view.legal):
            return int(typed) - 1
        try:
            return view.legal.index(Move.parse(typed))
        except ValueError:
            print("That is not one of the moves. Type its number.")


def _read_line() -> str:
    # Unbuffered, since Python cannot exit cleanly while a thread waits in sys.stdin.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:
        return keyboard.readline(200).decode(errors="replace")
