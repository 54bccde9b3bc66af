import json

import numpy as np
import pytest
from click.testing import CliRunner

from dos_referee.errors import UserError
from dos_tournaments.cli.host.estimate import estimate
from dos_tournaments.hosting.estimating import margin
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.ratings.standings import standings_of
from dos_tournaments.scheduling.budget import within_games


def printed(*arguments):
    return CliRunner().invoke(estimate, ["--cores=16", *arguments], catch_exceptions=False).stdout


def estimates(*arguments):
    return json.loads(printed(*arguments, "--json"))["estimates"]


def test_the_time_is_that_of_the_games_spread_over_the_cores():
    (given,) = estimates("--teams=60", "--game-seconds=20", "--deals=100")
    assert given["final"]["games"] == 354_000
    assert given["final"]["seconds"] == pytest.approx(354_000 * 20 / 16, rel=0.01)
    rough = given["ladder"][0]
    assert (rough["margin"], rough["games"]) == (50, 300)
    assert rough["versions_a_day"] == pytest.approx(16 * 86400 / (300 * 20), rel=0.03)
    assert "5.12 days" in printed("--teams=60", "--game-seconds=20", "--deals=100")


def test_a_shorter_clock_fits_more_games_in_a_time_budget():
    settings = ["--teams=500", "--target=1", "--time-budget=1h"]
    quick, slow = (each["final"] for each in estimates(*settings))
    hurried = estimates(*settings, "--limit=increment_ms=10")[1]["final"]
    assert slow["games"] < hurried["games"] < quick["games"]
    assert slow["margin"] > quick["margin"]
    assert 3000 < slow["seconds"] <= 3600


@pytest.mark.parametrize(("bots", "seats", "games"), [(100, 2, 10_000), (20, 4, 8000)])
def test_the_precision_is_that_of_a_simulated_tournament(bots, seats, games):
    size, rng = within_games(bots, seats, games), np.random.default_rng(0)
    blocks = size.shape.stage(0, size.deals).blocks
    rows = np.array([(b.first_deal + n, *b.seats) for b in blocks for n in range(b.deals)])
    strength = rng.normal(0, 100, bots)[rows[:, 1:]] * np.log(10) / 400
    winner, number = (strength + rng.gumbel(size=strength.shape)).argmax(axis=1), np.arange(games)
    played = Outcomes(
        list(map(str, range(bots))), number, rows[:, 1:], winner, rows[:, 0], 0 * number
    )
    widths = [line.high - line.low for line in standings_of(played).standings]
    assert np.median(widths) / 2 == pytest.approx(margin(size), rel=0.15)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "as in --teams 60"),
        (["--teams=5", "--game-seconds=nan"], "above 0"),
        (["--teams=1", "--game-seconds=1", "--time-budget=1h"], "at least 2 bots"),
        (["--teams=500", "--game-seconds=1", "--deals=100"], "set --max-games"),
    ],
)
def test_what_cannot_be_estimated_is_refused_with_the_cure(arguments, named):
    with pytest.raises(UserError, match=named):
        printed(*arguments)


def test_by_default_a_final_has_100_deals_or_as_many_as_fit_in_12_hours():
    quick, thinking = (each["final"] for each in estimates("--teams=60"))
    assert (quick["deals"], quick["games"]) == (100, 354_000)
    assert 11 * 3600 < thinking["seconds"] <= 12 * 3600
