"""What a competition's bots can count on."""

import platform
import re
from collections import defaultdict
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

import trio

from dos_proto.v1.competition_pb2 import Settings, Software
from dos_referee.bundles.packages import environment
from dos_referee.bundles.store import BundleStore
from dos_referee.errors import HostFault, ungrouped
from dos_referee.sandbox.opening import run_python
from dos_referee.sandbox.process import Launcher


def _running(*command: str) -> str:
    return f"import os; os.execvp({command[0]!r}, {command})"


# Maven and npm are slow to start, and a client waits for the answer. So we read their files.
_MAVEN_VERSION = """
import pathlib, shutil, zipfile
home = pathlib.Path(shutil.which("mvn")).resolve().parents[1]
with zipfile.ZipFile(next(home.glob("lib/maven-core-*.jar"))) as jar:
    print(jar.read("org/apache/maven/messages/build.properties").decode().split("\\nversion=")[1])
"""
_NPM_VERSION = """
import json, pathlib, shutil
home = pathlib.Path(shutil.which("npm")).resolve().parents[1]
print(json.loads((home / "package.json").read_bytes())["version"])
"""
# Python code that prints each one's version, and fails if it is not installed.
_VERSION_SCRIPTS = {
    "C++": _running("g++", "--version"),
    "Go": _running("go", "version"),
    "Java": _running("java", "--version"),
    "JavaScript": _running("node", "--version"),
    "Rust": _running("rustc", "--version"),
    "Cargo": _running("cargo", "--version"),
    "CMake": _running("cmake", "--version"),
    "Make": _running("make", "--version"),
    "Maven": _MAVEN_VERSION,
    "npm": _NPM_VERSION,
}


class Inventory:
    def __init__(self, bundle_store: BundleStore, launcher: Launcher) -> None:
        self._bundle_store = bundle_store
        self._launcher = launcher
        self._languages: dict[str, str] = {}
        # Without these, each caller in a rush would start all the compilers, and copy NumPy.
        self._asking = trio.Lock()
        self._installing: defaultdict[tuple[str, ...], trio.Lock] = defaultdict(trio.Lock)

    async def of(self, settings: Settings) -> Software:
        async with self._asking:
            self._languages = self._languages or await _language_versions(self._launcher)
        async with self._installing[packages := tuple(settings.packages)]:
            folder = await trio.to_thread.run_sync(environment, self._bundle_store, packages)
        software = Software(languages=self._languages)
        software.MergeFrom(_packages_in(folder))
        return software


async def _language_versions(launcher: Launcher) -> dict[str, str]:
    """Asked inside the sandbox, which may not see what we see."""
    versions = {"Python": platform.python_version()}

    async def ask(name: str, script: str) -> None:
        status, printed = await run_python(launcher, script)
        if not status and (version := re.search(r"\d+\.\d+[\d.]*|(?<=jdk )\d+", printed)):
            versions[name] = version[0]

    with ungrouped(HostFault):
        async with trio.open_nursery() as tasks:
            for name, script in _VERSION_SCRIPTS.items():
                tasks.start_soon(ask, name, script)
    return versions


@cache
def _packages_in(folder: Path) -> Software:
    modules = {
        path.name.partition(".")[0] for path in folder.iterdir() if path.suffix != ".dist-info"
    }
    return Software(
        packages={each.name: each.version for each in distributions(path=[str(folder)])},
        modules=sorted(name for name in modules - {"bin", "__pycache__"} if name.isidentifier()),
    )
