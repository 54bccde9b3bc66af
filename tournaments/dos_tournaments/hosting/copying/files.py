"""Which teams have the same files, or files that differ only in names, comments and layout."""

import hashlib
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from dos_proto.v1.similarity_pb2 import Borrowed, SameFiles
from dos_referee.bundles.manifest import MANIFEST
from dos_referee.limits import KIB, MIB
from dos_sdk.sources import HOUSE_BOTS, HOUSE_PREFIX, source_of
from dos_sdk.starters import EXAMPLES, example_files, starter_files

_TINY_BYTES = 100
_LARGEST_SOURCE = 256 * KIB
_SOURCE_READ_OF_A_BOT = 2 * MIB
_PATHS_LISTED = 20
_RUN = 12  # Tokens in a row. So many seldom agree by chance.
_OWN_RUNS = 40  # A file with fewer is a starter's with a line or two changed.
_EDITED_BY_TEAMS = ("bot", "main")
_HOUSE_IMPORT = re.compile(rb"dos_sdk\.house(\.\w+| +import +\([\w\s,]*| +import [\w ,]*)")

# Every ending is optional, so that an unclosed comment or string cannot make the search quadratic.
_TOKEN = rb"""(?P<name>[A-Za-z_$\x80-\xff][\w$\x80-\xff]*)|(?P<text>%b)|\d[\w.]*|\S"""
_PYTHON = re.compile(
    rb"""(?s)(?P<comment>#[^\n]*|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z))|"""
    + _TOKEN % rb""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
)
_LIKE_C = re.compile(
    rb"(?s)(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))|" + _TOKEN % rb'"(?:\\.|[^"\\\n])*+"?'
)
_LANGUAGES = {".py": _PYTHON} | dict.fromkeys(
    [".c", ".cc", ".cpp", ".cs", ".go", ".h", ".hpp", ".java", ".js", ".kt", ".mjs", ".rs", ".ts"],
    _LIKE_C,
)


@dataclass(frozen=True)
class _File:
    path: str
    content: bytes  # A digest, as is `shape`.
    shape: bytes | None  # For source code that has enough of its own.


def same_files(zips: Mapping[str, Path]) -> list[SameFiles]:
    """Finds shared files in each team's zip. Those that the same teams share are one finding."""
    reader = _Reader()
    holders: dict[tuple[bool, bytes], dict[str, _File]] = defaultdict(dict)
    for team, packed in zips.items():
        for file in reader.own_files(packed):
            holders[False, file.content].setdefault(team, file)
            if file.shape:
                holders[True, file.shape].setdefault(team, file)

    shared: dict[tuple[bool, tuple[str, ...]], list[str]] = defaultdict(list)
    for (renamed, _), files in holders.items():
        contents = {file.content for file in files.values()}
        if len(contents if renamed else files) > 1:
            shared[renamed, tuple(files)].append(next(iter(files.values())).path)
    return [
        SameFiles(teams=teams, paths=paths[:_PATHS_LISTED], files=len(paths), renamed=renamed)
        for (renamed, teams), paths in sorted(shared.items())
    ]


def borrowed(zips: Mapping[str, Path]) -> list[Borrowed]:
    """The teams whose Python source imports a house bot, or holds most of one's code."""
    of_starters = {run for file in starter_files() for run in _runs(_tokens(*file))}
    house = {
        bot: _runs(_tokens("bot.py", source_of(bot).read_bytes())) - of_starters
        for bot in HOUSE_BOTS
    }
    paths: dict[tuple[str, str], str] = {}
    for team, packed in zips.items():
        for path, content in _python_sources(packed):
            imported = b" ".join(_HOUSE_IMPORT.findall(content)).decode()
            runs = _runs(_tokens(path, content))
            for bot, house_runs in house.items():
                is_copied = len(runs & house_runs) >= max(len(house_runs) / 2, _OWN_RUNS)
                if is_copied or bot.removeprefix(HOUSE_PREFIX) in re.findall(r"\w+", imported):
                    paths.setdefault((team, bot), path)
    return [Borrowed(team=team, house_bot=bot, path=path) for (team, bot), path in paths.items()]


def _python_sources(packed: Path) -> Iterator[tuple[str, bytes]]:
    unread = _SOURCE_READ_OF_A_BOT
    with zipfile.ZipFile(packed) as archive:
        for info in archive.infolist():
            if info.filename.endswith(".py") and info.file_size <= min(_LARGEST_SOURCE, unread):
                unread -= info.file_size
                yield info.filename, archive.read(info)


class _Reader:
    """Reads a bundle's files, and knows those that everyone was given."""

    def __init__(self) -> None:
        house = [(file.name, file.read_bytes()) for file in map(source_of, HOUSE_BOTS)]
        basics = [*starter_files(), *house]
        given = basics + [file for name in EXAMPLES for file in example_files(name).items()]
        tokens = [_tokens(path, content) for path, content in given]
        self._given = {_digest(content) for _, content in given}
        self._given_shapes = {_shape(each) for each in tokens if each}
        self._given_runs = {run for each in tokens for run in _runs(each)}
        # An example's files are no library: a team that changes one has made it its own.
        self._library = {
            path for path, _ in basics if PurePosixPath(path).stem.lower() not in _EDITED_BY_TEAMS
        }

    def own_files(self, packed: Path) -> Iterator[_File]:
        unread = _SOURCE_READ_OF_A_BOT
        with zipfile.ZipFile(packed) as archive:
            for info in archive.infolist():
                path = info.filename
                if path == MANIFEST or info.file_size < _TINY_BYTES:
                    continue
                if info.file_size > _LARGEST_SOURCE:
                    with archive.open(info) as file:
                        digest = hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]
                    yield _File(path, digest, None)
                elif (digest := _digest(content := archive.read(info))) not in self._given:
                    tokens = _tokens(path, content) if unread > 0 else []
                    unread -= len(content) if tokens else 0
                    if len(_runs(tokens) - self._given_runs) >= _OWN_RUNS:
                        yield _File(path, digest, _shape(tokens))
                    # Another release's starter differs a little from ours.
                    elif path not in self._library and _shape(tokens) not in self._given_shapes:
                        yield _File(path, digest, None)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).digest()


def _shape(tokens: list[bytes]) -> bytes:
    return _digest(b" ".join(tokens))


def _tokens(path: str, content: bytes) -> list[bytes]:
    """Splits code into tokens, without comments. All names are alike, and so are all strings."""
    language = _LANGUAGES.get(PurePosixPath(path).suffix.lower())
    return [
        token.lastgroup.encode() if token.lastgroup else token[0]
        for token in (language.finditer(content) if language else ())
        if token.lastgroup != "comment"
    ]


def _runs(tokens: list[bytes]) -> set[tuple[bytes, ...]]:
    return set(zip(*(tokens[start:] for start in range(_RUN)), strict=False))
