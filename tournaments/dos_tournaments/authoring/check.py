"""The server's trial, under several rules at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import trio

from dos_referee.errors import user_errors
from dos_referee.limits import Limits
from dos_referee.rules.settings import SEAT_COUNTS, Edition, Rules
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.trial.sitting import TrialResult, TrialSitting
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.retries import play_with_retries

_NEAR = 0.5  # Of the time allowed. Above it, a machine that is half as fast would run out.
_WATCH_THE_CLOCK = (
    "The host's machine may be slower than yours, so think less, or stop when view.time_left "
    "(the request's `time_left_ms`) runs low."
)
_UNREPEATABLE = (
    "The same seed did not give the same moves, so `dos debug` cannot repeat this bot's games. "
    "Take all chance from self.rng (or the decision's `seed`), and do not go by the clock."
)
_SHARED_NOTES = (
    "Its games share state: it writes other notes at many tables than at one. Look for a list on "
    "the class or a global variable. Keep each game's state apart, as on `self` in `__init__`, or "
    "set its tables to 1."
)


@dataclass(frozen=True)
class CheckReport:
    trials: dict[Rules, TrialResult]
    repeatable: bool  # Whether the first trial, played twice, had the same moves.

    @property
    def shown(self) -> tuple[Rules, TrialResult]:
        """The first trial that failed, or else the first."""
        return min(self.trials.items(), key=lambda pair: pair[1].failure is None)


def risks(report: CheckReport, limits: Limits) -> list[str]:
    """Warnings of what could cost many games in a tournament, on a slower or a busier machine."""
    used = [trial.report for trial in report.trials.values() if not trial.failure]
    if not used:
        return []
    tables = max(each.tables for each in used)
    # One answer has a decision for each table, and gets an increment for each.
    longest_answer = limits.bank_ms + tables * limits.increment_ms
    times = {
        "Its start takes {} of the {} allowed": (
            max(each.slowest_startup for each in used),
            limits.startup_ms,
        ),
        "An average decision takes {} of the {} allowed": (
            max(each.seconds / each.decisions if each.decisions else 0 for each in used),
            limits.increment_ms,
        ),
        "Its slowest answer takes {}, and a full bank gives {}": (
            max(each.slowest_answer for each in used),
            longest_answer,
        ),
    }
    near = [
        sentence.format(f"{1000 * seconds:,.0f} ms", f"{allowed:,} ms")
        for sentence, (seconds, allowed) in times.items()
        if 1000 * seconds > _NEAR * allowed
    ]
    warnings = [f"It comes near its clock. {'. '.join(near)}. {_WATCH_THE_CLOCK}"] if near else []
    if tables > 1 and near:
        warnings.append(
            f"It plays up to {tables} games at once, and one timeout or crash forfeits them all. "
            "With tables = 1, a fault costs one game."
        )
    if any(trial.notes_share_state for trial in report.trials.values()):
        warnings.append(_SHARED_NOTES)
    return warnings if report.repeatable else [*warnings, _UNREPEATABLE]


def rules_to_try(edition: str | None, seats: int | None, competition: Rules | None) -> list[Rules]:
    """The competition's rules, unless the author names an edition or a number of seats."""
    if competition and not (edition or seats):
        return [competition]
    with user_errors():
        return [
            Rules.of(each, count)
            for each in ([edition] if edition else list(Edition))
            for count in ([seats] if seats else SEAT_COUNTS)
        ]


async def check_bot(
    workers: Workers, bot: Entrant, variants: Sequence[Rules], limits: Limits, whole_games: int = 0
) -> CheckReport:
    results: dict[int, TrialResult] = {}

    async def play(place: int, rules: Rules) -> None:
        games = whole_games if place < len(variants) else 0
        sitting = TrialSitting(
            rules, limits, (bot.bundle,), (), params=(bot.params,), whole_games=games
        )
        result = await play_with_retries(workers, sitting)
        assert isinstance(result, TrialResult)
        results[place] = result

    async with trio.open_nursery() as trials:
        for place, rules in enumerate([*variants, variants[0]]):
            trials.start_soon(play, place, rules)
    first, again = results[0], results[len(variants)]
    if again.failure and not first.failure:  # A fault that comes only now and then still counts.
        results[0] = again
    return CheckReport(
        {rules: results[place] for place, rules in enumerate(variants)},
        first.moves == again.moves or results[0].failure is not None,
    )
