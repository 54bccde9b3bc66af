"""Decisions as views. Most bots read few fields, so each is decoded when it is first read."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from dos_referee.protocol.codec import packed
from dos_referee.protocol.codec.packed import Packed
from dos_referee.protocol.codec.values import (
    read_card,
    read_events,
    read_move,
    read_top,
)
from dos_referee.rules.events import Event, RoundStarted
from dos_referee.rules.view import Phase, View

_PHASES = {phase.value: phase for phase in Phase}


class History:
    """A seat's decisions in one round. The first may also tell the end of the round before."""

    def __init__(self, decisions: list[bytes]) -> None:
        self.decisions = decisions  # It grows with each.
        self._events: list[Event] = []
        self._ends: list[int] = []  # Of each decoded decision's events.
        self._start = 0

    def up_to(self, place: int) -> tuple[Event, ...]:
        """The round's events, as far as the decision at this place."""
        for decision in self.decisions[len(self._ends) : place + 1]:
            for event in read_events(packed.Decision.FromString(decision).events[:]):
                if type(event) is RoundStarted:
                    self._start = len(self._events)
                self._events.append(event)
            self._ends.append(len(self._events))
        return tuple(self._events[self._start : self._ends[place]])


class HeardView(View):
    __slots__ = ("_history", "_place", "_seen")
    _history: History
    _place: int  # Of its decision in the history.
    _seen: Packed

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


def _decision(view: HeardView) -> Packed:
    return packed.Decision.FromString(view._history.decisions[view._place])


def _values(view: View) -> dict[str, Any]:
    return {field.name: getattr(view, field.name) for field in fields(View)}


def _whole(values: dict[str, Any]) -> View:
    return View(**values)


# A repeated field is much quicker to slice than to iterate over.
_READERS: dict[str, Callable[[HeardView], object]] = {
    "_seen": lambda view: _decision(view).view,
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
    "events": lambda view: read_events(_decision(view).events[:]),
    "history": lambda view: view._history.up_to(view._place),
}
