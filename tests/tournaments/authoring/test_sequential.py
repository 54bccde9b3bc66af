import random
from collections import Counter
from itertools import islice
from math import log
from statistics import median

import pytest

from dos_referee.limits import Limits
from dos_referee.records.record import Forfeit, GameRecord
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_referee.seats.report import SeatReport
from dos_referee.table import GameResult
from dos_tournaments.authoring.compare import Comparison, Duel, lead_of
from dos_tournaments.authoring.sequential import Finding, Lead, Measure, PairedTest, SequentialTest
from dos_tournaments.cli.author.comparison_text import finding_in_words, forfeits_in_words
from dos_tournaments.scheduling.plan import Entrant

WON, LOST = Lead(0.5, 100), Lead(-0.5, -100)


def result_of(winner, scores, forfeiting=(), target=200):
    forfeits = tuple(Forfeit(seat, 0, "crash", "It crashed.") for seat in forfeiting)
    rules = Rules.of(seats=len(scores), target=target)
    return GameResult(GameRecord(rules, Deal.of(b"", 1), b"", forfeits), winner, tuple(scores), 0)


def watch(test, deals):
    """It is looked at after every deal."""
    for games in deals:
        test.add(games)
        if test.finding is not Finding.UNDECIDED:
            break
    return test


def watch_wins(rng, elo):
    """Half of the deals go one game each."""
    lead = 2 / (1 + 10 ** (-elo / 400)) - 1
    kinds = [(LOST, LOST), (WON, LOST), (WON, WON)]
    deals = rng.choices(kinds, [(0.5 - lead) / 2, 0.5, (0.5 + lead) / 2], k=3000)
    return watch(SequentialTest(20), deals)


def scored_games(rng, strengths, target):
    """For each game, every seat's lead. A round gives its winner a skewed number of points."""
    games = []
    for _ in range(1000):
        scores = [0] * len(strengths)
        while max(scores) < target:
            (seat,) = rng.choices(range(len(scores)), strengths)
            scores[seat] += 1 + int(rng.gammavariate(2, 25))
        result = result_of(seat, scores, target=target)
        games.append([lead_of(seat, result) for seat in range(len(scores))])
    return games


def watch_games(rng, leads, by, seats, margin):
    deals = (rng.choices(leads, k=seats) for _ in range(5000))
    return watch(SequentialTest(margin, by, seats), deals)


@pytest.mark.extended
@pytest.mark.parametrize(
    ("by", "seats", "target"),
    [
        (Measure.WINS, 2, 200),
        (Measure.WINS, 4, 200),
        (Measure.POINTS, 2, 200),
        (Measure.POINTS, 4, 1),
    ],
)
def test_equal_bots_are_called_different_at_most_one_time_in_twenty(by, seats, target):
    rng = random.Random(0)
    # The leads of all seats are pooled, so that their average is exactly 0.
    leads = [lead for game in scored_games(rng, [1] * seats, target) for lead in game]
    findings = Counter(watch_games(rng, leads, by, seats, 50).finding for _ in range(200))
    assert findings[Finding.BETTER] + findings[Finding.WORSE] <= 10
    assert findings[Finding.NO_DIFFERENT] >= 190


@pytest.mark.extended
def test_thirty_elo_are_found_in_hundreds_of_deals_and_lie_in_the_interval():
    rng = random.Random(1)
    tests = [watch_wins(rng, -30) for _ in range(100)]
    assert sum(test.finding is Finding.WORSE for test in tests) >= 98
    assert sum(test.elo.low <= -30 <= test.elo.high for test in tests) >= 95
    assert 300 < median(test.deals for test in tests) < 800


def test_points_find_a_gap_in_fewer_deals_than_wins_and_it_lies_in_the_interval():
    leads = [game[0] for game in scored_games(random.Random(2), [1.3, 1], 200)]
    true_lead = sum(lead.points for lead in leads) / len(leads)
    wins, points = (
        [watch_games(random.Random(run), leads, by, 2, 20) for run in range(60)] for by in Measure
    )
    assert {test.finding for test in points} == {Finding.BETTER}
    assert sum(test.points.low < true_lead < test.points.high for test in points) >= 57
    assert sum(test.deals for test in points) < 0.8 * sum(test.deals for test in wins)


def test_with_four_seats_a_bot_that_wins_half_is_three_times_as_strong():
    test = SequentialTest(20, seats=4)
    test.add([lead_of(seat, result_of(0 if seat < 1 else 1, [9] * 4)) for seat in range(4)])
    assert 10 ** (test.elo.value / 400) == pytest.approx(3)


def test_a_forfeit_loses_by_a_whole_games_points_even_in_a_single_round():
    assert lead_of(0, result_of(1, [190, 10], forfeiting=[0])) == (-0.5, -200)
    assert lead_of(1, result_of(1, [0, 0], forfeiting=[0], target=1)) == (0.5, 200)
    assert lead_of(0, result_of(None, [0, 0], forfeiting=[0, 1])) == (0, 0)


def test_a_game_that_two_copies_of_the_old_bot_forfeit_is_one_forfeited_game():
    duel = Duel(Entrant("new", ""), Entrant("old", ""), Rules.of(seats=3), Limits(), "s")
    comparison = Comparison(duel, SequentialTest(20, seats=3))
    plain, reports = result_of(0, [200, 0, 0]), [SeatReport("Oh.", 0, 0, 0, 0, 0, {})] * 3
    games = [plain, result_of(1, [0, 0, 0], forfeiting=[0, 2]), plain]
    comparison.add(1, [(game, reports) for game in games])
    (said,) = forfeits_in_words(comparison, ["new", "old"])
    assert said.splitlines() == [
        "old forfeited 1 of 3 games. It crashed.",
        "  | Oh.",
        "To repeat it: dos play old new old --seed s --deal 1",
    ]


@pytest.mark.parametrize("by", Measure)
@pytest.mark.parametrize("deal", [(WON, WON), (LOST, LOST), (WON, LOST), (Lead(0, 0),) * 2])
def test_no_short_comparison_prints_an_end_that_the_deals_do_not_show(by, deal):
    test, said = SequentialTest(20, by), []
    for _ in range(80):
        test.add(deal)
        said.append(finding_in_words(test, "new", "old"))
    assert said[0] == "Too early to tell after 1 deal. Allow more with --deals."
    assert not [each for each in said if "1200" in each or "-0 " in each]
    assert not test.too_early


def test_a_bot_that_wins_every_game_is_at_least_so_far_ahead():
    said = finding_in_words(watch(SequentialTest(20), [(WON, WON)] * 99), "new", "old")
    assert said == "new is better than old: at least 7 Elo ahead after 25 deals."


def deals_in_a_field(rng, gap, field, seats, same_luck=False):
    """Endless deals. The old bot has 0 Elo, the new one `gap`, and `field` has the opponents'.

    With `same_luck` the opponents play alike, so that more of them tell no more.
    """

    def game(elo, luck):
        margin = (elo / 400) * log(10) - log(seats - 1) + log(luck / (1 - luck))
        return Lead((margin > 0) - 1 / seats, 60 * margin)

    while True:
        luck = [rng.random() for _ in range(2 * seats)]
        yield [
            game(own - opponent, luck[bot * seats + seat] if same_luck else rng.random())
            for opponent in field
            for bot, own in enumerate([gap, 0])
            for seat in range(seats)
        ]


@pytest.mark.extended
@pytest.mark.parametrize(
    ("by", "seats", "field", "same_luck"),
    [
        (Measure.WINS, 3, [-300, 0, 500], False),
        (Measure.WINS, 4, [0] * 8, True),
        (Measure.POINTS, 2, [-100, 100], False),
    ],
)
def test_equal_bots_in_a_field_are_called_different_at_most_one_time_in_twenty(
    by, seats, field, same_luck
):
    rng, findings = random.Random(0), Counter()
    # The more opponents, the fewer deals it takes to reach where false findings are likeliest.
    for _ in range(100):
        deals = islice(deals_in_a_field(rng, 0, field, seats, same_luck), 1000 // len(field))
        findings[watch(PairedTest(0, by, seats, len(field)), deals).finding] += 1
    assert findings[Finding.BETTER] + findings[Finding.WORSE] <= 5


@pytest.mark.parametrize(
    ("seats", "field"), [(2, [0]), (2, [600]), (2, [-500]), (2, [-450, 550]), (4, [300, -400])]
)
def test_the_gap_is_in_true_elo_however_strong_the_field_is(seats, field):
    test = PairedTest(20, Measure.WINS, seats, len(field))
    for games in islice(deals_in_a_field(random.Random(0), 100, field, seats), 6000):
        test.add(games)
    assert test.elo.value == pytest.approx(100, abs=25)
    assert all(each.low < 100 < each.high for each in [test.elo, *(m.elo for m in test.meetings)])


def test_points_tell_bots_apart_that_never_win_and_wins_do_not():
    wins, points = (
        watch(
            PairedTest(20, by, 2, 1),
            islice(deals_in_a_field(random.Random(0), 200, [3000], 2), 400),
        )
        for by in Measure
    )
    assert (wins.finding, wins.too_early, wins.elo.value) == (Finding.UNDECIDED, True, 0)
    assert points.finding is Finding.BETTER
