"""A review as its reader gets it: in sentences, for the terminal and the page, and as data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dos_referee.commands_to_type import command_line
from dos_referee.rules.cards import write_cards
from dos_sdk import View
from dos_tournaments.authoring.review.costs import Habit
from dos_tournaments.authoring.review.differences import Difference
from dos_tournaments.authoring.review.examples import Example
from dos_tournaments.authoring.review.findings import Findings
from dos_tournaments.authoring.review.habits import is_play
from dos_tournaments.authoring.review.playouts import Plan
from dos_tournaments.authoring.review.rival import Average, SideBySide
from dos_tournaments.ratings.running_mean import Estimate
from dos_tournaments.wording.counts import counted

MOST_GAMES = 1000
_FEW_GAMES = 5  # With fewer, the scatter between games is a wild guess.
_UNCLEAR_SHOWN = 3


@dataclass(frozen=True)
class Rival:
    name: str
    games: int
    lines: Sequence[SideBySide]


@dataclass(frozen=True)
class Report:
    bot: str
    coach: str
    findings: Findings
    against_the_coach: bool  # Whether the coach had the other seats, so that the gap is known.
    forfeited: int  # The games that were left out, since the bot or another seat forfeited them.
    rival: Rival | None
    saved: Path  # The file that has the games of the examples.
    debugged: str  # The bot to name in `dos debug`.

    @property
    def games(self) -> int:
        return len(self.findings.games)

    @property
    def flaws(self) -> list[Habit]:
        return [habit for habit in self.findings.habits if not habit.is_strength]

    @property
    def strengths(self) -> list[Habit]:
        """The habits that beat the coach, the best first."""
        return [habit for habit in reversed(self.findings.habits) if habit.is_strength]

    @property
    def gap(self) -> Estimate | None:
        """How far the bot ended behind the coach, if they met in more than one game."""
        return self.findings.points_behind if self.against_the_coach and self.games > 1 else None

    @property
    def explained_share(self) -> float | None:
        """The habits' share of the gap, or else of all differences. None if that may be nothing."""
        whole = self.gap or self.findings.all_differences
        return self.findings.explained / whole.value if whole.low > 0 else None

    def game_id(self, step: Difference) -> str:
        return str(self.findings.games[step.game].export["id"])

    def command(self, step: Difference) -> str:
        """The command that opens a step."""
        place = ["--game", self.game_id(step), "--seat", self.findings.games[step.game].seat]
        words = ["dos", "debug", self.saved, self.debugged, *place, "--step", step.step]
        return command_line(words)

    # In words

    def points(self, points: float) -> str:
        """A number of points. A low target makes them all small, so they then get decimals."""
        target = self.findings.rules.target
        return f"{points:z.{0 if target >= 100 else 1 if target >= 10 else 2}f}"

    def _amount(self, points: Estimate, sign: int = 1) -> str:
        low, high = sorted([sign * points.low, sign * points.high])
        each = " a game" if self.games > 1 else ""
        interval = f"({self.points(low)} to {self.points(high)})"
        return f"{self.points(sign * points.value)} points{each} {interval}"

    def opening(self) -> str:
        if self.games == 1:
            played = f"1 game of {self.bot}, which it {'won' if self.findings.wins else 'lost'}"
        else:
            played = f"{self.games:,} games of {self.bot}, of which it won {self.findings.wins:,}"
        left_out = f" That leaves out {self.forfeited:,} with a forfeit." if self.forfeited else ""
        return f"{self.coach} went through {played}.{left_out}"

    def price_of(self, habit: Habit) -> str:
        if self.games == 1:
            times = counted(len(habit.steps), "time")
        else:
            times = f"{habit.times:.{'0f' if habit.times >= 10 else '2g'}} times a game"
        if habit.is_strength:
            return f"{times}, gains {self._amount(habit.cost, -1)}"
        return f"{times}, costs {self._amount(habit.cost)}"

    def verdict_on(self, step: Difference) -> str:
        points = self.points(abs(step.price.points))
        better = "The coach's" if step.price.points > 0 else "Its own"
        return f"{better} move is better by about {points} points."

    def unseen(self) -> Iterator[str]:
        """Sentences on what the habits do not explain."""
        findings, gap, share = self.findings, self.gap, self.explained_share
        if not findings.differences:
            yield "It chose as the coach did in every turn."
        elif 1 < self.games < _FEW_GAMES:
            yield "So few games tell little. Review 100, or a single one for its steps."
            return
        elif gap is None:
            everything = findings.all_differences
            verb, sign = ("cost", 1) if everything.value >= 0 else ("gain", -1)
            yield f"All its differences from the coach {verb} {self._amount(everything, sign)}."
        elif gap.low > 0:
            yield f"It ended behind the coach by {self._amount(gap)}."
        elif gap.high < 0:
            yield f"It ended ahead of the coach by {self._amount(gap, -1)}."
        else:
            yield f"The scores alone show no gap to the coach. Its lead: {self._amount(gap, -1)}."
        explained = self.points(findings.explained)
        if share is not None and share < 1:
            yield (
                f"The habits that were found add up to {explained}, or about {max(share, 0):.0%} "
                "of that. The rest fits no habit, or needs more than a turn to pay."
            )
        elif share is not None:
            yield f"The habits that were found add up to {explained}, which covers all of that."
        if findings.habits:
            yield (
                "A price supposes simple play afterwards, so mending a habit can gain a few times "
                "less or more. `dos compare` measures that."
            )
        yield "A mistake that the coach makes too is not seen. A stronger --coach may find more."
        if findings.unclear and self.games == 1:
            yield "One game shows few habits. To find those, review many."
        elif findings.unclear:
            doubts = (
                f"{habit.name} ({self.points(habit.cost.low)} to {self.points(habit.cost.high)})"
                for habit in findings.unclear[:_UNCLEAR_SHOWN]
            )
            more = min(max(4 * self.games, 100), MOST_GAMES)
            advice = f" Try --games {more}." if more > self.games else ""
            yield f"More games are needed to price these: {'; '.join(doubts)}.{advice}"

    def rival_in_words(self) -> str:
        assert self.rival
        return (
            f"Beside {counted(self.rival.games, 'game')} of {self.rival.name}. A kind of move is "
            "counted at the steps that offered both it and another. Only a line with “differs” "
            "shows more than luck. The two may have met different opponents."
        )

    def rival_rows(self) -> Iterator[tuple[str, str, str, bool]]:
        """Each measure with the bot's figure and the rival's, and whether they surely differ."""
        for line in self.rival.lines if self.rival else ():

            def figure(average: Average, is_share: bool = line.is_share) -> str:
                if is_share:
                    return f"{average.value:.0%} of {average.cases:,}"
                return f"{average.value:.1f}"

            yield line.name, figure(line.own), figure(line.rival), line.differs

    # As data

    def as_data(self) -> dict[str, object]:
        findings = self.findings
        return {
            "bot": self.bot,
            "coach": self.coach,
            "games": self.games,
            "wins": findings.wins,
            "forfeited": self.forfeited,
            "habits": [self._habit_as_data(habit) for habit in findings.habits],
            "unclear": [self._habit_as_data(habit) for habit in findings.unclear],
            "gap": self.gap and _cost_as_data(self.gap),
            "all_differences": _cost_as_data(findings.all_differences),
            "explained_share": self.explained_share,
            "steps": list(map(self._step_as_data, findings.costly_steps)),
            "rival": self.rival and _rival_as_data(self.rival),
        }

    def _habit_as_data(self, habit: Habit) -> dict[str, object]:
        examples: Sequence[Example] = self.findings.examples.get(habit.name, ())
        return {
            "name": habit.name,
            "times": habit.times,
            **_cost_as_data(habit.cost),
            "examples": [
                self._step_as_data(each.difference) | {"test": each.test} for each in examples
            ],
        }

    def _step_as_data(self, step: Difference) -> dict[str, object]:
        return {
            "game": self.game_id(step),
            "step": step.step,
            "played": str(step.played.turn[0]),
            "coach": str(step.coached.turn[0]),
            "cost": step.price.points,
            "command": self.command(step),
        }


def _cost_as_data(cost: Estimate) -> dict[str, float]:
    return {"cost": cost.value, "low": cost.low, "high": cost.high}


def _rival_as_data(rival: Rival) -> dict[str, object]:
    measures = [
        {
            "name": line.name,
            "own": line.own.value,
            "own_cases": line.own.cases,
            "rival": line.rival.value,
            "rival_cases": line.rival.cases,
            "differs": line.differs,
        }
        for line in rival.lines
    ]
    return {"name": rival.name, "games": rival.games, "measures": measures}


def table_in_words(view: View) -> str:
    """The cards that a seat chose by, in notation."""
    if view.piles:
        face_up = f"piles {view.piles[0]} {view.piles[1]}"
    else:
        face_up = f"row {write_cards(view.row)}" if view.row else "an empty row"
    others = [str(size) for seat, size in enumerate(view.hand_sizes) if seat != view.seat]
    held = f"{'the other holds' if len(others) == 1 else 'the others hold'} {', '.join(others)}"
    return f"hand {write_cards(view.hand)}, {face_up}, and {held}"


def plan_in_words(plan: Plan, joined_by: str = ", then ") -> str:
    """A plan's first move and its further cards. The calls and passes between go without saying."""
    first, *rest = plan.turn
    later = [str(move) for move in rest if move.cards]
    if extra := sum(map(is_play, plan.extra_turns)):
        later.append(f"{counted(extra, 'play')} before the other's next turn")
    return f"{first}{joined_by}{' and '.join(later)}" if later else str(first)


def choice_in_words(plan: Plan) -> str:
    """The bot's own move. What follows is only the best that could be made of it."""
    return plan_in_words(plan, ", then at best ")
