import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import arena_in, enter
from tests.support.system import dos


@pytest.fixture(scope="module")
def learner(pettingzoo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "learner"
    dos("new", folder, "--example", "learner")
    subprocess.run([sys.executable, folder / "train.py", "--batches", "4"], check=True)
    return folder


def test_the_example_is_submitted_with_its_weights_and_passes_its_trial(sandbox, learner):
    with arena_in(Path("data"), sandbox) as arena:
        _, owls = arena.competition("Owls")
        assert enter(owls, learner).is_entry
