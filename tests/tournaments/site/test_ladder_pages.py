import csv
import gzip
import re
import time
from pathlib import Path

import pytest

from dos_proto.v1.standings_pb2 import Standing
from dos_referee.rules.deal import commitment
from dos_tournaments.audit import MANIFEST
from dos_tournaments.audit import files as audit_files
from dos_tournaments.audit.manifest import Manifest
from dos_tournaments.audit.verify_ladder import LadderAudit
from dos_tournaments.folder import DataFolder, open_folder
from dos_tournaments.hosting import erasing
from dos_tournaments.kinds.ladder import LadderKind
from dos_tournaments.play import lifecycle
from dos_tournaments.play.expiry import expire
from dos_tournaments.results import cache
from dos_tournaments.site import ladder_pages
from dos_tournaments.site.build import build_site
from dos_tournaments.site.rating_chart import margin
from dos_tournaments.store.models import Cause
from tests.support.browser import assert_accessible, assert_fits
from tests.support.hosting import DAY
from tests.support.ladder_batches import LadderCup
from tests.support.site_files import text_of
from tests.support.stored import on_sqlite_only
from tests.support.system import dos, ignore

MARKUP = '"><img src=x onerror=alert(1)>'
HOME = Path("site/tournament-1")


def everything_in(site):
    files = {path: path.read_bytes() for path in Path(site).rglob("*") if path.is_file()}
    plain = (gzip.decompress(data) if p.suffix == ".gz" else data for p, data in files.items())
    return b"".join(plain).decode(errors="replace")


def verified_games(home):
    audit = LadderAudit(Manifest(home / "audit" / MANIFEST))
    assert not list(audit.problems([], ignore))
    return audit.games


def rewritten(cup):
    """Builds the site, checks its links, and gives the names of the ladder's new files."""

    def files():
        found = (path for path in HOME.rglob("[!.]*") if path.is_file())
        return {(path.name, path.stat().st_ino, path.stat().st_mtime_ns) for path in found}

    before = files()
    build_site(cup.database, Path("site"))
    for page in Path("site").rglob("*.html"):
        for link in re.findall(r'href="([\w./-]+)"', page.read_text()):
            assert (page.parent / link).exists(), (page, link)
    return {name for name, *_ in files() - before}


@pytest.fixture
def cup_of(database, tmp_path):
    folder = DataFolder(tmp_path, database)
    return lambda *names: LadderCup(folder, *names)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with a ladder and no tournament. Gives the site, and two closed batches."""
    home = tmp_path_factory.mktemp("ladder-pages")
    with open_folder(home / "data", playing=True) as folder:
        cup = LadderCup(folder, MARKUP, "W" * 40, "quitter", "idle")
        cup.play(MARKUP, "W" * 40)
        cup.enter(MARKUP, "# better")
        cup.play(MARKUP, "W" * 40, deals=3)
        cup.play(MARKUP, "quitter", deals=1)
        closed = [cup.begin(MARKUP, "idle"), cup.abandon(cup.begin("idle", "quitter"))]
        cup.change(lambda _, ladder: lifecycle.explain_rest(ladder, Cause.TOURNAMENT_FIRST))
    dos("site", "--data", home / "data", "--out", home / "site")
    return home / "site", closed


@pytest.mark.parametrize(
    ("path", "scheme"),
    [
        ("index.html", "dark"),
        ("tournament-1/index.html", "light"),
        ("tournament-1/team-1.html", "dark"),
    ],
)
def test_a_page_is_accessible_fits_a_phone_and_keeps_names_as_text(page, site, path, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto((site[0] / path).as_uri())
    assert_accessible(page)
    assert_fits(page, 375)
    assert MARKUP in page.inner_text("body")
    assert not page.locator("img").count()


def test_the_front_page_shows_the_ladder_with_why_it_rests(site):
    text = text_of(site[0] / "index.html")
    assert "It waits while a tournament is played. These ratings are for feedback" in text
    assert f"{MARKUP} v2" in text
    assert "under way" not in text
    assert "The ladder" in text_of(site[0] / "competition-1.html")
    with (site[0] / "tournament-1/standings.csv").open(encoding="utf-8-sig") as file:
        versions = {row["bot"]: row["version"] for row in csv.DictReader(file)}
    assert versions == {MARKUP: "2", "W" * 40: "1", "quitter": "1", "idle": "1"}


def test_a_teams_page_has_its_versions_forfeits_and_recent_games(site):
    first, quitter = (text_of(site[0] / f"tournament-1/team-{n}.html") for n in (1, 3))
    assert re.findall(r"(\d) (\d) games", first) == [("2", "8"), ("1", "4")]
    assert re.findall(r"Game (\d+)Deal", first) == ["12", "11", "8", "5"]
    assert "Recent forfeits" not in first
    assert "2 games, resigned: It resigned. First in game 11." in quitter


def test_the_site_has_no_closed_secret_or_log_and_it_verifies(site):
    folder, (in_play, abandoned) = site
    text = everything_in(folder)
    assert commitment(in_play.secret) in text_of(folder / "tournament-1/rules.html")
    for private in (in_play.secret.hex(), abandoned.secret.hex(), "private words", "# better"):
        assert private not in text
    assert verified_games(folder / "tournament-1") == 12
    listed = (folder / "tournament-1/audit/files.txt").read_text().split()
    assert {*listed, "files.txt"} == {path.name for path in folder.glob("tournament-1/audit/*")}


def test_a_rebuild_makes_only_what_has_changed(cup_of, monkeypatch):
    monkeypatch.setattr(audit_files, "_BATCHES_A_FILE", 2)
    cup = cup_of(*"abcd")
    cup.play(*"ab")
    cup.play(*"ab")
    assert {"team-3.html", "replay.html", "batches-00000001.jsonl.gz"} <= rewritten(cup)
    with monkeypatch.context() as unrated:
        cache.forget_names()
        unrated.setattr(LadderKind, "rate", None)
        assert not rewritten(cup)

    made, real = [], ladder_pages.bot_page
    monkeypatch.setattr(
        ladder_pages, "bot_page", lambda *a, **k: made.append(real(*a, **k)) or made[-1]
    )
    cup.play(*"ab")
    audit = {"batches-00000003.jsonl.gz", "tallies-00000001.jsonl.gz", "files.txt", MANIFEST}
    overview = {"index.html", "rules.html", "standings.csv", "standings.json", "0.js"}
    pages = {"team-1.html", "team-2.html"}
    assert rewritten(cup) == audit | overview | pages
    assert {page.path for page in made} == pages
    assert verified_games(HOME) == 12


@on_sqlite_only
def test_a_teams_page_names_its_group_once_there_is_another(cup_of):
    cup = cup_of(*"abcd")
    cup.play(*"ab", deals=6)
    rewritten(cup)
    cup.play(*"cd", deals=1)
    rewritten(cup)
    assert "Rank in group 1" in text_of(HOME / "team-1.html")


@on_sqlite_only
def test_a_teams_page_follows_its_earlier_version_while_its_entry_waits(cup_of):
    cup = cup_of(*"ab")
    cup.play(*"ab")
    in_play = cup.begin(*"ab", deals=5)
    cup.enter("a", "# better")
    cup.ladder()
    rewritten(cup)
    cup.end(in_play)
    rewritten(cup)
    assert "14 games" in text_of(HOME / "team-1.html")


@on_sqlite_only
def test_expired_games_leave_the_site(cup_of, monkeypatch):
    monkeypatch.setattr(audit_files, "_BATCHES_A_FILE", 2)
    cup = cup_of(*"ab")
    for _ in range(5):
        cup.play(*"ab", deals=1)
    assert "0.js" in rewritten(cup)
    list(expire(cup.database, time.time() + 9 * DAY))
    rewritten(cup)
    assert not [*HOME.glob("games/*/*.js"), *HOME.glob("audit/batches-*")]
    assert "The oldest games have expired" in text_of(HOME / "index.html")
    cup.play(*"ab")
    rewritten(cup)
    assert verified_games(HOME) == 4


@on_sqlite_only
@pytest.mark.parametrize("ended", [False, True])
def test_renaming_disqualifying_and_erasing_show_everywhere(cup_of, ended):
    cup = cup_of("zzgone", "zzold", "zzcheat", "stays")
    for other in ("zzgone", "zzold", "zzcheat"):
        cup.play("stays", other, deals=1)
    if ended:
        cup.set(rules={"target": 2})
        cup.ladder()
    rewritten(cup)
    assert ("ladder 1 (ended)" in text_of(HOME / "index.html")) == ended
    assert ("1 ended ladder" in text_of("site/index.html")) == ended

    cup.rename("zzold", "renamed")
    rewritten(cup)
    assert "zzold" not in everything_in("site")
    assert "renamed" in text_of(HOME / "team-4.html")
    cup.call(erasing.erase_team, "zzgone")
    rewritten(cup)
    assert "zzgone" not in everything_in("site")
    cup.change_team("zzcheat", disqualified=True)
    rewritten(cup)
    assert not any("zzcheat" in page.read_text() for page in HOME.glob("*.html"))
    assert verified_games(HOME) == 6
    erasing.erase_competition(cup.folder, cup.callers[None], "Cup")
    rewritten(cup)
    assert not HOME.exists()


@pytest.mark.parametrize(
    ("low", "high", "shown"),
    [(1452, 1552, "±50"), (1500, 1500, "±0"), (1100, 1620, "\N{MINUS SIGN}400 +120")],
)
def test_a_lopsided_interval_shows_both_its_sides(low, high, shown):
    assert margin(Standing(elo=1500, low=low, high=high)) == shown


def test_the_labels_of_an_axis_never_run_into_each_other(page, site):
    """A scale has from two to eight labels."""
    gaps = """(axis, count) => {
        axis.innerHTML = "<span>1888</span>".repeat(count);
        const shown = [...axis.children].filter(
            (label) => getComputedStyle(label).visibility === "visible");
        const boxes = shown.map((label) => {
            const text = document.createRange();
            text.selectNodeContents(label);
            return text.getBoundingClientRect();
        });
        return boxes.slice(1).map((box, n) => box.left - boxes[n].right);
    }"""
    page.goto((site[0] / "tournament-1/index.html").as_uri())
    for width in (320, 400, 740, 900, 1080):
        page.set_viewport_size({"width": width, "height": 800})
        for count in range(2, 9):
            assert min(page.locator(".axis").first.evaluate(gaps, count)) >= 3, (width, count)
