"""Where the hidden cards can be after a reshuffle.

The cards of each stock are known: the deck first, and then each heap of discards. So is the stock
that each hidden draw came from. Every card that another seat has shown must be traced to one of
its earlier draws, from a stock that had such a card. What is left of each stock fills the rest.
"""

from collections import Counter, deque
from dataclasses import dataclass, field
from random import Random
from typing import Final

from dos_referee.rules.cards import DECKS, Card
from dos_referee.rules.events import Drew, Moved, Received, Reshuffled, TurnedUp, TurnStarted
from dos_referee.rules.moves import MoveKind
from dos_referee.rules.round import HAND_SIZE
from dos_referee.rules.view import View
from dos_sdk.card_counting import discard_heaps

# How often a card takes a place that is held although it has a free one, to get out of dead ends.
RESTLESSNESS: Final = 0.02
MOST_ATTEMPTS: Final = 1_000_000


@dataclass(eq=False, slots=True)
class Draw:
    """One card that another seat was dealt or drew."""

    stock: int
    shown: "Shown | None" = None


@dataclass(eq=False, slots=True)
class Shown:
    """Cards that another seat played in one move."""

    cards: tuple[Card, ...]
    earlier: list[Draw]
    just_drawn: bool  # Second edition: a play after `draw` must include the drawn card.
    traced: list[tuple[Card, Draw]] = field(default_factory=list)


class HiddenCards:
    def __init__(self, view: View, rng: Random) -> None:
        self._rng = rng
        self._draws = [
            [] if seat == view.seat else [Draw(0) for _ in range(HAND_SIZE)]
            for seat in range(view.rules.seats)
        ]
        self._spare = [Counter(DECKS[view.rules.edition])]  # Of each stock: not yet accounted for.
        self._takers: dict[tuple[int, Card], list[Shown]] = {}
        self._waiting: deque[Shown] = deque()
        self._read(view)

    def hands_and_stock(self) -> tuple[list[list[Card]], list[Card]]:
        """Places the hidden cards in the hands and the stock. The viewer's hand is left empty."""
        for _ in range(MOST_ATTEMPTS):
            if not self._waiting:
                break
            self._trace(self._waiting.popleft())
        else:
            raise ValueError("No deal agrees with this view's history.")
        stocks = [list(spare.elements()) for spare in self._spare]
        for stock in stocks:
            self._rng.shuffle(stock)
        hands = [
            [stocks[draw.stock].pop() for draw in draws if draw.shown is None]
            for draws in self._draws
        ]
        return hands, stocks[-1]

    def _read(self, view: View) -> None:
        heaps = discard_heaps(view.history)
        drew = False
        for event in view.history:
            match event:
                case Reshuffled():
                    if view.rules.seats == 2:
                        self._settle(1 - view.seat)
                    self._spare.append(Counter(next(heaps)))
                case Received(cards=cards):
                    self._spare[-1].subtract(cards)
                case TurnedUp(card=card):
                    self._spare[-1][card] -= 1
                case TurnStarted():
                    drew = False
                case Drew(seat=seat, count=count) if seat != view.seat:
                    self._draws[seat] += [Draw(len(self._spare) - 1) for _ in range(count)]
                    drew = True
                case Moved(seat=seat, move=move) if seat != view.seat and move.cards:
                    just_drawn = drew and move.kind is MoveKind.PLAY
                    self._waiting.append(Shown(move.cards, self._draws[seat].copy(), just_drawn))

    def _settle(self, seat: int) -> None:
        """Fixes the one other hand, which is known once the stock is empty."""
        hand = sum(self._spare, Counter[Card]())
        hand.subtract(card for shown in self._waiting for card in shown.cards)
        self._spare = [hand]
        self._draws[seat] = [Draw(0) for _ in range(hand.total())]
        self._waiting.clear()

    def _trace(self, shown: Shown) -> None:
        """Give each card a draw. Any move that is in the way is sent back to wait."""
        cards = self._rng.sample(shown.cards, len(shown.cards))
        for place, card in enumerate(cards):
            pinned = shown.just_drawn and place == 0
            draw = self._pick(card, shown, shown.earlier[-1:] if pinned else shown.earlier)
            if draw is None:
                self._undo(shown)
                return
            if draw.shown is not None:
                self._undo(draw.shown)
            takers = self._takers.setdefault((draw.stock, card), [])
            if not self._spare[draw.stock][card]:
                self._undo(self._rng.choice([taker for taker in takers if taker is not shown]))
            draw.shown = shown
            shown.traced.append((card, draw))
            takers.append(shown)
            self._spare[draw.stock][card] -= 1

    def _pick(self, card: Card, shown: Shown, draws: list[Draw]) -> Draw | None:
        """A draw that could have been this card, with as little in the way as there can be."""
        by_obstacles: list[list[Draw]] = [[], [], []]
        for draw in draws:
            spare = self._spare[draw.stock].get(card)
            takers = self._takers.get((draw.stock, card), ())
            if draw.shown is not shown and (spare or len(takers) > takers.count(shown)):
                obstacles = [draw.shown is not None, not spare]
                by_obstacles[obstacles.count(True)].append(draw)
        free, blocked, twice_blocked = by_obstacles
        if self._rng.random() < RESTLESSNESS:
            choices = free + blocked + twice_blocked
        else:
            choices = free or blocked or twice_blocked
        return self._rng.choice(choices) if choices else None

    def _undo(self, shown: Shown) -> None:
        for card, draw in shown.traced:
            draw.shown = None
            self._takers[draw.stock, card].remove(shown)
            self._spare[draw.stock][card] += 1
        shown.traced = []
        self._waiting.append(shown)
