"""Reading how a bot is named: a path, house:NAME or version:N, and perhaps @name=value."""

import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from dos_referee.bundles.manifest import MANIFEST, SCRIPT, read_manifest
from dos_referee.bundles.params import Params, typed_params
from dos_referee.bundles.source import copy_source
from dos_referee.bundles.store import Bundle, BundleStore
from dos_referee.errors import UserError
from dos_referee.limits import MIB, Limits
from dos_sdk.versions import VERSION, VERSION_PREFIX, folder_of_version

HOUSE_PREFIX = "house:"
_HOUSE = Path(__file__).parent / "house"
HOUSE_BOTS = tuple(sorted(HOUSE_PREFIX + path.stem for path in _HOUSE.glob("[!_]*.py")))


def is_a_path(bot: str | Path) -> bool:
    """Whether the bot is named by its files. Any other is called just what was typed."""
    return not str(bot).startswith((HOUSE_PREFIX, VERSION_PREFIX))


def split_params(bot: str | Path) -> tuple[str, dict[str, str]]:
    """Splits mybot.py@depth=2 into the bot, and its values as they were typed."""
    whole = str(bot)
    places = [match.start() for match in re.finditer("@", whole)]
    # os.path.exists says False where pathlib would raise, as for a name that is too long.
    if not places or os.path.exists(whole):  # noqa: PTH110
        return whole, {}
    after_a_bot = [at for at in places if _is_a_bot(whole[:at])]
    if not after_a_bot and "=" not in whole[places[-1] :]:
        return whole, {}
    at = (after_a_bot or places)[-1]
    given: dict[str, str] = {}
    for pair in whole[at + 1 :].split(","):
        name, _, value = (part.strip() for part in pair.partition("="))
        if not name or "=" not in pair:
            raise UserError(
                f"{whole}: Write the parameters as name=value, with commas between them and a "
                f"point in a number, as in {whole[:at]}@wild=0.6,depth=2."
            )
        if name in given:
            raise UserError(f"{whole}: The parameter {name} is given twice. Leave one out.")
        given[name] = value
    return whole[:at], given


def _is_a_bot(name: str) -> bool:
    return name in HOUSE_BOTS or bool(VERSION.fullmatch(name)) or os.path.exists(name)  # noqa: PTH110


def source_of(bot: str | Path) -> Path:
    if str(bot).startswith(VERSION_PREFIX):
        with naming(str(bot)):
            return folder_of_version(str(bot))
    if not str(bot).startswith(HOUSE_PREFIX):
        if f"{HOUSE_PREFIX}{bot}" in HOUSE_BOTS and not Path(bot).exists():
            raise UserError(f"There is no file {bot}. Did you mean {HOUSE_PREFIX}{bot}?")
        if not os.path.exists(bot) and Path(bot) == Path(Path.cwd().name):  # noqa: PTH110
            raise UserError(
                f"You are inside the folder {bot}. Go back up with `cd ..`, or write . for the bot."
            )
        return Path(bot)
    if bot not in HOUSE_BOTS:
        raise UserError(
            f"There is no {bot}. The house bots are {', '.join(HOUSE_BOTS)}. "
            "A host's own plays only on their server, with `dos challenge`."
        )
    return _HOUSE / f"{str(bot).removeprefix(HOUSE_PREFIX)}.py"


def store_bot(bot: str | Path, bundle_store: BundleStore, limits: Limits) -> Bundle:
    """Stores a bot. Any values after an @ become the bundle's defaults, as a server needs."""
    bot, given = split_params(bot)
    source = source_of(bot)
    with naming(bot):
        bundle = bundle_store.add(source, limits, is_own=True)
    if str(bot).startswith(VERSION_PREFIX):
        bundle = replace(bundle, name=bot)
    if params := read_params(bot, given, bundle_store, bundle):
        with naming(bot), bundle_store.scratch() as folder:
            copy_source(bundle_store.zip_of(bundle.hash), folder, limits)
            manifest = read_manifest(folder)
            changed = replace(manifest, params={**manifest.params, **params})
            (folder / MANIFEST).write_bytes(changed.to_toml())
            return replace(bundle, hash=bundle_store.add(folder, limits, is_new=False).hash)
    return Bundle(bundle.hash, bot) if bot in HOUSE_BOTS else bundle


def neighbours_taken(bot: str | Path, bundle_store: BundleStore, bundle: str) -> list[Path]:
    """The files that went with a bot that was named by one Python file."""
    source = source_of(split_params(bot)[0]).resolve()
    if not (source.is_file() and source.suffix.lower() == ".py"):
        return []
    paths = bundle_store.sizes_in(bundle).keys() - {SCRIPT, MANIFEST}
    return sorted(source.parent / path for path in paths)


def read_params(
    bot: str, given: Mapping[str, str], bundle_store: BundleStore, bundle: Bundle
) -> Params:
    """The values that were typed, checked against the stored bot."""
    if not given:
        return {}
    with naming(bot), zipfile.ZipFile(bundle_store.zip_of(bundle.hash)) as files:
        manifest = bundle_store.manifest_of(bundle.hash)
        modules = [] if manifest.run or manifest.params else files.infolist()
        code = b"\n".join(
            files.read(each)
            for each in modules
            if each.filename.endswith(".py") and each.file_size < MIB
        )
        return typed_params(given, manifest.params, code.decode(errors="replace"))


@contextmanager
def naming(bot: str) -> Iterator[None]:
    """Say which bot a mistake is in."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{bot}: {error}") from None
