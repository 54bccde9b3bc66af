"""How a bot is built and started: its bot.toml, and where its bot.py is."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from dos_referee.bundles.params import Params, as_toml, checked_params, toml_lines
from dos_referee.errors import UserError
from dos_referee.text import checked_name, decode, read_toml

MANIFEST = "bot.toml"
SCRIPT = "bot.py"
SOURCES = "src"
_ENCODINGS = ("protobuf", "json", "compact-json")
MAX_MANIFEST_SIZE = 16 * 1024


@dataclass(frozen=True)
class Manifest:
    name: str | None = None
    build: tuple[str, ...] = ()
    run: tuple[str, ...] = ()  # Without it, bot.py is run by the SDK.
    encoding: str = "protobuf"
    params: Params = field(default_factory=dict, hash=False)

    def to_toml(self) -> bytes:
        plain = Manifest()
        keys = [key for key in _KEYS[:-1] if getattr(self, key) != getattr(plain, key)]
        lines = [f"{key} = {as_toml(getattr(self, key))}" for key in keys]
        return "\n".join([*lines, *toml_lines(self.params), ""]).encode()


_KEYS = [each.name for each in fields(Manifest)]


def read_manifest(folder: Path) -> Manifest:
    manifest = Manifest()
    if (folder / MANIFEST).is_file():
        with (folder / MANIFEST).open("rb") as file:
            manifest = parse_manifest(file.read(MAX_MANIFEST_SIZE + 1))
    if not manifest.run:
        find_script(folder)
    if not manifest.run and manifest.encoding != Manifest.encoding:
        raise UserError(
            f'{MANIFEST} has encoding = "{manifest.encoding}" but no `run` command. For a Bot '
            "class, remove `encoding`. For a script that speaks JSON itself, add "
            f'run = ["python3", "{SCRIPT}"].'
        )
    return manifest


def parse_manifest(content: bytes) -> Manifest:
    if len(content) > MAX_MANIFEST_SIZE:
        raise UserError(f"{MANIFEST} is larger than {MAX_MANIFEST_SIZE:,} bytes.")
    advice = "If it is a parameter, put the line [params] above it, with no # in front."
    values = read_toml(content, MANIFEST, _KEYS, advice)
    name = values.get("name")
    if name is not None and not isinstance(name, str):
        raise UserError(f'`name` in {MANIFEST} must be text, such as name = "quick".')
    encoding = values.get("encoding", Manifest.encoding)
    manifest = Manifest(
        None if name is None else checked_name(name, f"`name` in {MANIFEST}"),
        _command(values, "build"),
        _command(values, "run"),
        encoding.strip().lower() if isinstance(encoding, str) else "",
        checked_params(values.get("params", {}), f"`params` in {MANIFEST}"),
    )
    if manifest.encoding not in _ENCODINGS:
        raise UserError(f'`encoding` in {MANIFEST} must be "protobuf", "json" or "compact-json".')
    return manifest


def params_beside(script: Path) -> Params:
    """The defaults for one Python file: those of the bot.toml in its folder, or its project's."""
    folder = script.resolve().parent
    if (folder / "__init__.py").is_file() and not (folder / MANIFEST).is_file():
        folder = folder.parent
    if folder.name == SOURCES and not (folder / MANIFEST).is_file():
        folder = folder.parent
    if not (folder / MANIFEST).is_file():
        return {}
    with (folder / MANIFEST).open("rb") as file:
        content = file.read(MAX_MANIFEST_SIZE + 1)
    if "params" not in decode(content):  # Then its mistakes are no concern of this file.
        return {}
    manifest = parse_manifest(content)
    return {} if manifest.run else manifest.params


def find_script(folder: Path) -> Path:
    """The path of bot.py from `folder`, such as bot.py, owl/bot.py or src/owl/bot.py."""
    if (folder / SCRIPT).is_file():
        return Path(SCRIPT)
    patterns = [f"*/{SCRIPT}", f"*/{MANIFEST}", "*/__init__.py"]
    patterns += [f"{SOURCES}/*/{SCRIPT}", f"{SOURCES}/*/{MANIFEST}"]
    files = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    scripts = scripts_in_packages({path.relative_to(folder).as_posix() for path in files})
    if not scripts:
        raise UserError(f"A bot needs a {SCRIPT}, or a {MANIFEST} with a `run` command.")
    if len(scripts) > 1:
        raise UserError(
            f"Both {scripts[0]!r} and {scripts[1]!r} could be the bot. Rename one of them, or put "
            f"a {SCRIPT} at the top that imports your Bot class."
        )
    return Path(scripts[0])


def scripts_in_packages(paths: Collection[str]) -> list[str]:
    """Those of the paths that could be the bot of a Python project with no bot.py at its top."""
    in_sources, in_packages = [], []
    for path in paths:
        folder, _, name = path.rpartition("/")
        if name != SCRIPT or f"{folder}/{MANIFEST}" in paths:  # That is a bot of its own.
            continue
        if SOURCES in (folder, folder.rpartition("/")[0]):
            in_sources.append(path)
        elif "/" not in folder and f"{folder}/__init__.py" in paths:
            in_packages.append(path)
    return sorted(in_sources or in_packages)


def _command(values: dict[str, Any], key: str) -> tuple[str, ...]:
    words = values.get(key, [])
    if not isinstance(words, list) or not all(isinstance(w, str) and "\0" not in w for w in words):
        raise UserError(
            f'`{key}` in {MANIFEST} must be a list of words, such as {key} = ["node", "bot.js"].'
        )
    if words[:1] in (["python"], ["py"]):  # Its names on Windows, which a server may lack.
        return "python3", *words[2 if words[1:2] == ["-3"] else 1 :]
    return tuple(words)
