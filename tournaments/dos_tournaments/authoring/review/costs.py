"""Adding the prices of single steps up to habits, and telling those from luck."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import copysign, sqrt

import numpy as np
from scipy.special import ndtri

from dos_tournaments.authoring.review.differences import Difference
from dos_tournaments.authoring.review.habits import OPPOSITES
from dos_tournaments.ratings.outcomes import Floats
from dos_tournaments.ratings.running_mean import Estimate
from dos_tournaments.ratings.small_samples import critical_value, inflation

ERROR_RATE = 0.05
_ERROR_RATE_OF_EACH = ERROR_RATE / (len(OPPOSITES) / 2)  # A habit and its opposite share a test.
# These are shares of the target. A hundredth of it in each game is about 5 Elo.
_TOO_SMALL = 0.02  # Another way of breaking ties can cost nearly so much.
_WORTH_MORE_GAMES = 0.05


@dataclass(frozen=True)
class Habit:
    name: str
    times: float  # In a game.
    cost: Estimate  # Points in a game. A strength's is negative.
    steps: Sequence[Difference]

    @property
    def is_strength(self) -> bool:
        return self.cost.value < 0


def find_habits(
    differences: Sequence[Difference], games: int, target: int
) -> tuple[list[Habit], list[Habit]]:
    """The habits that are clear, and those that more games could show. The costliest come first.

    The clear habit that explains most takes all its steps, and the next is sought among the rest.
    So a cause is not split among the things that go with it, and no step counts twice.
    """
    habits = []
    while True:
        steps = {name: [each for each in differences if name in each.habits] for name in OPPOSITES}
        candidates = [
            Habit(name, len(own) / games, cost_of(own, games), own)
            for name, own in steps.items()
            if own
        ]
        clear = [
            each
            for each in candidates
            if not each.cost.low <= 0 <= each.cost.high
            and abs(each.cost.value) >= _TOO_SMALL * target
            # A bot that strays both ways, as one that only breaks ties otherwise, has no habit.
            and _sure_sign([*each.steps, *steps[OPPOSITES[each.name]]], games) * each.cost.value > 0
        ]
        if not clear:
            break
        habits.append(max(clear, key=lambda each: abs(each.cost.value)))
        differences = [each for each in differences if habits[-1].name not in each.habits]
    unclear = [each for each in candidates if each.cost.high > _WORTH_MORE_GAMES * target]
    habits.sort(key=lambda each: -each.cost.value)
    return habits, sorted(unclear, key=lambda each: -each.cost.value)


def cost_of(steps: Sequence[Difference], games: int) -> Estimate:
    """The points that these steps cost in a game. For a single game, it is that game's cost."""
    by_game = _by_game(steps, games, [each.price.points for each in steps])
    return mean_of(by_game, _variance_from_guessing(steps))


def mean_of(by_game: Floats, least_variance: float = 0) -> Estimate:
    """The mean of the games' values, with its interval. `least_variance` is that of their sum."""
    mean = float(by_game.mean())
    margin = margin_of_sum(by_game - mean, least_variance, ERROR_RATE) / len(by_game)
    return Estimate(mean, mean - margin, mean + margin)


def _sure_sign(steps: Sequence[Difference], games: int) -> float:
    """1 if such steps surely lose, -1 if they gain, or else 0. It allows for trying every habit."""
    total = sum(each.price.points for each in steps)
    beyond_average = [each.price.points - total / len(steps) for each in steps]
    showing = sorted({each.game for each in steps})
    if len(showing) == 1 < games:
        return 0
    deviations = _by_game(steps, games, beyond_average)[showing]
    margin = margin_of_sum(deviations, _variance_from_guessing(steps), _ERROR_RATE_OF_EACH)
    return copysign(1, total) if abs(total) > margin else 0


def margin_of_sum(deviations: Floats, least_variance: float, error_rate: float) -> float:
    """The margin of a sum of independent parts, from how far each is from what was expected."""
    if len(deviations) == 1:
        return -float(ndtri(error_rate / 2)) * sqrt(least_variance)
    parts = np.array([len(deviations)])
    variance = max(float(deviations @ deviations * inflation(parts)[0]), least_variance)
    return float(critical_value(parts, error_rate)[0]) * sqrt(variance)


def _by_game(steps: Sequence[Difference], games: int, values: Sequence[float]) -> Floats:
    sums = np.zeros(games)
    np.add.at(sums, [each.game for each in steps], values)
    return sums


def _variance_from_guessing(steps: Sequence[Difference]) -> float:
    return sum(each.price.variance for each in steps)
