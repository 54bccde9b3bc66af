"""house:greedy takes the most cards and bonuses that this one move can give."""

from dos_sdk import Bot, CardKind, Edition, Move, MoveKind, View

ATTACKS = (CardKind.DRAW_TWO, CardKind.SKIP)


class Greedy(Bot):
    tables = 32

    def choose(self, view: View) -> Move:
        return max(view.legal, key=lambda move: worth(move, view))


def worth(move: Move, view: View) -> float:
    if move.kind in (MoveKind.DRAW, MoveKind.PASS):
        return -1
    points = sum(card.points(view.rules.edition) for card in move.cards)
    # Wild cards make later pairs, so they are the last to go.
    wild = sum(card.colour is None or card.kind is CardKind.WILD_NUMBER for card in move.cards)
    if move.kind is MoveKind.LAY:
        return points / 100 - wild
    # A colour match sheds one more card, and a double one also makes the others draw.
    shed = len(move.cards) * (1 + move.colour_match)
    value = shed - 0.6 * wild + points / 1000
    if view.rules.edition is Edition.SECOND and move.top is not None:
        followers = sum(card.colour is move.top.colour for card in view.hand)
        value += 0.5 * (move.top.card.kind in ATTACKS) + 0.05 * followers
    return value
