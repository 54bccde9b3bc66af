"""What is kept of the versions that failed their trial."""

from pathlib import Path

import pytest

from dos_referee.limits import Limits
from dos_sdk.sources import store_bot
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting.access import HOST
from dos_tournaments.hosting.grading.export import export_files
from dos_tournaments.hosting.unused_files import remove_failures
from dos_tournaments.store import competitions, submissions, teams
from dos_tournaments.store.models import Trial
from tests.support.bots import python_bot
from tests.support.stored import open_competition


@pytest.fixture
def folder():
    with open_folder(Path("dos-data"), playing=True) as opened:
        open_competition(opened.database)
        yield opened


def fail(folder, bot, chosen_at):
    bundle = store_bot(bot, folder.bundle_store, Limits()).hash
    folder.bundle_store.build_of(bundle).mkdir(parents=True)
    with folder.database.write() as session:
        team = teams.find_or_add(session, competitions.find(session, ""), "a")
        failed = submissions.add(session, team, bundle, chosen_at)
        failed.state = Trial.FAILED
        remove_failures(session, folder.bundle_store, failed)
    return bundle


def test_only_the_latest_keeps_its_files_but_other_trials_keep_their_partner(folder):
    partner = fail(folder, "house:eager", 1)
    fail(folder, python_bot("# earlier"), 2)
    latest = fail(folder, python_bot("# latest"), 3)
    assert {path.stem for path in folder.path.glob("bundles/*")} == {partner, latest}
    assert {path.name for path in folder.path.glob("builds/*")} == {partner}


def test_the_export_has_the_last_upload_though_an_earlier_one_was_sent_again_on_trial(folder):
    fail(folder, python_bot("# earlier"), chosen_at=3)
    fail(folder, python_bot("# latest"), chosen_at=2)
    files = {path: file.read() for path, file in export_files(folder, HOST, "")}
    assert b"# latest" in files["sources/a/bot.py"]
