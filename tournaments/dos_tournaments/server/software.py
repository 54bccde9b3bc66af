"""What a competition's bots can count on."""

import platform
import re
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from dos_proto.v1.competition_pb2 import Software
from dos_referee.sandbox.choice import run_python
from dos_referee.sandbox.process import Launcher

_VERSION_COMMANDS = {
    "C++": ["g++", "--version"],
    "Java": ["java", "--version"],
    "JavaScript": ["node", "--version"],
    "Rust": ["rustc", "--version"],
}


async def language_versions(launcher: Launcher) -> dict[str, str]:
    """Asked inside the sandbox, which may not see what we see."""
    versions = {"Python": platform.python_version()}
    for language, command in _VERSION_COMMANDS.items():
        status, printed = await run_python(
            launcher, f"import os; os.execvp({command[0]!r}, {command})"
        )
        if not status and (version := re.search(r"\d+\.\d+[\d.]*|(?<=jdk )\d+", printed)):
            versions[language] = version[0]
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


def software_in(folder: Path, languages: dict[str, str]) -> Software:
    software = Software(languages=languages)
    software.MergeFrom(_packages_in(folder))
    return software
