import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from dos_proto.v1.competition_pb2 import Settings
from tests.support.server import arena_in
from tests.support.system import dos
from tests.support.tutorial import ANSWERS, TUTORIAL, follow


def output_of(line):
    """A plain `dos` command runs in this process, which saves a second."""
    _, *words = shlex.split(line)
    if ">" not in words:
        return dos(*words, input=ANSWERS).stdout
    settings = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return subprocess.check_output(["sh", "-ec", line], env=settings, text=True)


@pytest.mark.parametrize("edition", ["first", pytest.param("second", marks=pytest.mark.extended)])
def test_the_tutorial_works_as_written(sandbox, edition):
    with arena_in(Path("data"), sandbox) as arena:
        host = arena.client()
        host.create_competition("Cup", Settings(rules={"edition": f"EDITION_{edition.upper()}"}))
        (team,) = host.add_teams(["Owls"])
        printed = follow(Path(), team.invitation, output_of)
    assert "owl is better than old-owl" in printed
    assert "owl is better than owl@high=0" in printed
    assert f"{edition} edition" in printed
    assert f"{'first' if edition == 'second' else 'second'} edition" not in printed
    habit = {
        "first": "Lays a lower card than the coach",
        "second": "Plays low cards and keeps high",
    }
    assert habit[edition] in printed  # With so few games, it may only be one of the doubts.
    assert habit[edition] in TUTORIAL
