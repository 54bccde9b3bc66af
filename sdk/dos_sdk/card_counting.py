"""Counting cards: what a seat has seen go by, and what it has not."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields

from dos_referee.rules.cards import DECKS, Card
from dos_referee.rules.events import Event, Moved, Reshuffled, TurnedUp
from dos_referee.rules.moves import Pile
from dos_referee.rules.view import View


@dataclass(slots=True, kw_only=True, repr=False)
class MadeUpView(View):
    """A view of a round that nobody played, so that no history accounts for its discards."""

    discards: tuple[Card, ...]

    @staticmethod
    def of(view: View, discards: Iterable[Card]) -> "MadeUpView":
        known = {field.name: getattr(view, field.name) for field in fields(View)}
        return MadeUpView(**known, discards=tuple(discards))


def discards(view: View) -> tuple[Card, ...]:
    """The cards that the next reshuffle would make the stock, oldest first."""
    if isinstance(view, MadeUpView):
        return view.discards
    return tuple(list(discard_heaps(view.history))[-1])


def unseen(view: View) -> tuple[Card, ...]:
    """The cards in the stock and the other hands, in canonical order."""
    return tuple(unseen_beside(view, discards(view)))


def unseen_beside(view: View, discarded: Iterable[Card]) -> list[Card]:
    left = Counter(DECKS[view.rules.edition])
    for card in (*view.hand, *view.row, *[top.card for top in view.piles], *discarded):
        left[card] -= 1
    return list(left.elements())


def discard_heaps(history: Iterable[Event]) -> Iterator[list[Card]]:
    """Yields the discards as they were at each reshuffle, and then as they are now."""
    heap: list[Card] = []
    tops: dict[Pile, Card] = {}
    for event in history:
        if type(event) is Moved:
            move = event.move
            if move.target is not None:
                heap += (move.target, *move.cards)
            elif move.pile is not None:
                heap += (tops[move.pile], *move.cards[:-1])
                tops[move.pile] = move.cards[-1]
        elif type(event) is TurnedUp and event.pile is not None:
            if event.pile in tops:
                heap.append(tops[event.pile])
            tops[event.pile] = event.card
        elif type(event) is Reshuffled:
            yield heap
            heap = []
    yield heap
