import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from markupsafe import Markup

from dos_proto.v1.standings_pb2 import Standings
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.audit import GAMES, MANIFEST
from dos_tournaments.audit.verify import Audit
from dos_tournaments.folder import open_folder
from dos_tournaments.kinds import round_robin
from dos_tournaments.kinds.base import Kind
from dos_tournaments.play import lifecycle
from dos_tournaments.ratings import RATING_METHOD
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.results import Results, cache
from dos_tournaments.scheduling.plan import Entrant, Plan
from dos_tournaments.site import selection, tournament_pages, writer
from dos_tournaments.site.build import build_site
from dos_tournaments.site.portable_wheel import wheel_name
from dos_tournaments.site.rating_chart import Scale, rating_charts
from dos_tournaments.store.models import Competition, Entry, State, Submission, Tournament
from dos_tournaments.store.summaries import Drama
from dos_tournaments.wording import results as words
from tests.support.browser import assert_accessible, assert_fits, follow
from tests.support.site_files import files_in
from tests.support.stored import disqualify, on_sqlite_only, open_competition, play, stored_row
from tests.support.system import dos
from tests.support.viewer import pieces_in, text_pages

MARKUP = '"><img src=x onerror=alert(1)>'
FORMULA = "=1+1;@A1/../x"
NAMES = [MARKUP, FORMULA, "W" * 40, "quitter"]


def replays_in(site, tournament=1):
    return text_pages(Path(site, f"tournament-{tournament}"))


def verified(folder):
    """The number of games, which are all sound."""
    audit = Audit(Path(folder, "audit", MANIFEST))
    assert not list(audit.problems(Path(folder, "audit", GAMES), [], lambda count: None))
    return audit.games


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two tournaments of a competition, a wide one of another, and one under way."""
    home = tmp_path_factory.mktemp("pages")
    with open_folder(home / "data", playing=True) as folder:
        cup = open_competition(folder.database, MARKUP)
        play(folder.database, NAMES[:2], competition=cup)
        play(folder.database, NAMES, deals=2, competition=cup, version="2")
        play(folder.database, [*NAMES, *"abcdefg"], competition=open_competition(folder.database))
        play(folder.database, NAMES[:2], competition=cup, finish=False)
        return build_site(folder.database, home / "site", replays="1").parent


@pytest.mark.parametrize(
    ("path", "scheme"),
    [
        ("index.html", "light"),
        ("competition-1.html", "dark"),
        ("tournament-2/index.html", "dark"),
        ("tournament-2/bot-3.html", "light"),
        ("tournament-2/pairing-0-2.html", "dark"),
        ("tournament-3/cross-table.html", "dark"),
    ],
)
def test_a_page_is_accessible_fits_a_phone_and_keeps_names_as_text(page, site, path, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto((site / path).as_uri())
    assert_accessible(page)
    assert_fits(page, 375)
    assert MARKUP in page.inner_text("body")
    assert not page.locator("img").count()


def test_a_cell_leads_to_its_pairing_and_on_to_a_replay(page, site):
    page.goto((site / "tournament-2/index.html").as_uri())
    page.locator(".grid tbody tr", has_text="quitter").locator("td a").first.click()
    page.wait_for_url("**/pairing-*")
    assert "against quitter" in page.inner_text("h1")
    assert "quitter forfeited" in page.inner_text(".replays")
    follow(page.locator(".replays a").first)
    page.wait_for_selector("#viewer")
    assert "quitter" in page.title()


def test_a_bots_page_has_its_forfeits_habits_time_and_versions(site):
    text = Markup((site / "tournament-2/bot-3.html").read_text().replace("<td>", " ")).striptags()
    assert "12 games, resigned: It resigned." in text
    for row in ["Cards played a turn 1.50", "DOS missed 25.0%", "a decision 5 ms"]:
        assert row in text
    versions = (site / "tournament-2/bot-1.html").read_text().partition("over its versions")[2]
    assert re.findall(r'scope="row">(.)', versions.partition("</table>")[0]) == ["1", "2"]


def test_every_link_leads_to_a_file_and_every_file_is_linked(site):
    reached, unread = set(), {site / "index.html"}
    while unread:
        reached.add(path := unread.pop())
        if path.suffix == ".html":
            links = re.findall(r'(?:href|src)="(?!data:|https:)([^"#]+)', path.read_text())
            unread |= {(path.parent / link).resolve() for link in links} - reached
    pieces = set(site.glob("*/games/*/*.js"))  # The viewer loads these by their number.
    for_downloads = {*site.glob("front-*.html"), *site.glob("feed-*.xml")}
    assert reached == set(map(Path, files_in(site))) - pieces - for_downloads


def test_no_log_roster_local_path_or_name_of_a_bot_is_in_a_file_or_its_name(site):
    for path in map(Path, files_in(site)):
        assert re.fullmatch(r"[a-z-]*[-\d]*(\.[a-z]+)+", path.name) or path.name == wheel_name()
        assert "quitter" not in path.name
        if path.parent.name not in ("assets", "guides"):
            assert not re.search(rb"private|file:/", path.read_bytes()), path


def test_the_downloads_hold_the_standings_and_the_csv_is_inert(site):
    lines = json.loads((site / "tournament-2/standings.json").read_text())["standings"]
    with (site / "tournament-2/standings.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {line["bot"] for line in lines} == set(NAMES)
    assert {row["bot"] for row in rows} == {*NAMES, "'=1+1;'@A1/../x"} - {FORMULA}
    assert [float(row["elo"]) for row in rows] == [line["elo"] for line in lines]


def test_a_competitions_unended_tournament_shows_its_hash_and_no_replay(database):
    play(database, "ab", competition=open_competition(database), finish=False)
    index = build_site(database, Path("site"), Results(database).tournament().id, "all")
    assert Results(database).tournament().stages[0].commitment in index.read_text()
    assert "Provisional" in Path("site/tournament-1/index.html").read_text()
    assert not replays_in("site")
    assert not pieces_in("site/tournament-1")
    assert not Path("site/tournament-1/audit").exists()
    lifecycle.stop_running(database, 1, State.FINISHED)
    build_site(database, Path("site"))
    assert len(replays_in("site")) == 2


def test_a_tournament_with_no_game_yet_has_pages_that_rate_nobody(database):
    entrants = tuple(Entrant(name, name) for name in "abcde")
    with database.write() as session:
        round_robin.create(session, Plan(entrants, Rules.of("second", 4), Limits(), 1))
    build_site(database, Path("site"), Results(database).tournament().id)
    assert "A bot with no rank is not rated" in Path("site/tournament-1/index.html").read_text()
    assert "Not rated" in Path("site/tournament-1/bot-4.html").read_text()


@pytest.fixture
def design(monkeypatch, tmp_path):
    """Gives a function that changes the site's code, as far as its stamps can tell."""

    def change():
        with (tmp_path / "design/rules.html").open("a") as template:
            template.write("new")
        writer.design.cache_clear()

    (tmp_path / "design").mkdir()
    monkeypatch.setattr(writer, "_DESIGN", [tmp_path / "design"])
    change()
    yield change
    writer.design.cache_clear()


def test_only_what_changed_is_written_again(database, design):
    play(database, "abc", seats=3)
    build_site(database, Path("site"))
    before = files_in("site")
    play(database, "abc", seats=3)
    design()
    build_site(database, Path("site"))
    changed = {path for path, _ in before.items() - files_in("site").items()}
    assert changed == {"site/index.html", "site/projector-0.html"}


def test_pages_are_made_again_only_if_a_template_or_asset_changed(database, design):
    play(database, "ab")
    build_site(database, Path("site"))
    rules = Path("site/tournament-1/rules.html")
    rules.write_text("old")
    build_site(database, Path("site"))
    assert rules.read_text() == "old"
    design()
    build_site(database, Path("site"))
    assert "Center Row" in rules.read_text()


def test_a_team_that_is_disqualified_during_a_build_leaves_with_the_next(database, monkeypatch):
    cup = open_competition(database)
    play(database, ["a", "b", "cheat"], competition=cup)
    audit_files = tournament_pages.audit_files

    def interrupted(*arguments):
        disqualify(database, "cheat", cup)
        return audit_files(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(tournament_pages, "audit_files", interrupted)
        build_site(database, Path("site"))
    assert len(replays_in("site")) == verified("site/tournament-1") == 6
    build_site(database, Path("site"))
    assert len(replays_in("site")) == 2
    assert "cheat" not in Path("site/tournament-1/index.html").read_text()
    assert "2 bots, 2 games" in Path("site/index.html").read_text()
    assert verified("site/tournament-1") == 2


def test_a_new_process_does_not_rate_a_published_tournament_again(database, monkeypatch):
    play(database, "ab")
    build_site(database, Path("site"))
    cache.forget_names()
    monkeypatch.delattr(Kind, "rate")
    build_site(database, Path("other"))
    standings = "tournament-1/standings.json"
    assert Path("other", standings).read_text() == Path("site", standings).read_text()


@on_sqlite_only
def test_the_standings_that_the_first_release_kept_in_the_site_are_removed(database):
    play(database, "ab")
    for number in (1, 2):
        Path(f"site/tournament-{number}").mkdir(parents=True)
        Path(f"site/tournament-{number}/.dos-standings").write_text("An erased team")
        Path(f"site/tournament-{number}/standings.json").write_text('{"settled_places":0}')
    build_site(database, Path("site"))
    assert not list(Path("site").glob("*/.dos-standings"))
    assert not Path("site/tournament-2").exists()


@on_sqlite_only
def test_two_entries_with_one_name_each_have_their_own_line_pages_and_games(database):
    play(database, ["a", "b", "quitter"], finish=False)
    with database.write() as session:
        session.get_one(Entry, (1, 2)).name = "a"
    lifecycle.stop_running(database, 1, State.FINISHED)
    results = Results(database)
    lines = {line.entry: line for line in results.standings(anchor="A").standings}
    assert [(lines[n].bot, lines[n].forfeits) for n in range(3)] == [("a", 0), ("b", 0), ("a", 4)]
    assert lines[0].elo == 1500 > lines[2].elo
    assert (len(list(results.games(bot="a"))), len(list(results.logs("a")))) == (6, 8)
    home = build_site(database, Path("site")).parent / "tournament-1"
    resigned = ["It resigned" in (home / f"bot-{n}.html").read_text() for n in range(3)]
    assert resigned == [False, False, True]
    for pair, games in {"0-1": "12", "0-2": "34", "1-2": "56"}.items():
        assert re.findall(r"game-(\d)", (home / f"pairing-{pair}.html").read_text()) == [*games]
    assert verified(home) == 6


@on_sqlite_only
def test_a_history_follows_a_team_and_not_its_name(database):
    cup = open_competition(database)
    play(database, "ab", competition=cup)
    play(database, "ab", competition=cup)
    with database.write() as session:
        for version, entry in [(1, 0), (2, 1)]:
            sent = Submission(team_id=1, version=version, bundle="", uploaded_at=0, chosen_at=0)
            session.add(sent)
            session.flush()
            session.get_one(Entry, (version, entry)).submission_id = sent.id
    build_site(database, Path("site"))
    rows = [
        re.findall(r'scope="row">([^<]+)</th><td class="name"><a [^>]*>No. (\d)', page.read_text())
        for page in (Path(f"site/tournament-2/bot-{entry}.html") for entry in (0, 1))
    ]
    assert rows == [[("1-a", "2")], [("1", "1"), ("2", "2")]]


@on_sqlite_only
def test_audit_files_name_their_rating_method_and_an_unknown_one_needs_an_upgrade(database):
    play(database, "ab")
    build_site(database, Path("site"), replays="0")
    file = Path("site/tournament-1/audit", MANIFEST)
    manifest = json.loads(file.read_text())
    assert manifest["rating_method"] == stored_row(database).rating_method == RATING_METHOD
    manifest["standings"][0]["entry"] = 7
    file.write_text(json.dumps(manifest))
    (problem,) = Audit(file).problems(file.with_name(GAMES), [], lambda count: None)
    assert "entry is given as 7" in problem

    file.write_text(json.dumps(manifest | {"rating_method": 99}))
    with pytest.raises(UserError, match="Upgrade"):
        Audit(file)
    with database.write() as session:
        session.get_one(Tournament, 1).rating_method = 99
    cache.forget_names()
    with pytest.raises(UserError, match="Upgrade"):
        Results(database).standings()


def test_an_erased_competition_leaves_the_site(database):
    play(database, "ab", competition=open_competition(database))
    build_site(database, Path("site"))
    with database.write() as session:
        session.delete(session.get_one(Competition, 1))
    build_site(database, Path("site"))
    assert {path.name for path in Path("site").glob("[!.]*")} == {
        "assets",
        "index.html",
        "play.html",
    }


@on_sqlite_only
def test_the_host_chooses_how_many_replays_and_the_folder_remembers(database):
    play(database, "abc", deals=2)
    assert len(replays_in(build_site(database, Path("site")).parent)) == 12
    dos("site", "--out", "site", "--replays", 1)
    assert len(replays_in("site")) == 3
    assert len(replays_in(build_site(database, Path("site")).parent)) == 3
    assert len(replays_in(build_site(database, Path("site"), replays="0").parent)) == 0
    assert len(replays_in(build_site(database, Path("site"), replays="all").parent)) == 12


def test_the_choice_of_replays_that_a_release_stored_is_kept(database):
    play(database, "abc", deals=2)
    Path("site").mkdir()
    Path("site/.dos-replays").write_text("1")
    for _ in range(2):
        assert len(replays_in(build_site(database, Path("site")).parent)) == 3
    assert not Path("site/.dos-replays").exists()


def test_a_pairing_shows_a_forfeit_its_closest_game_its_biggest_comeback_and_a_swept_deal():
    # Games 1 and 2 share a deal, and so on. Only the deal of games 7 and 8 goes one way.
    number = np.arange(1, 13)
    forfeited = np.isin(number, [9, 10]).astype(int)
    seats, winner = np.array([[0, 1], [1, 0]] * 6), np.isin(number, [8, 9, 10]).astype(int)
    games = Outcomes(["a", "b"], number, seats, winner, (number + 1) // 2, forfeited)
    drama = Drama(
        margin=np.array([50, 50, 50, 5, 50, 50, 50, 50, 0, 0, 50, 50]),
        comeback=np.array([0, 10, 0, 0, 90, 0, 0, 0, 0, 200, 0, 0]),
        length=np.array([9, 9, 9, 9, 9, 9, 9, 9, 2, 5, 9, 9]),
    )
    assert selection.choose(games, drama, 7, [0, 1]) == {
        10: "Forfeit",
        4: "Closest game",
        5: "Biggest comeback, from 90 behind",
        7: "One bot won from every seat",
        8: "One bot won from every seat",
        3: "Same deal, other seats",
        6: "Same deal, other seats",
    }
    assert len(selection.choose(games, drama, 99, [0, 1])) == 12


def test_every_pairing_gets_a_replay_before_any_gets_two_and_the_leaders_come_first():
    seats = np.array([[0, 1], [1, 0], [0, 2], [2, 0], [1, 2], [2, 1]])
    zeros = np.zeros(6, int)
    games = Outcomes(list("abc"), np.arange(1, 7), seats, zeros, zeros, zeros)
    chosen = selection.choose(games, Drama(zeros, zeros, zeros), 2, [2, 1, 0])
    assert list(chosen) == [5, 3, 1, 6, 4, 2]


def test_groups_that_never_met_get_their_own_scales_and_open_places_their_range():
    standings = Standings(groups=2)
    standings.standings.add(bot="a", group=1, low=1410, high=1590, best_rank=1, worst_rank=2)
    standings.standings.add(bot="b", group=2, low=900, high=2100, best_rank=1, worst_rank=1)
    standings.standings.add(bot="c")
    one, two, unrated = rating_charts(standings)
    assert (one.title, two.title, unrated.title) == ("Group 1", "Group 2", "Not rated")
    assert (one.rows[0].could_be, two.rows[0].could_be) == ("1\N{EN DASH}2", "")
    assert re.fullmatch("--low:5.0%;.*;--high:95.0%", one.scale.style(standings.standings[0]))
    assert "never met" in words.headline(standings)


def test_one_vast_interval_runs_off_the_scale_and_does_not_squash_the_rest():
    standings = Standings(groups=1)
    for elo, margin in [(1650, 40), (1450, 40), (200, 800)]:
        standings.standings.add(group=1, elo=elo, low=elo - margin, high=elo + margin)
    scale = Scale.around(standings.standings)
    assert (scale.ticks[0], scale.ticks[-1]) == (1400, 1700)
    assert [scale.overflow(line) for line in standings.standings] == ["", "", " below off"]


def test_a_goal_that_was_missed_and_uneven_meetings_are_told():
    about = {"goal": {"places": 2, "max_deals": 64}, "fewest_meetings": 3, "most_meetings": 9}
    standings = Standings(tournament=about, standings=[{}, {}, {}], settled_places=1)
    assert "not reached" in "".join(words.warnings(standings))
    assert "in 3 to 9 games" in "".join(words.notes(standings))
    standings.settled_places = 2
    assert not list(words.warnings(standings))
