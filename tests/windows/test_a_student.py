"""A student on Windows, with the site's wheel and the default clocks."""

import re

from tests.support.kept import from_conda_forge
from tests.support.system import ROOT
from tests.support.tutorial import ANSWERS, follow
from tests.windows.wine import on_windows

SUITE = [
    *("tests/sdk", "tests/tournaments/authoring", "tests/tournaments/cli/test_own_python.py"),
    *("tests/referee/test_commands_to_type.py", "tests/referee/test_fresh_files.py"),
    *("tests/referee/sandbox/test_plain.py", "tests/tournaments/cli/test_without_linux.py"),
]
FOR_THE_SUITE = "pytest pytest-trio pytest-xdist hypothesis optuna pettingzoo psycopg[binary]"


def test_the_tutorial_works_as_written(windows, invited, home):
    def output_of(line):
        shorter = " --deals 10" if line.startswith("dos compare") else ""  # Wine's pipes are slow.
        return windows.type(line + shorter, cwd=home, given=ANSWERS)

    lacking = windows.type("dos tune mybot depth=1:3", cwd=home, status=1)
    windows.type(re.search("Install it: (.*)", lacking)[1], cwd=home)
    printed = follow(home, invited[0], output_of)
    assert "after 10 deals" in printed
    assert printed.count("no sandbox") == 1
    assert "To renew yours" not in printed
    assert "To run as in a game" not in printed


def test_what_it_suggests_can_be_pasted(windows, home):
    windows.type('dos new "Éva & co"', cwd=home)
    with (home / "Éva & co/bot.py").open("a") as bot:
        bot.write("\n\nBot.__init__ = lambda self: {}['é']\n")
    failed = windows.type('dos check "Éva & co"', cwd=home, status=1)
    again = re.search("To repeat it: (.*)", failed)[1]
    assert "KeyError: 'é'" in windows.type(again, cwd=home, status=1)


def test_a_starter_says_what_it_lacks_and_plays_once_that_is_there(windows, home):
    windows.type("dos new hawk --language javascript", cwd=home)
    assert "Install your language's tools" in windows.type("dos check hawk", cwd=home, status=1)
    windows.path.append(from_conda_forge("nodejs=22", "--platform", "win-64"))
    assert "house:random" in windows.type("dos run hawk house:random --deals 2", cwd=home)
    assert "now the entry of Owls" in windows.type("dos submit hawk", cwd=home)


def test_the_tests_of_the_sdk_and_of_the_authors_commands_pass(windows, home):
    windows.type(f"uv pip install --python tools/dos-arena {FOR_THE_SUITE}", cwd=home)
    python = home / "tools/dos-arena/Scripts/python.exe"  # Not `dos python`, which sets UTF-8.
    options = ["-q", "-n2", "--dist=worksteal", "-m", "not extended", "-p", "no:cacheprovider"]
    options += ["--tb=short", f"--basetemp={on_windows(home / 'tests')}"]
    printed = windows.run(python, "-m", "pytest", *options, *SUITE, cwd=ROOT, seconds=900)
    assert int(re.search(r"(\d+) passed", printed)[1]) > 400
