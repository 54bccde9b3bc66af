"""The files beside a Python script that are plainly its own: those that it imports or names."""

import ast
import codecs
import glob
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path

from dos_referee.bundles.listing import is_clutter
from dos_referee.bundles.manifest import SOURCES
from dos_referee.limits import MIB

ALWAYS_THERE = {*sys.stdlib_module_names, "dos_sdk", "dos_referee", "dos_proto"}  # For any bot.
_LARGEST_MODULE = 4 * MIB
_LONGEST_NAME = 240
# What takes a path. Elsewhere, a word such as "data" is more likely a key than a folder.
_TAKES_A_PATH = {
    *("Path", "open", "join", "joinpath", "with_name", "listdir", "scandir", "walk"),
    *("load", "load_model", "from_pretrained"),
}
_GAP = re.compile(r"\{[^{}]*\}|%\d*[sd]")  # Filled in by `format` or by %.
_FILE_NAME = re.compile(r"\.[A-Za-z]\w*$")


def neighbours_of(script: Path) -> list[Path]:
    """The files and folders that it uses, within its own folder.

    Case is ignored, so that a bot with that mistake is told of it, and not of a missing file.
    """
    top = script.parent
    used, unread = {script}, [script]
    while unread:
        module = unread.pop()
        nodes = list(_nodes_of(module))
        for path in {*_imported(nodes, module, top), *_named(nodes, module, top)} - used:
            used.add(path)
            unread += _modules_in(path)
    used.remove(script)
    return sorted(path for path in used if used.isdisjoint(path.parents))


def imports_its_own_package(script: Path) -> bool:
    """Whether it imports the package that it is in, which works only in the whole project."""
    folder = script.parent
    if not ((folder / "__init__.py").is_file() or folder.parent.name == SOURCES):
        return False
    return folder.name in imported_names(list(_nodes_of(script))) and not _module(
        folder, folder.name
    )


def _modules_in(path: Path) -> list[Path]:
    inside = sorted(path.rglob("*.py")) if path.is_dir() and not path.is_symlink() else [path]
    return [each for each in inside if each.suffix == ".py" and each.is_file()]


def _nodes_of(module: Path) -> Iterator[ast.AST]:
    """The module's syntax nodes, without docstrings and `if __name__ == "__main__"` blocks."""
    unseen: list[ast.AST] = []
    if module.stat().st_size <= _LARGEST_MODULE:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):  # Its start says so.
            code = module.read_bytes()
            # In a bundle, such a file is mended.
            is_utf16 = code.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            unseen = [ast.parse(code.decode("utf-16").encode() if is_utf16 else code)]
    while unseen:
        node = unseen.pop()
        if isinstance(node, ast.If) and _asks_if_it_is_main(node.test):
            unseen += node.orelse
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield node
            if not isinstance(node, ast.JoinedStr):
                unseen += ast.iter_child_nodes(node)


def _asks_if_it_is_main(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


def imported_names(nodes: list[ast.AST]) -> set[str]:
    """The top-level names of the imports that are not relative."""
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    return {name.partition(".")[0] for name in names}


def _imported(nodes: list[ast.AST], module: Path, top: Path) -> Iterator[Path]:
    # `import random` does not mean another bot that is called random.py.
    names = imported_names(nodes) - ALWAYS_THERE
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.level == len(module.relative_to(top).parts):
            wanted = [node.module] if node.module else [alias.name for alias in node.names]
            names |= {name.partition(".")[0] for name in wanted}
    for name in names:
        yield from _module(top, name)


def _module(folder: Path, name: str) -> list[Path]:
    """The paths of the module `name`: its source, its compiled extension, or its package."""
    files = [
        path
        for path in _matching(folder, f"{name}.*")
        if path.suffix in (".so", ".pyd") or path.name.casefold() == f"{name}.py".casefold()
    ]
    # As in Python, a folder with no __init__.py gives way to any other module of its name.
    return files + [
        path
        for path in _matching(folder, name)
        if (path / "__init__.py").is_file()
        or (path.is_dir() and not files and not _installed(name))
    ]


def _installed(name: str) -> bool:
    spec = name in sys.modules or find_spec(name)
    return spec is True or bool(spec and spec.origin)


def _named(nodes: list[ast.AST], module: Path, top: Path) -> Iterator[Path]:
    paths = {id(each) for node in nodes for each in _paths_in(node)}
    for node in nodes:
        pattern = _pattern_of(node)
        if re.fullmatch(r"\.\w+", pattern) and (twin := module.with_suffix(pattern)).is_file():
            yield twin  # As in `Path(__file__).with_suffix(".json")`.
        is_plain = "*" not in pattern and (id(node) in paths or "/" in pattern)
        if pattern and (is_plain or _FILE_NAME.search(pattern)):
            for folder in {top, module.parent}:
                yield from _matching(folder, pattern)


def _paths_in(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BinOp(_, ast.Div(), right):
            return [right]
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), arguments) if name in _TAKES_A_PATH:
            return arguments
    return []


def _pattern_of(node: ast.AST) -> str:
    """A string node as a relative path, with * for filled-in parts. Empty for any other node."""
    text = ""
    if isinstance(node, ast.JoinedStr):
        text = "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        text = node.value
    if len(text) > _LONGEST_NAME:
        return ""
    parts = [part for part in re.split(r"[/\\]", _GAP.sub("*", text)) if part not in ("", ".")]
    if parts[:1] == ["*"]:  # The bot's own folder, as in f"{HERE}/weights.json".
        parts = parts[1:]
    return "" if ".." in parts else re.sub(r"\*+", "*", "/".join(parts))


def _matching(folder: Path, pattern: str) -> list[Path]:
    matches = [folder]
    for part in _plain(pattern).split("/"):
        wanted = "*".join(map(glob.escape, part.split("*")))
        matches = [
            path
            for parent in matches
            if parent.is_dir()
            for path in parent.iterdir()
            if fnmatchcase(_plain(path.name), wanted) and not is_clutter(path.name)
        ]
    return matches


def _plain(name: str) -> str:
    """The name in a form for comparing. macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()
