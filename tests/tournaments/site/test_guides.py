"""The pages that teach the game and the program, and the wheel that the site offers."""

import base64
import csv
import hashlib
import json
import re
import subprocess
import zipfile

import pytest
from markdown_it import MarkdownIt
from markupsafe import Markup

from dos_referee.rules.cards import DECKS, parse_cards
from dos_referee.rules.settings import Edition, Rules
from dos_sdk import position
from dos_tournaments.folder import open_folder
from dos_tournaments.site.build import build_site
from dos_tournaments.site.guides import guides
from dos_tournaments.site.portable_wheel import wheel_name
from dos_tournaments.site.rendering import render
from dos_tournaments.site.writer import SiteWriter
from tests.support.browser import assert_accessible, assert_fits, follow
from tests.support.hosting import Cup
from tests.support.system import ROOT
from tests.support.tools import unavailable

EDITIONS = [("first", []), ("second", []), ("second", ["wild_dos_on_anything"])]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("guides")
    with open_folder(home / "data", playing=True) as folder:
        Cup(folder, rules={"edition": "EDITION_SECOND"})
        return build_site(folder.database, home / "site").parent


def rules_page(edition, options):
    rules = Rules.of(edition, options=options)
    return render("", "how-to-play.html", rules=rules, root="").text


@pytest.mark.parametrize("edition", list(Edition))
def test_the_table_of_cards_is_the_referees_deck(edition):
    table = re.search(r"(?s)<tbody>(.*)</tbody>", rules_page(edition, []))[1]
    rows = re.findall(r'(?s)data-cards="(.*?)".*?<td>(\d+)</td><td>(.*?)</td>', table)
    assert sum(int(count) for _, count, _ in rows) == len(DECKS[edition])
    for cards, _, points in rows:
        for card in parse_cards(cards):
            assert card.points(edition) == (card.number if points == "Its number" else int(points))


@pytest.mark.parametrize(("edition", "options"), EDITIONS)
def test_every_pictured_move_is_legal(edition, options):
    examples = re.findall(r"(?s)<figure.*?</figure>", rules_page(edition, options))
    assert len(examples) >= 4
    for example in examples:
        hand, target = re.findall(r'data-cards="(.*?)"', example)
        top = "W2:G" if target == "W2" else target
        table = {"row": target} if edition == "first" else {"piles": f"{top} Y1"}
        view = position(hand, options=options, **table)
        moves = [
            move
            for move in view.legal
            if sorted(move.cards) == sorted(parse_cards(hand)) and "right" not in str(move)
        ]
        assert moves, example
        assert moves[0].colour_match == ("colour match" in Markup(example).striptags())


@pytest.mark.parametrize(
    ("path", "words"),
    [("competition-1.html", "Wild Play Two goes on"), ("guides/sdk.html", "View")],
)
def test_a_guide_is_accessible_and_fits_a_phone(page, site, path, words):
    page.goto((site / path).as_uri())
    assert words in page.inner_text("main")
    assert_fits(page, 375)
    assert_accessible(page)


def test_the_rules_show_cards_and_the_way_in_leads_to_the_tutorial(page, site):
    page.goto((site / "competition-1.html").as_uri())
    assert page.locator(".deck").get_by_role("img", name="green Skip").is_visible()
    follow(page.get_by_role("link", name="The tutorial"))
    assert "dos new" in page.inner_text("article")


def test_no_link_of_the_manual_becomes_plain_text(site):
    shown = [
        page for page in ROOT.glob("docs/*.md") if (site / f"guides/{page.stem}.html").exists()
    ]
    assert len(shown) > 10
    for page in shown:
        blocks = MarkdownIt("js-default").parse(page.read_text(encoding="utf-8"))
        links = [n for block in blocks for n in block.children or () if n.type == "link_open"]
        article = (site / f"guides/{page.stem}.html").read_text().partition("<article")[2]
        assert article.partition("</article")[0].count("<a href") == len(links), page.name


def test_the_manuals_links_lead_to_a_page_and_a_heading_of_the_site(site):
    pages = {path.name: path.read_text() for path in site.glob("guides/*.html")}
    links = [
        (file or name, heading)
        for name, text in pages.items()
        for file, heading in re.findall(r'<a href="(?!https:)([^"#]*)#?([^"]*)"', text)
    ]
    assert sum(bool(heading) for _, heading in links) > 10
    for file, heading in links:
        assert file in pages
        assert not heading or f'id="{heading}"' in pages[file], (file, heading)


def test_the_wheel_has_the_whole_source_with_true_hashes_and_nothing_of_this_machine(site):
    listed = subprocess.run(
        ["git", "ls-files", "*/dos_*/*"], cwd=ROOT, capture_output=True, text=True
    )
    if not listed.stdout:
        unavailable("this is no git checkout")
    source = {path.partition("/")[2] for path in listed.stdout.split()}
    with zipfile.ZipFile(site / "guides" / wheel_name()) as wheel:
        contents = {name: wheel.read(name) for name in wheel.namelist()}
    (record,) = (name for name in contents if name.endswith("/RECORD"))
    hashes = {name: given for name, given, _ in csv.reader(contents[record].decode().splitlines())}

    assert {name for name in source if name.startswith("dos_")} <= contents.keys() == hashes.keys()
    assert "dos_tournaments/manual/tutorial.md" in contents
    for name, content in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        assert hashes[name] == ("" if name == record else f"sha256={digest}")
        assert not name.endswith((".so", ".pyc", "direct_url.json"))
        assert f"{ROOT}/".encode() not in content, name


def test_an_older_wheel_is_removed_and_a_current_one_is_left_alone(site):
    (older := site / "guides/dos_arena-0.0.1-py3-none-any.whl").touch()
    before = (site / "guides" / wheel_name()).stat().st_ino
    SiteWriter(site)._renew(
        site / "guides", guides(), json.loads((site / ".dos-site").read_text())["files"]
    )
    assert not older.exists()
    assert (site / "guides" / wheel_name()).stat().st_ino == before
