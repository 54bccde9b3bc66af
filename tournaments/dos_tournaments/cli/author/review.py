"""dos review."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from dos_referee.errors import UserError
from dos_referee.failure_text import hint_in
from dos_referee.limits import Limits
from dos_referee.text import harmless
from dos_sdk.sources import is_a_path, split_params
from dos_tournaments.authoring.review.coaching import Advice, CoachFailed, ask_coach
from dos_tournaments.authoring.review.costs import Habit
from dos_tournaments.authoring.review.findings import Findings, review_games
from dos_tournaments.authoring.review.report import (
    MOST_GAMES,
    Report,
    Rival,
    choice_in_words,
    plan_in_words,
    table_in_words,
)
from dos_tournaments.authoring.review.rival import side_by_side
from dos_tournaments.cli import options, output
from dos_tournaments.cli.author.reviewed_games import (
    ReviewedGames,
    games_at_home,
    games_in_file,
    stored_games,
)
from dos_tournaments.cli.author.rule_choice import RuleChoice, rule_choice
from dos_tournaments.cli.author.workbench import workbench
from dos_tournaments.cli.forfeits import quoted_log
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.site.review_page import review_page
from dos_tournaments.whole_files import whole_file, write_export
from dos_tournaments.workers.interface import core_count

_SAVED = Path("dos-reviews")
_STEPS_SHOWN = 10


@click.command(epilog="Example: dos review mybot --html review.html")
@click.argument("bot", default="")
@options.count("--games", "How many games to review.", 100)
@click.option(
    "--coach",
    default="house:search",
    metavar="BOT",
    help="Whose moves to price the bot's against.  [default: house:search]",
)
@click.option(
    "--against", metavar="TEAM", help="Set the bot beside this rival, from stored games of both."
)
@click.option("--html", type=options.FILE, metavar="FILE", help="Also write the review as a page.")
@click.option("--game", metavar="ID_OR_FILE", help="Only this stored game, or those of this file.")
@options.count("--seat", "The bot's seat in --game, from 0.  [default: by its name]", least=0)
@options.stored_games
@rule_choice
@options.seed
@options.workers
@options.no_sandbox
@options.as_json
def review(
    bot: str,
    games: int,
    coach: str,
    against: str | None,
    html: Path | None,
    game: str | None,
    seat: int | None,
    choice: RuleChoice,
    seed: str | None,
    workers: int | None,
    no_sandbox: bool,
    as_json: bool,
    **where: Any,
) -> None:
    """Find the habits that lose a bot's games, and what each costs.

    BOT plays the coach. Wherever the coach would have chosen otherwise, both moves are played on,
    on the same guesses at the hidden cards. The differences in points add up to habits.

    With --ladder or --tournament, it reads stored games instead: your team's own, or those of the
    bot named BOT. Give version:3 as BOT for an earlier version's games.
    """
    cores = workers or core_count()
    is_at_home = not (game or against or any(where.values()))
    _check_flags(games, against, html, game, seat)
    if is_at_home and not bot:
        raise UserError("Name a bot to play, or add --ladder or --tournament for stored games.")
    if not is_at_home and (seed or choice.changes_the_rules):
        raise UserError("Stored games have their own rules and cards. Leave out those flags.")
    if not os.access(".", os.W_OK):
        raise UserError(f"The examples go in ./{_SAVED}. Run this where you can write.")

    rival_games = None
    if is_at_home:
        rules, limits = choice.resolve()
        seed = secrets.token_hex(4) if seed is None else seed
        own = games_at_home(bot, coach, games, rules, limits, seed, cores, no_sandbox)
    else:
        joined = choice.joined_competition()
        limits = replace(joined.limits if joined else Limits(), **choice.limits)
        if game and Path(game).is_file():
            own = games_in_file(Path(game), bot, seat, games, limits)
        else:
            where |= {"server": choice.server, "competition": choice.competition}
            own, rival_games = stored_games(bot, against, game, seat, games, limits, **where)
    if html and not all("deal" in past.export for past in own.games):
        raise UserError("The viewer needs each game's `deal`, which is missing. Leave out --html.")

    advice = run_until_interrupted(lambda: _ask(coach, own, limits, cores, no_sandbox))
    output.note("Playing on from each step at which the two differ.")
    with output.progress_bar(len(own.games)) as advance:
        findings = review_games(own.games, advice, cores, advance)
    rival = None
    if rival_games:
        lines = side_by_side(own.games, rival_games.games)
        rival = Rival(rival_games.name, len(rival_games.games), lines)
    has_code = bot and (not is_a_path(bot) or Path(split_params(bot)[0]).exists())
    debugged = bot if has_code else coach
    saved = _save_examples(findings)
    report = Report(own.name, coach, findings, is_at_home, own.forfeited, rival, saved, debugged)

    if as_json:
        output.print_json(report.as_data() | {"seed": seed})
    else:
        _print(report)
    if own.first_forfeit:
        output.note(f"\n{own.first_forfeit}")
    if html:
        with whole_file(html) as file:
            file.write(review_page(report).encode())
        output.note(f"\nOpen {html.resolve()}")
    elif findings.habits and not as_json:
        output.note("\nFor more examples, and to see them in the viewer, add --html review.html.")


def _check_flags(
    games: int, against: str | None, html: Path | None, game: str | None, seat: int | None
) -> None:
    if games > MOST_GAMES:
        raise UserError(f"A review takes at most {MOST_GAMES:,} games.")
    if game and against:
        raise UserError("--against needs many games of a tournament. Leave out --game.")
    if seat is not None and not game:
        raise UserError("--seat is for --game. Otherwise the bot's seat is found by its name.")
    if game and not (Path(game).is_file() or (game.isdecimal() and 0 < int(game) < 2**31)):
        raise UserError(f"--game takes a game's id or an exported file, and {game} is neither.")
    if html and html.suffix.lower() not in (".html", ".htm"):  # It could be the bot, or its games.
        raise UserError(f"--html would write over {html}. Give a name that ends in .html.")
    if html and not html.parent.is_dir():
        raise UserError(f"There is no folder {html.parent} to write {html.name} in.")


async def _ask(
    coach: str, own: ReviewedGames, limits: Limits, cores: int, no_sandbox: bool
) -> list[Advice]:
    # The coach is no entrant, so a competition's tight limits need not hold it.
    limits = Limits(
        **{name: max(limit, getattr(Limits(), name)) for name, limit in asdict(limits).items()}
    )
    async with workbench([coach], limits, no_sandbox) as bench:
        connect = await bench.connector(bench.entrants[0])
        output.note(f"Asking {coach} what it would have played.")
        with output.progress_bar(len(own.games)) as advance:
            try:
                return await ask_coach(own.games, connect, limits, cores, advance)
            except CoachFailed as failure:
                cause = hint_in(failure.log) or failure.reason
                problem = f"The coach {coach} failed, so mend it or name another. {cause}"
                raise UserError(f"{problem}\n{quoted_log(failure.log)}".rstrip()) from None


def _save_examples(findings: Findings) -> Path:
    """Saves the examples' games under a name of their own, so that older commands stay true."""
    lines = [json.dumps(findings.games[place].export) for place in findings.games_shown]
    path = _SAVED / f"{hashlib.sha256(''.join(lines).encode()).hexdigest()[:8]}.jsonl"
    if lines:
        _SAVED.mkdir(exist_ok=True)
        write_export(lines, path)
    return path


def _print(report: Report) -> None:
    lines = [report.opening()]
    if report.flaws:
        lines += ["\nIts habits, the costliest first:", *_habits(report, report.flaws)]
    else:
        lines.append("\nNo habit was shown to cost it points.")
    if report.strengths:
        lines += ["\nIts strengths, where it beats the coach:", *_habits(report, report.strengths)]
    if steps := report.findings.costly_steps[:_STEPS_SHOWN]:
        lines.append("\nThe costliest steps:")
        lines += [
            f"  Step {step.step} cost {report.points(step.price.points)}: {step.played.turn[0]}, "
            f"where the coach has {plan_in_words(step.coached)}"
            for step in steps
        ]
    lines += ["\nWhat this review cannot see:", *(f"  {line}" for line in report.unseen())]
    print(harmless("\n".join(lines)))
    if report.rival:
        print(harmless(f"\n{report.rival_in_words()}\n"))
        rows = [[*row, "differs" if differs else ""] for *row, differs in report.rival_rows()]
        output.print_columns(["", f">{report.bot}", f">{report.rival.name}", ""], rows)


def _habits(report: Report, habits: Sequence[Habit]) -> Iterator[str]:
    for number, habit in enumerate(habits, 1):
        yield f"\n{number}. {habit.name}: {report.price_of(habit)}"
        if examples := report.findings.examples[habit.name]:
            clearest, step = examples[0], examples[0].difference
            lines = [
                f"With {table_in_words(clearest.view)}:",
                f"  It chose:   {choice_in_words(step.played)}",
                f"  The coach:  {plan_in_words(step.coached)}",
                report.verdict_on(step),
                report.command(step),
                clearest.test,
            ]
            yield indent("\n".join(filter(None, lines)), "   ")
