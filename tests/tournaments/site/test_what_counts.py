"""In a browser, on the real web server: each page shows the result that counts, and all of it."""

import csv
import re
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dos_tournaments.hosting import erasing
from dos_tournaments.hosting.timetable import Timetable
from dos_tournaments.site.build import build_site
from dos_tournaments.store.models import Entry
from tests.support.browser import assert_accessible, assert_fits, follow
from tests.support.finals import FinalCup
from tests.support.hosting import DAY, Cup
from tests.support.ladder_batches import LadderCup
from tests.support.stored import play

expect.set_options(timeout=90_000)


@pytest.fixture
def page(served_page):
    return served_page


def write(cup):
    Timetable(cup.folder.database, cup.uploads, time.time).start_what_is_due(2)
    build_site(cup.folder.database, Path("site"), replays="1")


def visit(page, cup, path):
    write(cup)
    page.goto(path)


def renew(page, cup):
    write(cup)
    page.clock.fast_forward(3000)


def names(page):
    return page.locator("table.ratings").first.locator("tbody th bdi")


@pytest.fixture
def replaced(folder):
    """A final whose runner-up has since played again, and resigned every game."""
    cup = FinalCup(folder, *"abcde", deals=6)
    (final,) = cup.play_what_is_due()
    field = [line.bot for line in cup.standings().standings]
    late = cup.judge(field[1])
    with folder.database.write() as session:
        session.get_one(Entry, (late.id, 0)).bundle = "quitter"
    cup.finish(late)
    return cup, final, field[1], [field[0], *field[2:], field[1]]


def test_a_late_entry_takes_its_teams_line_in_every_table(page, replaced):
    cup, final, team, order = replaced
    for path in ("index.html", f"tournament-{final.id}/index.html"):
        visit(page, cup, path)
        expect(names(page)).to_have_text(order)
        expect(page.locator("table.ratings tbody tr").last).to_contain_text("late entry")
    expect(page.locator(".grid tbody th", has_text="(replaced)")).to_have_text(f"{team} (replaced)")
    with Path(f"site/tournament-{final.id}/standings.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["bot"] for row in rows] == order
    assert (rows[-1]["rank"], rows[-1]["late_entry"], rows[0]["late_entry"]) == ("5", "2", "")


def test_a_house_bot_is_not_marked_as_a_place_that_is_settled_or_in_doubt(page, folder):
    cup = FinalCup(folder, "a", "b", house_bots=["house:greedy"])
    cup.play_what_is_due()
    visit(page, cup, "index.html")
    rows = page.locator("table.ratings tbody tr")
    expect(rows.filter(has_text="house:greedy")).to_have_class("unranked")
    expect(rows.filter(has_not_text="house:greedy")).to_have_class([re.compile("settled")] * 2)


def test_the_replaced_bots_page_leads_to_the_late_entrys_pages_and_games(page, replaced):
    cup, final, team, _ = replaced
    visit(page, cup, f"tournament-{final.id}/index.html")
    follow(page.locator(".grid tbody th a", has_text="(replaced)"))
    expect(page.locator(".notice")).to_contain_text("took its place, with rank 5")
    expect(page.locator(".figures")).not_to_contain_text("Rank")
    expect(page.locator("table.ratings")).to_contain_text("5 of 5")
    follow(page.get_by_role("link", name="A late entry"))
    expect(page.locator(".figures")).to_contain_text("Rank5 of 5")
    assert_accessible(page)
    assert_fits(page, 375)
    follow(page.locator(".opponents td a").first)
    follow(page.locator(".replays a").first)
    expect(page.locator("#bots")).to_contain_text(team)


def test_the_projector_reveals_each_team_once_in_the_place_that_counts(page, replaced):
    cup, _, _, order = replaced
    visit(page, cup, "projector-1.html")
    for places in range(1, 6):
        page.keyboard.press("ArrowRight")
        expect(page.locator("#board tbody th bdi:visible")).to_have_text(order[-places:])
    expect(page.locator("#reveal")).to_be_hidden()


def test_the_winner_stays_in_sight_for_a_minute(page, folder):
    cup = FinalCup(folder, *(f"Team {n}" for n in range(12)), deals=1)
    cup.play_what_is_due()
    page.set_viewport_size({"width": 900, "height": 300})
    visit(page, cup, "projector-1.html")
    page.evaluate("void (board.scrollTo = () => (window.hasScrolled = true))")
    page.clock.fast_forward(7000)
    page.keyboard.press("End")
    page.clock.fast_forward(50_000)
    expect(names(page).first).to_be_in_viewport()
    assert not page.evaluate("window.hasScrolled")
    page.clock.fast_forward(20_000)
    assert page.evaluate("window.hasScrolled")


def test_a_rehearsal_is_labelled_and_a_later_tournament_does_not_displace_the_final(page, folder):
    cup = FinalCup(folder, *"abc", hold_final=True)
    cup.finish(cup.start())
    (final,) = cup.play_what_is_due()
    for path in ("index.html", "projector-1.html"):
        visit(page, cup, path)
        expect(page.locator("main")).to_contain_text("This is tournament 1, and not the final.")
    cup.publish()
    cup.finish(cup.start(deals=1))
    renew(page, cup)
    expect(page.locator("h1")).to_have_text("Cup: the final")
    page.goto("index.html")
    expect(page.locator("a.lead")).to_have_text([f"Tournament {final.id} (final)"])
    page.goto(f"tournament-{final.id}/index.html")
    expect(page.locator("main")).not_to_contain_text("newer")


def test_an_earlier_final_is_not_revealed_while_a_newer_one_is_held(page, folder):
    cup = FinalCup(folder, *"ab", hold_final=True)
    cup.play_what_is_due()
    cup.publish()
    again = cup.finish(cup.start(final=True))
    for path in ("index.html", "projector-1.html"):
        visit(page, cup, path)
        expect(page.locator("main")).to_contain_text("This is an earlier final")
        expect(page.locator("main")).to_contain_text("The results of the final are still to come")
    expect(page.get_by_role("button", name="Reveal the results")).to_be_hidden()
    cup.publish()
    renew(page, cup)
    expect(page.get_by_role("button", name="Reveal the results")).to_be_visible()
    expect(page.locator("#board")).to_have_attribute("data-final", f"tournament-{again.id}")


@pytest.mark.parametrize("path", ["bot-0.html", "pairing-0-1.html", "replay.html#game=1"])
def test_an_old_page_points_onward(page, folder, path):
    cup = FinalCup(folder, *"ab")
    cup.finish(cup.start())
    cup.play_what_is_due()
    visit(page, cup, f"tournament-1/{path}")
    follow(page.get_by_role("link", name="The final", exact=True))
    expect(page.locator("h1")).to_have_text("Cup, tournament 2 (final)")


@pytest.mark.parametrize("seats", [3, 4])
def test_a_cell_gives_a_percentage_and_then_the_wins_that_it_is_of(page, folder, seats):
    play(folder.database, "abcde", deals=3, seats=seats)
    build_site(folder.database, Path("site"), replays="0")
    page.goto("tournament-1/cross-table.html")
    cells = page.locator(".grid td a").all_inner_texts()
    assert len(cells) == 20
    for cell in cells:
        percent, won, decided = map(int, re.fullmatch(r"(\d+)%\s*(\d+) of (\d+)", cell).groups())
        assert percent == pytest.approx(100 * won / decided, abs=0.5)


# A ladder


@pytest.fixture
def ladder(folder):
    cup = LadderCup(folder, "Owls", "Ducks", "quitter", ladder_freeze={"seconds": DAY})
    cup.play("Owls", "Ducks", deals=4)
    cup.play("quitter", "Owls")
    cup.play("quitter", "Ducks")
    return cup


def test_an_open_team_page_learns_of_a_freeze_and_of_its_end(page, ladder):
    visit(page, ladder, "tournament-1/team-1.html")
    ladder.set_deadline(60)
    renew(page, ladder)
    expect(page.locator("header nav")).to_contain_text("ladder 1 (frozen)")
    expect(page.locator("main")).to_contain_text("The ladder is frozen")
    ladder.play("Owls", "Ducks")
    ladder.set("ladder_freeze")
    renew(page, ladder)
    expect(page.locator(".figures")).to_contain_text("of 16 games")
    expect(page.locator("body")).not_to_contain_text("frozen")
    page.goto("tournament-1/index.html")
    expect(page.locator(".replays a")).to_have_text([f"Game {n}" for n in (17, 13, 9, 1)])
    follow(page.get_by_role("link", name="Game 1", exact=True))
    expect(page.locator("#bots")).to_contain_text("Ducks")


def test_a_frozen_page_lists_no_newer_upload_and_no_erased_team(page, ladder):
    ladder.set_deadline(60)
    visit(page, ladder, "tournament-1/index.html")
    ladder.enter("Owls", "# better")
    ladder.call(erasing.erase_team, "quitter")
    renew(page, ladder)
    expect(names(page)).to_have_count(2)
    expect(page.locator(".uploads .version")).to_have_text(["v1", "v1"])


def test_a_freeze_with_no_ladder_is_told(page, folder):
    cup = Cup(folder, ladder_freeze={"seconds": DAY})
    cup.set_deadline(60)
    for path in ("index.html", "projector-1.html", "competition-1.html"):
        visit(page, cup, path)
        expect(page.locator("main")).to_contain_text("The results are frozen")
    expect(page.locator(".terms").first).to_contain_text("The freeze")


def test_an_open_page_shows_only_the_new_deadline(page, ladder):
    ladder.set(deadline={"seconds": 4_000_000_000})
    visit(page, ladder, "competition-1.html")
    ladder.set(deadline={"seconds": 4_050_000_000})
    renew(page, ladder)
    expect(page.locator(".deadline")).to_contain_text("2098")
    expect(page.locator("main")).not_to_contain_text("2096")


def test_after_an_upload_a_team_page_keeps_its_chart_and_lists_the_new_games(page, ladder):
    visit(page, ladder, "tournament-1/team-1.html")
    page.click("#won summary")
    expect(page.locator("#won a").first).to_be_visible()
    ladder.enter("Owls", "# better")
    ladder.ladder()
    renew(page, ladder)
    main = page.locator("main")
    expect(main).to_contain_text("Its entry is version 2")
    expect(page.locator(".history")).to_be_visible()
    expect(main).not_to_contain_text(re.compile("in another group|games of version 1"))
    expect(main).to_contain_text("Version 1 against all versions of each opponent")

    ladder.play("Owls", "quitter", deals=1)
    renew(page, ladder)
    page.click("#won summary")
    expect(page.locator("#won a")).to_have_text(["17", "18"])
    ladder.play("Owls", "quitter", deals=1)
    renew(page, ladder)
    expect(page.locator("#won a")).to_have_text(["17", "18", "19", "20"])


def test_a_team_page_has_its_rank_and_whom_it_loses_to(page, ladder):
    ladder.play("quitter", "Ducks")
    visit(page, ladder, "tournament-1/team-3.html")
    expect(page.locator(".figures")).to_contain_text("Rank3 of 3")
    rows = page.locator(".opponents tbody tr")
    expect(rows).to_have_text(["Ducks0\N{EN DASH}8", "Owls0\N{EN DASH}4"])
    follow(rows.first.locator("a"))
    expect(page.locator("h1")).to_have_text("Ducks")


def test_a_focused_link_keeps_its_target_even_when_its_game_leaves_the_list(page, ladder):
    visit(page, ladder, "tournament-1/index.html")
    page.get_by_role("link", name="Game 13").focus()
    for batches, games in [(1, 18), (12, 42)]:
        for _ in range(batches):
            ladder.play("Owls", "Ducks", deals=1)
        renew(page, ladder)
        expect(page.locator("main")).to_contain_text(f"{games} games on")
        expect(page.locator(":focus")).to_have_attribute("href", "replay.html#game=13")


def test_the_policy_lets_the_pages_work_and_stops_a_script_that_was_slipped_in(
    browser, served, ladder
):
    write(ladder)
    front = Path("site/index.html")
    front.write_text(front.read_text().replace("<main>", "<main><script>window.ran = 1</script>"))
    with browser.new_page(base_url=served) as page:
        page.goto("index.html")
        assert not page.evaluate("window.ran")
        assert page.locator(".interval").first.evaluate("bar => bar.style.length")
        page.goto("projector-1.html")
        expect(page.locator("#stage iframe").content_frame.locator("#felt")).to_contain_text(
            "Ducks"
        )
        page.goto("play.html")
        expect(page.locator("#felt")).to_contain_text("Guest")
