import os
import re
import subprocess
import sys

import pytest

import dos_sdk
from dos_referee.errors import UserError
from dos_sdk import Rules
from dos_sdk.loading import load_bot
from tests.support.bots import folder_of, play, python_bot
from tests.support.games import new_game

CHOOSE = "\n    def choose(self, view): return view.legal[0]\n"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return lambda code: load_bot(
        folder_of({"bot.py": f"from dos_sdk import Bot\n{code}"}) / "bot.py"
    )


def test_a_bots_import_loads_nothing_heavy():
    code = "import sys, dos_sdk.runner; print({'grpc', 'trio', 'numpy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_most_derived_class_of_the_file_is_the_bot(load):
    code = f"from dos_sdk.house.eager import Eager\nclass A(Eager):{CHOOSE}class B(A): pass"
    assert load(code).__name__ == "B"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("", "but has: none"),
        (f"class A(Bot):{CHOOSE}class B(Bot):{CHOOSE}", "but has: A, B"),
        ("class A(Bot): pass", "A needs a method choose"),
        (f"class A(Bot):{CHOOSE}    tables = 0", "A.tables must be"),
    ],
)
def test_a_file_without_one_fit_bot_is_explained(load, code, message):
    with pytest.raises(UserError, match=message):
        load(code)


@pytest.mark.parametrize(
    ("code", "files", "error"),
    [
        ({"choose": "1 / 0"}, ["bot.py"], "ZeroDivisionError"),
        ({"at_import": "import absent"}, ["bot.py"], "ModuleNotFoundError"),
        ({"at_import": "def"}, ["bot.py"], "SyntaxError"),
        ({"choose": "Card.parse('X')"}, ["bot.py", "cards.py"], "ValueError"),
        ({"choose": "return 0"}, [], "choose() returned the number 0"),
    ],
)
def test_a_traceback_begins_in_the_bots_own_code(sandbox, bundle_store, code, files, error):
    log = play(sandbox, bundle_store, python_bot(**code)).seats[0].log
    assert list(dict.fromkeys(re.findall(r'File ".*?([^/]+)", line', log))) == files
    assert error in log


def test_a_traceback_names_the_bots_files_as_its_author_knows_them(sandbox, bundle_store):
    log = play(sandbox, bundle_store, python_bot(choose="{}['high']")).seats[0].log
    assert 'File "bot.py", line' in log
    assert "no parameter" not in log


def test_views_and_events_print_in_notation():
    view = new_game(Rules.of()).view(0)
    assert f"hand {' '.join(map(str, view.hand))}, row {view.row[0]} {view.row[1]}" in repr(view)
    assert repr(dos_sdk.Moved(1, dos_sdk.Move.parse("lay r5"))) == "Moved(seat=1, move=lay R5)"


def test_sets_of_cards_and_moves_have_the_same_order_in_every_process():
    code = (
        "import sys; clutter = [object() for _ in range(int(sys.argv[1]))]; import dos_sdk as d\n"
        "view = d.position('R1 R3 G4 G5 B7 Y9 W2 WP', piles='W2:G R8')\n"
        "print(set(view.hand), set(view.legal), {move.top for move in view.legal if move.top})"
    )
    settings = os.environ | {"PYTHONHASHSEED": "0"}
    commands = [[sys.executable, "-c", code, clutter] for clutter in ("0", "77", "999")]
    assert len({subprocess.check_output(command, env=settings) for command in commands}) == 1
