"""Which versions can be downloaded and withdrawn, and what a withdrawal leaves as it was."""

import csv
import io
import zipfile
from pathlib import Path

import pytest

from dos_tournaments.audit import MANIFEST
from dos_tournaments.audit.files import write_audit_files
from dos_tournaments.audit.manifest import Manifest
from dos_tournaments.audit.verify_ladder import LadderAudit
from dos_tournaments.errors import NotFound, NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import challenges, submissions, tournaments, version_files
from dos_tournaments.hosting.backups.write import write_backup
from dos_tournaments.hosting.grading.export import export_files
from dos_tournaments.hosting.lost_files import look_for_losses
from dos_tournaments.hosting.unused_files import remove_bundles
from dos_tournaments.play.ladder_entrants import read_entrants
from dos_tournaments.results import Results
from dos_tournaments.scheduling.matchmaker import Batch
from dos_tournaments.store import ladders
from dos_tournaments.store.models import Trial
from tests.support.hosting import Cup, read_files
from tests.support.ladder_batches import LadderCup


@pytest.fixture
def cup(folder):
    cup = Cup(folder, "Owls", "Larks")
    cup.enter("Owls", "# old")
    cup.enter("Larks", "# lark")
    return cup


def withdraw(cup, version, by="Owls", team="Owls"):
    """With the removal of its files, which the server does next."""
    withdrawn, _ = cup.call(version_files.withdraw, team, version, by=by)
    remove_bundles(cup.folder, [withdrawn.bundle])
    return withdrawn


def source_of(cup, version, by="Owls"):
    with cup.call(version_files.download, "", version, by=by) as (_, packed):
        return zipfile.ZipFile(packed).read("bot.py").decode()


def is_stored(cup, version):
    return cup.folder.bundle_store.zip_of(version.bundle).exists()


def test_the_entry_and_a_version_on_trial_stay(cup):
    cup.submit("Owls", "# new")
    with pytest.raises(NotNow, match="is the entry"):
        withdraw(cup, 1)
    with pytest.raises(NotNow, match="still on trial"):
        withdraw(cup, 2)
    with pytest.raises(NotFound, match="no version 3"):
        withdraw(cup, 3)


def test_a_withdrawn_version_is_gone_for_good_and_costs_its_quota(cup, caplog):
    cup.enter("Owls", "# new")
    left = cup.status("Owls").submissions_left
    assert not is_stored(cup, withdraw(cup, 1))
    assert cup.status("Owls").submissions_left == left
    for attempt in (withdraw, source_of):
        with pytest.raises(NotNow, match="has been withdrawn"):
            attempt(cup, 1)
    with pytest.raises(NotNow, match="has been withdrawn"):
        cup.call(submissions.choose_version, "", 1, by="Owls")
    look_for_losses(cup.folder)
    assert (write_backup(cup.folder, Path("backup.zip")), caplog.messages) == ([], [])

    cup.set("rules.target", rules={"target": 2})
    cup.decide(cup.versions("Owls")[0].id, Trial.FAILED)
    cup.pass_all_trials()
    assert cup.status("Owls").team.entry == 0  # It does not fall back to version 1.
    assert (cup.enter("Owls", "# old").version, source_of(cup, 3)) == (3, "# old")
    assert cup.status("Owls").submissions_left == left  # One failed, and one is new.


def test_files_that_another_team_has_too_stay_and_nothing_shows_that(cup):
    cup.enter("Larks", "# old")
    cup.enter("Owls", "# unique")
    cup.enter("Owls", "# new")
    shared, unique = withdraw(cup, 1), withdraw(cup, 2)
    assert (is_stored(cup, shared), is_stored(cup, unique)) == (True, False)
    assert source_of(cup, 2, by="Larks") == "# old"
    cup.folder.bundle_store.zip_of(shared.bundle).unlink()
    look_for_losses(cup.folder)
    _, unique, shared = cup.versions("Owls")
    assert (shared.state, shared.reason) == (unique.state, "")


def test_an_earlier_failure_is_not_given_back_even_if_another_team_has_its_files(cup):
    for source in ("# lark", "# broken"):
        cup.decide(cup.submit("Owls", source).id, Trial.FAILED)
    with pytest.raises(NotNow, match="only your latest failure"):
        source_of(cup, 2)
    assert source_of(cup, 3) == "# broken"


def test_a_challenge_needs_it_until_its_end_and_a_tournament_for_longer(cup):
    challenge, _ = cup.call(challenges.start, "", ["Owls"], by="Larks")
    cup.enter("Owls", "# new")
    with pytest.raises(NotNow, match="plays in challenge 1, which has not ended"):
        withdraw(cup, 1)
    cup.finish(cup.call(tournaments.get, challenge.tournament.id))
    assert not is_stored(cup, withdraw(cup, 1))
    cup.finish()
    cup.enter("Owls", "# newer")
    with pytest.raises(NotNow, match="played in tournament 2"):
        withdraw(cup, 2)


def test_a_held_final_needs_it_and_is_not_named(cup):
    cup.set(hold_final=True)
    cup.set_deadline(-1)
    cup.finish(cup.start(final=True))
    cup.enter(None, "# mended", "Owls")
    with pytest.raises(NotNow, match="in a tournament of the host's"):
        withdraw(cup, 1)


def test_only_the_host_can_withdraw_what_it_grades_or_a_disqualified_teams_work(cup):
    cup.add("Wrens")
    cup.decide(cup.submit("Wrens", "# broken").id, Trial.FAILED)
    cup.enter("Owls", "# new")
    cup.change_team("Owls", disqualified=True)
    cup.set_deadline(-1)
    for team, refusal in [("Wrens", "gets for grading"), ("Owls", "disqualified")]:
        with pytest.raises(NotNow, match=refusal):
            withdraw(cup, 1, team, team)
        withdraw(cup, 1, None, team)
    grades = read_files(cup.call(export_files))["grades.csv"].decode("utf-8-sig")
    wrens = next(row for row in csv.DictReader(io.StringIO(grades)) if row["team"] == "Wrens")
    assert (wrens["status"], wrens["folder"]) == ("no version passed", "")
    assert "withdrawn" in wrens["problem"]


def test_the_ladder_keeps_its_games_and_plays_it_no_more(database, tmp_path):
    cup = LadderCup(DataFolder(tmp_path / "dos-data", database), "Owls", "Larks")
    cup.play("Owls", "Larks")
    cup.begin("Owls", "Larks")
    cup.enter("Owls", "# new")
    key, results = cup.ladder().id, Results(database)

    def shown():
        return (
            results.standings(key).standings,
            list(results.export(key)),
            cup.versions("Owls")[1].rating,
        )

    def earlier_versions():
        with results.snapshot() as snapshot:
            players = read_entrants(snapshot.session, snapshot.view(key)).players
        return [each.earlier for each in players if each.earlier]

    before = shown()
    assert earlier_versions()
    withdrawn, disturbed = cup.call(version_files.withdraw, "", 1, by="Owls")
    remove_bundles(cup.folder, [withdrawn.bundle])

    assert (disturbed, shown(), is_stored(cup, withdrawn)) == ([key], before, False)
    assert not earlier_versions()
    assert cup.change(ladders.add_batch, Batch((1, 0), 2)) is None
    cup.play("Owls", "Larks")
    write_audit_files(results, key, Path("audit"))
    audit = LadderAudit(Manifest(Path("audit", MANIFEST)))
    assert (list(audit.problems((), lambda games: None)), audit.games) == ([], 8)
