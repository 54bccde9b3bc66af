"""The lists of all games, and the cross-table that leads to them."""

import re
from itertools import accumulate, permutations
from pathlib import Path

import numpy as np
import pytest
from markupsafe import Markup

from dos_tournaments.folder import open_folder
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.results import Results
from dos_tournaments.site.build import build_site
from dos_tournaments.site.game_lists import GameLists
from dos_tournaments.site.pairings import Pairing
from tests.support.browser import assert_accessible, assert_fits
from tests.support.stored import on_sqlite_only, open_competition, play

TEN = ["フクロウ 🦉", "house:greedy", "W" * 40, *(f"A team with the name {n}" for n in range(7))]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("lists")
    with open_folder(home / "data", playing=True) as folder:
        play(folder.database, ["a", "quitter"], deals=110)
        play(folder.database, TEN)
        play(folder.database, "abcd", seats=4)
        return build_site(folder.database, home / "site", replays="0").parent


def numbers(lists):
    return {key: list(accumulate(map(int, each.gaps.split()))) for key, each in lists.items()}


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_every_game_is_in_exactly_the_lists_of_its_result(seats):
    random, entries, count = np.random.default_rng(seats), [7, 0, 3, 12, 5], 300
    seated = np.array([random.permutation(5)[:seats] for _ in range(count)])
    winner = random.integers(-1, seats, count)
    forfeited = random.integers(0, 2**seats, count) & ~(1 << winner % seats)
    number = random.permutation(5 * count)[:count] + 1
    lists = GameLists(Outcomes(list("abcde"), number, seated, winner, number, forfeited, entries))

    of_bot, of_pairing = {entry: {} for entry in entries}, {}
    for row in np.argsort(number):
        present = [entries[bot] for bot in seated[row]]
        victor = present[winner[row]] if winner[row] >= 0 else None
        for seat, bot in enumerate(present):
            gave_up = forfeited[row] >> seat & 1
            result = "won" if bot == victor else "forfeited" if gave_up else "lost"
            of_bot[bot].setdefault(result, []).append(number[row])
        for pair in permutations(present, 2):
            result = {pair[0]: "won", pair[1]: "lost"}.get(victor, "neither")
            of_pairing.setdefault(pair, {}).setdefault(result, []).append(number[row])
    assert {bot: numbers(lists.of_bot(bot)) for bot in entries} == of_bot
    assert {pair: numbers(lists.of_pairing(*pair)) for pair in of_pairing} == of_pairing


def test_a_long_list_opens_in_parts_until_it_has_every_game(page, site):
    page.goto((site / "tournament-1/bot-1.html").as_uri())
    page.get_by_text("Forfeited: 220 games").click()
    page.get_by_role("button", name="Show 20 more").click()
    links = page.locator("#forfeited a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert links == [f"replay.html#game={number}" for number in range(1, 221)]
    assert not page.get_by_role("button").count()
    assert_accessible(page)
    assert_fits(page, 375)


@on_sqlite_only
def test_games_that_are_closed_are_not_listed(database):
    play(database, "ab", competition=open_competition(database), finish=False)
    build_site(database, Path("site"), Results(database).tournament().id)
    for name in ("bot-0.html", "pairing-0-1.html"):
        assert "data-gaps" not in Path("site/tournament-1", name).read_text()


def test_the_two_sides_of_a_pairing_add_up_to_100():
    def percent(won, lost):
        return int(Pairing(None, None, won + lost, won, lost, None, False).percent)

    assert (percent(23, 17), percent(17, 23)) == (58, 42)
    assert {percent(a, b) + percent(b, a) for a in range(1, 200) for b in range(200)} == {100}


def test_with_four_seats_no_table_gives_a_win_as_three(site):
    for name in ("cross-table.html", "bot-0.html"):
        text = Markup((site / "tournament-3" / name).read_text()).striptags()
        assert "A game has 4 seats" in text
        assert not re.search(r"\d\N{EN DASH}\d|Won\N{EN DASH}lost", text.partition("A game has")[2])


def test_a_table_of_ten_fits_a_laptop_and_no_heading_is_upside_down(page, site):
    page.set_viewport_size({"width": 1280, "height": 900})
    page.goto((site / "tournament-2/cross-table.html").as_uri())
    assert page.locator(".grid").evaluate("grid => grid.scrollWidth <= grid.clientWidth")
    assert_fits(page, 375)
    turned = page.locator(".grid thead bdi").first.evaluate(
        "name => (({rotate, textOrientation}) => [rotate, textOrientation])(getComputedStyle(name))"
    )
    assert turned == ["180deg", "sideways"]
