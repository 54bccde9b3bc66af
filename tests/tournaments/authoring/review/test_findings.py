"""Whole reviews of games that are played here, and what they say."""

from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from dos_sdk import Rules, position
from dos_tournaments.authoring.review import findings
from dos_tournaments.authoring.review.differences import price_game
from dos_tournaments.authoring.review.examples import example_of
from dos_tournaments.authoring.review.report import Report
from dos_tournaments.authoring.review.rival import ROUNDS_WON, side_by_side
from tests.support.games import VARIANTS
from tests.support.reviews import advice_of, games_of, greedy, no_calls, no_pairs

pytestmark = pytest.mark.usefixtures("few_guesses")
SHORT = Rules.of(target=60)


def reviewed(bot, coach=greedy, rules=SHORT, count=16, at_home=True):
    games = games_of(bot, rules, count)
    found = findings.review_games(games, advice_of(coach, games), 1, lambda games: None)
    return Report("owl", "coach", found, at_home, 0, None, Path("my games.jsonl"), "owl")


@pytest.mark.parametrize(
    ("bot", "rules", "name"),
    [
        (no_pairs, SHORT, "Passes up a pair that fits"),
        (no_calls, Rules.of("second", 4, 300), "Does not call DOS"),
    ],
)
def test_a_planted_flaw_comes_first_with_examples_that_the_bot_fails(bot, rules, name):
    report = reviewed(bot, rules=rules)
    first = report.as_data()["habits"][0]
    assert first["name"] == name
    assert 0 < first["low"] < first["cost"] < first["high"]
    assert len(first["examples"]) == 3
    for example in first["examples"]:
        assert example["command"].startswith('dos debug "my games.jsonl" owl --game ')
        with pytest.raises(AssertionError):
            exec(example["test"], {"position": position, "bot": SimpleNamespace(choose=bot)})
        exec(example["test"], {"position": position, "bot": SimpleNamespace(choose=greedy)})


def test_what_beats_the_coach_is_a_strength():
    report = reviewed(greedy, coach=no_pairs, at_home=False)
    assert report.strengths[0].name == "Plays a pair that the coach keeps"
    assert " times a game, gains " in report.price_of(report.strengths[0])
    (example, *_) = report.findings.examples[report.strengths[0].name]
    assert report.verdict_on(example.difference).startswith("Its own move is better")
    assert next(report.unseen()).startswith("All its differences from the coach gain ")


def test_the_gap_is_that_of_the_scores_and_the_habits_are_set_against_it():
    report = reviewed(no_calls, rules=Rules.of(), count=8)
    scores = [(past.export["scores"], past.seat) for past in report.findings.games]
    assert report.gap.value == sum(each[1 - seat] - each[seat] for each, seat in scores) / 8
    assert report.explained_share == report.findings.explained / report.gap.value > 0
    assert f"add up to {report.findings.explained:.0f}" in " ".join(report.unseen())


def test_it_says_when_there_is_nothing_to_find_or_too_little_to_go_by():
    assert "as the coach did in every turn" in next(reviewed(greedy, count=2).unseen())
    assert "So few games" in next(reviewed(no_pairs, count=2).unseen())
    assert "Try --games 100" in " ".join(
        reviewed(no_pairs, rules=Rules.of(target=1), count=5).unseen()
    )


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_every_kind_of_step_gets_a_test_that_leads_to_it(rules, monkeypatch):
    monkeypatch.setattr("dos_tournaments.authoring.review.examples._GUESSES", 2)
    rng = Random(0)
    (past,) = games_of(lambda view: rng.choice(view.legal), rules, 1)
    (advice,) = advice_of(greedy, [past])
    for step in price_game(0, past, advice, 0)[:25]:
        example, asked = example_of(past, step), []
        better = step.coached if example.difference.price.points > 0 else step.played

        def choose(view, asked=asked, better=better):
            asked.append(view)
            return better.turn[0]

        exec(example.test, {"position": position, "bot": SimpleNamespace(choose=choose)})
        (view,), real = asked, example.view
        assert (view.hand, view.row, view.piles, view.phase, view.demand) == (
            real.hand,
            real.row,
            real.piles,
            real.phase,
            real.demand,
        )
        assert view.hand_sizes == real.hand_sizes[real.seat :] + real.hand_sizes[: real.seat]


def test_beside_a_rival_only_real_differences_are_marked():
    own, rival = games_of(no_calls, SHORT, 12), games_of(greedy, SHORT, 12)
    lines = {line.name: line for line in side_by_side(own, rival)}
    assert (lines["Calls DOS"].own.value, lines["Calls DOS"].rival.value) == (0, 1)
    assert lines["Calls DOS"].differs
    assert not lines["Makes a colour match"].differs
    assert "Plays a Skip or a Draw Two" not in lines
    rounds = [(each["winner"], past.seat) for past in own for each in past.export["rounds"]]
    assert lines[ROUNDS_WON].own.cases == len(rounds)
    assert lines[ROUNDS_WON].own.value == sum(winner == seat for winner, seat in rounds) / len(
        rounds
    )
    won = [
        each["points"]
        for past in own
        for each in past.export["rounds"]
        if each["winner"] == past.seat
    ]
    assert lines["Points scored in a won round"].own.value == sum(won) / len(won)
    assert not any(line.differs for line in side_by_side(own[:1], rival[:1]))
