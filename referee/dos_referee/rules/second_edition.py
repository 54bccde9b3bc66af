"""A turn in the second edition (2022), in its four parts."""

from typing import Final

from dos_referee.rules.cards import TOPS, CardKind, remove
from dos_referee.rules.events import Demanded, DrawCause, Reversed, Skipped
from dos_referee.rules.move_lookup import PLAY_COMBINATIONS, MoveLookup, plays_on
from dos_referee.rules.moves import DRAW, PASS, Move, Pile
from dos_referee.rules.round import Round
from dos_referee.rules.view import Phase

# Looking up an enum's member is slow enough to show.
_DRAW_TWO: Final = CardKind.DRAW_TWO
_PLAY_TWO: Final = CardKind.WILD_PLAY_TWO
_REVERSE: Final = CardKind.REVERSE
_SKIP: Final = CardKind.SKIP
_TURN: Final = Phase.TURN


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
        """Part 1: offers the plays on either pile, and `draw`."""
        plays = self._plays_on_either_pile()
        if self.demand:
            plays = [move for move in plays if self._can_meet_demand(move)]
        plays.append(DRAW)
        self.ask(self.on_turn, _TURN, plays)

    def make_move(self, move: Move) -> None:
        if move.pile is not None and move.top is not None:
            pile = 1 - _beside(move)
            self.discards.append(self.piles[pile].card)
            if len(move.cards) == 2:
                self.discards.append(move.cards[0])
            self.piles[pile] = move.top
            self._offer_other_pile(move)
        elif move is PASS:
            self._finish_turn()
        elif self.demand:
            self.draw(self.on_turn, self.demand, DrawCause.DEMAND)
            self._finish_turn()
        elif drawn := self.draw(self.on_turn, 1, DrawCause.CHOICE):
            plays = [play for play in self._plays_on_either_pile() if drawn[0] in play.cards]
            self.ask(self.on_turn, _TURN, [*plays, PASS])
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
        legal = self._lookup(_beside(played)).moves_from(hand)
        if not self.demand or len(played.cards) == 2:
            legal.append(PASS)
        self.ask(self.on_turn, _TURN, legal)

    def _finish_turn(self) -> None:
        """Parts 2 and 3: a Reverse takes effect, and a call may be due."""
        self.demand = 0
        if self._played(_REVERSE) == 1:
            self.clockwise = not self.clockwise
            if self.log:
                self.log.announce(Reversed(self.clockwise))
        if self.turn_moves[-1].cards and len(self.hands[self.on_turn]) == 2:
            self.open_call(self.on_turn)
        else:
            self._strike_victim()

    def _strike_victim(self) -> None:
        """Part 4: the next seat draws, loses its turn, or is put under a demand."""
        victim = self.after(self.on_turn)
        cards = 2 * (self._played(_DRAW_TWO) + self._played(_PLAY_TWO))
        gone_out = not self.hands[self.on_turn]
        if gone_out or self._skips():
            self.draw(victim, cards, DrawCause.ACTION_CARD)
            if self.log and not gone_out:
                self.log.announce(Skipped(victim))
            self.end_turn(self.after(victim))
            return
        self.demand = cards
        if self.log and cards:
            self.log.announce(Demanded(victim, cards))
        self.end_turn(victim)

    def _skips(self) -> bool:
        if self._played(_SKIP) or self._played(_DRAW_TWO):
            return True
        return (
            self.seats == 2
            and self._played(_REVERSE) == 1
            and "reverse_skips_with_two" in self.rules.options
        )

    def _played(self, action: CardKind) -> int:
        """Counts this turn's cards of that kind. An action card is never one of a pair."""
        count = 0
        for move in self.turn_moves:
            if move.top is not None and move.top.card.kind is action:
                count += 1
        return count

    def _can_meet_demand(self, move: Move) -> bool:
        if len(move.cards) == 2:
            return True
        rest = self.hands[self.on_turn].copy()
        remove(rest, move.cards[0])
        return bool(self._lookup(_beside(move)).moves_from(rest))

    def _plays_on_either_pile(self) -> list[Move]:
        plays: list[Move] = []
        combinations = PLAY_COMBINATIONS.in_hand(self.hands[self.on_turn])
        self._lookup(0).add_moves(combinations, plays)
        self._lookup(1).add_moves(combinations, plays)
        return plays

    def _lookup(self, pile: int) -> MoveLookup:
        return plays_on(self.piles[pile], pile, "wild_dos_on_anything" in self.rules.options)


def _beside(move: Move) -> int:
    """The pile that the move was not made on."""
    return 1 if move.pile is Pile.LEFT else 0
