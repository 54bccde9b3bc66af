"""Pages that stay open in a browser while the site is written again."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dos_tournaments.hosting import competitions, publishing
from dos_tournaments.results import Results
from dos_tournaments.site.build import build_site
from tests.support.browser import assert_accessible, assert_fits
from tests.support.hosting import DAY
from tests.support.ladder_batches import LadderCup

expect.set_options(timeout=90_000)
NAMES = ["Owls", "Ducks", "quitter", "W" * 40]


@pytest.fixture
def cup(folder):
    cup = LadderCup(folder, *NAMES, hold_final=True)
    cup.play("Owls", "Ducks")
    cup.play("Owls", "quitter", deals=1)
    return cup


def opened(page, cup, path, site=None):
    build_site(cup.database, Path("site"), replays="1")
    page.clock.install()
    page.goto(f"{site or Path('site').resolve().as_uri()}/{path}")


def renewed(page, cup):
    build_site(cup.database, Path("site"))
    page.clock.fast_forward(3000)


def test_an_open_page_changes_and_keeps_scroll_focus_and_open_details(page, cup):
    for words in ("First", "Second"):
        cup.call(competitions.announce, words)
    page.set_viewport_size({"width": 900, "height": 400})
    opened(page, cup, "tournament-1/index.html")
    page.click("summary")
    link = page.locator("tbody a", has_text="quitter")
    link.focus()
    names = page.locator("tbody th a")
    order, table = names.all_inner_texts(), page.locator("table").first
    table.evaluate("table => table.scrollIntoView()")
    top = table.bounding_box()["y"]

    cup.call(competitions.announce, "Three\nmore\nlines")
    cup.play("W" * 40, "quitter", deals=3)
    renewed(page, cup)
    expect(page.locator("main")).to_contain_text("12 games on")
    assert names.all_inner_texts() != order
    assert names.all_inner_texts() == [
        each.bot for each in Results(cup.database).standings(1).standings
    ]
    expect(link).to_be_focused()
    expect(page.get_by_text("First", exact=True)).to_be_visible()
    assert table.bounding_box()["y"] == pytest.approx(top, abs=1)


def test_a_served_page_tells_its_age_by_the_servers_clock_and_when_it_has_gone(
    browser, cup, served
):
    cup.set_deadline(3.5 * DAY)
    with browser.new_page() as page:
        opened(page, cup, "tournament-1/index.html", served)
        expect(page.locator(".countdown")).to_have_text("3 days left")
        page.clock.set_system_time("2060-01-01")
        cup.play("Owls", "Ducks")
        renewed(page, cup)
        expect(page.locator("main")).to_contain_text("10 games on")
        expect(page.locator(".countdown")).to_have_text("3 days left")
        expect(page.locator("#age")).to_have_text(re.compile(r"Updated \d+ (s|min) ago"))

        shutil.rmtree("site/tournament-1")
        page.clock.fast_forward(3000)
        expect(page.locator("#trouble")).to_have_text("This page has left the site.")
        page.context.set_offline(True)
        page.clock.fast_forward(3000)
        expect(page.locator("#trouble")).to_have_text("The site does not answer.")


def test_a_phone_shows_forfeits_and_large_text_fits(page, cup):
    cup.set_deadline(DAY)
    cup.call(competitions.announce, "w" * 200)
    cup.finish(cup.start(deals=1))
    opened(page, cup, "index.html")
    ladder = "tournament-1/index.html", "tournament-1/team-3.html"
    for path in ("tournament-2/index.html", "index.html", *ladder):
        page.goto(Path("site", path).resolve().as_uri())
        page.add_style_tag(content="html { font-size: 200% }")
        assert_fits(page, 375)
        assert page.get_by_text("2 forfeits").is_visible() == ("tournament-2" not in path)


def test_the_projector_plays_game_after_game_and_then_reveals_the_released_final(page, cup):
    cup.play("Owls", "Ducks")
    cup.set_deadline(-1)
    final = cup.finish(cup.start(final=True))
    opened(page, cup, "projector-1.html")
    game = page.locator("#stage iframe")
    first = game.get_attribute("src")
    expect(game.content_frame.locator("#felt")).to_contain_text("Ducks")
    while game.get_attribute("src") == first:
        page.clock.run_for(2000)
    assert "tournament-1/replay.html#game=" in game.get_attribute("src")

    cup.call(publishing.publish)
    renewed(page, cup)
    expect(page.locator("h1")).to_have_text("Cup: the final")
    shown = page.locator("#board tbody th:visible")
    assert not shown.count() + game.count() + page.locator(".verdict:visible").count()
    assert_accessible(page)
    order = [each.bot for each in Results(cup.database).standings(final.id).standings]
    page.keyboard.press("ArrowRight")
    expect(shown).to_have_text(order[-1:], use_inner_text=True)

    cup.call(competitions.announce, "Drum roll")
    renewed(page, cup)
    expect(page.locator("main")).to_contain_text("Drum roll")
    expect(shown).to_have_text(order[-1:], use_inner_text=True)
    page.keyboard.press(" ")
    page.clock.run_for(11_000)
    expect(shown).to_have_text(order, use_inner_text=True)
    assert f"tournament-{final.id}/replay.html#game=" in game.get_attribute("src")
