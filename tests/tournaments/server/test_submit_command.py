"""What `dos submit` sends and says, and how a team reads a ladder without flags."""

import zipfile

import pytest

from dos_referee.errors import UserError
from tests.support.bots import folder_of, python_bot, source
from tests.support.server import enter
from tests.support.system import dos, until


def joined(arena, **settings):
    host, owls = arena.competition("Owls", **settings)
    dos("join", owls.invitation)
    return host, owls


def test_it_shows_what_it_sends_and_no_secret_reaches_the_host(arena):
    host, owls = joined(arena)
    files = {"bot.py": source(), "weights.npz": "1", ".gitignore": "*.npz"}
    done = dos("submit", folder_of(files | {".env": "KEY=1", "notes.txt": owls.invitation}))
    assert f"Submitting to {host.competition}.\nIt has 3 files" in done.stderr
    assert ": .gitignore, bot.py, weights.npz\n" in done.stderr
    assert "hold secrets: .env, notes.txt\n" in done.stderr
    assert done.stdout == f"Passed. Version 1 is now the entry of Owls in {host.competition}.\n"
    (version,) = owls.submissions()
    with zipfile.ZipFile(arena.folder.bundle_store.zip_of(version.bundle)) as stored:
        assert set(stored.namelist()) == files.keys()

    leaking = python_bot(f"# {owls.invitation}")
    assert "'bot.py' has an invitation in line" in dos("submit", leaking, status=1).stderr
    assert "'bot.py' has an invitation in line" in dos("check", leaking, status=1).stdout
    assert len(list(owls.submissions())) == 1


def test_each_refusal_names_the_competition(arena):
    host, _ = joined(arena, submissions_per_day=1)
    failed = dos("submit", python_bot("return 'draw'"), status=1).stdout
    assert failed.count("Return the move itself") == 1
    assert f"Owls has no entry in {host.competition} yet." in failed
    dos("submit", python_bot())
    for bot, cause in ((python_bot("pass"), "You have sent"), ("absent.py", "absent.py: There")):
        assert (
            f"Not submitted to {host.competition}. {cause}" in dos("submit", bot, status=1).stderr
        )


def test_a_failure_keeps_the_entry_and_tells_the_host_whose_log_to_read(arena):
    host, owls = arena.competition("Owls")
    enter(owls, python_bot())
    to = "--server", host.invitation, "--competition", host.competition
    failed = dos("submit", python_bot("1 / 0"), "--team", "Owls", *to, status=1)
    assert "The end of `dos logs Owls --version 2`" in failed.stderr
    assert f"Your entry in {host.competition} is unchanged." in failed.stdout


def test_it_says_when_old_files_displace_a_newer_entry(arena):
    _, owls = joined(arena)
    old, new = python_bot(), python_bot("pass")
    enter(owls, old)
    enter(owls, new)
    said = dos("submit", old).stderr
    assert (
        "version 1 takes the place of the newer version 2. To undo that, run `dos revert 2`" in said
    )
    assert "takes the place" not in dos("submit", old).stderr


def test_a_script_ends_after_the_trial_and_then_reads_the_ladder_without_flags(arena):
    host, owls = joined(arena, ladder=True, ladder_precision=200, house_bots=["house:eager"])
    assert "ladder" not in dos("submit", python_bot("print('zzhoot')")).stderr
    until(lambda: owls.status().ladder_standing.games)
    named = f"{host.competition}, ladder {owls.ladder().id}"

    assert dos("standings").stdout.startswith(named)
    for command in ("logs", "replay list", "replay export", "standings --json"):
        assert named in dos(*command.split()).stderr
    assert "zzhoot" in dos("logs").stdout

    dos("run", "house:eager", "house:random", "--deals", 1)
    assert dos("standings").stdout.startswith("Tournament 1")
    done = dos("standings", "--ladder")
    assert (done.stdout.startswith(named), "folder" in done.stderr) == (True, False)
    assert "no ladder" in dos("standings", "--ladder", "--data", "dos-data", status=1).stderr


def test_a_teams_file_takes_its_neighbours_but_not_from_a_hosts_folder(arena):
    host, _ = joined(arena)
    files = {"ann.py": source("", "import bo"), "bo.py": "from dos_sdk.house.eager import Eager"}
    folder = folder_of(files)
    assert ": bo.py, bot.py\n" in dos("submit", folder / "ann.py").stderr
    with pytest.raises(UserError, match="may not be its own"):
        host.submit(folder / "ann.py", "Ann")
    assert "another bot's" in dos("run", "ann.py", "bo.py", cwd=folder, status=1).stderr
