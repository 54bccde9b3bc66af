"""What a worker must have in common with the server, so that it plays the same games."""

import hashlib
import pkgutil
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from dos_referee.sandbox.python import PythonEnvironment, package_folders

# Bots get the first two from the installation that they run on.
_LIBRARIES = ("numpy", "protobuf", "distributed")


@cache  # What counts is what this process has loaded, not what an upgrade has since left on disk.
def versions() -> dict[str, str]:
    return {
        "dos-arena": f"{version('dos-arena')} (source {_source_hash()})",
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        **{name: version(name) for name in _LIBRARIES},
    }


def difference(servers: dict[str, str]) -> str | None:
    """Says why this worker cannot stand in for a server with these versions, or gives None."""
    installed = versions()
    unlike = [
        f"{name} {installed.get(name)} where the server has {wanted}"
        for name, wanted in servers.items()
        if installed.get(name) != wanted
    ]
    return f"It has {', and '.join(unlike)}. Install the same, and restart it." if unlike else None


def modules() -> frozenset[str]:
    """What a bot outside a competition can import, beyond the standard library."""
    folders = map(str, PythonEnvironment.current().site_packages)
    return frozenset(module.name for module in pkgutil.iter_modules(folders))


def _source_hash() -> str:
    """A hash of our source, since two checkouts can differ under one version number."""
    whole = hashlib.sha256()
    for folder in [*package_folders(), Path(__file__).parent]:
        for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.py")):
            whole.update((folder / name).read_bytes().replace(b"\r\n", b"\n"))
    return whole.hexdigest()[:12]
