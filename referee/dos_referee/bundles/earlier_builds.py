"""What an author's own builds left among the sources, and could be taken as up to date.

make needs nothing from here, as bots' builds run with MAKEFLAGS=-B.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath

from dos_referee.bundles.listing import in_crates, names_by_folder, outside, path_parts
from dos_referee.bundles.manifest import Manifest
from dos_referee.errors import UserError
from dos_referee.fresh_files import move

# A build tool's notes of what it has done. Without them, it starts again.
_RECORD_FILES = ("CMakeCache.txt", ".ninja_log", ".ninja_deps", ".sconsign.dblite", ".tsbuildinfo")
_RECORD_FOLDERS = {"CMakeFiles", ".fingerprint", "maven-status", "meson-private", ".gradle"}
# A folder with one of these files in it is a build folder, unless the project's file is there too.
_MARKS = {"CMakeCache.txt", ".rustc_info.json", ".ninja_log"}
_PROJECT_FILES = {"CMakeLists.txt", "Cargo.toml", "meson.build"}
_BUILD_FOLDER_BESIDE = {
    "Cargo.toml": "target",
    "pom.xml": "target",
    "build.gradle": "build",
    "build.gradle.kts": "build",
}
# A library in one of these may have come ready built, with nothing that would build it again.
_VENDORED = {
    *("vendor", "vendored", "third_party", "third-party", "thirdparty", "3rdparty"),
    *("external", "extern", "deps", "lib", "libs", "node_modules"),
}
_COMPILED = {".c", ".cc", ".cpp", ".cxx", ".rs", ".go", ".zig", ".java", ".kt", ".scala", ".hs"}
SOURCE_SUFFIXES = {*_COMPILED, ".h", ".hh", ".hpp", ".ts", ".tsx", ".mts", ".cts"}
_GENERATORS = {".pyx", ".pxd", ".y", ".l", ".proto"}  # Sources are made from these.
_PROGRAM_STARTS = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_LONG_AGO = 1_600_000_000
_DAY = 86_400


def compiles(manifest: Manifest) -> bool:
    """Whether the build could replace the program. One that only runs chmod cannot."""
    return bool(manifest.build) and manifest.build[0] not in ("chmod", "true")


def without_build_folders(paths: Collection[str]) -> set[str]:
    """The paths, less the build tools' folders and records."""
    names = names_by_folder(paths)
    folders = [
        folder
        for folder, held in names.items()
        if folder and held & _MARKS and not held & _PROJECT_FILES
    ]
    for folder, held in names.items():
        beside = (_BUILD_FOLDER_BESIDE[name] for name in held & _BUILD_FOLDER_BESIDE.keys())
        folders += (f"{folder}/{name}".lstrip("/") for name in beside)
    kept = set(outside((folder for folder in folders if not _is_vendored(folder)), paths))
    return {path for path in kept if not _is_record(path)} | in_crates(paths, kept)


def _is_vendored(path: str) -> bool:
    return not _VENDORED.isdisjoint(path.split("/")[:-1])


def _is_record(path: str) -> bool:
    return path.endswith(_RECORD_FILES) or not _RECORD_FOLDERS.isdisjoint(path.split("/")[:-1])


def clear_earlier_builds(folder: Path, manifest: Manifest, aside: Path) -> None:
    """Prepare an unpacked bundle for its build. A bundle that was stored long ago has it all.

    The program that `run` names is moved to `aside`, if there are sources to make it from.
    """
    if not compiles(manifest):
        return
    files = (path for path in folder.rglob("*") if path.is_file())
    paths = {path.relative_to(folder).as_posix() for path in files}
    kept = without_build_folders(paths)
    kept -= _objects_of_own_sources(kept - in_crates(kept), manifest)
    for path in paths - kept:
        (folder / path).unlink()
    program = _own_program(manifest)
    if program in kept and any(PurePosixPath(path).suffix in _COMPILED for path in kept):
        with (folder / program).open("rb") as file:
            is_compiled = file.read(4).startswith(_PROGRAM_STARTS)
        if is_compiled and "chmod" not in " ".join(manifest.build):
            move(folder / program, aside)
            kept.remove(program)
    # A build may make its folders with a plain mkdir, which fails if they are there.
    for parent, _, _ in os.walk(folder, topdown=False):
        if not any(Path(parent).iterdir()):
            Path(parent).rmdir()
    for path in kept:
        time = _LONG_AGO + _DAY * _age_rank(path)
        os.utime(folder / path, (time, time))


def restore_program(folder: Path, manifest: Manifest, aside: Path) -> None:
    """Puts back the program that came with the bundle, if the build made none."""
    program = folder / _own_program(manifest)
    if aside.exists() and not program.exists():
        with suppress(FileExistsError, NotADirectoryError):  # The build put a file in the way.
            program.parent.mkdir(parents=True, exist_ok=True)
            for parent in program.relative_to(folder).parents:
                (folder / parent).chmod(0o755)
            move(aside, program)


def _own_program(manifest: Manifest) -> str:
    """The path inside the bundle that `run` starts with, or empty if it starts otherwise."""
    with suppress(UserError):
        if manifest.run and "/" in manifest.run[0]:
            return "/".join(path_parts(manifest.run[0]))
    return ""


def _objects_of_own_sources(paths: Collection[str], manifest: Manifest) -> set[str]:
    """The object files that the build can make again. One that its command names is a library."""
    own = {path: PurePosixPath(path) for path in paths if not _is_vendored(path)}
    stems = {path.stem for path in own.values() if path.suffix in _COMPILED}
    objects = {
        name
        for name, path in own.items()
        if path.suffix == ".o" and path.name.partition(".")[0] in stems
        if name not in manifest.build
    }
    # Beside each, a compiler may have listed the headers that it read on the author's machine.
    return objects | {f"{name.removesuffix('.o')}.d" for name in objects}


def _age_rank(path: str) -> int:
    """Ranks a file so that tools which compare times find a source newer than its products."""
    suffix = "" if path.endswith(".d.ts") else PurePosixPath(path).suffix
    return 2 if suffix in _GENERATORS else 1 if suffix in SOURCE_SUFFIXES else 0
