"""What a trial must put a bot through, and which positions lead there.

Each function of a round takes it at a step that the bot is to decide.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from dos_referee.rules.moves import DRAW
from dos_referee.rules.round import Round
from dos_referee.rules.settings import Edition, Rules
from dos_referee.rules.view import Phase

SCENES = 5
DECISIONS = 440  # In all scenes together. At 50 ms each, they take 22 s.
# Ordinary play brings such a hand less than once in hundreds of games.
HUGE_HAND = {Edition.FIRST: 13, Edition.SECOND: 20}
Situations = Mapping[str, Callable[[Round], bool]]


@dataclass(frozen=True)
class Scene:
    """Games in one seat, until the bot has met the situations or has made `most` decisions."""

    seat: int
    most: int
    situations: Situations = field(default_factory=dict)
    promise: Callable[[Round], float] = lambda _: 0  # Higher, the nearer it is to the situations.
    a_new_round: float = -200  # The promise of starting afresh.
    stacked: bool = False  # Then the bot is dealt cards that fit badly, and its partners attacks.
    loses_a_neighbour: bool = False  # With 3 or 4 seats, the next one forfeits at once.


def scenes_for(rules: Rules) -> list[Scene]:
    """The scenes in order of play. The last is ordinary play, with the decisions left over."""
    chasing = {"a catch": _is_catch}
    shedding = {"a call": _is_call, "a last card": _is_last_card}
    if rules.edition is Edition.FIRST:
        shedding["a bonus"] = _is_bonus
    else:
        chasing |= {"a demand": _is_demand, "a reversed direction": _is_reversed}
    return [
        Scene(rules.seats - 1, 100, {"a reshuffle": _is_reshuffled}, _stock_shrinks, stacked=True),
        Scene(max(rules.seats - 2, 1), 80, chasing, _a_partner_sheds),
        # Not in seat 0, which plays first and could shed cards before it is attacked.
        Scene(1, 100, {"a huge hand": _is_huge_hand}, _hand_grows, a_new_round=25, stacked=True),
        Scene(0, 60, shedding, _bot_sheds, loses_a_neighbour=rules.seats > 2),
        Scene(0, DECISIONS),
    ]


def _is_catch(now: Round) -> bool:
    return now.phase is Phase.CATCH


def _is_call(now: Round) -> bool:
    return now.phase is Phase.CALL


def _is_bonus(now: Round) -> bool:
    return now.phase is Phase.BONUS


def _is_demand(now: Round) -> bool:
    return now.demand > 0


def _is_reversed(now: Round) -> bool:
    return not now.clockwise


def _is_reshuffled(now: Round) -> bool:
    return now.phase is Phase.TURN and now.reshuffles > 0


def _is_last_card(now: Round) -> bool:
    return len(now.hands[now.seat]) == 1


def _is_huge_hand(now: Round) -> bool:
    return now.phase is Phase.TURN and len(now.hands[now.seat]) >= HUGE_HAND[now.rules.edition]


def step_in_words(now: Round) -> str:
    kinds = {Phase.CALL: "a call", Phase.CATCH: "a catch", Phase.BONUS: "a bonus"}
    kind = kinds.get(now.phase, "a demand" if now.demand else "its turn")
    cards = len(now.hands[now.seat])
    reshuffled = ", after a reshuffle" if now.reshuffles else ""
    return f"at {kind}, in seat {now.seat}, with a hand of {cards}{reshuffled}"


def _bot_sheds(now: Round) -> float:
    return min(_smallest_partners_hand(now), 3) - _left_after_turn(now)


def _a_partner_sheds(now: Round) -> float:
    return min(_left_after_turn(now), 3) - _smallest_partners_hand(now)


def _hand_grows(now: Round) -> float:
    """Scores a first-edition position for feeding the bot, by wild cards' double matches."""
    partners = (hand for seat, hand in enumerate(now.hands) if seat != now.seat)
    wild = sum(card.colour is None for hand in partners for card in hand)
    return (
        3 * _left_after_turn(now) + wild + min(_smallest_partners_hand(now), 3) - len(now.row) / 4
    )


def _stock_shrinks(now: Round) -> float:
    """Scores a position for using up the stock. A hand that is nearly empty weighs most."""
    danger = 30 / (_left_after_turn(now) + 0.5) + 6 / _smallest_partners_hand(now)
    return -danger - len(now.row) / 4 - len(now.stock) / 3


def _smallest_partners_hand(now: Round) -> int:
    return min(len(hand) for seat, hand in enumerate(now.hands) if seat != now.seat)


def _left_after_turn(now: Round) -> int:
    """How many cards the bot would still hold, if it shed the most at each step."""
    seat, now = now.seat, now.copy()
    while now.winner is None and now.on_turn == seat:
        move = max(now.legal, key=lambda move: len(move.cards) * (2 + move.colour_match))
        if move is DRAW:
            break
        now.play(move)
    return len(now.hands[seat])
