"""A review as one private page: a chart of the habits, and their examples in the viewer."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from dos_tournaments.authoring.review.costs import Habit
from dos_tournaments.authoring.review.differences import Difference
from dos_tournaments.authoring.review.report import (
    Report,
    choice_in_words,
    plan_in_words,
    table_in_words,
)
from dos_tournaments.site.game_page import game_in_page, page_with_viewer, record_of


def review_page(report: Report) -> str:
    findings, is_one_game = report.findings, report.games == 1

    def game_with_advice(place: int) -> dict[str, Any]:
        advice = [
            {
                "step": step.step,
                "cost": step.price.points,
                "coach": str(step.coached.turn[0]),
                "plan": plan_in_words(step.coached),
                "verdict": report.verdict_on(step),
            }
            for step in findings.steps_shown
            if step.game == place
        ]
        export = findings.games[place].export
        return game_in_page(export, record_of(export)) | {"advice": advice}

    def address(step: Difference) -> str:
        """The table just before the step, as the bot's seat saw it."""
        game = "" if is_one_game else f"game={quote(report.game_id(step))}&"
        return f"#{game}before={step.step}&view={findings.games[step.game].seat}"

    games = {str(game["id"]): game for game in map(game_with_advice, findings.games_shown)}
    return page_with_viewer(
        findings.rules,
        {"game": next(iter(games.values()))} if is_one_game else {"games": games},
        "review.html",
        report=report,
        bars=_bars([*report.flaws, *report.strengths]),
        address=address,
        choice_in_words=choice_in_words,
        plan_in_words=plan_in_words,
        table_in_words=table_in_words,
    )


def _bars(habits: Sequence[Habit]) -> list[tuple[Habit, str]]:
    """Each habit with the places of its bar and its interval on one scale, as a style."""
    least = min([0, *(habit.cost.low for habit in habits)])
    most = max([0, *(habit.cost.high for habit in habits)])

    def style(habit: Habit) -> str:
        cost, low, high = habit.cost
        places = {"zero": 0, "from": min(cost, 0), "to": max(cost, 0), "low": low, "high": high}
        return ";".join(
            f"--{name}:{(x - least) / (most - least):.1%}" for name, x in places.items()
        )

    return [(habit, style(habit)) for habit in habits]
