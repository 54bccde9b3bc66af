"""Large things that tests fetch or build, kept for later runs."""

import hashlib
import shutil
import subprocess

from filelock import FileLock

from tests.support.system import ROOT
from tests.support.tools import unavailable

KEPT = ROOT / ".venv/kept"


def kept(name, recipe, make):
    """A folder that `make(path)` has made, now or in an earlier run with this recipe."""
    KEPT.mkdir(parents=True, exist_ok=True)
    path = KEPT / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
    with FileLock(KEPT / f"{name}.lock"):
        if not path.exists():
            for older in KEPT.glob(f"{name}-*"):
                shutil.rmtree(older)
            make(unfinished := path.with_suffix(".part"))
            unfinished.rename(path)
    return path


def from_conda_forge(package, *options):
    """A folder with this package, such as `go=1.26`, and what it needs."""
    if not shutil.which("micromamba"):
        unavailable("micromamba is not installed")
    create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge", *options]
    return kept(
        package.partition("=")[0],
        (package, options),
        lambda folder: subprocess.run([*create, "--prefix", folder, package], check=True),
    )
