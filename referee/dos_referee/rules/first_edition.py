"""A turn in the first edition (2018), in its five parts."""

from typing import Final

from dos_referee.rules.cards import distinct, remove
from dos_referee.rules.events import DrawCause
from dos_referee.rules.move_lookup import MATCH_COMBINATIONS, matches_on
from dos_referee.rules.moves import DRAW, LAYS, PASS, Move, MoveKind
from dos_referee.rules.round import Round
from dos_referee.rules.view import Phase

# Looking up an enum's member is slow enough to show.
_CHOICE: Final = DrawCause.CHOICE
_LAY: Final = MoveKind.LAY
_TURN: Final = Phase.TURN


class FirstEditionRound(Round):
    def turn_up_first_cards(self) -> None:
        self._refill()

    def next_dealer(self, winner: int) -> int:
        return winner

    def open_turn(self) -> None:
        self._offer_matches()

    def make_move(self, move: Move) -> None:
        if move is PASS:
            self._finish_turn()
            return
        hand_changed = True
        if move is DRAW:
            hand_changed = bool(self.draw(self.on_turn, 1, _CHOICE))
        elif move.target is not None:
            remove(self.row, move.target)
            self.discards.append(move.target)
            for card in move.cards:
                self.discards.append(card)
        else:
            self.row.append(move.cards[0])
        if hand_changed and len(self.hands[self.on_turn]) == 2:
            self.open_call(self.on_turn)
        else:
            self._carry_on()

    def after_call(self, caller: int, caught: bool) -> None:
        if caught:
            self.debts[caller] += 2
        if caller == self.on_turn:
            self._carry_on()
        else:
            self._others_draw(self.after(caller))

    def _carry_on(self) -> None:
        if self.turn_moves[-1].kind is _LAY or not self.hands[self.on_turn]:
            self._finish_turn()
        else:
            self._offer_matches()

    def _offer_matches(self) -> None:
        """Part 1: offers the matches, and then `draw`, the lays or `pass`."""
        legal: list[Move] = []
        combinations = MATCH_COMBINATIONS.in_hand(self.hands[self.on_turn])
        for target in distinct(self.row):
            matches_on(target).add_moves(combinations, legal)
        if not self.turn_moves:
            legal.append(DRAW)
        elif self.turn_moves[-1] is DRAW:
            legal += self._lays()
        else:
            legal.append(PASS)
        self.ask(self.on_turn, _TURN, legal)

    def _finish_turn(self) -> None:
        """Parts 2 and 3: refills the row and asks for a bonus. A second refill does nothing."""
        self._refill()
        bonuses = 0
        for move in self.turn_moves:
            bonuses += move.bonus
        if bonuses > 0 and self.hands[self.on_turn]:
            self.ask(self.on_turn, Phase.BONUS, self._lays())
        else:
            self._others_draw(self.after(self.on_turn))

    def _others_draw(self, seat: int) -> None:
        """Part 4: the others draw for double colour matches, from `seat` on."""
        doubles = 0
        for move in self.turn_moves:
            if move.colour_match and len(move.cards) == 2:
                doubles += 1
        while doubles and seat != self.on_turn:
            drawn = self.draw(seat, doubles, DrawCause.DOUBLE_COLOUR_MATCH)
            if drawn and len(self.hands[seat]) == 2 and self.hands[self.on_turn]:
                self.open_call(seat)
                return
            seat = self.after(seat)
        self._pay_penalty()

    def _pay_penalty(self) -> None:
        """Part 5: the seat draws what it owes for being caught."""
        seat = self.on_turn
        if self.debts[seat] and self.hands[seat]:
            self.draw(seat, self.debts[seat], DrawCause.CAUGHT)
            self.debts[seat] = 0
        self.end_turn(self.after(seat))

    def _refill(self) -> None:
        while len(self.row) < 2 and (card := self.turn_up(None)):
            self.row.append(card)

    def _lays(self) -> list[Move]:
        return [LAYS[card.id] for card in distinct(self.hands[self.on_turn])]
