import shutil
import subprocess
import sys

import pytest

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Settings
from dos_referee.protocol.messages import rules_message
from dos_sdk import Rules
from dos_sdk.client import Client
from tests.support.system import ROOT, serving


@pytest.fixture(scope="module")
def learner(pettingzoo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "learner"
    shutil.copytree(ROOT / "examples" / "learner", folder, ignore=shutil.ignore_patterns("*.npz"))
    subprocess.run([sys.executable, folder / "train.py", "--batches", "4"], check=True)
    return folder


def test_the_example_is_submitted_with_its_weights_and_passes_its_trial(sandbox, learner):
    with serving("data") as server, Client(server.invitation) as client:
        client.create_competition("Cup", Settings(rules=rules_message(Rules.of(target=1))))
        *_, tried = client.follow_submission(client.submit(learner).id)
    assert (tried.state, tried.is_entry) == (SUBMISSION_STATE_PASSED, True)
