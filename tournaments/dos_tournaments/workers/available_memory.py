"""How much more memory this process and its children can take before the kernel kills one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from dos_referee.limits import KIB

# For each version of control groups: their folder, and the files with a group's limit and usage.
_SECOND = ("sys/fs/cgroup", "memory.max", "memory.current")
_FIRST = ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes")


def available_memory(root: Path = Path("/")) -> int | None:
    """The bytes available, within the limit of any container or service. None off Linux."""
    try:
        of_the_machine = _figures(root / "proc/meminfo")["MemAvailable"] * KIB
    except (OSError, KeyError):
        return None
    return min([of_the_machine, *_room_in_groups(root)])


def _room_in_groups(root: Path) -> Iterator[int]:
    """What is left in our control group, and in each one above it, if it has a limit."""
    try:
        listing = (root / "proc/self/cgroup").read_text()
    except OSError:
        return
    for controllers, path in re.findall(r"^\d+:(.*?):/(.*)$", listing, re.MULTILINE):
        if controllers and "memory" not in controllers.split(","):
            continue
        top, limit, usage = _FIRST if controllers else _SECOND
        # In a container, the top folder may be our own group, whatever the path says.
        for group in (PurePosixPath(path), *PurePosixPath(path).parents):
            folder = root / top / group
            with suppress(OSError, ValueError):  # With no limit, the file is missing or says "max".
                room = int((folder / limit).read_text()) - int((folder / usage).read_text())
                yield max(room + _cached_files(folder), 0)


def _cached_files(group: Path) -> int:
    """The part of a group's usage that the kernel gives back when it is needed."""
    figures = _figures(group / "memory.stat")
    lists = ("active_file", "inactive_file")
    return sum(figures.get(f"total_{name}", figures.get(name, 0)) for name in lists)


def _figures(file: Path) -> dict[str, int]:
    lines = re.findall(r"^(\w+):?\s+(\d+)", file.read_text(), re.MULTILINE)
    return {name: int(value) for name, value in lines}
