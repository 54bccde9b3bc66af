"""dos tune."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import click

from dos_referee.bundles.params import Params, Value, spell, toml_lines
from dos_referee.bundles.store import Bundle
from dos_referee.commands_to_type import installing, quoted
from dos_referee.errors import UserError
from dos_sdk.sources import read_params, split_params
from dos_tournaments.authoring.compare import MOST_DEALS, NEW, OLD, Comparison
from dos_tournaments.authoring.entrants import check_is_no_bot
from dos_tournaments.authoring.sequential import Finding, Measure
from dos_tournaments.authoring.tuning.progress import Progress, open_progress
from dos_tournaments.authoring.tuning.ranges import Range, Span, read_ranges
from dos_tournaments.authoring.tuning.winner import best_sample
from dos_tournaments.cli import options, output
from dos_tournaments.cli.author.compare import MEASURE, against, compare_with_progress
from dos_tournaments.cli.author.comparison_text import (
    check_all_played,
    check_opponents_played,
    comparison_as_data,
    finding_in_words,
    forfeit_of,
    forfeits_in_words,
    opponents_in_words,
)
from dos_tournaments.cli.author.rule_choice import RuleChoice, rule_choice
from dos_tournaments.cli.author.workbench import workbench
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.cli.playing import FAREWELL
from dos_tournaments.wording.counts import counted

_DEFAULT_FOLDER = Path("dos-tuning")


@dataclass(frozen=True)
class _Outcome:
    ranges: dict[str, Range]
    progress: Progress
    best: Params
    whole_table: Params  # The best values, and those that were not tuned.
    comparison: Comparison  # On fresh deals.


@click.command(epilog="Example: dos tune mybot wild=0:2 depth=1:4 style=bold,calm")
@click.argument("bot")
@click.argument("typed", nargs=-1, required=True, metavar="NAME=RANGE...")
@against
@rule_choice
@options.count("--samples", "How many sets of values to try, in all.", 100)
@options.count("--deals", "The deals that each of them plays.", 64)
@click.option(
    "--by",
    type=MEASURE,
    default=Measure.POINTS.value,
    help="What the search goes by. Its winner is measured by wins.  [default: points]",
)
@options.count("--margin", "A gain in Elo that is too small to matter.", 10)
@options.seed
@options.workers
@click.option(
    "--data",
    type=options.FOLDER,
    default=_DEFAULT_FOLDER,
    metavar="DIR",
    help=f"Where searches are kept.  [default: {_DEFAULT_FOLDER}]",
)
@options.no_sandbox
@options.as_json
def tune(
    bot: str,
    typed: tuple[str, ...],
    opponents: tuple[str, ...],
    choice: RuleChoice,
    samples: int,
    deals: int,
    by: str,
    margin: int,
    seed: str | None,
    workers: int | None,
    data: Path,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Search for better values of a bot's parameters.

    A RANGE is LOW:HIGH, LOW:HIGH:log, or choices with commas between them. Each set of values plays
    against the bot's present ones. The best is then measured again, on fresh deals. With --against,
    the new values and the present ones each play those opponents instead.

    The same command again resumes the search. With more --samples, it goes further.
    """
    if not find_spec("optuna"):
        raise UserError(f"dos tune needs Optuna. Install it: {installing('optuna')}")
    from dos_tournaments.authoring.tuning.search import Search  # It needs Optuna.

    rules, limits = choice.resolve()
    source, _ = split_params(bot)
    check_is_no_bot(data, [bot, *opponents])
    has_shown_a_forfeit = False

    def bots_with(values: Params) -> tuple[str, ...]:
        """What to type for each bot of a comparison."""
        return f"{source}@{spell(values)}", bot, *opponents

    def on_forfeits(sample: Comparison) -> None:
        nonlocal has_shown_a_forfeit
        bots = bots_with(sample.duel.new.params)
        check_opponents_played(sample, bots)
        present = sample.forfeits[OLD].games
        # Where the two meet, a fault that both have ends a game for only the first to reach it.
        hidden = 0 if opponents else sample.forfeits[NEW].games
        if present and sample.is_half(present + hidden, OLD):
            problem = (
                f"With its present values, {bot} does not work. Each parameter needs a default."
            )
            raise UserError("\n".join([problem, forfeit_of(sample, bots, OLD)]))
        if not has_shown_a_forfeit:
            has_shown_a_forfeit = True
            output.note("\n".join(forfeits_in_words(sample, bots)))

    async def search_and_measure() -> _Outcome:
        async with workbench([bot, *opponents], limits, no_sandbox, workers) as bench:
            entrant, *field = bench.entrants
            bundle = Bundle(entrant.bundle, entrant.name)

            def read(name: str, text: str) -> Value:
                return read_params(source, {name: text}, bench.bundle_store, bundle)[name]

            ranges = read_ranges(typed, read)
            search = Search(entrant, ranges, rules, limits, Measure(by), deals, tuple(field))
            whom = f" against {', '.join(opponents)}" if opponents else ""
            output.note(f"Tuning {bot}{whom}.")
            for name, values in ranges.items():
                output.note(f"  {name}: {values}")
            with open_progress(data, search.as_data(), seed) as file:
                progress, games = file.progress, deals * search.games_a_deal
                if done := len(progress.samples):
                    output.note(f"Resuming after {counted(done, 'sample')}, from {file.path}.")
                with output.progress_bar(max(samples, done) * games, done * games) as advance:

                    def on_sample() -> None:
                        file.save()
                        advance(games)

                    await search.run(bench.workers, progress, samples, on_sample, on_forfeits)

            best = best_sample(progress.samples, ranges).values
            output.note(f"Measuring {spell(best)} on fresh deals.")
            duel = search.duel(best, progress.seed, f"winner of {len(progress.samples)}")
            test = duel.test(margin, Measure.WINS)
            # A large gain is clear after a few deals, but its size is not.
            fewest = min(len(progress.samples) * deals // 8, MOST_DEALS)
            comparison = await compare_with_progress(bench.workers, duel, test, MOST_DEALS, fewest)
            whole_table = (await bench.program(duel.new)).manifest.params
            return _Outcome(ranges, progress, duel.new.params, whole_table, comparison)

    outcome = run_until_interrupted(search_and_measure, FAREWELL)
    bots = bots_with(outcome.best)
    check_all_played(outcome.comparison, bots)
    output.report(_as_data(outcome, bots), "\n".join(_in_words(outcome, bots)), as_json)


def _as_data(outcome: _Outcome, bots: Sequence[str]) -> dict[str, object]:
    samples = [
        {"params": sample.values, "lead": sample.lead, "forfeits": sample.forfeits}
        for sample in outcome.progress.samples
    ]
    search = {"params": outcome.whole_table, "seed": outcome.progress.seed, "samples": samples}
    return comparison_as_data(outcome.comparison, bots) | search


def _in_words(outcome: _Outcome, bots: Sequence[str]) -> Iterator[str]:
    test, samples = outcome.comparison.test, outcome.progress.samples
    yield finding_in_words(test, bots[NEW], bots[OLD])
    yield from opponents_in_words(outcome.comparison, bots)
    yield from forfeits_in_words(outcome.comparison, bots)
    if failed := [sample for sample in samples if sample.forfeits]:
        worst = max(failed, key=lambda sample: sample.forfeits).values
        check = quoted(f"{split_params(bots[OLD])[0]}@{spell({**outcome.best, **worst})}")
        share = f"{len(failed):,} of {counted(len(samples), 'sample')}"
        yield f"In the search, {share} forfeited games. To see why: dos check {check}"
    if test.finding is not Finding.BETTER:
        yield "No gain was shown, so keep the present values. More --samples may find one."
        return
    for name, span in outcome.ranges.items():
        if isinstance(span, Span) and span.is_near_an_end(outcome.best[name]):
            yield f"{name} is near an end of its range, so a wider range may gain more."
    yield "\nFor its bot.toml:\n"
    yield from toml_lines(outcome.whole_table)
