"""The Python that bots are given, and where its parts lie."""

import compileall
import site
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

_BOTS_PACKAGES = ("dos_proto", "dos_referee", "dos_sdk")


def package_folders() -> list[Path]:
    """The folders of our packages that a Python bot imports."""
    specs = [find_spec(name) for name in _BOTS_PACKAGES]
    return [Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin]


def checkout() -> Path | None:
    """The source tree, if we run from one."""
    root = Path(__file__).resolve().parents[3]
    return root if (root / "pyproject.toml").is_file() else None


def compile_packages() -> None:
    """Writes the SDK's bytecode. A bot cannot, and would compile it at each start."""
    for folder in package_folders():
        compileall.compile_dir(folder, quiet=2)


@dataclass(frozen=True)
class PythonEnvironment:
    executable: Path
    prefix: Path
    site_packages: tuple[Path, ...]

    @staticmethod
    def current() -> "PythonEnvironment":
        folders = site.getsitepackages()
        if site.ENABLE_USER_SITE:
            folders.insert(0, site.getusersitepackages())
        return PythonEnvironment(
            Path(getattr(sys, "_base_executable", sys.executable)).resolve(),
            Path(sys.base_prefix).resolve(),
            tuple(Path(folder).resolve() for folder in folders if Path(folder).is_dir()),
        )
