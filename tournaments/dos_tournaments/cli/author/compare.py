"""dos compare."""

import secrets
import sys
from collections.abc import Iterator, Sequence

import click

from dos_referee.commands_to_type import command_line
from dos_tournaments.authoring.compare import (
    MOST_DEALS,
    NEW,
    NEW_SITS_FIRST,
    OLD,
    Comparison,
    Duel,
    compare_bots,
)
from dos_tournaments.authoring.sequential import Finding, Measure, SequentialTest
from dos_tournaments.cli import options, output
from dos_tournaments.cli.author.comparison_text import (
    check_all_played,
    command_for,
    comparison_as_data,
    finding_in_words,
    forfeits_in_words,
    opponents_in_words,
    progress_in_words,
)
from dos_tournaments.cli.author.rule_choice import RuleChoice, rule_choice
from dos_tournaments.cli.author.workbench import workbench
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.wording.counts import counted
from dos_tournaments.workers.interface import Workers

_DEALS_NAMED = 5
MEASURE = click.Choice([by.value for by in Measure], case_sensitive=False)
_EXIT_IF_WORSE = 3  # An error has 1, and a mistyped command has 2.
against = click.option(
    "--against",
    "opponents",
    multiple=True,
    metavar="BOT",
    callback=lambda _, __, bots: tuple(dict.fromkeys(bots)),
    help="An opponent that both must play. Repeat it for a field.",
)


@click.command(epilog="Example: dos compare mybot.py yesterday.py --edition second")
@click.argument("new")
@click.argument("old")
@against
@rule_choice
@click.option(
    "--by",
    type=MEASURE,
    default=Measure.WINS.value,
    help="Judge by who won, or by the final scores, which takes fewer deals.  [default: wins]",
)
@options.count("--margin", "A difference in Elo that is too small to matter.", 20)
@options.count("--deals", "The most deals to play.", MOST_DEALS)
@click.option(
    "--fail-if-worse", is_flag=True, help=f"Exit with status {_EXIT_IF_WORSE} if NEW is worse."
)
@options.seed
@options.workers
@options.no_sandbox
@options.as_json
def compare(
    new: str,
    old: str,
    opponents: tuple[str, ...],
    choice: RuleChoice,
    by: str,
    margin: int,
    deals: int,
    fail_if_worse: bool,
    seed: str | None,
    workers: int | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Find out whether a change helped.

    NEW plays each deal from every seat, and OLD has the other seats, until it is clear that NEW is
    better, worse or no different. Equal bots are called different at most one time in twenty.
    It is an error if either forfeits half of its games.

    With --against, NEW and OLD each play those opponents instead, on the same deals.
    """
    rules, limits = choice.resolve()
    seed = secrets.token_hex(4) if seed is None else seed
    bots = new, old, *opponents

    async def play() -> Comparison:
        async with workbench(bots, limits, no_sandbox, workers) as bench:
            new_bot, old_bot, *field = bench.entrants
            duel = Duel(new_bot, old_bot, rules, limits, seed, tuple(field))
            test = duel.test(margin, Measure(by))
            return await compare_with_progress(bench.workers, duel, test, deals)

    result = run_until_interrupted(play)
    check_all_played(result, bots)
    forfeits = list(forfeits_in_words(result, bots))
    if forfeits and as_json:
        output.note("\n".join(forfeits))
    lines = [finding_in_words(result.test, new, old), *opponents_in_words(result, bots), *forfeits]
    data = comparison_as_data(result, bots) | {"seed": seed}
    if opponents:
        lines += _setback_to_see(result, bots)
    else:
        lines += _deals_to_see(result, new, old)
        data |= {"won_twice": result.won, "lost_twice": result.lost}
    output.report(data, "\n".join(lines), as_json)
    if fail_if_worse and result.test.finding is Finding.WORSE:
        sys.exit(_EXIT_IF_WORSE)


async def compare_with_progress(
    workers: Workers, duel: Duel, test: SequentialTest, most_deals: int, fewest_deals: int = 0
) -> Comparison:
    with output.status_line("Playing the first deals") as show:
        return await compare_bots(
            workers, duel, test, most_deals, lambda _: show(progress_in_words(test)), fewest_deals
        )


def _deals_to_see(result: Comparison, new: str, old: str) -> Iterator[str]:
    """Lines that name the deals which one bot won from both seats.

    With more seats none are named, since equal bots then lose a third of all deals from every seat.
    """
    if result.duel.rules.seats > 2:
        return
    for verb, deals in (("won", result.won), ("lost", result.lost)):
        if deals:
            among = ", among them" if len(deals) > _DEALS_NAMED else ":"
            named = ", ".join(map(str, deals[:_DEALS_NAMED]))
            yield f"{new} {verb} {counted(len(deals), 'deal')} from both seats{among} {named}."
    if decisive := result.lost or result.won:
        command = command_for(result.duel, (new, old), decisive[0], NEW_SITS_FIRST)
        yield f"To see one: dos {command_line(command)}"


def _setback_to_see(result: Comparison, bots: Sequence[str]) -> Iterator[str]:
    if result.setback:
        deal, seating = result.setback
        yield f"\nTo see a game that {bots[NEW]} lost, and {bots[OLD]} won with the same cards:"
        for bot in (NEW, OLD):
            command = command_for(result.duel, bots, deal, seating._replace(bot=bot))
            yield f"  dos {command_line(command)}"
