import numpy as np
import pytest

from dos_proto.v1.results_pb2 import Goal
from dos_tournaments.ratings import error_rate_for
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.ratings.standings import standings_of
from tests.support.system import dos, dos_json, exported

pytestmark = pytest.mark.slow

QUICK = ["--target=1", "--seed=stages", "--workers=1"]


def deals_of(table):
    return [stage["deals"] for stage in table["tournament"]["stages"]]


def test_stages_double_the_deals_until_the_first_place_is_settled(sandbox):
    table = dos_json(
        "run", "house:greedy", "house:random", *QUICK, "--deals=2", "--settle=1", "--max-deals=500"
    )
    stages = deals_of(table)
    assert stages == [2, 2, 4, 8, 16, 32][: len(stages)] != [2]
    assert table["settled_places"] >= 1
    assert table["tournament"]["goal"] == {"places": 1, "max_deals": 500, "looks": 9}
    assert len({stage["secret"] for stage in table["tournament"]["stages"]}) == len(stages)
    assert dos_json("verify")["games"] == 2 * sum(stages)


def test_a_bot_that_cannot_be_first_leaves_the_later_stages_to_the_others(sandbox):
    bots = ["house:greedy", "house:greedy", "house:random"]
    done = dos("run", *bots, *QUICK, "--max-games=360", "--settle=1", "--max-deals=70")
    assert "Only the contenders for the first places played 10 of the 70 deals." in done.stdout
    assert dos_json("verify")["games"] == 360 + 20


def test_a_spent_budget_says_not_settled_and_a_stage_can_be_added_by_hand(sandbox):
    dos("run", "house:eager", "house:eager", *QUICK, "--deals=3")
    before = exported("dos-data")
    printed = dos("tournament", "add-stage", "--settle=1", "--max-deals=10").stdout
    assert "within 10 deals. After 10, it was not reached." in printed
    assert deals_of(dos_json("tournament", "add-stage", "--deals=1")) == [3, 3, 4, 1]
    after = exported("dos-data")
    assert after[:6] == [game | {"error_rate": after[0]["error_rate"]} for game in before]
    assert len({game["deal"] for game in after}) == 11


@pytest.mark.extended
def test_stopping_early_keeps_the_error_rate():
    rng, looks, runs = np.random.default_rng(0), 5, 200
    rate = error_rate_for(Goal(places=1, looks=looks))

    def is_ever_settled():
        """Two equal bots. Both games of a deal go to the lucky seat, or each to a coin."""
        most = 20 << (looks - 1)
        luck = np.repeat(rng.integers(2, size=most), 2)
        winner = np.where(
            np.repeat(rng.random(most) < 0.4, 2), luck, rng.integers(2, size=2 * most)
        )
        number, seats = np.arange(2 * most), np.tile([[0, 1], [1, 0]], (most, 1))
        games = Outcomes(["a", "b"], number, seats, winner, number // 2, 0 * number)
        seen = (games.where(games.deal < 20 << look) for look in range(looks))
        return any(standings_of(each, rate).settled_places for each in seen)

    assert sum(is_ever_settled() for _ in range(runs)) <= 0.05 * runs
