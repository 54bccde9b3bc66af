"""From the bots on a command line to built bundles with names of their own."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import count
from pathlib import Path

from dos_referee.bundles.listing import is_clutter
from dos_referee.bundles.manifest import MANIFEST
from dos_referee.bundles.params import spell
from dos_referee.bundles.source import default_name, is_marked
from dos_referee.bundles.store import Bundle, BundleStore
from dos_referee.errors import BuildFailed, UserError
from dos_referee.limits import Limits
from dos_referee.sandbox.process import Launcher
from dos_referee.text import MAX_NAME, folded, is_printable, tidy
from dos_sdk.sources import is_a_path, neighbours_taken, read_params, split_params, store_bot
from dos_tournaments.scheduling.plan import Entrant


async def prepare_entrants(
    bots: Sequence[str],
    bundle_store: BundleStore,
    launcher: Launcher,
    limits: Limits,
    in_play: Collection[str] = (),
    on_stored: Callable[[Bundle], object] | None = None,
) -> tuple[Entrant, ...]:
    """Stores, names and builds the bots. A failed build of one `in_play` stops no others."""
    stored = []
    for bot, given in map(split_params, bots):
        bundle = store_bot(bot, bundle_store, limits)
        if on_stored:
            on_stored(bundle)
        stored.append((bot, bundle, read_params(bot, given, bundle_store, bundle)))
    entrants: dict[str, Entrant] = {}
    named = _names([bot for bot, _, _ in stored], [bundle.name for _, bundle, _ in stored])
    for (bot, bundle, params), proposed in zip(stored, named, strict=True):
        try:
            if bundle.hash not in in_play:
                await bundle_store.build(bundle.hash, launcher, limits)
        except BuildFailed as failure:
            raise BuildFailed(f"{bot}: {failure}") from None
        if not is_printable(wanted := tidy(proposed)):
            wanted = "".join(c if c.isprintable() else "?" for c in wanted)
        wanted = wanted[:MAX_NAME].strip() or "bot"
        values = f"@{spell(params)}" if params else ""
        names = (f"{wanted}{f'-{copy}' if copy > 1 else ''}{values}" for copy in count(1))
        name = next(name for name in names if folded(name) not in entrants)
        entrants[folded(name)] = Entrant(name, bundle.hash, params=params)
    return tuple(entrants.values())


def check_is_no_bot(data: Path, bots: Sequence[str]) -> None:
    """Refuses a data folder that holds a bot's files, since it is left out of the bot."""
    data_folder = data.resolve()
    names = {path.name for path in data.iterdir()} if data.is_dir() else set()
    for bot, _ in map(split_params, bots):
        folder = (Path(bot).parent if Path(bot).name == MANIFEST else Path(bot)).resolve()
        if folder == data_folder:
            raise UserError(f"{data} is the bot's own folder. Give --data a folder of its own.")
        is_inside = folder in data_folder.parents and not is_clutter(data_folder.name)
        if is_inside and names and not is_marked(names):
            raise UserError(
                f"{data} has files of {bot}, which would no longer go with it. Give --data a "
                "folder of its own."
            )


def check_kept_apart(
    bots: Sequence[str], entrants: Sequence[Entrant], bundle_store: BundleStore
) -> None:
    """Refuses a bot that would take along the code of a rival that lies in the same folder."""
    rivals = {Path(split_params(bot)[0]).resolve() for bot in bots}
    for bot, entrant in zip(bots, entrants, strict=True):
        others = rivals.difference(Path(split_params(bot)[0]).resolve().parents)
        for path in neighbours_taken(bot, bundle_store, entrant.bundle):
            if not others.isdisjoint([path, *path.parents]):
                raise UserError(
                    f"{bot} uses {path}, which is another bot's. If both are yours, put it in a "
                    "folder with a copy of that file, and name the folder."
                )


def _names(bots: Sequence[str], own_names: Sequence[str]) -> list[str]:
    """Names the bots. Namesakes get as much of their paths as tells them apart."""
    places: dict[str, dict[str, Path]] = defaultdict(dict)
    for bot, name in zip(bots, own_names, strict=True):
        if is_a_path(bot):
            places[folded(name)][bot] = _place_of(bot)
    by_place: dict[str, str] = {}
    for namesakes in places.values():
        if len(paths := set(namesakes.values())) > 1:
            depths = range(1, max(len(path.parts) for path in paths) + 1)
            apart = (n for n in depths if len({path.parts[-n:] for path in paths}) == len(paths))
            depth = next(apart)
            by_place |= {bot: "/".join(path.parts[-depth:]) for bot, path in namesakes.items()}
    return [by_place.get(bot, name) for bot, name in zip(bots, own_names, strict=True)]


def _place_of(bot: str) -> Path:
    """The bot's path without an extension. `owl/bot.py` and `owl/bot.toml` stand for `owl`."""
    path = Path(os.path.abspath(bot))  # noqa: PTH100 (a link keeps its own name)
    if path.name in ("bot.py", MANIFEST):
        return path.parent
    return path.parent / default_name(path)
