"""A view written in notation, for testing a bot."""

from collections import Counter
from collections.abc import Sequence

from dos_referee.rules.cards import DECKS, Top, parse_cards
from dos_referee.rules.deal import Deal
from dos_referee.rules.game import ROUNDS
from dos_referee.rules.moves import DRAW, PASS, Move
from dos_referee.rules.round import Round
from dos_referee.rules.settings import Edition, Rules
from dos_referee.rules.view import View
from dos_sdk.sampling import SampledGame


def position(
    hand: str,
    *,
    row: str = "",
    piles: str = "",
    others: Sequence[int] = (7,),
    discards: str = "",
    demand: int = 0,
    scores: Sequence[int] | None = None,
    target: int | None = None,
    options: Sequence[str] = (),
    after: str = "",
    stock: str = "",
    caller: int | None = None,
) -> View:
    """What seat 0 sees at the start of its turn. `others` has the other seats' hand sizes.

    For a later step, `after` has the moves that lead to it, and `stock` the next cards to come.
    For a call or a catch, `caller` is the seat that has just come down to two cards.
    """
    face_up = parse_cards(row)
    tops = [Top.parse(word) for word in piles.replace(",", " ").split()]
    if bool(face_up) == bool(tops):
        raise ValueError('Give either row="R5 B9" (first edition) or piles="R5 W2:G" (second).')
    if len(tops) not in (0, 2):
        raise ValueError(f"There are two piles, but {piles!r} names {len(tops)}.")
    if demand not in ((0, 2, 4) if tops else (0,)):
        raise ValueError(f"A demand needs piles, and is 2 or 4 cards. This one is {demand}.")
    edition = Edition.SECOND if tops else Edition.FIRST
    rules = Rules.of(edition, len(others) + 1, target, list(options))
    scores = [0] * rules.seats if scores is None else list(scores)
    if len(scores) != rules.seats or not all(0 <= score < rules.target for score in scores):
        raise ValueError(f"Give {rules.seats} scores from 0 to {rules.target - 1}, yours first.")

    now = ROUNDS[edition](rules, 1, rules.seats - 1, Deal(b""), None)
    now.hands[0] = sorted(parse_cards(hand))
    now.row, now.piles, now.demand, now.discards = face_up, tops, demand, parse_cards(discards)
    if not now.hands[0] or min(others) < 1:
        raise ValueError("Every seat needs at least one card, or the round would be over.")

    deck = Counter(DECKS[edition])
    to_come = parse_cards(stock)
    named = Counter([*now.hands[0], *face_up, *[top.card for top in tops], *now.discards, *to_come])
    for card in named - deck:
        raise ValueError(f"The {edition} edition has {deck[card]} of {card}, not {named[card]}.")
    now.stock = list((deck - named).elements())
    if sum(others) > len(now.stock):
        raise ValueError(f"The other seats cannot hold {sum(others)}: {len(now.stock)} are left.")
    for seat, size in enumerate(others, 1):
        now.hands[seat] = [now.stock.pop() for _ in range(size)]
    now.stock += reversed(to_come)
    if caller is None:
        now.start_turn(0)
    else:
        _open_call(now, caller)
    for move in filter(str.strip, after.split(",")):
        now.play(Move.parse(move))
    if now.seat != 0 or not now.legal:
        raise ValueError(f"After {after!r}, it is not your step.")
    return SampledGame(now, scores).view(0)


def _open_call(now: Round, caller: int) -> None:
    """Asks seat 0 for its call, or to catch the caller, whom the seats between have let pass."""
    if caller not in range(now.seats) or len(now.hands[caller]) != 2:
        raise ValueError(f"The caller must be a seat with two cards, and {caller!r} is not.")
    now.on_turn = caller
    now.turn_moves = [] if now.piles else [DRAW]  # The first edition goes on from the last move.
    now.open_call(caller)
    while now.seat != 0:
        now.play(PASS)
