import re
from importlib.util import find_spec

import pytest

from tests.support.system import ROOT
from tests.support.tools import unavailable


@pytest.fixture(scope="session")
def pettingzoo():
    if not find_spec("pettingzoo"):
        unavailable("PettingZoo is not installed. It needs a Python older than 3.15.")


@pytest.fixture
def run_example():
    """Runs the manual's example that has a word in it, and gives the names that it set."""

    def run(word):
        page = (ROOT / "docs" / "learning.md").read_text(encoding="utf-8")
        (example,) = [e for e in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if word in e]
        names = {}
        exec(example, names)
        return names

    return run
