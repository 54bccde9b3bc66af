"""A stored zip that is missing or damaged, and builds that must not be removed."""

import csv
import time
from pathlib import Path

import pytest
import trio
from click.testing import CliRunner

from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_referee.seats.report import SeatReport
from dos_tournaments.cli.host.backups import backup, restore
from dos_tournaments.errors import NotNow
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting import submissions
from dos_tournaments.hosting.estimating import game_seconds
from dos_tournaments.hosting.grading.export import export_files
from dos_tournaments.hosting.lost_files import look_for_losses
from dos_tournaments.hosting.trials import try_submission
from dos_tournaments.hosting.unused_files import UnusedFiles
from tests.support.hosting import DAY, Cup, read_files
from tests.support.system import ignore

LOSSES = {"missing": Path.unlink, "damaged": lambda path: path.write_bytes(path.read_bytes()[:40])}


@pytest.fixture
def cup():
    with open_folder(Path("data"), playing=True) as folder:
        cup = Cup(folder, "Hawks", "Owls", submissions_per_day=2, house_bots=["house:eager"])
        cup.hawks, cup.owls = (cup.enter(name, f"# {name}").bundle for name in ("Hawks", "Owls"))
        cup.zip_of = folder.bundle_store.zip_of
        yield cup


@pytest.mark.parametrize("loss", LOSSES)
def test_a_waiting_version_neither_fails_nor_costs_quota_and_the_same_files_mend_it(
    cup, loss, caplog
):
    sent = cup.submit("Owls", "# new")
    LOSSES[loss](cup.zip_of(sent.bundle))
    trio.run(try_submission, cup.folder, None, None, None, sent.id, ignore, ignore)
    lost = cup.versions("Owls")[0]
    assert (lost.state, "has lost its files" in lost.reason) == (sent.state, True)
    assert cup.status("Owls").submissions_left == 1
    assert f"{sent.bundle}.zip is missing or damaged. It held version 2 of Owls" in caplog.text
    assert cup.submit("Owls", "# new") == sent
    assert cup.folder.bundle_store.is_whole(sent.bundle)


@pytest.mark.parametrize("way_out", ["revert", "disqualify"])
def test_the_final_waits_for_a_lost_version_only_while_it_could_be_the_entry(cup, way_out):
    cup.zip_of(cup.submit("Owls", "# new").bundle).unlink()
    look_for_losses(cup.folder)
    cup.set_deadline(-10)
    with pytest.raises(NotNow, match="last trials"):
        cup.start(final=True)
    if way_out == "revert":
        cup.call(submissions.choose_version, "Owls", 1)
    else:
        cup.change_team("Owls", disqualified=True)
    assert cup.start(final=True).final


def test_a_loss_is_noticed_once_and_so_is_the_files_return(cup, caplog):
    house = cup.zip_of(cup.versions("house:eager")[0].bundle)
    house.unlink()
    cup.zip_of(cup.owls).rename("aside")
    for _ in range(2):
        look_for_losses(cup.folder)
    assert house.exists()
    assert caplog.text.count("missing or damaged") == 1
    assert "has lost its files" in cup.versions("Owls")[0].reason
    Path("aside").rename(cup.zip_of(cup.owls))
    look_for_losses(cup.folder)
    assert cup.versions("Owls")[0].reason == ""


@pytest.mark.parametrize("loss", LOSSES)
def test_a_backup_and_its_restore_name_the_loss_and_keep_the_rest(cup, loss):
    assert CliRunner().invoke(backup, ["whole.zip", "--data", "data"]).exit_code == 0
    assert CliRunner().invoke(restore, ["whole.zip", "--data", "whole"]).exit_code == 0
    LOSSES[loss](cup.zip_of(cup.owls))
    for command, folder in ((backup, "data"), (restore, "restored")):
        failure = CliRunner().invoke(command, ["all.zip", "--data", folder]).exception
        assert isinstance(failure, UserError)
        assert f"{cup.owls}.zip is missing or damaged. It held version 1 of Owls" in str(failure)
        assert "Hawks" not in str(failure)
    with open_folder(Path("restored"), playing=False) as restored:
        assert restored.bundle_store.is_whole(cup.hawks)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_grading_export_goes_on_and_that_teams_row_says_so(cup, loss):
    cup.finish()
    LOSSES[loss](cup.zip_of(cup.hawks))
    files = read_files(cup.call(export_files))
    assert set(files) == {"sources/Owls/bot.py", "grades.csv", "students.csv"}
    hawks, owls = csv.DictReader(files["grades.csv"].decode("utf-8-sig").splitlines())
    assert (hawks["status"], hawks["folder"], hawks["games"]) == ("played", "", "8")
    assert f"{cup.hawks}.zip is missing" in hawks["problem"]
    assert owls["problem"] == ""


def test_an_earlier_versions_build_stays_while_its_team_can_revert_to_it(cup):
    cup.enter("Owls", "# new")
    built = cup.folder.bundle_store.build_of(cup.owls)
    built.mkdir(parents=True)
    (built / "bot.toml").write_text('build = ["make"]\nrun = ["./bot"]')
    unused = UnusedFiles(cup.folder)
    for deadline, kept in ((DAY, True), (-10, False)):
        cup.set_deadline(deadline)
        for later in (0, DAY):
            unused.remove(time.time() + later)
        assert built.exists() == kept


def test_a_bot_that_sleeps_is_estimated_by_the_time_that_it_holds_a_worker():
    quick = SeatReport("", 100, 0.01, 0.0, 0.0, 0, {}, wall_seconds=0.02)
    sleeper = SeatReport("", 100, 0.01, 0.0, 0.0, 0, {}, wall_seconds=9.0)
    seconds = [game_seconds(each, Rules.of(), Limits()) for each in (quick, sleeper)]
    assert seconds[1] / seconds[0] == pytest.approx(9.0 / 0.02)
    assert 2 < seconds[1] < 20  # It has some dozens of decisions in a game, at 90 ms each.
