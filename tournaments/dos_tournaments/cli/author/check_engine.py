"""dos check-engine."""

import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from dos_referee.commands_to_type import with_input
from dos_referee.text import harmless
from dos_tournaments.authoring import engine_check
from dos_tournaments.authoring.engine_check import EngineReport, Failure
from dos_tournaments.authoring.engine_games import DEFAULT_GAMES, rules_to_check
from dos_tournaments.cli import options
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.cli.output import print_json, progress_bar


@click.command(
    "check-engine",
    epilog="Example: dos check-engine --edition first node check.mjs",
    context_settings={"allow_interspersed_args": False},
)
@click.argument("command", nargs=-1, required=True)
@options.only_some_rules
@options.count("--games", "How many games to play.", DEFAULT_GAMES)
@click.option("--seed", default="0", help="Another seed gives other games.  [default: 0]")
@options.count("--timeout", "How many seconds to wait for an answer.", 10)
@click.option(
    "--messages",
    type=options.FILE,
    metavar="FILE",
    help="After a failure, write the lines that lead to it, for `COMMAND < FILE`.",
)
@options.as_json
def check_engine(
    command: tuple[str, ...],
    edition: str | None,
    seats: int | None,
    games: int,
    seed: str,
    timeout: int,
    messages: Path | None,
    as_json: bool,
) -> None:
    """Test your own copy of the rules against the referee's.

    COMMAND starts a program that speaks the line protocol in docs/languages.md. It runs outside the
    sandbox. The check stops at the first difference. Put the options before COMMAND.
    """
    variants = rules_to_check(edition, seats)
    with progress_bar(games) as advance:
        report = run_until_interrupted(
            partial(engine_check.check_engine, command, variants, games, seed, timeout, advance)
        )
    if as_json:
        print_json({"passed": not report.failure, "seed": seed} | asdict(report))
    elif report.failure:
        print(harmless(_describe_failure(report.failure)))
    else:
        print(_describe_pass(report))
    if report.failure and messages:
        messages.write_text("".join(f"{line}\n" for line in report.failure.messages), newline="\n")
    if report.failure and not as_json:
        start = "To" if messages else "Put `--messages FILE` before the command. Then, to"
        print(harmless(f"\n{start} repeat it: {with_input(command, messages or 'FILE')}"))
    sys.exit(1 if report.failure else 0)


def _describe_pass(report: EngineReport) -> str:
    lines = [
        f"Passed. Games: {report.games:,}. States compared: {report.states:,}. "
        f"Claims checked: {', '.join(report.claims) or 'none'}."
    ]
    for edition, names in report.unreached.items():
        if names:
            lines.append(
                f"These games never reached, in the {edition} edition: {'; '.join(names)}."
            )
        else:
            lines.append(f"They reached every rare rule of the {edition} edition.")
    return "\n".join(lines)


def _describe_failure(failure: Failure) -> str:
    where = f" in game {failure.game} ({failure.rules})" if failure.game else ""
    lines = [f"Failed{where}.", failure.problem]
    if failure.position:
        lines.append("\nThe position before:")
        lines += [
            f"  {name:<12} {value}"
            for name, value in failure.position.items()
            if value and name not in ("position", "stock", "discards")
        ]
        stock = failure.position["stock"].split()
        lines.append(f"  {'stock':<12} {len(stock)} cards, from the top: {' '.join(stock[:8])}")
    lines.append(f"\nThe checker sent, as line {len(failure.messages)}:\n  {failure.messages[-1]}")
    if "hands" in failure.expected:
        lines.append("\nAfter that, the referee has:")
        lines += [f"  {name:<12} {failure.expected[name]}" for name in ("seat", "hands", "table")]
    for name in failure.differing:
        lines.append(f"\n{name}")
        lines.append(f"  referee  {failure.expected.get(name, '(none)')}")
        lines.append(f"  engine   {failure.answered.get(name, '(none)')}")
    return "\n".join(lines)
