import json
import random
import sys
import tomllib
from math import log10
from pathlib import Path
from statistics import mean

import pytest
import trio

from dos_referee.bundles.params import typed_params
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.records.record import GameRecord
from dos_referee.rules.settings import Rules
from dos_referee.sitting import SittingResult
from dos_referee.table import GameResult
from dos_tournaments.authoring.compare import Duel, compare_bots
from dos_tournaments.authoring.sequential import Measure, SequentialTest
from dos_tournaments.authoring.tuning.progress import Progress, Sample, open_progress
from dos_tournaments.authoring.tuning.ranges import Choices, Span, read_ranges
from dos_tournaments.authoring.tuning.search import Search, explore
from dos_tournaments.authoring.tuning.winner import best_sample
from dos_tournaments.scheduling.plan import Entrant
from tests.support.bots import folder_of, source
from tests.support.system import dos, dos_json, ignore
from tests.support.tools import posix_only

DEFAULTS = {"wild": 0.5, "depth": 1, "rate": 0.1, "bold": False, "style": "calm"}


def ranges_of(*typed):
    return read_ranges(typed, lambda name, text: typed_params({name: text}, DEFAULTS)[name])


def test_a_range_has_the_type_of_its_default():
    ranges = ranges_of("wild = -1 : 2", "depth=1:4", "rate=1e-3:1:LOG", "bold=true, False")
    assert {name: str(each) for name, each in ranges.items()} == {
        "bold": "true or false",
        "depth": "whole numbers from 1 to 4",
        "rate": "numbers from 0.001 to 1.0, on a log scale",
        "wild": "numbers from -1.0 to 2.0",
    }
    assert (ranges["wild"].rounded(0.123456), ranges["rate"].rounded(0.00123456)) == (0.12, 0.00123)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("wild", "wild=0:2"),
        ("wild=0.6", "nothing to choose"),
        ("wild=0..2", "wild=0:2"),
        ("wild=0:1,depth=1:2", "not one parameter"),
        ("wild=0,5:1,5", "must be a number"),
        ("wild=2:0", "from a lower"),
        ("wild=0:2:0.1", "more than two ends"),
        ("wild=0:2:log", "above 0"),
        ("wild=-1e308:1e308", "too wide"),
        ("wild=0:nan", "finite"),
        ("depth=0.5:2", "write its default as 1.0"),
        ("style=a:b", "not numbers"),
        ("style=a,a", "choice twice"),
        ("wilde=0:1", "Did you mean wild"),
        ("wild=0:1 wild=1:2", "given twice"),
    ],
)
def test_a_mistake_in_a_range_is_named(typed, words):
    with pytest.raises(UserError, match=words):
        ranges_of(*typed.split())


def test_the_search_finds_a_known_optimum_through_noise():
    ranges = ranges_of("wild=-2:2", "rate=0.001:10:log", "style=a,b,c")
    rng = random.Random(0)

    async def play(values, _):
        loss = (values["wild"] - 0.7) ** 2 + log10(values["rate"] / 0.01) ** 2
        return Sample(values, rng.gauss(-loss - (values["style"] != "b"), 0.3), 0.09)

    progress = Progress("s", [])
    trio.run(explore, ranges, play, progress, 8, 1, ignore)
    trio.run(explore, ranges, play, progress, 80, 1, ignore)  # As if it had been stopped.
    assert len(progress.samples) == 80
    assert len({sample.values["wild"] for sample in progress.samples[:10]}) == 10
    best = best_sample(progress.samples, ranges).values
    assert best["style"] == "b"
    assert abs(best["wild"] - 0.7) < 0.4
    assert 0.004 < best["rate"] < 0.025


def test_the_winner_is_nearer_the_optimum_than_the_luckiest_sample_is():
    rng, chosen, luckiest = random.Random(1), [], []
    for _ in range(20):
        points = [rng.uniform(-1, 1) for _ in range(50)]
        samples = [Sample({"x": x}, rng.gauss(-x * x, 0.3), 0.09) for x in points]
        chosen.append(best_sample(samples, {"x": Span(-1.0, 1.0)}).values["x"] ** 2)
        luckiest.append(max(samples, key=lambda sample: sample.lead).values["x"] ** 2)
    assert mean(chosen) < mean(luckiest) / 2


def test_a_clear_gain_is_measured_for_the_fewest_deals_and_in_long_sittings():
    class NewBotWins:
        capacity = 1

        async def play(self, sitting, _):
            await trio.lowlevel.checkpoint()
            lengths.append(len(sitting.deals))
            record = GameRecord(sitting.rules, sitting.deals[0], b"")
            won = GameResult(record, sitting.params.index({"x": 1}), (0, 0), 0)
            return SittingResult([won] * len(sitting.deals), [])

    lengths, test = [], SequentialTest(10)
    duel = Duel(Entrant("new", "", params={"x": 1}), Entrant("old", ""), Rules.of(), Limits(), "")
    trio.run(compare_bots, NewBotWins(), duel, test, 999, None, 200)
    assert (test.deals, test.finding, lengths) == (200, "better", [128, 128, 72, 72])


def test_samples_that_all_score_alike_still_have_a_winner():
    samples = [Sample({"x": x}, 0, 0) for x in "ab"]
    assert best_sample(samples, {"x": Choices(("a", "b"))}) in samples


def test_a_search_has_its_own_file_and_one_writer(tmp_path):
    with open_progress(tmp_path, "one", None) as file:
        file.progress.samples.append(Sample({"x": 1.0, "on": True}, 2, 3))
        file.save()
        with pytest.raises(UserError, match="running"), open_progress(tmp_path, "one", None):
            pass
        with open_progress(tmp_path, "other", None) as other:
            assert not other.progress.samples
    with open_progress(tmp_path, "one", None) as again:
        assert again.progress == file.progress
    file.path.write_text("[")
    with pytest.raises(UserError, match="damaged"), open_progress(tmp_path, "one", None):
        pass


def test_the_field_is_part_of_a_search_and_one_without_keeps_its_file(tmp_path):
    def file_of(*opponents):
        terms = {"x": Span(0.0, 1.0)}, Rules.of(), Limits(), Measure.POINTS, 64
        search = Search(Entrant("owl", "abc"), *terms, opponents)
        with open_progress(tmp_path, search.as_data(), None) as file:
            return file.path.name

    lark, wren, bold = Entrant("lark", "1"), Entrant("wren", "2"), Entrant("", "2", params={"a": 1})
    assert file_of() == "1b6875ed4ef3a2a0.json"  # As it was named before there were fields.
    assert file_of(lark, wren) == file_of(wren, Entrant("moved", "1"))
    assert len({file_of(), file_of(lark), file_of(lark, wren), file_of(lark, bold)}) == 4


# It plays well only when `aim` is 2.
AIMER = source(
    """
    if self.params["aim"] == 2:
        return max(view.legal, key=lambda move: len(move.cards) - (move.kind is MoveKind.PASS))
    return min(view.legal, key=lambda move: len(move.cards) or self.rng.uniform(0.5, 1.5))
    """,
    tables=32,
)
QUICK = ["--target", 1, "--deals", 4, "--seed", "s", "--workers", 1]


@pytest.mark.slow
@posix_only
def test_tune_resumes_builds_once_and_prints_the_lines_of_a_gain_on_fresh_deals(tmp_path):
    build = f'build = ["sh", "-c", "echo built >> {tmp_path}/builds"]\n'
    folder_of({"bot.py": AIMER, "bot.toml": build + "[params]\naim = 0\nkept = 0.5"}).rename("owl")
    command = ["tune", "owl", "aim=1:3", *QUICK, "--no-sandbox", "--margin", 600]
    first = dos_json(*command, "--samples", 3)
    assert Path("builds").read_text() == "built\n"

    done = dos(*command, "--samples", 5)
    assert "Resuming after 3 samples" in done.stderr
    (saved,) = (json.loads(path.read_text()) for path in Path("dos-tuning").glob("*.json"))
    assert [each["lead"] for each in saved["samples"][:-2]] == [
        each["lead"] for each in first["samples"]
    ]
    assert done.stdout.startswith("owl@aim=2 is better than owl: ")
    lines = done.stdout.partition("For its bot.toml:")[2]
    assert tomllib.loads(lines) == {"params": {"aim": 2, "kept": 0.5}}


@pytest.mark.slow
def test_tune_searches_and_measures_against_a_field():
    bot = folder_of({"bot.py": AIMER, "bot.toml": "[params]\naim = 0"})
    result = dos_json("tune", bot, "aim=1,2", "--against", "house:random", *QUICK, "--samples", 3)
    assert (result["finding"], result["params"]) == ("better", {"aim": 2})
    assert [each["bot"] for each in result["against"]] == ["house:random"]


@pytest.mark.slow
def test_the_best_of_values_that_do_not_help_is_no_gain():
    choose = """
    salt = self.params["salt"]
    return max(view.legal, key=lambda move: (len(move.cards), (salt * self.rng.random()) % 1))
    """
    bot = folder_of({"bot.py": source(choose, tables=32), "bot.toml": "[params]\nsalt = 100"})
    printed = dos("tune", bot, "salt=1:99", *QUICK, "--samples", 2, "--margin", 600).stdout
    assert "No gain was shown" in printed
    assert "[params]" not in printed


@pytest.mark.slow
def test_a_bot_that_lacks_a_default_is_not_tuned_against_its_own_forfeits():
    bot = folder_of({"bot.py": AIMER})
    assert "needs a default" in dos("tune", bot, "aim=1:3", *QUICK, status=1).stderr
    assert not list(Path("dos-tuning").glob("*.json"))


def test_without_optuna_tune_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert "dos python -m pip install optuna" in dos("tune", "owl", "aim=1:3", status=1).stderr
