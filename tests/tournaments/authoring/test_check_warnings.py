from dataclasses import replace

import pytest

from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_referee.seats.report import SeatReport
from dos_tournaments.authoring.check import CheckReport, risks
from dos_tournaments.trial.sitting import TrialResult

QUICK = SeatReport("", 100, 0.1, 0.2, 0.01, 0, {})


def warnings_for(limits=None, **used):
    trials = {
        Rules.of(): TrialResult([], [QUICK]),
        Rules.of(seats=3): TrialResult([], [replace(QUICK, **used)]),
    }
    return risks(CheckReport(trials, True), limits or Limits())


@pytest.mark.parametrize(
    ("used", "words"),
    [
        ({"seconds": 3.0}, "An average decision takes 30 ms of the 50 ms allowed."),
        ({"slowest_answer": 1.5}, "takes 1,500 ms, and a full bank gives 2,050 ms."),
        ({"slowest_startup": 6.0}, "Its start takes 6,000 ms of the 10,000 ms allowed."),
    ],
)
def test_more_than_half_of_any_clock_is_near_it(used, words):
    (warning,) = warnings_for(**used)
    assert words in warning
    assert "4 games at once" in warnings_for(**used, tables=4)[1]


def test_a_quick_bot_gets_no_warning_however_many_tables_it_has():
    assert not warnings_for(tables=32)
    assert not warnings_for(tables=32, slowest_answer=1.6)
