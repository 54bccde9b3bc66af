"""dos check."""

import json
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, replace

import click

from dos_referee.bundles.listing import size_text
from dos_referee.bundles.secret_files import Secrets
from dos_referee.bundles.store import BundleStore
from dos_referee.commands_to_type import command_line
from dos_referee.fresh_files import temporary_folder
from dos_referee.limits import MIB, Limits
from dos_referee.records.export import Export
from dos_referee.text import harmless
from dos_sdk.sources import store_bot
from dos_tournaments.authoring.check import CheckReport, check_bot, risks, rules_to_try
from dos_tournaments.cli import options
from dos_tournaments.cli.author.file_list import withheld_in_words
from dos_tournaments.cli.author.joined import joined_competition, say_whose_rules
from dos_tournaments.cli.author.rule_choice import limit_flags
from dos_tournaments.cli.author.workbench import workbench
from dos_tournaments.cli.forfeits import quoted_log
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.cli.output import note, print_columns, print_json
from dos_tournaments.trial.sitting import Failure, failure_in_words
from dos_tournaments.wording.counts import counted
from dos_tournaments.workers.import_check import (
    lacking_at_home,
    lacks,
    missing_imports,
    unfit_for_its_python,
)


@click.command(epilog="Example: dos check mybot.py")
@click.argument("bot")
@options.only_some_rules
@options.count("--games", "After the trial, also play this many whole games.")
@click.option("--list", "only_list", is_flag=True, help="Only list the files that would be sent.")
@options.limits
@options.joined
@options.server
@options.workers
@options.no_sandbox
@options.as_json
def check(
    bot: str,
    edition: str | None,
    seats: int | None,
    games: int | None,
    only_list: bool,
    limits: dict[str, int],
    joined: bool | None,
    server: str | None,
    competition: str,
    workers: int | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Try a bot as a server would, and show its time and memory.

    It plays under the rules and limits of the competition that you have joined. Without one, it
    plays both editions with 2, 3 and 4 seats. --edition and --seats pick from those instead.
    """
    joined_to = joined_competition(server, competition, joined)
    allowed = replace(joined_to.limits if joined_to else Limits(), **limits)
    if only_list:
        _list_files(bot, allowed, as_json)
        return
    variants = rules_to_try(edition, seats, joined_to.rules if joined_to else None)
    editions = "both editions" if not edition else f"{edition} edition"
    several = f"{editions}, {seats or '2 to 4'} seats"
    is_changed = bool(limits or edition or seats)
    say_whose_rules(joined_to, is_changed, variants[0] if len(variants) == 1 else several)
    software = joined_to.software if joined_to else None
    warnings: list[str] = []
    obstacles: list[str] = []  # What would stop it on the server, though it may play here.

    async def try_it() -> CheckReport:
        async with workbench([bot], allowed, no_sandbox, workers) as bench:
            (tried,) = bench.entrants
            obstacles.extend(_tell_of(bench.bundles[0].secrets))
            if software:
                program = await bench.program(tried)
                missing = missing_imports(program.folder, software)
                warnings.extend(lacks(module, software) for module in missing)
                obstacles.extend(unfit_for_its_python(program.folder, software))
            return await check_bot(bench.workers, tried, variants, allowed, games or 0)

    report = run_until_interrupted(try_it)
    _, shown = report.shown
    if shown.failure:
        warnings += lacking_at_home(shown.report.log, software)
        obstacles.insert(0, failure_in_words(shown.failure, shown.report.log))
    warnings += risks(report, allowed)
    if as_json:
        verdict = {"passed": not obstacles, "reason": next(iter(obstacles), "")}
        print_json(verdict | _as_data(report, allowed) | {"warnings": warnings})
    else:
        _print_report(report, allowed, warnings)
        print(harmless(f"\nFailed. {obstacles[0]}" if obstacles else "\nPassed."))
        if shown.failure and shown.failure.game:
            flags = limit_flags(allowed) if limits or joined is False or server else []
            print(
                f"To repeat it: {command_line([*_debug_command(shown.failure.game, bot), *flags])}"
            )
    sys.exit(1 if obstacles else 0)


def _tell_of(secrets: Secrets) -> tuple[str, ...]:
    """Names the files that stay at home. Gives the reasons why `dos submit` would stop."""
    if secrets.withheld:
        note(withheld_in_words(secrets.withheld))
    return secrets.refusals


def _debug_command(game: Export, bot: str) -> list[str]:
    """Saves the game in a file, and gives the command that runs the bot through it."""
    with tempfile.NamedTemporaryFile(
        "w", prefix="dos-trial-", suffix=".json", delete=False
    ) as file:
        json.dump(game, file)
    return ["dos", "debug", file.name, bot, "--seat", str(game["bots"].index("bot"))]


def _list_files(bot: str, limits: Limits, as_json: bool) -> None:
    with temporary_folder() as folder:
        bundle_store = BundleStore(folder)
        bundle = store_bot(bot, bundle_store, limits)
        packed = bundle_store.zip_of(bundle.hash).stat().st_size
        sizes = bundle_store.sizes_in(bundle.hash)
    if as_json:
        files = [{"path": path, "bytes": size} for path, size in sizes.items()]
        listing = {"files": files, "withheld": bundle.secrets.withheld}
        print_json({"bundle": bundle.hash, "packed_bytes": packed} | listing)
    else:
        print_columns([">Bytes", "File"], ([f"{size:,}", path] for path, size in sizes.items()))
        count = counted(len(sizes), "file")
        print(f"\n{count}: {size_text(sum(sizes.values()))}, or {size_text(packed)} when packed.")
    for refusal in _tell_of(bundle.secrets):
        note(refusal)


def _as_data(report: CheckReport, limits: Limits) -> dict[str, object]:
    trials = [
        asdict(rules)
        | asdict(trial.report)
        | {"forfeit": trial.failure and _forfeit(trial.failure)}
        for rules, trial in report.trials.items()
    ]
    return {"limits": asdict(limits), "trials": trials}


def _forfeit(failure: Failure) -> Mapping[str, object]:
    """A failure as data. It has a seat and a step if it came in one game."""
    game = failure.game or {"forfeits": []}
    own: Export = next(
        (each for each in game["forfeits"] if game["bots"][each["seat"]] == "bot"), {}
    )
    reason = f"{failure.reason} {failure.moment}".strip()
    return {"seat": 0, "step": 0} | own | {"verdict": failure.verdict, "reason": reason}


def _print_report(report: CheckReport, limits: Limits, warnings: list[str]) -> None:
    rows: list[list[object]] = [
        [
            rules.edition,
            rules.seats,
            trial.failure.verdict if trial.failure else "ok",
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
    print_columns(header, [*rows, ["Allowed", "", "", *allowed]])

    rules, shown = report.shown
    if log := quoted_log(shown.report.log):
        print(f"\nThe end of its log ({rules}):\n{log}")
    for warning in warnings:
        print(f"\nWarning: {warning}")
