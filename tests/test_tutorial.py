import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from dos_proto.v1.competition_pb2 import Settings
from tests.support.server import arena_in
from tests.support.system import ROOT, dos

# The long commands get flags that make them short. Of a flag that is given twice, the later counts.
SHORTER = {
    "compare": ["--seed", 1],
    "review": ["--games", 16, "--seed", 1, "--workers", 1],
    "tune": ["--samples", 2, "--deals", 4, "--margin", 600, "--target", 1, "--workers", 1],
    "league": ["--games", 8, "--target", 1, "--workers", 1],
}


def output_of(line):
    """A plain `dos` command runs in this process, which saves a second."""
    program, *words = shlex.split(line)
    if program == "dos" and ">" not in words:
        return dos(*words, *SHORTER.get(words[0], ()), input="1\n" * 300).stdout
    settings = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return subprocess.check_output(["sh", "-ec", line], env=settings, text=True)


@pytest.mark.parametrize("edition", ["first", pytest.param("second", marks=pytest.mark.extended)])
def test_the_tutorial_works_as_written(sandbox, edition):
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    printed = ""
    with arena_in(Path("data"), sandbox) as arena:
        host = arena.client()
        host.create_competition("Cup", Settings(rules={"edition": f"EDITION_{edition.upper()}"}))
        (team,) = host.add_teams(["Owls"])
        for language, code in re.findall(r"```(sh|python|toml)\n(.*?)```", tutorial, re.S):
            if language == "sh":
                lines = code.replace("INVITATION", team.invitation).splitlines()
                printed += "".join(map(output_of, lines))
            else:
                Path(code.splitlines()[0].removeprefix("# ")).write_text(code)
    assert "owl is better than old-owl" in printed
    assert "Version 1 is now the entry of Owls" in printed
    assert f"{edition} edition" in printed
    assert f"{'first' if edition == 'second' else 'second'} edition" not in printed
    habit = {
        "first": "Lays a lower card than the coach",
        "second": "Plays low cards and keeps high",
    }
    assert habit[edition] in printed  # With so few games, it may only be one of the doubts.
    assert habit[edition] in tutorial
    assert "owl is better than owl@high=0" in printed
    assert re.search(r"worth \d\.\d\d, the best of \d", printed)
    assert re.search(r"(?m)^owl@attack=[\d.]+,high=[\d.]+ ", printed)
    assert "League" in printed
