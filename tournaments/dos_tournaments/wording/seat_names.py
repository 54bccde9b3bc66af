"""What to call a bot where several of its versions play, as in a league."""

from collections.abc import Mapping, Sequence

from dos_referee.text import folded


def _with_version(bot: str, version: int) -> str:
    return f"{bot} v{version}"


def with_versions(bots: Sequence[str], versions: Sequence[int]) -> list[str]:
    """The names with their versions, such as "owl v2". Only a ladder's games have those."""
    return list(map(_with_version, bots, versions)) or list(bots)


def told_apart(bots: Sequence[str], versions: Sequence[int]) -> list[str]:
    """A different name for each seat: with versions if needed, and copies as in "owl-2"."""
    names = with_versions(bots, versions if len(set(bots)) < len(bots) else ())
    copies = [names[:seat].count(name) + 1 for seat, name in enumerate(names)]
    return [f"{name}-{n}" if n > 1 else name for name, n in zip(names, copies, strict=True)]


def find_version(asked: str, entries: Mapping[int, tuple[str, int]]) -> tuple[int | None, str]:
    """The entry that a user means by "owl" or "owl v2", and what to call it.

    `entries` has each one's name and version. A name alone means that bot's newest version.
    """
    wanted = folded(asked)
    by_name = [entry for entry, (name, _) in entries.items() if folded(name) == wanted]
    by_version = [entry for entry in entries if folded(_with_version(*entries[entry])) == wanted]
    if not (asked and (by_name or by_version)):
        return None, ""
    entry = max(by_name or by_version, key=lambda each: entries[each][1])
    name, version = entries[entry]
    return entry, name if len(by_name) == 1 else _with_version(name, version)
