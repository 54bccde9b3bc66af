"""A guess at the full state, from one seat's view."""

from random import Random

from dos_referee.rules.cards import canonical
from dos_referee.rules.deal import Deal
from dos_referee.rules.events import Reshuffled
from dos_referee.rules.game import ROUNDS, Game
from dos_referee.rules.view import View
from dos_sdk.card_counting import MadeUpView, discards, unseen_beside
from dos_sdk.hidden_cards import HiddenCards


class SampledGame(Game):
    """A game from `sample`. It keeps no events, so its views carry the discards themselves."""

    def view(self, seat: int) -> View:
        return MadeUpView.of(super().view(seat), self.round.discards)


def sample(view: View, rng: Random) -> Game:
    """A game at this step, with the hidden cards placed at random where they could be.

    Before the first reshuffle every placing is equally likely, and after it only roughly so.
    The same view and state of `rng` give the same game, with the same later shuffles.
    """
    if not view.legal:
        raise ValueError(f"Seat {view.seat} has no move here. Sample from the seat that has.")
    now = ROUNDS[view.rules.edition](
        view.rules, view.round, view.dealer, Deal(rng.randbytes(16)), None
    )
    now.discards = list(discards(view))
    if Reshuffled in map(type, view.history):
        now.hands, now.stock = HiddenCards(view, rng).hands_and_stock()
    else:
        now.stock = unseen_beside(view, now.discards)
        rng.shuffle(now.stock)
        for seat, size in enumerate(view.hand_sizes):
            if seat != view.seat:
                now.hands[seat] = [now.stock.pop() for _ in range(size)]
    now.hands[view.seat] = list(view.hand)
    for hand in now.hands:
        hand.sort(key=canonical)

    now.row = list(view.row)
    now.debts = list(view.debts)
    now.piles = list(view.piles)
    now.demand = view.demand
    now.clockwise = view.clockwise
    now.turns_taken = view.turns_taken
    now.on_turn = view.on_turn
    now.turn_moves = list(view.turn_moves)
    now.caller = view.caller
    now.ask(view.seat, view.phase, list(view.legal))
    return SampledGame(now, list(view.scores), view.forfeited)
