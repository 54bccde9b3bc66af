import json
from pathlib import Path

import pytest

from dos_referee.errors import UserError
from dos_tournaments.audit.export_outcomes import read_outcomes
from dos_tournaments.ratings.standings import standings_of
from tests.support.system import dos, dos_json


def rate(games):
    Path("games.jsonl").write_text("\n".join(map(json.dumps, games)))
    outcomes = read_outcomes(Path("games.jsonl")).outcomes
    return {line.bot: line for line in standings_of(outcomes).standings}


def wins(winner, loser, count):
    return [{"bots": [winner, loser], "winner": 0}] * count


def test_three_wins_in_four_are_191_elo_with_the_binomial_interval():
    rated = rate(wins("a", "b", 3000) + wins("b", "a", 1000))
    assert (rated["a"].elo, rated["b"].elo) == pytest.approx((1595.4, 1404.6), abs=0.1)
    half_of_the_gaps_margin = 1.96 * 173.7178 / (4000 * 0.75 * 0.25) ** 0.5 / 2
    assert rated["a"].high - rated["a"].elo == pytest.approx(half_of_the_gaps_margin, abs=0.05)


def test_games_that_share_a_deal_count_as_one_observation():
    games = [{"bots": ["a", "b"], "winner": deal % 2, "deal": deal} for deal in range(200)]
    once, copied = rate(games)["a"], rate(games * 4)["a"]
    assert copied.high == pytest.approx(once.high, abs=0.2)


def test_a_bot_that_never_wins_does_not_lift_the_rest():
    rated = rate(wins("a", "b", 50) + wins("b", "a", 50) + wins("a", "z", 99) + wins("b", "z", 99))
    assert (rated["a"].elo, rated["a"].rank) == (rated["b"].elo, rated["b"].rank) == (1500, 1)
    assert -1000 < rated["z"].low < rated["z"].high < 1000


def test_the_command_does_not_say_that_a_bot_with_no_win_could_be_first():
    rate(wins("a", "b", 14) + wins("b", "a", 10) + wins("a", "z", 24) + wins("b", "z", 24))
    rated = dos_json("rate", "games.jsonl")
    assert (rated["standings"][-1]["best_rank"], rated["rating_method"]) == (3, 3)


def test_the_versions_of_a_team_are_rated_apart():
    games = [
        {"bots": ["owl", other], "versions": [version, 1.0], "winner": int(game < losses)}
        for version, other, losses in [(1, "hawk", 30), (2, "hawk", 10), (2, "owl", 5)]
        for game in range(40)
    ]
    Path("games.jsonl").write_text("\n".join(map(json.dumps, games)))
    lines = dos_json("rate", "games.jsonl")["standings"]
    assert [(line["bot"], line["version"], line["games"]) for line in lines] == [
        ("owl", 2, 80),
        ("hawk", 1, 80),
        ("owl", 1, 80),
    ]
    printed = dos("rate", "games.jsonl", "--anchor", "owl").stdout
    assert "Version" in printed
    assert "owl v2 is pinned at 1500" in printed


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        ({}, "the kind of game changes from one with `versions` to one with no `versions`"),
        ({"versions": [1]}, "`versions` must list a whole number for each of the 2 seats"),
        ({"versions": [1, "2"]}, "`versions` must list"),
        ({"versions": [1, 1.5]}, "`versions` must list"),
        ({"versions": [1, 2**40]}, "`versions` must list"),
        ({"versions": [1, 1], "bots": ["a", "a"]}, "`bots` has the same name twice"),
        ({"versions": [1, 1], "error_rate": 0}, "`error_rate` must be above 0"),
    ],
)
def test_a_line_that_does_not_fit_a_ladders_export_is_named(more, complaint):
    (game,) = wins("a", "b", 1)
    with pytest.raises(UserError, match=f"line 2: {complaint}"):
        rate([game | {"versions": [1, 1]}, game | more])


def test_spaces_and_the_form_of_an_accent_make_no_second_bot():
    assert rate(wins("Zo\u00eb", "b", 1) + wins(" Zoe\u0308", "b", 1))["Zo\u00eb"].wins == 2


def test_names_that_differ_only_in_case_are_queried():
    with pytest.raises(UserError, match="line 2: is 'ANN' the same bot as 'Ann'"):
        rate(wins("Ann", "b", 1) + wins("ANN", "b", 1))
