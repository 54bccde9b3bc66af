"""Compilers and runtimes that the host keeps off the system's PATH, as rustup and nvm do."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_ANSWER_SECONDS = 20


@dataclass(frozen=True)
class Toolchain:
    name: str
    root: Path
    parts: tuple[Path, ...]  # Relative to the root. Nothing else in it is shown to bots.


@dataclass(frozen=True)
class _Layout:
    program: str
    mark: str  # What shows a real installation, as opposed to a version manager's stand-in.
    parts: tuple[str, ...]
    question: tuple[str, ...] = ()  # Makes a stand-in print the root that it leads to.
    unfit: str = ""  # What shows that it needs libraries which are not its own.


# Node and Rust may share a root such as ~/.local with anything, so their files are picked by name.
_LAYOUTS = (
    _Layout(
        "node",
        mark="include/node",
        parts=("bin/node", "bin/npm", "bin/npx", "lib/node_modules/npm"),
        question=("-p", "path.resolve(process.execPath, '../..')"),
        unfit="lib/libnode.so*",
    ),
    _Layout("java", mark="lib/modules", parts=("bin", "conf", "lib", "release")),
    _Layout(
        "rustc",
        mark="lib/rustlib",
        parts=(
            *("bin/rustc", "bin/cargo", "lib/rustlib"),
            *("lib/librustc_driver*", "lib/libLLVM*", "lib/libstd-*"),
        ),
        question=("--print", "sysroot"),
    ),
    _Layout(
        "go",
        mark="pkg/tool",
        parts=("bin/go", "lib", "pkg", "src", "go.env", "VERSION"),
        question=("env", "GOROOT"),
    ),
    # Not its conf, whose settings may hold passwords.
    _Layout("mvn", mark="bin/m2.conf", parts=("bin", "boot", "lib")),
)


def find_toolchains() -> tuple[Toolchain, ...]:
    """The toolchains on our own PATH, except the system's, which every sandbox has."""
    return tuple(filter(None, map(_find, _LAYOUTS)))


def _find(layout: _Layout) -> Toolchain | None:
    # A relative entry could lead into a stranger's bot, and what we find may be run.
    folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
    on_path = shutil.which(layout.program, path=os.pathsep.join(folders))
    if not on_path:
        return None
    program = Path(on_path).resolve()
    if str(Path(on_path).parent) in SYSTEM_PATH and _is_the_systems(program):
        return None
    root: Path | None = program.parent.parent
    if not (program.parent.parent / layout.mark).exists():
        root = _ask(on_path, layout.question)
    if root is None or not _is_fit(root, layout):
        return None
    parts = [path for pattern in layout.parts for path in sorted(root.glob(pattern))]
    own = [path.relative_to(root) for path in parts if path.resolve().is_relative_to(root)]
    if not any(Path("bin", layout.program).is_relative_to(part) for part in own):
        return None
    return Toolchain(layout.program, root, tuple(own))


def _is_the_systems(program: Path) -> bool:
    return program.is_relative_to("/usr") and program.name != "rustup"


def _ask(program: str, question: tuple[str, ...]) -> Path | None:
    if not question:
        return None
    try:
        answer = subprocess.run(
            [program, *question],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_ANSWER_SECONDS,
            # Version managers obey files in the current folder, which may be a stranger's.
            cwd="/",
            env=os.environ | {"RUSTUP_AUTO_INSTALL": "0", "GOTOOLCHAIN": "local"},
        )
    except (OSError, subprocess.SubprocessError):
        return None
    root = Path(os.fsdecode(answer.stdout).strip())
    return root.resolve() if root.is_absolute() else None


def _is_fit(root: Path, layout: _Layout) -> bool:
    if str(root / "bin") in SYSTEM_PATH or (layout.unfit and any(root.glob(layout.unfit))):
        return False
    # A whole bin or lib is taken only from a root that is not also somebody's own.
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (Path.home can raise)
    return "lib" not in layout.parts or not (home / ".local").is_relative_to(root)
