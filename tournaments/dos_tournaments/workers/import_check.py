"""Comparing what a bot imports with what a server has."""

import ast
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dos_proto.v1.competition_pb2 import Software
from dos_referee.bundles.manifest import SCRIPT, find_script, read_manifest
from dos_referee.bundles.neighbours import ALWAYS_THERE, imported_names
from dos_referee.commands_to_type import installing
from dos_referee.failure_text import hint_in


def on_offer(software: Software) -> str:
    versions = [*sorted(software.packages.items()), *sorted(software.languages.items())]
    return ", ".join(f"{name} {version}" for name, version in versions)


def lacks(module: str, software: Software) -> str:
    return (
        f"It imports {module}, which is neither among its own files nor on the server. "
        "If it is a file of yours, put it in the bot's folder. "
        f"The server has {on_offer(software)}. Put another package of plain Python in the folder "
        f"with `{installing('--target', '.', 'NAME')}`, or ask the host to add it."
    )


def lacking_at_home(log: str, software: Software | None) -> list[str]:
    """The warning, if a bot failed at home for a package that its author has yet to install."""
    module = failed_import(log)
    if not module or "." in module:
        return []
    if software is None:
        return [
            f"It imports {module}, which is neither among its own files nor installed beside "
            f"`dos`. If it is a package, run `{installing('NAME')}`. The server must have it too."
        ]
    if module not in software.modules:
        return []
    # A package may have another name than its module, as scikit-learn has. Then we name them all.
    names = [name for name in software.packages if name.lower().replace("-", "_") == module.lower()]
    pins = [f"{name}=={software.packages[name]}" for name in names or sorted(software.packages)]
    return [
        f"It imports {module}, which the server has and this machine lacks. "
        f"Run `{installing(*pins)}`, and check again."
    ]


def failed_import(log: str) -> str | None:
    """The module that a bot's traceback says it could not find.

    None if the SDK has a better explanation, such as a file whose name differs in case.
    """
    if hint_in(log):
        return None
    names = re.findall(r"^ModuleNotFoundError: No module named '([\w.]{1,80})'", log, re.MULTILINE)
    return names[-1] if names else None


def missing_imports(folder: Path, software: Software) -> list[str]:
    """What bot.py imports, itself or through its own modules, that the server would not have."""
    imported = _imports(folder)
    return sorted(
        name for name, files in imported.items() if not files and name not in software.modules
    )


def unfit_for_its_python(folder: Path, software: Software) -> Iterator[str]:
    """What works on this machine's Python, but cannot on the server's."""
    wanted = software.languages["Python"]
    major, minor = map(int, wanted.split(".")[:2])
    foreign = rf".*\.pyd|\w+\.cpython-(?!{major}{minor}-.*linux).*\.so"
    for files in _imports(folder).values():
        if files and all(re.fullmatch(foreign, file.name) for file in files):
            yield (
                f"{files[0].relative_to(folder).as_posix()!r} was built for another Python than "
                f"the server's, which is {wanted} on Linux. Build it for that, or compile it in "
                "the `build` of bot.toml."
            )
        for file in files:
            if file.suffix == ".py" and (error := _too_new(file, (major, minor))):
                yield (
                    f"Line {error.lineno} of {file.relative_to(folder).as_posix()} works on your "
                    f"Python {platform.python_version()}, but the server has Python {wanted}. "
                    f"{error.msg}. Write it the older way."
                )


def _too_new(file: Path, version: tuple[int, int]) -> SyntaxError | None:
    try:
        ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # The trial reports that.
        return None
    try:
        ast.parse(file.read_bytes(), feature_version=version)
    except SyntaxError as error:
        return error
    return None


def _imports(folder: Path) -> dict[str, list[Path]]:
    """Each module that the bot imports, but for Python's and ours, with its files in the bot."""
    if read_manifest(folder).run and not (folder / SCRIPT).is_file():
        return {}
    script = folder / find_script(folder)
    places = [script.parent] if script.parent == folder else [script.parent, script.parent.parent]
    files_by_module: dict[str, list[Path]] = {}
    unread = ["bot"]
    while unread:
        module = unread.pop()
        if module in files_by_module or module in ALWAYS_THERE:
            continue
        # A name that differs in case counts, since the trial names that mistake.
        name = "".join(f"[{letter.lower()}{letter.upper()}]" for letter in module)
        patterns = [f"{name}.py", f"{name}.*so", f"{name}.*pyd", f"{name}/**/*.py"]
        files_by_module[module] = [
            file for place in places for each in patterns for file in place.glob(each)
        ]
        for file in files_by_module[module]:
            with suppress(SyntaxError, ValueError):  # The trial reports that.
                unread += _imported_by(ast.parse(file.read_bytes()), file.parent, script.parent)
    return files_by_module


def _imported_by(tree: ast.AST, folder: Path, scripts_folder: Path) -> list[str]:
    nodes = list(ast.walk(tree))
    names = list(imported_names(nodes))
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.level and folder == scripts_folder:
            # A relative import. A package further down is read whole, so only these matter.
            wanted = [node.module] if node.module else [alias.name for alias in node.names]
            beside = {path.stem for path in folder.iterdir()}
            names += [name for name in wanted if name.partition(".")[0] in beside]
    return [name.partition(".")[0] for name in names]
