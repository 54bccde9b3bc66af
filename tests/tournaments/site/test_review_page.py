"""The page of `dos review`, in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from dos_sdk import Rules
from dos_tournaments.authoring.review.findings import review_games
from dos_tournaments.authoring.review.report import Report, Rival
from dos_tournaments.authoring.review.rival import side_by_side
from dos_tournaments.site.review_page import review_page
from tests.support.browser import assert_accessible, assert_fits, follow
from tests.support.reviews import advice_of, games_of, greedy, no_calls, no_pairs

pytestmark = pytest.mark.usefixtures("few_guesses")
NAME = "</script><img src=x>"


def opened(page, count, rules):
    """The bot never calls, and its coach plays no pairs."""
    games = games_of(no_calls, rules, count, NAME)
    findings = review_games(games, advice_of(no_pairs, games), 1, lambda games: None)
    rival = Rival(NAME, 2, side_by_side(games, games_of(greedy, rules, 2)))
    report = Report(NAME, "coach", findings, False, 0, rival, Path("games.jsonl"), NAME)
    Path("review.html").write_text(review_page(report), encoding="utf-8")
    page.goto(Path("review.html").resolve().as_uri())
    return report


def test_an_example_opens_in_the_viewer_with_the_better_move_marked(page):
    report = opened(page, 12, Rules.of(target=100))
    expect(page.locator("#review h1")).to_have_text(f"Review of {NAME}")
    expect(page.locator("#habits li").first).to_contain_text("Does not call DOS")
    expect(page.locator("#habits .strength").first).to_contain_text("gains")
    assert page.locator(".example p b.R, .example p b.G, .example p b.B").count()
    assert_accessible(page)
    assert_fits(page, 320)

    example = report.findings.examples["Does not call DOS"][0]
    follow(page.locator(".example a").first)
    expect(page.locator("#review")).to_be_hidden()
    expect(page.locator("#advice")).to_contain_text(f"Next, at step {example.difference.step}")
    expect(page.locator("#advice .v-better")).to_contain_text("The coach: call")
    held = page.locator(".v-seat [data-card]").evaluate_all("all => all.map(e => e.dataset.card)")
    assert held == list(map(str, example.view.hand))  # And no card that the seat could not see.
    page.click("#next")
    expect(page.locator("#passed .v-better")).to_have_text("call")
    assert_accessible(page)
    assert_fits(page, 320)

    follow(page.locator("#to-review a"))
    expect(page.locator("#habits")).to_be_visible()
    expect(page.locator("#viewer")).to_be_hidden()


def test_one_game_has_its_costly_steps_on_the_timeline(page):
    steps = opened(page, 1, Rules.of(target=100)).findings.costly_steps
    expect(page.locator(".v-mark")).to_have_count(len(steps))
    page.locator(".v-mark").first.dispatch_event("click")
    expect(page.locator("#advice")).to_contain_text(f"step {steps[0].step}")
    page.locator("ol.prose a").nth(1).click()
    expect(page.locator("#advice")).to_contain_text(f"step {steps[1].step}")
    expect(page.locator("#felt")).to_be_in_viewport()
    page.click("#to-review a")
    expect(page.locator("#review h1")).to_be_in_viewport()
    expect(page.locator("#advice")).to_contain_text(f"step {steps[1].step}")
