"""The bots that `dos new` writes: a starter in each language, and the larger examples."""

import shutil
from pathlib import Path

from dos_referee.bundles.manifest import MANIFEST
from dos_referee.errors import UserError
from dos_referee.text import checked_name
from dos_sdk.sources import HOUSE_PREFIX

PYTHON_STARTER = Path(__file__).parent / "python"
EXAMPLES = {"searcher": "cpp", "learner": "python", "onnx": "python"}  # With their languages.
_CPP_ENGINE = "dos/"  # In the C++ starter. The searcher is built on it.
_WITHOUT_CARGO = "without-cargo.toml"  # The Rust starter's manifest, where there is only rustc.
_ON_PARAMS = b"""\
# Values for the bot to read. Try others with an @, as in `dos run mybot@wild=0.6 mybot`.
# [params]
# wild = 0.5
"""


def write_starter(language: str, folder: Path) -> list[str]:
    """Make `folder`, with a bot that is named after it. Gives its files' relative paths."""
    files = _files_of(Path(__file__).parent / language)
    if (plain_manifest := files.pop(_WITHOUT_CARGO, None)) and not shutil.which("cargo"):
        files[MANIFEST] = plain_manifest
        del files["Cargo.toml"]
    files[MANIFEST] = (files.get(MANIFEST, b"") + b"\n" + _ON_PARAMS).lstrip()
    return _write_bot(files, folder)


def write_example(example: str, folder: Path) -> list[str]:
    """Make `folder`, with an example and any engine that it needs. Gives its files' paths."""
    starter = _files_of(Path(__file__).parent / EXAMPLES[example])
    engine = {path: content for path, content in starter.items() if path.startswith(_CPP_ENGINE)}
    return _write_bot(engine | example_files(example), folder)


def starter_files() -> list[tuple[str, bytes]]:
    """The files of all starters: each one's path within its bot, and its content."""
    starters = filter(Path.is_dir, Path(__file__).parent.glob("[!_]*"))
    return [file for starter in starters for file in _files_of(starter).items()]


def example_files(example: str) -> dict[str, bytes]:
    """The content of an example's own files, by their paths. The engine is not among them."""
    return _files_of(Path(__file__).parents[1] / "examples" / example)


def _write_bot(files: dict[str, bytes], folder: Path) -> list[str]:
    if folder.exists() or folder.is_symlink():
        raise UserError(f"{folder} already exists, and is left as it is. Choose another name.")
    if str(folder).startswith(HOUSE_PREFIX):
        raise UserError(f"Names that start with {HOUSE_PREFIX} are for house bots. Choose another.")
    checked_name(folder.name, "The bot's name")  # It is not in bot.toml, so a copy gets its own.
    folder.mkdir(parents=True)
    try:
        for file, content in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)  # Half a bot would block the next try.
        raise
    return sorted(files, key=str.lower)


def _files_of(starter: Path) -> dict[str, bytes]:
    paths = [path.relative_to(starter) for path in starter.rglob("*") if path.is_file()]
    return {
        path.as_posix(): (starter / path).read_bytes()
        for path in paths
        if "__pycache__" not in path.parts  # pip compiles every .py file that it installs.
    }
