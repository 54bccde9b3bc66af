import json
import re
import time
from itertools import islice
from pathlib import Path

import pytest
from sqlmodel import func, select

from dos_proto.v1.results_pb2 import Goal
from dos_referee.bundles.packages import place_of_environment
from dos_referee.bundles.store import BundleStore
from dos_tournaments.errors import Expired
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import HOST
from dos_tournaments.hosting.submissions import EXPIRED_LOG
from dos_tournaments.hosting.submissions import get as get_version
from dos_tournaments.hosting.unused_files import UnusedFiles
from dos_tournaments.play import expiry, lifecycle
from dos_tournaments.play.expiry import expire
from dos_tournaments.results import Results
from dos_tournaments.site.build import build_site
from dos_tournaments.store import games, submissions
from dos_tournaments.store.models import (
    Competition,
    Final,
    Game,
    SeatReport,
    Sitting,
    State,
    Team,
    Tournament,
    Trial,
)
from tests.support.stored import disqualify, open_competition, play, write_audit
from tests.support.system import dos

DAY = 24 * 3600
NAMES = ["a", "b", "c", "quitter"]


def expire_after(database, days):
    return list(filter(None, expire(database, time.time() + days * DAY)))


def tournaments_with_rows(database):
    with database.read() as session:
        tables = (Game, SeatReport, Sitting)
        return [set(session.exec(select(table.tournament_id))) for table in tables]


@pytest.fixture
def cup(database):
    """Tournament 1 is superseded by 2."""
    competition = open_competition(database)
    play(database, NAMES, deals=3, seats=3, competition=competition)
    play(database, NAMES, seats=3, competition=competition, version="2")
    return competition


def test_only_old_superseded_interim_tournaments_expire(database):
    cup, lasting = open_competition(database), open_competition(database, "Lasting")
    for competition in [cup] * 4 + [lasting, lasting, None, None, cup]:
        play(database, NAMES[:2], competition=competition)
    play(database, NAMES[:2], competition=cup, finish=False)
    with database.write() as session:
        session.get_one(Tournament, 2).final = Final()
        session.get_one(Tournament, 3).state = State.PAUSED  # In a stage that was added.
        session.get_one(Tournament, 4).finished_at += 2 * DAY
        forever = session.get_one(Competition, lasting)
        forever.settings = forever.settings | {"keepFor": "0s"}
    assert [expire_after(database, days) for days in (2.9, 3.1, 999)] == [[], [1], [4]]
    assert tournaments_with_rows(database) == [set(range(1, 11)) - {1, 4}] * 3


def test_standings_stay_exact_with_any_anchor_and_after_a_disqualification(database, cup):
    play(database, NAMES, deals=3, seats=3, competition=cup)  # The same games as 1.
    results = Results(database)

    def both(anchor=""):
        tables = [results.standings(number, anchor) for number in (1, 3)]
        assert [table.tournament.expired for table in tables] == [True, False]
        for table in tables:
            for field in ("id", "expired", "started_at", "finished_at"):
                table.tournament.ClearField(field)
        assert tables[0] == tables[1]
        return tables[0]

    expire_after(database, 4)
    assert both().tournament.games_played == 36
    assert both("b").anchor == "b"
    disqualify(database, "c", cup)
    assert [line.games for line in both().standings] == [9, 9, 9]


def test_a_cancelled_tournament_expires_and_keeps_its_secret(database):
    cup = open_competition(database)
    play(database, NAMES, competition=cup, finish=False)
    with database.write() as session:
        session.get_one(Tournament, 1).state = State.CANCELLED
        session.get_one(Sitting, (1, 1)).played = False
    play(database, NAMES, competition=cup)
    before = Results(database).standings(1)
    assert expire_after(database, 4) == [1]
    before.tournament.expired = True
    assert Results(database).standings(1) == before
    assert not before.tournament.stages[0].secret


def test_whatever_needs_the_games_says_that_they_have_expired(database, cup):
    expire_after(database, 4)
    results = Results(database)

    def add_stage():
        with database.write() as session:
            lifecycle.add_stage(session, session.get_one(Tournament, 1), 1, Goal())

    for reader in [
        lambda: list(results.games(1)),
        lambda: list(results.export(1)),
        lambda: list(results.export(1, 2)),
        lambda: list(results.logs("a", 1)),
        lambda: write_audit(database, 1, Path("audit")),
        add_stage,
    ]:
        with pytest.raises(Expired, match="tournament 1 have expired"):
            reader()


def test_a_reader_that_expiry_overtakes_is_told_and_not_cut_short(database, cup, monkeypatch):
    monkeypatch.setattr(games, "PAGE", 5)
    readers = [Results(database).export(1), Results(database).logs("a", 1)]
    list(map(next, readers))
    expire_after(database, 4)
    for reader in readers:
        with pytest.raises(Expired):
            list(reader)


def test_it_goes_in_small_steps_and_carries_on_after_a_stop(database, cup, monkeypatch):
    monkeypatch.setattr(expiry, "_ROWS_AT_ONCE", 10)
    before = Results(database).standings(1)
    list(islice(expire(database, time.time() + 4 * DAY), 2))
    with database.read() as session:
        assert session.exec(select(func.count()).where(Game.tournament_id == 1)).one() == 26
    assert Results(database).standings(1).standings == before.standings
    expire_after(database, 0)
    assert tournaments_with_rows(database) == [{2}] * 3


def test_a_tournament_that_gets_a_stage_while_it_is_read_stays(database, cup, monkeypatch):
    def pack_while_the_host_acts(outcomes):
        with database.write() as session:
            lifecycle.add_stage(session, session.get_one(Tournament, 1), 1, Goal())
        lifecycle.stop_running(database, 1, State.FINISHED)
        return b""

    monkeypatch.setattr(games, "pack_outcomes", pack_while_the_host_acts)
    assert not expire_after(database, 4)


def test_its_pages_shrink_and_the_ratings_over_versions_stay(database, cup):
    site = build_site(database, Path("site")).parent
    latest = (site / "tournament-2/bot-0.html").read_text().partition("<main>")[2]
    standings = json.loads((site / "tournament-1/standings.json").read_text())["standings"]
    expire_after(database, 4)
    build_site(database, site)
    home = site / "tournament-1"
    left = {path.name for path in home.rglob("[!.]*")}
    assert left == {"index.html", "rules.html", "replay.html", "standings.csv", "standings.json"}
    assert "have expired" in (home / "index.html").read_text()
    assert json.loads((home / "standings.json").read_text())["standings"] == standings
    for page in home.glob("*.html"):
        for link in re.findall(r'href="(?!data:)([^"#]+)', page.read_text()):
            assert (home / link).exists()
    anew = build_site(database, Path("anew")).parent
    assert "No. 1<" in latest
    assert (anew / "tournament-2/bot-0.html").read_text().endswith(latest)
    if isinstance(database.place, Path):
        assert "have expired" in dos("verify", home, status=1).stderr


def submit(database, bundle, state, at, log=""):
    with database.write() as session:
        submission = submissions.add(session, session.get_one(Team, 1), bundle, at)
        submission.sqlmodel_update({"state": state, "log": log})


def test_old_trial_logs_expire(database, cup):
    for days, log in [(4, "old"), (4, ""), (2, "new")]:
        submit(database, "x", Trial.PASSED, time.time() - days * DAY, log)
    expire_after(database, 0)
    logs = [get_version(DataFolder(Path(), database), HOST, key).log for key in (1, 2, 3)]
    assert logs == [EXPIRED_LOG, "", "new"]


def test_builds_and_environments_go_once_nothing_has_needed_them_for_an_hour(database, cup):
    bundle_store = BundleStore(Path("bundle_store"))
    for at, bundle in enumerate(["earlier", "reverted", "entry"]):
        submit(database, bundle, Trial.PASSED, at)
    submit(database, "on trial", Trial.PLAYING, 5)
    packages = ["scipy", "inner @ https://user:private@example.org/inner.whl"]
    needed = {place_of_environment(bundle_store, packages)}
    needed |= set(map(bundle_store.build_of, ["reverted", "entry", "on trial", "2-a"]))
    idle = {
        place_of_environment(bundle_store, ["scipy"]),
        *map(bundle_store.build_of, ["earlier", "1-a"]),
    }
    for folder in needed | idle:
        (folder / "inside").mkdir(parents=True)
    expire_after(database, 4)

    leftovers = UnusedFiles(DataFolder(bundle_store.root, database))
    leftovers.remove(0)
    leftovers.remove(3000)
    assert set(bundle_store.root.glob("*/*")) == needed | idle
    submit(database, "reverted", Trial.WAITING, 6)
    leftovers.remove(4000)
    assert set(bundle_store.root.glob("*/*")) == needed
