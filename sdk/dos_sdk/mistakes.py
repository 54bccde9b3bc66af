"""Printing a Python bot's crash, with the cure if it is a mistake that beginners often make.

This runs in the bot's own process and folder, so it can name the file that was meant.
"""

import io
import linecache
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import islice
from numbers import Integral
from pathlib import Path, PurePosixPath
from traceback import walk_tb

from dos_referee.errors import UserError
from dos_referee.failure_text import HINT
from dos_referee.rules.illegal import IllegalChoice
from dos_referee.rules.moves import Move

_CALLERS = (
    "__main__",
    "dos_sdk.importing",
    "dos_sdk.loading",
    "dos_sdk.player",
    "dos_sdk.responder",
    "dos_sdk.serving",
    "importlib",
)
_MOST_FILES = 20_000
_MOVES_SHOWN = 8
_HERE = f"Python {sys.version.split()[0]}"
# In "data\table.json", the backslash and the t have become a tab.
_SLASHES = str.maketrans(
    {"\\": "/"} | {c: f"/{n}" for c, n in zip("\a\b\f\n\r\t\v", "abfnrtv", strict=True)}
)
_NEWER_SYNTAX = {
    r"^\s*type\s+\w+(\[.*\])?\s*=": ((3, 12), "In place of `type X = int`, write `X = int`."),
    r"^\s*(async\s+)?(def|class)\s+\w+\[": ((3, 12), "Leave out the [T] after the name."),
    r"""\bf(["'])[^{]*\{[^}]*(\1.*\}|\\)""": (
        (3, 12),
        "Inside an f-string's braces, use the other kind of quotes, and no backslash.",
    ),
    r"""\bt["']""": ((3, 14), "Use an f-string in place of the t-string."),
    r"^\s*except\s+[\w.]+\s*,": ((3, 14), "Put brackets around the exceptions."),
}


def wrong_choice(choice: object, legal: Sequence[Move]) -> IllegalChoice:
    if choice is None:
        problem = "nothing, which is not one of view.legal. End it with `return` and a move."
    elif isinstance(choice, str):
        problem = (
            f"the text {choice!r:.40}, which is not one of view.legal. Return the move itself, as "
            f"in `return next(move for move in view.legal if str(move) == {choice!r:.40})`."
        )
    elif isinstance(choice, Integral):
        problem = (
            f"the number {choice}, which is not one of view.legal. Return the move itself, as in "
            "`return view.legal[index]`."
        )
    else:
        moves = ", ".join(map(str, legal[:_MOVES_SHOWN]))
        more = ", and more" if len(legal) > _MOVES_SHOWN else ""
        problem = f"{choice!r:.80}, which is not one of view.legal: {moves}{more}."
    return IllegalChoice(f"choose() returned {problem}")


def hint_for(error: BaseException) -> str:
    """The cure for a known mistake, or empty. Libraries wrap errors, so causes count too."""
    cause: BaseException | None = error
    for _ in range(8):
        if cause is None:
            break
        if hint := _hint_for_one(cause):
            return hint
        cause = cause.__cause__ or (cause.__context__ if isinstance(cause, ImportError) else None)
    return ""


def _hint_for_one(error: BaseException) -> str:
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return (
            "A bot cannot call input(), since nobody is there to type. Choose from view.legal in "
            "code. To play yourself, run `dos play me house:eager`."
        )
    if isinstance(error, FileNotFoundError) and isinstance(error.filename, str):
        return _for_missing_file(error.filename)
    if isinstance(error, ModuleNotFoundError):
        return _for_missing_module(error.name or "")
    if isinstance(error, ImportError):
        return _for_failed_import(error)
    if isinstance(error, SyntaxError):
        return _for_syntax(error)
    if isinstance(error, KeyError):
        return _for_missing_key(error)
    return ""


def _for_missing_key(error: KeyError) -> str:
    steps = list(walk_tb(error.__traceback__))
    if not steps or len(error.args) != 1 or not isinstance(name := error.args[0], str):
        return ""
    frame, number = steps[-1]
    line = linecache.getline(frame.f_code.co_filename, number)
    if f'self.params["{name}"]' not in line.replace("'", '"'):
        return ""
    return (
        f"It has no parameter {name!r}. Give it a value in bot.toml, below the line [params]. "
        "A line that starts with # does not count."
    )


def _own_files() -> Iterator[PurePosixPath]:
    return (PurePosixPath(path.as_posix()) for path in islice(Path().rglob("*"), _MOST_FILES))


def _for_missing_file(name: str) -> str:
    written = name.removeprefix(f"{Path.cwd()}/")
    wanted = PurePosixPath(written.translate(_SLASHES))
    namesakes = [path for path in _own_files() if path.name.casefold() == wanted.name.casefold()]
    same_place = [path for path in namesakes if str(path).casefold() == str(wanted).casefold()]
    opens = f"It opens {written!r}"
    if not namesakes:
        return f"{opens}, which is not among its files. `dos check --list` shows what they are."
    meant = str((same_place or namesakes)[0])
    if not same_place:
        return f"{opens}, but the file is {meant!r}. A bot starts in its own folder, so write that."
    if written != written.translate(_SLASHES):
        return f"{opens}, but a path takes / and not a backslash. Write {meant!r}."
    return f"{opens}, but the file is {meant!r}. On Linux, small and capital letters differ."


def _for_missing_module(module: str) -> str:
    name = module.rpartition(".")[2]
    for path in _own_files():
        stem = path.name.partition(".")[0]
        if stem.casefold() != name.casefold():
            continue
        if path.suffix in (".so", ".pyd") and stem == name:
            if path.name.removeprefix(stem) not in EXTENSION_SUFFIXES:
                return _for_extension(str(path))
        elif path.name not in (name, f"{name}.py") and path.suffix.lower() in ("", ".py"):
            return (
                f"It imports {name}, but the file is {str(path)!r}. On Linux, small and capital "
                "letters differ, so rename the file or change the import."
            )
    return ""


def _for_failed_import(error: ImportError) -> str:
    foreign = r"undefined symbol: _?Py|invalid ELF header|wrong ELF class|compiled for Python"
    if re.search(foreign, str(error)):
        return _for_extension(Path(error.path or error.name or "").name)
    is_own = error.path and Path(error.path).is_relative_to(Path.cwd())
    if error.name in sys.stdlib_module_names and "cannot import name" in str(error) and not is_own:
        return (
            f"It runs on {_HERE}, whose {error.name} lacks what it imports. Check the spelling, "
            "and do without what only a newer Python has."
        )
    return ""


def _for_extension(file: str) -> str:
    import platform  # Only here, since every bot's start imports this module.

    tag = re.search(r"\.(?:cpython-|cp)3(\d+)", file)
    version = f"Python 3.{tag[1]}" if tag else "another Python"
    if tag and int(tag[1]) == sys.version_info.minor:
        version = "another system"
    return (
        f"{file!r} was built for {version}, but the bot runs on {_HERE}, on {platform.system()} "
        f"{platform.machine()}. Build it for that, or compile it in the `build` of bot.toml. If it "
        "is from a package, leave it out, and ask the host to add the package."
    )


def _for_syntax(error: SyntaxError) -> str:
    for sign, (version, cure) in _NEWER_SYNTAX.items():
        if version > sys.version_info and re.search(sign, error.text or ""):
            return (
                f"Line {error.lineno} of {Path(error.filename or '').name} needs Python "
                f"{version[0]}.{version[1]} or newer, but the bot runs on {_HERE}. {cure}"
            )
    return ""


def print_crash(error: BaseException) -> None:
    """Prints the traceback from where the bot's own code begins, and then any known cure."""
    if isinstance(error, IllegalChoice | UserError):  # No line of the bot's own raised it.
        hint = str(error)
    else:
        trace = error.__traceback__
        while trace and str(trace.tb_frame.f_globals.get("__name__")).startswith(_CALLERS):
            trace = trace.tb_next
        with redirect_stderr(io.StringIO()) as printed:
            sys.excepthook(type(error), error.with_traceback(trace), trace)
        # The bot runs from a copy, whose long path would send its author to edit the wrong file.
        sys.stderr.write(printed.getvalue().replace(f'File "{Path.cwd()}{os.sep}', 'File "'))
        hint = hint_for(error)
    if hint:
        print(f"\n{HINT}{' '.join(hint.split())}", file=sys.stderr)
    sys.stderr.flush()
