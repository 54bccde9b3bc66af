"""A student needs no compiler: each pinned dependency has a wheel for each usual machine."""

import subprocess
import sys
from pathlib import Path

import pytest

from dos_tournaments.site import portable_wheel
from tests.support.system import ROOT

pytestmark = pytest.mark.extended

# By uv's name, the tags that pip is given. For a Mac, pip takes older tags too.
_GLIBC = ("2014", "_2_17", "_2_24", "_2_26", "_2_27", "_2_28")
MACHINES = {
    "x86_64-pc-windows-msvc": ["win_amd64"],
    "aarch64-apple-darwin": ["macosx_13_0_arm64"],
    "x86_64-apple-darwin": ["macosx_13_0_x86_64"],
    **{
        f"{processor}-manylinux_2_28": [f"manylinux{glibc}_{processor}" for glibc in _GLIBC]
        for processor in ("x86_64", "aarch64")
    },
}


@pytest.mark.parametrize("machine", MACHINES)
def test_all_that_the_kit_needs_has_a_wheel(machine):
    python = portable_wheel.PYTHON
    # pip would read the markers as this machine's, so uv makes the list.
    listing = ["-m", "uv", "pip", "compile", "--quiet", "--python-platform", machine]
    listing += ["--python-version", python, "--constraint", ROOT / "constraints.txt"]
    listing += ["--extra", "tune", ROOT / "pyproject.toml", "--output-file", "needed.txt"]
    subprocess.run([sys.executable, *listing], check=True)
    assert "grpcio==" in Path("needed.txt").read_text()
    fetching = ["-m", "pip", "install", "--quiet", "--dry-run", "--no-deps", "--target", "none"]
    fetching += ["--only-binary", ":all:", "--python-version", python, "-r", "needed.txt"]
    fetching += [f"--platform={tag}" for tag in MACHINES[machine]]
    subprocess.run([sys.executable, *fetching], check=True)
