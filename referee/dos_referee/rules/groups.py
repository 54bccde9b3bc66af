"""The cards that could be played together: any one, or a pair. Each group has a number."""

from collections.abc import Callable
from typing import Final

from dos_referee.rules.cards import CARDS, Card


class Groups:
    """A single card's number is its id. Only the pairs that fit some target have one."""

    def __init__(self, can_pair: Callable[[Card, Card], bool]) -> None:
        self.cards: Final[list[tuple[Card, ...]]] = [(card,) for card in CARDS]
        self._pairs: Final = [[0] * len(CARDS) for _ in CARDS]
        for first in CARDS:
            for second in CARDS[first.id :]:
                if can_pair(first, second):
                    self._pairs[first.id][second.id] = len(self.cards)
                    self.cards.append((first, second))

    def in_hand(self, hand: list[Card]) -> list[int]:
        """Each once: singles and then pairs, in canonical order like the hand."""
        groups: list[int] = []
        previous = None
        for card in hand:
            if card is not previous:
                groups.append(card.id)
            previous = card
        previous = None
        for place, first in enumerate(hand):
            if first is not previous:
                pairs, later = self._pairs[first.id], place + 1
                while later < len(hand):
                    pair = pairs[hand[later].id]
                    if pair and pair != groups[-1]:
                        groups.append(pair)
                    later += 1
            previous = first
        return groups
