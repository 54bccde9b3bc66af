"""The steps of one game at which a bot and its coach differ, each with its price."""

from collections.abc import Mapping
from dataclasses import dataclass

from dos_sdk import Move
from dos_tournaments.authoring.debug import PastSeat
from dos_tournaments.authoring.review.habits import habits_shown
from dos_tournaments.authoring.review.playouts import Plan, Price, plan_from, price

_FEWEST_GUESSES, _MOST_GUESSES = 4, 400  # For one step.


@dataclass(frozen=True)
class Difference:
    game: int  # Its place among the games of the review.
    step: int
    played: Plan
    coached: Plan
    habits: list[str]  # All that it could be a case of.
    price: Price


def price_game(
    game: int, past: PastSeat, coached: Mapping[int, Move], guesses: int
) -> list[Difference]:
    """Prices the steps at which the coach's move is another. They share the `guesses`."""
    steps = []
    for decision in past.decisions():
        view, played, advised = decision.view, decision.played, coached[decision.step]
        if played and played is not advised:
            own, coachs = plan_from(view, played), plan_from(view, advised)
            if not own.is_like(coachs):
                steps.append((decision.step, view, own, coachs))
    each = min(max(guesses // max(len(steps), 1), _FEWEST_GUESSES), _MOST_GUESSES)
    return [
        Difference(
            game,
            step,
            own,
            coachs,
            habits_shown(view, own, coachs),
            price(view, own, coachs, each, f"{game} {step}"),
        )
        for step, view, own, coachs in steps
    ]
