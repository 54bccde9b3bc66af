"""Python projects as their authors lay them out."""

import subprocess
import sys

import pytest

from dos_referee.bundles.manifest import find_script
from dos_referee.rules.settings import Rules
from tests.support.bots import folder_of, forfeits, play
from tests.support.python_projects import PROJECTS, bot

JUNK = "raise SystemExit('this file must not run')"
LAYOUTS = {
    "an __init__.py beside a plain script": {
        "__init__.py": JUNK,
        "a.py": "",
        "bot.py": bot("import a"),
    },
    "a package named bot that exports its bot": {
        "README.md": "",
        "bot/__init__.py": "from .bot import Tested",
        "bot/a.py": "",
        "bot/bot.py": bot("from . import a"),
    },
    "a package named bot that sets itself up": {
        "bot/__init__.py": "import os; os.environ['READY'] = 'yes'",
        "bot/a.py": "import os; os.environ['READY']",
        "bot.py": bot("from bot import a"),
    },
    "a module that imports the script": {
        "a.py": "from bot import ONE",
        "bot.py": bot("ONE = object(); import a; assert a.ONE is ONE"),
    },
    "a relative import with a fallback": {
        "state.py": "",
        "a.py": "import state",
        "bot.py": bot(
            "try: from . import state\nexcept ImportError: import state\n"
            "import a; assert a.state is state"
        ),
    },
    "a file named like a loaded module": {
        "random.py": JUNK,
        "bot.py": bot("import random; random.Random"),
    },
    "a package that exports its bot": {
        "README.md": "",
        "owl/__init__.py": "from .bot import Tested",
        "owl/a.py": "",
        "owl/bot.py": bot("from . import a; import a as b, owl.a, bot; assert a is b is owl.a"),
    },
    "src with no __init__.py": {"src/owl/a.py": "", "src/owl/bot.py": bot("import owl.a")},
    "a package named bot that holds the script": {
        "bot/__init__.py": "ONE = 1",
        "bot/a.py": "from . import ONE",
        "bot/bot.py": bot("from bot.a import ONE"),
    },
    "everything from a package named bot": {
        "bot/__init__.py": "ONE = 1",
        "bot.py": bot("from bot import *; assert ONE"),
    },
    "a package named like a loaded module": {
        "src/random/a.py": "",
        "src/random/bot.py": bot("from . import a"),
    },
    "a pickle in a package": {
        "src/owl/bot.py": bot(
            "import pickle\nclass T: pass\nassert pickle.loads(b'c__main__\\nT\\n.') is T"
        )
    },
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.slow
def test_a_layout_loads(files):
    folder = folder_of(files)
    command = [sys.executable, "-P", "-m", "dos_sdk.runner", find_script(folder)]
    done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_ordinary_projects_play_in_the_sandbox(sandbox, bundle_store):
    projects = [make() for make in PROJECTS.values()]
    result = play(sandbox, bundle_store, *projects[:4], rules=Rules.of(seats=4, target=1))
    assert not forfeits(result), [seat.log for seat in result.seats]
    assert not forfeits(play(sandbox, bundle_store, *projects[4:]))
