"""The habits that a review can name, and which of them a difference from the coach shows.

One difference often shows several: a pair that is passed up may also be a wild card kept.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations

from dos_referee.rules.cards import points_in
from dos_referee.rules.moves import CALL, CATCH, DRAW
from dos_sdk import Card, CardKind, Move, MoveKind, View
from dos_tournaments.authoring.review.playouts import Plan

WILD = (CardKind.WILD_DOS, CardKind.WILD_NUMBER, CardKind.WILD_PLAY_TWO)
ATTACKS = (CardKind.DRAW_TWO, CardKind.SKIP)


class Turn:
    """What a plan does, in the terms in which habits are told apart."""

    def __init__(self, view: View, plan: Plan) -> None:
        self.view, self.moves, self.extra_turns = view, plan.turn, plan.extra_turns
        self.plays = [move for move in plan.turn if is_play(move)]
        self.laid = [move.cards[0] for move in plan.turn if move.kind is MoveKind.LAY]
        self.spent = [card for move in self.plays for card in move.cards]
        self.kept = list((Counter(view.hand) - Counter(self.spent + self.laid)).elements())

    def pairs(self) -> int:
        return sum(len(move.cards) == 2 for move in self.plays)

    def colour_matches(self) -> int:
        return sum(move.colour_match for move in self.plays)

    def double_colour_matches(self) -> int:
        return sum(move.colour_match and len(move.cards) == 2 for move in self.plays)

    def goes_out(self) -> bool:
        bonuses = sum(move.bonus for move in (*self.view.turn_moves, *self.moves))
        return bool(self.plays) and len(self.kept) <= max(bonuses, 0)

    def points(self, cards: Iterable[Card]) -> int:
        return points_in(cards, self.view.rules.edition)

    def wild_targets(self) -> int:
        return count_of([move.target for move in self.plays if move.target], *WILD)

    def followers(self) -> int:
        """Second edition: the kept cards that have the colour of a top that the plan leaves."""
        tops = dict(enumerate(self.view.piles))
        tops |= {move.pile: move.top for move in self.plays if move.pile and move.top}
        return sum(card.colour in [top.colour for top in tops.values()] for card in self.kept)

    def pairs_kept(self) -> int:
        """The kept pairs of one colour that add up to the number of some card."""
        return sum(
            one.colour is other.colour and one.number + other.number <= 10
            for one, other in combinations(self.kept, 2)
            if one.number and other.number and one.colour
        )


def is_play(move: Move) -> bool:
    return move.kind in (MoveKind.MATCH, MoveKind.PLAY)


def count_of(cards: Iterable[Card], *kinds: CardKind) -> int:
    return sum(card.kind in kinds for card in cards)


@dataclass(frozen=True)
class Trait:
    """Something to count in a turn, with the habits of doing less and more of it than the coach."""

    count: Callable[[Turn], int]
    less: str
    more: str


def _spending(what: str, *kinds: CardKind) -> Trait:
    return Trait(
        lambda turn: count_of(turn.spent, *kinds),
        f"Keeps {what} that the coach plays",
        f"Spends {what} that the coach keeps",
    )


# Of two habits that cover the same steps, the earlier is named.
_TRAITS = (
    Trait(
        lambda turn: turn.moves[0] is DRAW,
        "Plays where the coach draws",
        "Draws when it could play",
    ),
    Trait(Turn.pairs, "Passes up a pair that fits", "Plays a pair that the coach keeps"),
    Trait(
        Turn.colour_matches,
        "Passes up a colour match",
        "Makes a colour match that the coach leaves",
    ),
    Trait(
        Turn.double_colour_matches,
        "Passes up a pair in the row card's colour",
        "Makes a double colour match that the coach leaves",
    ),
    _spending("a Wild DOS", CardKind.WILD_DOS),
    _spending("a wild #", CardKind.WILD_NUMBER),
    _spending("a Wild Play Two", CardKind.WILD_PLAY_TWO),
    _spending("a wild card", *WILD),
    _spending("a Draw Two", CardKind.DRAW_TWO),
    _spending("a Skip", CardKind.SKIP),
    _spending("a Skip or a Draw Two", *ATTACKS),
    Trait(
        lambda turn: count_of(turn.laid, *WILD),
        "Keeps a wild card that the coach lays in the row",
        "Lays a wild card in the row",
    ),
    Trait(Turn.goes_out, "Misses a chance to go out", "Goes out where the coach plays on"),
)
# These are too common to explain anything, unless the two turns are alike in all of the above.
_FINE_TRAITS = (
    Trait(
        lambda turn: sum(map(is_play, turn.extra_turns)),
        "Wastes the extra turn that it earns",
        "Makes more of an extra turn than the coach",
    ),
    Trait(
        lambda turn: turn.points(turn.spent),
        "Plays low cards and keeps high ones",
        "Plays high cards and keeps low ones",
    ),
    Trait(
        lambda turn: turn.points(turn.laid),
        "Lays a lower card than the coach",
        "Lays a higher card than the coach",
    ),
    Trait(
        Turn.wild_targets,
        "Leaves a wild card in the row",
        "Takes a wild card from the row that the coach leaves",
    ),
    Trait(
        Turn.followers,
        "Leaves colours on top that it holds few of",
        "Leaves colours on top that it holds many of",
    ),
    Trait(
        Turn.pairs_kept,
        "Breaks up a pair of one colour in its hand",
        "Keeps a pair of one colour that the coach breaks up",
    ),
)
_FEWER_PLAYS = "Blocks its own next play"
_MORE_PLAYS = "Makes more plays in a turn than the coach"
_STOPS = "Ends its turn while it could still play"
_GOES_ON = "Plays on where the coach ends its turn"
# For a call and a catch: the habit of passing, and that of making it where the coach passes.
_CALLS = {
    CALL: ("Does not call DOS", "Calls DOS where the coach does not"),
    CATCH: ("Does not catch a missed call", "Catches a missed call that the coach lets go"),
}
_PAIRS = (
    *_CALLS.values(),
    (_STOPS, _GOES_ON),
    *((trait.less, trait.more) for trait in (*_TRAITS, *_FINE_TRAITS)),
    (_FEWER_PLAYS, _MORE_PLAYS),
)
# Every habit's name, with that of its opposite.
OPPOSITES = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}


def habits_shown(view: View, played: Plan, coached: Plan) -> list[str]:
    """The names of all the habits that this difference could be a case of."""
    own_move, coachs_move = played.turn[0], coached.turn[0]
    if view.legal[0] in _CALLS:
        return [_CALLS[view.legal[0]][own_move is view.legal[0]]]
    own, coach = Turn(view, played), Turn(view, coached)
    names = _differences(_TRAITS, own, coach)
    if stops(own_move) != stops(coachs_move) and DRAW not in (own_move, coachs_move):
        names.append(_STOPS if stops(own_move) else _GOES_ON)
    elif own.plays and coach.plays and len(own.plays) != len(coach.plays):
        names.append(_FEWER_PLAYS if len(own.plays) < len(coach.plays) else _MORE_PLAYS)
    return names or _differences(_FINE_TRAITS, own, coach)


def stops(move: Move) -> bool:
    return move.kind in (MoveKind.PASS, MoveKind.LAY)


def _differences(traits: Iterable[Trait], own: Turn, coach: Turn) -> list[str]:
    gaps = ((trait, trait.count(own) - trait.count(coach)) for trait in traits)
    return [trait.more if gap > 0 else trait.less for trait, gap in gaps if gap]
