"""A view written in notation, for testing a bot."""

from collections import Counter
from collections.abc import Sequence

from dos_referee.rules.cards import DECKS, Top, parse_cards
from dos_referee.rules.deal import Deal
from dos_referee.rules.game import ROUNDS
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
) -> View:
    """What seat 0 sees at the start of its turn. `others` has the other seats' hand sizes."""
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
    named = Counter([*now.hands[0], *face_up, *[top.card for top in tops], *now.discards])
    for card in named - deck:
        raise ValueError(f"The {edition} edition has {deck[card]} of {card}, not {named[card]}.")
    now.stock = list((deck - named).elements())
    if sum(others) > len(now.stock):
        raise ValueError(f"The other seats cannot hold {sum(others)}: {len(now.stock)} are left.")
    for seat, size in enumerate(others, 1):
        now.hands[seat] = [now.stock.pop() for _ in range(size)]
    now.start_turn(0)
    return SampledGame(now, scores).view(0)
