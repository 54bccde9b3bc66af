"""A turn in the second edition (2022), in its four parts."""

from dos_referee.rules.cards import TOPS, Card, CardKind
from dos_referee.rules.events import Demanded, DrawCause, Reversed, Skipped
from dos_referee.rules.fits import plays_on
from dos_referee.rules.moves import DRAW, PASS, Move, Pile
from dos_referee.rules.round import Round
from dos_referee.rules.view import Phase


class SecondEditionRound(Round):
    def turn_up_first_cards(self) -> None:
        first_cards = [self.turn_up(pile) for pile in Pile]
        for pile, card in zip(Pile, first_cards, strict=True):
            while card is not None and card.kind is not CardKind.NUMBER:
                self.discards.append(card)
                card = self.turn_up(pile)
            assert card is not None  # The deck has far more numbers than the hands can hold.
            self.piles.append(TOPS[card.notation])

    def next_dealer(self, winner: int) -> int:
        return (self.dealer + 1) % self.rules.seats

    def open_turn(self) -> None:
        """Part 1."""
        plays = self._plays_on_either_pile()
        if self.demand:
            plays = [move for move in plays if self._can_meet_demand(move)]
        self.ask(self.on_turn, Phase.TURN, [*plays, DRAW])

    def make_move(self, move: Move) -> None:
        if move.pile is not None and move.top is not None:
            self.discards += (self.piles[move.pile].card, *move.cards[:-1])
            self.piles[move.pile] = move.top
            self._offer_other_pile(move)
        elif move is PASS:
            self._finish_turn()
        elif self.demand:
            self.draw(self.on_turn, self.demand, DrawCause.DEMAND)
            self._finish_turn()
        elif drawn := self.draw(self.on_turn, 1, DrawCause.CHOICE):
            plays = [play for play in self._plays_on_either_pile() if drawn[0] in play.cards]
            self.ask(self.on_turn, Phase.TURN, [*plays, PASS])
        else:
            self._finish_turn()

    def after_call(self, caller: int, caught: bool) -> None:
        if caught:
            self.draw(caller, 2, DrawCause.CAUGHT)
        self._strike_victim()

    def _offer_other_pile(self, played: Move) -> None:
        hand = self.hands[self.on_turn]
        if len(self.turn_moves) > 1 or not hand:
            self._finish_turn()
            return
        legal = self._plays_on(_other_pile(played), hand)
        if not self.demand or len(played.cards) == 2:
            legal.append(PASS)
        self.ask(self.on_turn, Phase.TURN, legal)

    def _finish_turn(self) -> None:
        """Parts 2 and 3."""
        self.demand = 0
        played = self._kinds_played()
        if played.count(CardKind.REVERSE) == 1:
            self.clockwise = not self.clockwise
            if self.log:
                self.log.announce(Reversed(self.clockwise))
        if played and len(self.hands[self.on_turn]) == 2:
            self.open_call(self.on_turn)
        else:
            self._strike_victim()

    def _strike_victim(self) -> None:
        """Part 4."""
        victim = self.after(self.on_turn)
        played = self._kinds_played()
        cards = 2 * (played.count(CardKind.DRAW_TWO) + played.count(CardKind.WILD_PLAY_TWO))
        gone_out = not self.hands[self.on_turn]
        if gone_out or self._skips(played):
            self.draw(victim, cards, DrawCause.ACTION_CARD)
            if self.log and not gone_out:
                self.log.announce(Skipped(victim))
            self.end_turn(self.after(victim))
            return
        self.demand = cards
        if self.log and cards:
            self.log.announce(Demanded(victim, cards))
        self.end_turn(victim)

    def _skips(self, played: list[CardKind]) -> bool:
        if CardKind.SKIP in played or CardKind.DRAW_TWO in played:
            return True
        return (
            "reverse_skips_with_two" in self.rules.options
            and self.rules.seats == 2
            and played.count(CardKind.REVERSE) == 1
        )

    def _kinds_played(self) -> list[CardKind]:
        return [card.kind for move in self.turn_moves for card in move.cards]

    def _can_meet_demand(self, move: Move) -> bool:
        if len(move.cards) == 2:
            return True
        rest = self.hands[self.on_turn].copy()
        rest.remove(move.cards[0])
        return bool(self._plays_on(_other_pile(move), rest))

    def _plays_on_either_pile(self) -> list[Move]:
        hand = self.hands[self.on_turn]
        return self._plays_on(Pile.LEFT, hand) + self._plays_on(Pile.RIGHT, hand)

    def _plays_on(self, pile: Pile, hand: list[Card]) -> list[Move]:
        anything = "wild_dos_on_anything" in self.rules.options
        return plays_on(self.piles[pile], pile, anything).moves_from(hand)


def _other_pile(move: Move) -> Pile:
    return Pile.RIGHT if move.pile is Pile.LEFT else Pile.LEFT
