"""The clearest cases of a habit, each with its own price and a test to paste."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from math import sqrt
from typing import Any

from dos_referee.records.export import replay_export
from dos_referee.rules.cards import write_cards
from dos_sdk import Card, Event, Moved, Received, TurnedUp, TurnStarted, View, position
from dos_tournaments.authoring.debug import PastSeat
from dos_tournaments.authoring.review.costs import Habit
from dos_tournaments.authoring.review.differences import Difference
from dos_tournaments.authoring.review.habits import habits_shown
from dos_tournaments.authoring.review.playouts import Plan, plan_from, price

_CANDIDATES, _SHOWN = 6, 3
_GUESSES = 200


@dataclass(frozen=True)
class Example:
    difference: Difference
    view: View
    test: str  # Python. It is "" in the rare case that `position` cannot lead to the step.


def candidates(habit: Habit) -> list[Difference]:
    """The steps that seem to show the habit best."""
    return sorted(habit.steps, key=lambda each: -_clarity(each, habit))[:_CANDIDATES]


def clearest(habit: Habit, examples: Sequence[Example]) -> list[Example]:
    """The best few of the examples that hold up at their second pricing."""
    ranked = sorted(examples, key=lambda each: -_clarity(each.difference, habit))
    return [each for each in ranked if _clarity(each.difference, habit) > 0][:_SHOWN]


def _clarity(step: Difference, habit: Habit) -> float:
    """What the step surely costs or gains. It counts for less, the more there is to take in."""
    points = -step.price.points if habit.is_strength else step.price.points
    cards = sum(len(move.cards) for move in (*step.played.moves, *step.coached.moves))
    return (points - 2 * sqrt(step.price.variance)) / len(step.habits) / max(cards, 2)


def example_of(past: PastSeat, step: Difference) -> Example:
    """Prices the step afresh, since one that was picked for its price was partly lucky."""
    replay = replay_export(past.export)
    game = replay.game
    for _ in islice(replay.moves(), step.step):
        if not game.round.turn_moves and game.round.caller is None:
            opening = game.view(past.seat)
    view = game.view(past.seat)
    seed = f"example {step.game} {step.step}"
    step = replace(step, price=price(view, step.played, step.coached, _GUESSES, seed))
    better = step.coached if step.price.points > 0 else step.played
    return Example(step, view, position_test(opening, view, better))


def position_test(opening: View, view: View, better: Plan) -> str:
    """Python that expects the better move. `opening` is the view at the start of the turn."""
    hand, given = _arguments(opening, view)
    try:
        if position(hand, **given).legal != view.legal:
            return ""
    except ValueError:  # As when the stock ran out within the turn.
        return ""
    arguments = [json.dumps(hand), *(f"{name}={json.dumps(each)}" for name, each in given.items())]
    # The same plays in another order are as good, and so is a card that differs only in colour.
    alike = [
        str(move) for move in view.legal if not habits_shown(view, plan_from(view, move), better)
    ]
    expected = f"in {json.dumps(alike)}" if len(alike) > 1 else f'== "{better.turn[0]}"'
    return f"view = position({', '.join(arguments)})\nassert str(bot.choose(view)) {expected}"


def _arguments(opening: View, view: View) -> tuple[str, dict[str, Any]]:
    """The hand and the other arguments with which `position` leads to the view."""
    seat, start = view.seat, opening if view.caller is None else view
    given: dict[str, Any] = {
        "row": write_cards(start.row or opening.row),  # A call can come before the refill.
        "piles": " ".join(map(str, start.piles)),
        "others": [*start.hand_sizes[seat + 1 :], *start.hand_sizes[:seat]],
        "demand": start.demand,
        "options": list(view.rules.options),
    }
    if view.caller is None:
        turn = list(takewhile(lambda each: not isinstance(each, TurnStarted), view.history[::-1]))
        turn.reverse()
        given["after"] = ", ".join(str(each.move) for each in turn if isinstance(each, Moved))
        given["stock"] = write_cards(card for each in turn for card in _cards_seen(each))
    given = {name: value for name, value in given.items() if value}
    if view.caller is not None:
        given["caller"] = (view.caller - seat) % view.rules.seats
    return write_cards(start.hand), given


def _cards_seen(event: Event) -> Sequence[Card]:
    if isinstance(event, Received):
        return event.cards
    return [event.card] if isinstance(event, TurnedUp) else []
