"""A game's events, and who was told which."""

from typing import Any

from dos_referee.rules.cards import Card
from dos_referee.rules.events import (
    DrawCause,
    Drew,
    Event,
    Moved,
    Received,
    RoundStarted,
    TurnedUp,
    TurnStarted,
)
from dos_referee.rules.moves import Move, Pile


class Log:
    """All of a game's events, and beside them those that each seat was told.

    The common events have methods of their own, so that a subclass need not make them.
    """

    def __init__(self, seats: int) -> None:
        self.events: list[Event] = []
        self.told: list[list[Event]] = [[] for _ in range(seats)]
        self.round_start = [0] * seats

    def announce(self, event: Event) -> None:
        self.events.append(event)
        for told in self.told:
            told.append(event)

    def round_started(self, number: int, dealer: int) -> None:
        self.round_start = [len(told) for told in self.told]
        self.announce(RoundStarted(number, dealer))

    def turn_started(self, seat: int) -> None:
        self.announce(TurnStarted(seat))

    def turned_up(self, card: Card, pile: Pile | None) -> None:
        self.announce(TurnedUp(card, pile))

    def moved(self, seat: int, move: Move) -> None:
        self.announce(Moved(seat, move))

    def drew(self, seat: int, cards: list[Card], cause: DrawCause) -> None:
        self.announce(Drew(seat, len(cards), cause))
        self.received(seat, cards)

    def received(self, seat: int, cards: list[Card]) -> None:
        """Tells a seat its new cards. No other seat is told."""
        event = Received(seat, tuple(cards))
        self.events.append(event)
        self.told[seat].append(event)

    def this_round(self, seat: int) -> tuple[Event, ...]:
        return tuple(self.told[seat][self.round_start[seat] :])

    def copy(self) -> "Log":
        twin = Log(0)
        twin.events = self.events.copy()
        twin.told = [told.copy() for told in self.told]
        twin.round_start = self.round_start
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets it be copied and pickled, which a compiled class otherwise cannot be."""
        return Log, (0,), self.__getstate__()
