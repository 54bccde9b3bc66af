"""Turning links within a bot's folder into plain files, which are all that a bundle holds."""

import filecmp
import io
import json
import posixpath
import re
import shlex
from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from dos_referee.bundles.listing import IGNORE_FILE, MAX_LISTED, UNLISTED, Member, too_many_to_list
from dos_referee.errors import UserError

_MAX_HOPS = 16
_MAX_STEPS = 10 * MAX_LISTED
_COMMANDS = "node_modules/.bin"
_PACKAGE_FILE = re.compile(r"(@[^/]+/)?[^/]+/package\.json")
_MAX_PACKAGE_FILE = 256 * 1024
_CURE = f"Put a copy in its place, or name it in {IGNORE_FILE}."


def without_links(members: list[Member], left_out: Collection[str]) -> list[Member]:
    """The members, with plain files for links. A link to a `left_out` file is dropped."""
    if all(member.link is None for member in members):
        return members
    tree = _Tree(members, left_out)
    return [plain for member in members for plain in tree.copies(member, member.name, ())]


class _Tree:
    """Follows links in the list of files, and never on the disk."""

    def __init__(self, members: list[Member], left_out: Collection[str]) -> None:
        self._members = {member.name: member for member in members}
        self._paths = sorted({*self._members, *left_out})
        self._left_out = left_out
        self._steps = 0

    def copies(self, member: Member, name: str, followed: tuple[str, ...]) -> Iterator[Member]:
        """The files that stand for the member, if it is given this name."""
        self._count(10 + len(name) // 16)
        if member.link is None:
            yield replace(member, name=name)
            return
        target = self._target_of(member)
        if member.name in followed or len(followed) > _MAX_HOPS:
            raise _circle(member)
        if file := self._members.get(target):
            folder = posixpath.dirname(name)
            if f"/{folder}".endswith(f"/{_COMMANDS}"):
                script = _starter(target, folder)
                yield Member(name, len(script), lambda: io.BytesIO(script))
            else:
                yield replace(file, name=name)
            return
        start, end = (bisect_left(self._paths, target + after) for after in "/0")
        self._count(end - start)
        for path in self._paths[start:end]:
            if inner := self._members.get(path):
                yield from self.copies(inner, name + path[len(target) :], (*followed, member.name))
        if start == end and not self._is_left_out(target) and f"/{_COMMANDS}/" not in f"/{name}":
            raise UserError(
                f"{member.name!r} is a link to {member.link[:60]!r}, which is not among the bot's "
                f"files. {_CURE}"
            )

    def _is_left_out(self, path: str) -> bool:
        folders = accumulate(path.split("/"), posixpath.join)
        return path in self._left_out or any(f"{f}/{UNLISTED}" in self._left_out for f in folders)

    def _target_of(self, link: Member) -> str:
        reached: list[str] = []
        ahead, hops = link.name.split("/")[::-1], 0
        while ahead:
            self._count(1 + len(reached) // 8)
            part = ahead.pop()
            if part == "..":
                if not reached:
                    raise _leads_out(link)
                reached.pop()
            elif part not in ("", "."):
                part_member = self._members.get("/".join([*reached, part]))
                if part_member is None or part_member.link is None:
                    reached.append(part)
                    continue
                if (hops := hops + 1) > _MAX_HOPS:
                    raise _circle(link)
                way = part_member.link.replace("\\", "/")
                if way.startswith("/") or way[1:2] == ":":
                    raise _leads_out(link)
                ahead += way.split("/")[::-1]
        target = "/".join(reached)
        if not target or link.name.startswith(f"{target}/"):
            raise _circle(link)
        return target

    def _count(self, steps: int) -> None:
        """Counts work against a limit, as a few links could stand for billions of files."""
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise too_many_to_list()


def _leads_out(link: Member) -> UserError:
    return UserError(f"{link.name!r} is a link that leads out of the bot's folder. {_CURE}")


def _circle(link: Member) -> UserError:
    return UserError(
        f"{link.name!r} is a link that leads round in a circle. "
        f"Remove it, or name it in {IGNORE_FILE}."
    )


def _starter(target: str, folder: str) -> bytes:
    """A script for `folder` that starts `target`. A copy would not find the target's modules.

    It is both a shell script and JavaScript, as `node node_modules/.bin/tsc` is common too.
    """
    way = posixpath.relpath(f"/{target}", f"/{folder}")
    return (
        "#!/bin/sh\n"
        f'":" //; exec "${{0%/*}}"/{shlex.quote(way)} "$@"\n'
        f"process.argv[1] = require('path').join(__dirname, {json.dumps(way)});\n"
        "require('module').runMain();\n"
    ).encode(errors="replace")


def mend_copied_commands(folder: Path, paths: Collection[str]) -> None:
    """Makes starter scripts of the copies that zip tools leave for links in node_modules/.bin."""
    for path in paths:
        modules, separator, package = path.rpartition("node_modules/")
        if not separator or not _PACKAGE_FILE.fullmatch(package):
            continue
        for name, file in _commands_of(folder / path).items():
            command = f"{modules}{_COMMANDS}/{name}"
            target = posixpath.normpath(f"{posixpath.dirname(path)}/{file}")
            if command not in paths or target not in paths:
                continue
            if filecmp.cmp(folder / command, folder / target, shallow=False):
                (folder / command).write_bytes(_starter(target, posixpath.dirname(command)))


def _commands_of(package_file: Path) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if package_file.stat().st_size <= _MAX_PACKAGE_FILE:
            match json.loads(package_file.read_bytes()):
                case {"bin": str(file)}:
                    return {package_file.parent.name: file}
                case {"bin": dict(commands)}:
                    return commands
    return {}
