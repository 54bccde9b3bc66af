import pytest

from dos_proto.v1.standings_pb2 import Standing
from dos_tournaments.site.rating_chart import margin
from dos_tournaments.wording.results import interval_in_words


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (1480.2, 1530.4, "1480 to 1530"),
        (1480.2, 2500.01, "at least 1480"),
        (500.02, 1530.4, "at most 1530"),
        (500.01, 2500.0, "too early to tell"),
    ],
)
def test_an_end_that_the_games_do_not_bound_is_not_printed(low, high, words):
    assert interval_in_words(Standing(elo=1500.01, low=low, high=high)) == words


def test_the_site_shows_such_an_end_as_infinite():
    assert margin(Standing(elo=1500, low=500, high=2500)) == "±∞"
    assert margin(Standing(elo=1500, low=500, high=1600)) == "\N{MINUS SIGN}∞ +100"
