"""Decisions as views. Most bots read few fields, so each is decoded when it is first read."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from dos_referee.protocol.codec import packed
from dos_referee.protocol.codec.packed import Packed
from dos_referee.protocol.codec.values import (
    read_card,
    read_event,
    read_events,
    read_move,
    read_top,
)
from dos_referee.rules.events import Event, RoundStarted
from dos_referee.rules.view import Phase, View

_PHASES = {phase.value: phase for phase in Phase}


class History:
    """What a seat has heard since its last decision of the round before."""

    def __init__(self, encoded: list[bytes]) -> None:
        self._encoded = encoded  # It grows with each decision.
        self._decoded: list[Event | None] = []
        self._start = 0

    def up_to(self, end: int) -> tuple[Event, ...]:
        for event in map(read_event, self._encoded[len(self._decoded) : end]):
            if type(event) is RoundStarted:
                self._start = len(self._decoded)
            self._decoded.append(event)
        return tuple(filter(None, self._decoded[self._start : end]))


class HeardView(View):
    __slots__ = ("_encoded", "_end", "_events", "_history", "_seen")
    _encoded: bytes
    _seen: Packed
    _events: list[bytes]
    _history: History
    _end: int

    def __getattr__(self, name: str) -> Any:
        """Decodes a field on first use. Python comes here only for a slot that is still empty."""
        if name not in _READERS:
            raise AttributeError(f"'View' object has no attribute {name!r}", name=name, obj=self)
        value = _READERS[name](self)
        setattr(self, name, value)
        return value

    def __eq__(self, other: object) -> bool:
        return _whole(_values(self)) == other

    def __reduce__(self) -> tuple[Any, ...]:
        return _whole, (_values(self),)


def _values(view: View) -> dict[str, Any]:
    return {field.name: getattr(view, field.name) for field in fields(View)}


def _whole(values: dict[str, Any]) -> View:
    return View(**values)


# A repeated field is much quicker to slice than to iterate over.
_READERS: dict[str, Callable[[HeardView], object]] = {
    "_seen": lambda view: packed.View.FromString(view._encoded),
    "seat": lambda view: view._seen.seat,
    "hand": lambda view: tuple(map(read_card, view._seen.hand[:])),
    "hand_sizes": lambda view: tuple(view._seen.hand_sizes[:]),
    "stock_size": lambda view: view._seen.stock_size,
    "scores": lambda view: tuple(view._seen.scores[:]),
    "forfeited": lambda view: tuple(view._seen.forfeited[:]),
    "round": lambda view: view._seen.round,
    "dealer": lambda view: view._seen.dealer,
    "clockwise": lambda view: view._seen.clockwise,
    "turns_taken": lambda view: view._seen.turns_taken,
    "on_turn": lambda view: view._seen.on_turn,
    "turn_moves": lambda view: tuple(map(read_move, view._seen.turn_moves[:])),
    "phase": lambda view: _PHASES[view._seen.phase],
    "caller": lambda view: view._seen.caller if view._seen.HasField("caller") else None,
    "row": lambda view: tuple(map(read_card, view._seen.row[:])),
    "debts": lambda view: tuple(view._seen.debts[:]),
    "piles": lambda view: tuple(map(read_top, view._seen.piles[:])),
    "demand": lambda view: view._seen.demand,
    "events": lambda view: read_events(view._events),
    "history": lambda view: view._history.up_to(view._end),
}
