"""What `dos debug` must know of a bot before it is built."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from dos_referee.bundles.manifest import (
    MANIFEST,
    SOURCES,
    Manifest,
    find_script,
    params_beside,
    read_manifest,
)
from dos_referee.bundles.params import Params, spell
from dos_referee.bundles.source import copy_source, default_name
from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.fresh_files import temporary_folder
from dos_referee.limits import Limits
from dos_sdk.sources import is_a_path, naming, read_params, source_of, split_params, store_bot


@dataclass(frozen=True)
class DebuggedBot:
    name: str
    encoding: str
    folder: Path
    params: Params
    # A Python bot's own file, from `folder`. It is no copy, so that breakpoints in it work.
    script: Path | None = None


def find_bot(bot: str, limits: Limits) -> DebuggedBot:
    bot, given = split_params(bot)
    debugged = _find_files(bot, limits)
    if not is_a_path(bot):
        debugged = replace(debugged, name=bot)
    if not given:
        return debugged
    with temporary_folder() as scratch:
        bundle_store = BundleStore(scratch)
        values = read_params(bot, given, bundle_store, store_bot(bot, bundle_store, limits))
    return replace(
        debugged, name=f"{debugged.name}@{spell(values)}", params={**debugged.params, **values}
    )


def _find_files(bot: str, limits: Limits) -> DebuggedBot:
    source = source_of(bot).resolve()
    name = default_name(source)
    if source.is_file() and source.suffix.lower() == ".py":
        with naming(bot):
            params = params_beside(source)
        lone = _script(source.parent, source.name)
        return DebuggedBot(name, Manifest.encoding, source.parent, params, lone)
    folder = source.parent if source.name == MANIFEST else source
    with suppress(UserError):  # An archive, or a folder around the bot. Copying finds its top.
        manifest = read_manifest(folder)
        script = None if manifest.run else _script(folder, find_script(folder))
        return DebuggedBot(
            manifest.name or name, manifest.encoding, folder, manifest.params, script
        )
    with temporary_folder() as scratch:
        copy = scratch / "files"
        copy.mkdir()
        with naming(bot):
            copy_source(source, copy, limits, is_new=True, is_own=True)
            manifest = read_manifest(copy)
    return DebuggedBot(manifest.name or name, manifest.encoding, folder, manifest.params)


def _script(folder: Path, script: Path | str) -> Path:
    """The script's path. Within a project's src it is whole, to show the bot's package."""
    whole = folder / script
    return whole if whole.parent.parent.name == SOURCES else Path(script)
