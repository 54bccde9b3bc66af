"""A whole review: from games and a coach's advice to habits, their examples, and what is left."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import sqrt

import numpy as np

from dos_sdk import Move, Rules
from dos_tournaments.authoring.debug import PastSeat
from dos_tournaments.authoring.review.costs import Habit, cost_of, find_habits, mean_of
from dos_tournaments.authoring.review.differences import Difference, price_game
from dos_tournaments.authoring.review.examples import Example, candidates, clearest, example_of
from dos_tournaments.authoring.review.playouts import lead_from_round
from dos_tournaments.ratings.running_mean import Estimate
from dos_tournaments.workers.parallel_map import parallel_map

_GUESSES_A_GAME = 800
_FEWEST_GUESSES = 16_000  # In all, so that a few games get exact prices for their steps.
_COSTLY_STEP = 0.01  # Of the target.


@dataclass(frozen=True)
class Findings:
    games: Sequence[PastSeat]
    differences: Sequence[Difference]
    habits: Sequence[Habit]  # The costliest first, and so the strengths last.
    unclear: Sequence[Habit]
    examples: Mapping[str, Sequence[Example]]  # By the habit's name.

    @property
    def rules(self) -> Rules:
        return self.games[0].rules

    @property
    def wins(self) -> int:
        return sum(past.export.get("winner") == past.seat for past in self.games)

    @property
    def explained(self) -> float:
        """The points in a game that the habits cost, less what the strengths gain."""
        return sum(habit.cost.value for habit in self.habits)

    @property
    def all_differences(self) -> Estimate:
        """The cost of every step that differs from the coach, whether or not a habit has it."""
        return cost_of(self.differences, len(self.games))

    @property
    def points_behind(self) -> Estimate:
        """How far the bot really ended behind the other seats, in a game."""
        leads = [
            sum(
                lead_from_round(past.rules, past.seat, each["winner"], each["points"])
                for each in past.export["rounds"]
            )
            for past in self.games
        ]
        return mean_of(-np.array(leads))

    @property
    def games_shown(self) -> list[int]:
        """The places of the games that have an example, or that of the only game."""
        return [0] if len(self.games) == 1 else sorted({each.game for each in self.steps_shown})

    @property
    def steps_shown(self) -> list[Difference]:
        """The examples, and a single game's sure mistakes. The costliest come first."""
        least = _COSTLY_STEP * self.rules.target
        costly = [
            each
            for each in (self.differences if len(self.games) == 1 else ())
            if each.price.points > max(3 * sqrt(each.price.variance), least)
        ]
        examples = [each.difference for some in self.examples.values() for each in some]
        once = {(each.game, each.step): each for each in (*costly, *examples)}
        return sorted(once.values(), key=lambda each: -each.price.points)

    @property
    def costly_steps(self) -> list[Difference]:
        """The mistakes of a single game. With more games, steps are priced too roughly to list."""
        return [each for each in self.steps_shown if len(self.games) == 1 and each.price.points > 0]


def review_games(
    games: Sequence[PastSeat],
    advice: Sequence[Mapping[int, Move]],
    cores: int,
    on_games: Callable[[int], object],
) -> Findings:
    guesses = max(_GUESSES_A_GAME, _FEWEST_GUESSES // len(games))
    calls = ((place, past, advice[place], guesses) for place, past in enumerate(games))
    differences = []
    for priced in parallel_map(price_game, calls, cores):
        differences += priced
        on_games(1)
    habits, unclear = find_habits(differences, len(games), games[0].rules.target)
    likely = {habit.name: candidates(habit) for habit in habits}
    steps = ((games[step.game], step) for some in likely.values() for step in some)
    repriced = iter(list(parallel_map(example_of, steps, cores)))
    examples = {
        habit.name: clearest(habit, list(islice(repriced, len(likely[habit.name]))))
        for habit in habits
    }
    return Findings(games, differences, habits, unclear, examples)
