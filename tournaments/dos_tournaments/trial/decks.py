"""The decks of a staged game, which are stacked at the deal and arranged during play."""

from collections.abc import Callable, Iterable

from dos_referee.rules.cards import WILD_DOS, Card, CardKind
from dos_referee.rules.deal import Deal
from dos_referee.rules.round import HAND_SIZE, Round
from dos_referee.rules.settings import Edition, Rules


class Decks:
    """A shuffler that keeps each order, so that the game can be played back as any other."""

    def __init__(self, deal: Deal, rules: Rules, stacked_against: int | None) -> None:
        self.stacked_against = stacked_against  # A seat.
        self._deal = deal
        self._rules = rules
        self._orders: dict[tuple[int, int], list[Card]] = {}

    def shuffle(self, cards: list[Card], round_number: int, reshuffles: int) -> list[Card]:
        order = self._orders.get((round_number, reshuffles))
        # Looking ahead may have reached this reshuffle with other discards.
        if order is None or sorted(order) != sorted(cards):
            order = self._deal.shuffle(cards, round_number, reshuffles)
            if not reshuffles and self.stacked_against is not None:
                _stack(order, self._rules, self.stacked_against)
            self._orders[round_number, reshuffles] = order
        return order.copy()

    def restock(self, now: Round, stock: list[Card]) -> None:
        """Give the stock another order, as if it had been shuffled so."""
        order = self._orders[now.number, now.reshuffles]
        order[len(order) - len(stock) :] = stock[::-1]
        now.stock = stock


def _stack(deck: list[Card], rules: Rules, seat: int) -> None:
    dealt = HAND_SIZE * rules.seats
    settled: set[int] = set()

    def fill(places: Iterable[int], wanted: Callable[[Card], bool]) -> None:
        for place in places:
            spare = (n for n in reversed(range(len(deck))) if n not in settled and wanted(deck[n]))
            other = next(spare)
            deck[place], deck[other] = deck[other], deck[place]
            settled.add(place)

    def hand_of(seat: int) -> range:
        return range(seat % rules.seats, dealt, rules.seats)

    if rules.edition is Edition.SECOND:
        fill(hand_of(seat), lambda card: card.kind is CardKind.NUMBER)
        fill(hand_of(seat - 1), lambda card: card.kind is CardKind.DRAW_TWO)
        return
    # High cards match no low row. A wild 2 makes a double colour match with most other cards.
    fill(hand_of(seat), lambda card: (card.number or 0) >= 7)
    fill([dealt, dealt + 1], lambda card: card.number in (3, 4))
    for partner in range(seat + 1, seat + rules.seats):
        fill(hand_of(partner)[: min(10 // (rules.seats - 1), 6)], lambda card: card is WILD_DOS)
