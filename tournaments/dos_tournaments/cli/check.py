"""dos check."""

import sys
from typing import TYPE_CHECKING

import click

from dos_referee.errors import user_errors
from dos_referee.rules.settings import SEAT_COUNTS, Edition, Rules
from dos_tournaments.cli import options

if TYPE_CHECKING:
    from dos_referee.limits import Limits
    from dos_tournaments.authoring.check import CheckReport

_UNREPEATABLE = (
    "The same seed did not give the same moves, so `dos debug` cannot repeat this bot's games. "
    "Take all chance from self.rng (or the decision's `seed`), and do not go by the clock."
)


@click.command(epilog="Example: dos check mybot.py")
@click.argument("bot")
@click.option("--edition", type=click.Choice(["first", "second"]), help="Only this edition.")
@options.count("--seats", "Only this number of seats.")
@options.workers
@options.no_sandbox
@options.as_json
def check(
    bot: str,
    edition: str | None,
    seats: int | None,
    workers: int | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Put a bot through the server's trial, in both editions and at each seat count."""
    from dos_referee.limits import Limits
    from dos_tournaments.authoring.check import check_bot
    from dos_tournaments.cli.interrupts import run_until_interrupted
    from dos_tournaments.cli.output import print_json
    from dos_tournaments.cli.workbench import workbench
    from dos_tournaments.trial import SPARRING_PARTNER

    limits = Limits()
    with user_errors():
        variants = [
            Rules.of(each, count)
            for each in ([edition] if edition else list(Edition))
            for count in ([seats] if seats else SEAT_COUNTS)
        ]

    async def try_it() -> "CheckReport":
        async with workbench([bot, SPARRING_PARTNER], limits, no_sandbox, workers) as bench:
            tried, partner = (entrant.bundle for entrant in bench.entrants)
            return await check_bot(bench.workers, tried, partner, variants, limits)

    report = run_until_interrupted(try_it)
    warnings = [] if report.repeatable else [_UNREPEATABLE]
    if as_json:
        print_json(_as_data(report, limits) | {"warnings": warnings})
    else:
        _print_report(report, limits, warnings)
    sys.exit(0 if report.passed else 1)


def _as_data(report: "CheckReport", limits: "Limits") -> dict[str, object]:
    from dataclasses import asdict

    trials = [
        asdict(rules) | asdict(trial.report) | {"forfeit": trial.forfeit and asdict(trial.forfeit)}
        for rules, trial in report.trials.items()
    ]
    return {"passed": report.passed, "limits": asdict(limits), "trials": trials}


def _print_report(report: "CheckReport", limits: "Limits", warnings: list[str]) -> None:
    from dos_referee.limits import MIB
    from dos_referee.text import harmless
    from dos_tournaments.cli.output import print_table

    rows: list[list[object]] = [
        [
            rules.edition,
            rules.seats,
            trial.forfeit.verdict if trial.forfeit else "ok",
            f"{trial.report.slowest_startup:.2f} s",
            f"{1000 * trial.report.seconds / max(trial.report.decisions, 1):.2f} ms",
            f"{trial.report.slowest_answer:.2f} s",
            f"{trial.report.peak_memory // MIB} MiB" if trial.report.peak_memory else "unknown",
        ]
        for rules, trial in report.trials.items()
    ]
    allowed = [f"{limits.startup_ms / 1000:g} s", f"{limits.increment_ms} ms"]
    allowed += [f"{limits.bank_ms / 1000:g} s", f"{limits.memory_mib} MiB"]
    header = ["Edition", ">Seats", "Verdict", ">Start-up", ">A decision", ">Slowest", ">Memory"]
    print_table(header, [*rows, ["Allowed", "", "", *allowed]])

    rules, shown = min(report.trials.items(), key=lambda pair: pair[1].forfeit is None)
    if lines := harmless(shown.report.log).strip().splitlines():
        print(f"\nThe end of its log ({rules}):", *lines[-40:], sep="\n")
    for warning in warnings:
        print(f"\nWarning: {warning}")
    print(f"\nFailed. {shown.forfeit.reason}" if shown.forfeit else "\nPassed.")


COMMANDS = [check]
