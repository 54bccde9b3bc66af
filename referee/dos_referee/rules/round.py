"""What the rounds of both editions share: hands, the stock, calls, and how a round ends."""

from abc import ABC, abstractmethod
from typing import Any, Final, Self

from dos_referee.rules.cards import DECKS, Card, Top, insert, points_in, remove
from dos_referee.rules.deal import Shuffler
from dos_referee.rules.events import DrawCause, Reshuffled
from dos_referee.rules.illegal import IllegalMove
from dos_referee.rules.log import Log
from dos_referee.rules.moves import CALL, CATCH, PASS, Move, Pile
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import Phase

HAND_SIZE: Final = 7
TURN_CAP: Final = 500


class Round(ABC):
    """One round. Until there is a `winner`, `seat` is to pick one of the `legal` moves.

    Each rule ends by asking for the next step, so nothing waits on the call stack and the
    fields below are the whole state.
    """

    def __init__(
        self, rules: Rules, number: int, dealer: int, shuffler: Shuffler, log: Log | None
    ) -> None:
        self.rules = rules
        self.seats = rules.seats
        self.number = number
        self.dealer = dealer
        self.shuffler = shuffler
        self.log = log

        self.hands: list[list[Card]] = [[] for _ in range(self.seats)]  # In canonical order.
        self.stock: list[Card] = []  # Drawn from the end.
        self.discards: list[Card] = []
        self.reshuffles = 0
        self.row: list[Card] = []  # First edition.
        self.debts = [0] * self.seats  # First edition.
        self.piles: list[Top] = []  # Second edition.
        self.demand = 0  # Second edition: what the seat on turn draws if it plays no two cards.

        self.clockwise = True
        self.turns_taken = 0
        self.on_turn = (dealer + 1) % self.seats
        self.turn_moves: list[Move] = []  # Its matches, plays, lays and draws so far.
        self.caller: int | None = None

        self.seat = self.on_turn
        self.phase = Phase.TURN
        self.legal: list[Move] = []
        self.winner: int | None = None

    @abstractmethod
    def turn_up_first_cards(self) -> None: ...

    @abstractmethod
    def open_turn(self) -> None:
        """Ask for the first step of the turn."""

    @abstractmethod
    def make_move(self, move: Move) -> None:
        """Carry out a move of the seat on turn, and go on to the next step."""

    @abstractmethod
    def after_call(self, caller: int, caught: bool) -> None:
        """Go on from where the call came up."""

    @abstractmethod
    def next_dealer(self, winner: int) -> int: ...

    def deal(self) -> None:
        if self.log:
            self.log.round_started(self.number, self.dealer)
        deck = self.shuffler.shuffle(list(DECKS[self.rules.edition]), self.number, 0)
        seats = self.seats
        for seat, hand in enumerate(self.hands):
            for card in deck[seat : HAND_SIZE * seats : seats]:
                insert(hand, card)
            if self.log:
                self.log.received(seat, hand)
        self.stock = deck[: HAND_SIZE * seats - 1 : -1]
        self.turn_up_first_cards()
        self.start_turn(self.on_turn)

    def play(self, move: Move) -> None:
        for allowed in self.legal:
            if allowed is move:
                break
        else:
            if not isinstance(move, Move):  # As in a compiled build, which checks annotations.
                raise TypeError(f"A Move is expected, not {move!r}.")
            raise IllegalMove(f"{move!r} is not legal here. The legal moves are {self.legal}.")
        if self.log:
            self.log.moved(self.seat, move)
        if self.caller is not None:
            self._answer_call(self.caller, move)
            return
        if move is not PASS:
            self.turn_moves.append(move)
            for card in move.cards:
                remove(self.hands[self.seat], card)
        self.make_move(move)

    def copy(self, log: Log | None = None) -> Self:
        """An independent round. It keeps no events unless given a log, which makes it quicker."""
        twin = type(self)(self.rules, self.number, self.dealer, self.shuffler, log)
        twin.hands = [hand.copy() for hand in self.hands]
        twin.stock = self.stock.copy()
        twin.discards = self.discards.copy()
        twin.reshuffles = self.reshuffles
        twin.row = self.row.copy()
        twin.debts = self.debts.copy()
        twin.piles = self.piles.copy()
        twin.demand = self.demand
        twin.clockwise = self.clockwise
        twin.turns_taken = self.turns_taken
        twin.on_turn = self.on_turn
        twin.turn_moves = self.turn_moves.copy()
        twin.caller = self.caller
        twin.ask(self.seat, self.phase, self.legal.copy())
        twin.winner = self.winner
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets it be copied and pickled, which a compiled class otherwise cannot be."""
        made_with = (self.rules, self.number, self.dealer, self.shuffler, self.log)
        return type(self), made_with, self.__getstate__()

    def points_held(self, seat: int) -> int:
        return points_in(self.hands[seat], self.rules.edition)

    @property
    def points(self) -> int:
        """What the winner scores."""
        return sum(self.points_held(s) for s in range(self.seats) if s != self.winner)

    # Steps and turns

    def ask(self, seat: int, phase: Phase, legal: list[Move]) -> None:
        self.seat = seat
        self.phase = phase
        self.legal = legal

    def after(self, seat: int) -> int:
        return (seat + (1 if self.clockwise else -1)) % self.seats

    def start_turn(self, seat: int) -> None:
        self.on_turn = seat
        self.turn_moves = []
        if self.log:
            self.log.turn_started(seat)
        self.open_turn()

    def end_turn(self, next_seat: int) -> None:
        self.turns_taken += 1
        if not self.hands[self.on_turn]:
            self.winner = self.on_turn
        elif self.turns_taken == TURN_CAP:
            seats = self.seats
            from_dealers_left = [(self.dealer + 1 + offset) % seats for offset in range(seats)]
            self.winner = min(from_dealers_left, key=self.points_held)
        else:
            self.start_turn(next_seat)
            return
        self.legal = []

    # Calling DOS

    def open_call(self, seat: int) -> None:
        self.caller = seat
        self.ask(seat, Phase.CALL, [CALL, PASS])

    def _answer_call(self, caller: int, move: Move) -> None:
        next_seat = self.after(self.seat)
        if move is PASS and next_seat != caller:
            self.ask(next_seat, Phase.CATCH, [CATCH, PASS])
        else:
            self.caller = None
            self.after_call(caller, caught=move is CATCH)

    # The stock

    def draw(self, seat: int, count: int, cause: DrawCause) -> list[Card]:
        """Give a seat `count` cards, or as many as there are."""
        drawn: list[Card] = []
        while len(drawn) < count and self._has_stock():
            before = len(drawn)
            while len(drawn) < count and self.stock:
                drawn.append(self.stock.pop())
                insert(self.hands[seat], drawn[-1])
            if self.log:
                self.log.drew(seat, drawn[before:], cause)
        return drawn

    def turn_up(self, pile: Pile | None) -> Card | None:
        if not self._has_stock():
            return None
        card = self.stock.pop()
        if self.log:
            self.log.turned_up(card, pile)
        return card

    def _has_stock(self) -> bool:
        """Whether a card can be had, shuffling the discards into a new stock if need be."""
        if not self.stock and self.discards:
            self.reshuffles += 1
            self.stock = self.shuffler.shuffle(self.discards, self.number, self.reshuffles)[::-1]
            self.discards = []
            if self.log:
                self.log.announce(Reshuffled(len(self.stock)))
        return bool(self.stock)
