from importlib.util import find_spec

import pytest

from tests.support.system import unavailable


@pytest.fixture(scope="session")
def pettingzoo():
    if not find_spec("pettingzoo"):
        unavailable("PettingZoo is not installed. It needs a Python older than 3.15.")
