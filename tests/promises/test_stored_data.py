"""Data stored by a release opens, whole, in every later one. Never change these files."""

import gzip
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from dos_sdk.client import Client
from dos_sdk.invitation import Invitation
from dos_tournaments.folder import open_folder
from dos_tournaments.results import Results
from tests.promises import kept_class, kept_season
from tests.support.server import finish
from tests.support.system import dos, dos_json, serving

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def assert_holds(now, then):
    """A later release may add keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        assert len(now) == len(then)
        for new, old in zip(now, then, strict=True):
            assert_holds(new, old)
    else:
        assert now == (pytest.approx(then, abs=0.01) if isinstance(then, float) else then)


def noted(release):
    return json.loads((release / "noted.json").read_text())


def assert_whole(release, data):
    with open_folder(Path(data), playing=False) as folder:
        results = Results(folder.database)
        for number in noted(release)["standings"]:
            if (export := release / f"export-{number}.jsonl.gz").exists():
                then = gzip.decompress(export.read_bytes()).splitlines()
                now = results.export(int(number))
                assert_holds(list(map(json.loads, now)), list(map(json.loads, then)))
    for number, standings in noted(release)["standings"].items():
        assert_holds(dos_json("standings", "--data", data, "--tournament", number), standings)


@each_release
@pytest.mark.slow
def test_its_data_folder_opens_replays_and_verifies(release):
    shutil.unpack_archive(release / "data.zip", "data")
    assert_whole(release, "data")
    dos("site", "--data", "data", "--out", "site")
    dos("verify", "--data", "data")
    assert list(Path("site").glob("tournament-*/game-1.html"))


@each_release
def test_its_backup_restores_and_its_competition_goes_on(release, sandbox):
    dos("restore", release / "backup.zip", "--data", "data")
    assert_whole(release, "data")
    with serving("data") as server:
        host, owls = (
            Client(str(replace(Invitation.parse(noted(release)[who]), address=server.address)))
            for who in ("host", "Owls")
        )
        with host, owls:
            assert owls.status().standing.games
            assert next(host.teams()).members == "first member"
            assert not owls.status().team.members
            assert "Owls says hello" in next(owls.logs()).text
            finish(host, host.start_tournament())
            forfeits = {line.bot: line.forfeits for line in host.standings().standings}
            assert forfeits["Owls"] == forfeits["house:eager"] == 0


@each_release
def test_its_published_files_verify_and_its_export_rates(release):
    latest = max(noted(release)["standings"], key=int)
    export = release / f"export-{latest}.jsonl.gz"
    dos("verify", release / "audit", export)
    dos("verify", release / "audit")
    then = noted(release)["standings"][latest]["standings"]
    if "rating_method" not in json.loads((release / "audit/tournament.json").read_text()):
        # `dos rate` has the present method, so of method 1 only the counts are the same.
        then = [{key: line[key] for key in ("bot", "games", "wins", "forfeits")} for line in then]
    for line in then:  # An export does not say which bots are teams.
        line.pop("among_teams", None)
        line.pop("house", None)
    assert_holds(dos_json("rate", export)["standings"], then)


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
def test_its_class_is_whole_and_its_final_still_held(release, sandbox):
    """The first release had none of this."""
    then = json.loads((release / kept_class.NOTED).read_text())
    dos("restore", release / kept_class.BACKUP, "--data", "data")
    with serving("data") as server:
        host, member = (
            Client(str(replace(Invitation.parse(then[who]), address=server.address)))
            for who in ("host", "member")
        )
        with host, member:
            # The changelog has the step: late entries are no longer a setting.
            then["read"]["competition"]["settings"].pop("late_entries", None)
            assert_holds(kept_class.read_the_class(host), then["read"])
            assert not list(member.tournaments())
            host.publish_tournament()
            assert member.standings().late_entries
    for audit in ("final", "ladder"):
        dos("verify", release / kept_class.AUDITS / audit)


@pytest.mark.parametrize("release", RELEASES[2:], ids=lambda path: path.name)
def test_its_season_is_whole(release, sandbox):
    then = json.loads((release / kept_season.NOTED).read_text())
    dos("restore", release / kept_season.BACKUP, "--data", "data")
    with serving("data") as server:
        invitation = replace(Invitation.parse(then["host"]), address=server.address)
        with Client(str(invitation), kept_season.NAME) as host:
            assert_holds(kept_season.read_the_season(host), then["read"])
            host.download_version(2, "owls", "Owls")
    assert Path("owls/bot.py").is_file()
    for audit in ("milestone", "knockout", "ladder"):
        dos("verify", release / kept_season.AUDITS / audit)
