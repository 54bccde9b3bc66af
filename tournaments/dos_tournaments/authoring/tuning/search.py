"""Optuna proposes values, and each set of them is compared with the present ones in a few deals."""

import json
import zlib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict, dataclass, replace
from math import ceil

import optuna
import trio
from optuna import distributions

from dos_referee.bundles.params import Params, Value
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.authoring.compare import NEW, Comparison, Duel, compare_bots
from dos_tournaments.authoring.sequential import Measure
from dos_tournaments.authoring.tuning.progress import Progress, Sample
from dos_tournaments.authoring.tuning.ranges import Choices, Range
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.workers.interface import Workers

PlaySample = Callable[[dict[str, Value], int], Awaitable[Sample]]


@dataclass(frozen=True)
class Search:
    bot: Entrant
    ranges: Mapping[str, Range]
    rules: Rules
    limits: Limits
    by: Measure
    deals: int  # For each sample.
    opponents: tuple[Entrant, ...] = ()

    def as_data(self) -> object:
        """The search as plain data, without the bots' names, so that their folders can be moved."""
        data = asdict(replace(self, bot=replace(self.bot, name="")))
        del data["bot"]["division"]  # Only a competition's entrants have one.
        # A search with no opponents has no such key, so that earlier releases' files are found.
        if field := [
            [each["bundle"], sorted(each["params"].items())] for each in data.pop("opponents")
        ]:
            data["opponents"] = sorted(field, key=json.dumps)
        return data

    @property
    def games_a_deal(self) -> int:
        return len(self.duel({}, "", "").seatings)

    def duel(self, values: Params, seed: str, purpose: str) -> Duel:
        """The bot with these values, and its present self. Each purpose has its own deals."""
        changed = replace(self.bot, params={**self.bot.params, **values})
        return Duel(changed, self.bot, self.rules, self.limits, f"{seed}/{purpose}", self.opponents)

    async def run(
        self,
        workers: Workers,
        progress: Progress,
        samples: int,
        on_sample: Callable[[], object],
        on_forfeits: Callable[[Comparison], object],
    ) -> None:
        """Adds to `progress` until it has so many samples. `on_forfeits` may raise to stop it."""

        async def play(values: dict[str, Value], number: int) -> Sample:
            duel = self.duel(values, progress.seed, f"sample {number}")
            test = duel.test(0, self.by)
            result = await compare_bots(workers, duel, test, self.deals, fewest_deals=self.deals)
            if any(each.games for each in result.forfeits):
                on_forfeits(result)
            sums = test.sums[self.by]
            lead, variance = sums.total / sums.deals, sums.scatter / sums.deals**2
            return Sample(values, lead, variance, result.forfeits[NEW].games)

        # Enough to keep all cores busy, and no more, since each should learn from those before it.
        at_once = ceil((workers.capacity + 1) / self.games_a_deal)
        await explore(self.ranges, play, progress, samples, at_once, on_sample)


async def explore(
    ranges: Mapping[str, Range],
    play: PlaySample,
    progress: Progress,
    samples: int,
    at_once: int,
    on_sample: Callable[[], object],
) -> None:
    space = {name: _distribution(each) for name, each in ranges.items()}
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    # A resumed search must not draw the same first values again.
    seed = zlib.crc32(f"{progress.seed}/{len(progress.samples)}".encode())
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.add_trials(
        optuna.trial.create_trial(params=sample.values, distributions=space, value=sample.lead)
        for sample in progress.samples
    )
    numbers = iter(range(len(progress.samples), samples))

    async def keep_sampling() -> None:
        for number in numbers:
            asked = study.ask(space)
            values = {name: ranges[name].rounded(asked.params[name]) for name in ranges}
            sample = await play(values, number)
            study.tell(asked, sample.lead)
            progress.samples.append(sample)
            on_sample()

    async with trio.open_nursery() as samplers:
        for _ in range(at_once):
            samplers.start_soon(keep_sampling)


def _distribution(values: Range) -> distributions.BaseDistribution:
    if isinstance(values, Choices):
        return distributions.CategoricalDistribution(values.values)
    if values.is_whole:
        return distributions.IntDistribution(int(values.low), int(values.high), log=values.log)
    return distributions.FloatDistribution(values.low, values.high, log=values.log)
