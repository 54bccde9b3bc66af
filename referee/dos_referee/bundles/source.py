"""A bot as its author has it: one Python file, a folder, or an archive of a folder."""

import codecs
import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from dos_referee.bundles.archive import archive_members
from dos_referee.bundles.dosignore import MAX_IGNORE_SIZE, IgnoreRules
from dos_referee.bundles.earlier_builds import compiles, without_build_folders
from dos_referee.bundles.links import mend_copied_commands, without_links
from dos_referee.bundles.listing import (
    CRATE_CHECKSUMS,
    IGNORE_FILE,
    LEAVE_OUT,
    MAX_DEPTH,
    MAX_LISTED,
    UNLISTED,
    Member,
    check_folders,
    in_crates,
    in_libraries,
    is_clutter,
    is_version_control,
    names_by_folder,
    outside,
    path_parts,
    select,
    too_deep,
    too_many_to_list,
    write_out,
)
from dos_referee.bundles.manifest import (
    MANIFEST,
    MAX_MANIFEST_SIZE,
    SCRIPT,
    SOURCES,
    Manifest,
    params_beside,
    parse_manifest,
    scripts_in_packages,
)
from dos_referee.bundles.neighbours import imports_its_own_package, neighbours_of
from dos_referee.errors import UserError
from dos_referee.fresh_files import move
from dos_referee.limits import MIB, Limits
from dos_referee.text import decode

TUNING_MARK = ".dos-tuning"
# Whatever its name, a folder with one of these is no part of a bot. They show a virtual
# environment, a data folder on either database, a site, and the searches of `dos tune`.
_MARKS = {"pyvenv.cfg", "arena.sqlite", "playing.lock", "postgresql.json", ".dos-site", TUNING_MARK}
_MAX_IGNORE_FILES = 2  # Beside the bot's folder, and in it. Each may cost a pass over a tar.
_OWN_ARCHIVE_MIB = 4096
_JAR_MANIFEST = "META-INF/MANIFEST.MF"
_RUN_THE_JAR = b'run = ["java", "-jar", "bot.jar"]\nencoding = "json"\n'


def default_name(source: Path) -> str:
    source = Path(os.path.abspath(source))  # noqa: PTH100 (a link keeps its own name)
    if source.is_dir():
        return source.name
    if source.name == MANIFEST:
        return source.parent.name
    return re.sub(r"\.(py|jar|zip|tgz|tar|tar\.gz)$", "", source.name, flags=re.IGNORECASE)


def copy_source(
    source: Path, folder: Path, limits: Limits, is_new: bool = False, is_own: bool = False
) -> None:
    """Put the bot's files in `folder`.

    A stored bundle must keep its hash, and may be older than the rules on what is left out and on
    folders. So those apply only if it `is_new`. An archive that `is_own`, and not an upload, may
    be large, as long as what we keep of it is within the limits.
    """

    def copy(members: list[Member]) -> None:
        wrapping = list(source.resolve().parts[-2:])
        if is_new:
            members = _bots_own(members, wrapping)
        chosen = select(members, limits, LEAVE_OUT)
        if is_new:
            check_folders(chosen, limits)
        write_out(chosen, folder)
        for path in chosen.keys() - in_libraries(chosen):
            _mend_script(folder / path)
        if is_new:
            mend_copied_commands(folder, chosen)
            _restore_package(folder, wrapping)

    reading = limits
    if is_own:
        reading = replace(limits, packed_mib=max(limits.packed_mib, _OWN_ARCHIVE_MIB))
    if source.name == MANIFEST and source.is_file():
        source = source.parent
    if source.is_dir():
        rules = _rules_beside(source) if is_new else None
        copy(
            _without_clutter(_members(sorted(source.iterdir()), source, rules, not is_new), is_new)
        )
    elif not source.is_file():
        raise UserError("There is no such file or folder.")
    elif source.suffix.lower() == ".py":
        params = params_beside(source)
        defaults = [_manifest_member(Manifest(params=params).to_toml())] if params else []
        copy([_file_member(SCRIPT, source), *defaults, *_neighbours(source.resolve())])
    elif source.stat().st_size > reading.packed_mib * MIB:
        raise UserError(f"The archive is larger than {reading.packed_mib} MiB, which is the limit.")
    else:
        with source.open("rb") as file, archive_members(file, reading) as members:
            listed = _without_clutter(members, is_new)
            if _is_jar(listed) and zipfile.is_zipfile(source):
                listed = [_file_member("bot.jar", source), _manifest_member(_RUN_THE_JAR)]
            copy(listed)


def _file_member(name: str, path: Path) -> Member:
    return Member(name, path.stat().st_size, lambda: path.open("rb"))


def _manifest_member(content: bytes) -> Member:
    return Member(MANIFEST, len(content), lambda: io.BytesIO(content))


def _members(
    paths: Iterable[Path], top: Path, rules: IgnoreRules | None, with_clutter: bool = False
) -> Iterator[Member]:
    """Lists these files, and those in these folders, named by their paths from `top`."""
    for path in paths:
        name = path.relative_to(top).as_posix()
        if name.count("/") > 3 * MAX_DEPTH:  # Even empty folders must not exhaust our stack.
            raise too_deep(name)
        if is_clutter(path.name) and not with_clutter:
            continue
        if path.is_symlink():
            yield Member(name, 0, None, _way_of(path, name.count("/")))
        elif path.is_file():
            yield _file_member(name, path)
        elif not path.is_dir():
            yield Member(name, 0, None)
        elif rules and rules.leaves_out_folder(unicodedata.normalize("NFC", name)):
            yield Member(f"{name}/{UNLISTED}", 0, None)
        elif with_clutter or (path / CRATE_CHECKSUMS).is_file():
            yield from _members(sorted(path.iterdir()), top, rules, with_clutter=True)
        elif not is_marked({each.name for each in path.iterdir()}):
            yield from _members(sorted(path.iterdir()), top, rules)


def _neighbours(script: Path) -> list[Member]:
    """What goes with a Python file that is named by itself, and so becomes bot.py."""
    top, rules = script.parent, _rules_beside(script.parent)
    if imports_its_own_package(script):
        raise UserError(
            f"It imports its own package, {top.name}. Name the project's folder, not this file."
        )
    members = []
    for path in neighbours_of(script):
        name, target = path.relative_to(top).as_posix(), path.resolve()
        if name == SCRIPT:
            raise UserError(
                f"It uses the {SCRIPT} beside it, but is itself sent under that name. Give that "
                "file another name."
            )
        if not target.is_relative_to(top):
            members.append(Member(name, 0, None))  # Refused, as a link out of any bot's folder is.
        elif not target.is_file():
            members += _members([path], top, rules)
        else:
            members.append(_file_member(name, target))
            twin = Path(SCRIPT).with_suffix(path.suffix).name
            is_twin = path == script.with_suffix(path.suffix) and not (top / twin).exists()
            if is_twin and b"with_suffix" in script.read_bytes():  # Its `__file__` will be bot.py.
                members.append(_file_member(twin, target))
    kept = (member for member in members if not (rules and rules.leaves_out(member.name)))
    return _without_clutter((member for member in kept if member.name != MANIFEST), True)


def _way_of(link: Path, depth: int) -> str:
    """Where a link points. An absolute path into the bot's folder is made relative."""
    way, parent = link.readlink(), link.parent.resolve()
    if way.is_absolute() and way.is_relative_to((parent / link.name).parents[depth]):
        return os.path.relpath(way, parent)
    return str(way)


def is_marked(names: Collection[str]) -> bool:
    """Whether a folder with these names in it has one of the marks, and is not the bot itself."""
    return not _MARKS.isdisjoint(names) and SCRIPT not in names and MANIFEST not in names


def _without_clutter(members: Iterable[Member], is_new: bool) -> list[Member]:
    """The members under their tidy paths. If the bot `is_new`, those that are not clutter."""
    listed = []
    for count, member in enumerate(members):
        if count > MAX_LISTED:
            raise too_many_to_list()
        link = member.link and unicodedata.normalize("NFC", member.link)
        if not is_version_control(path := "/".join(path_parts(member.name))):
            listed.append(replace(member, name=path, link=link))
    if not is_new:
        return listed
    every = [member.name for member in listed]
    paths = [path for path in every if not any(map(is_clutter, path.split("/")))]
    folders = (top for top, held in names_by_folder(paths).items() if top and is_marked(held))
    kept = set(outside(folders, paths))
    kept |= in_crates(every, kept)
    return [member for member in listed if member.name in kept]


def _is_jar(members: list[Member]) -> bool:
    by_path = {member.name: member for member in members}
    if _JAR_MANIFEST not in by_path or MANIFEST in by_path or SCRIPT in by_path:
        return False
    if not re.search(rb"(?im)^Main-Class:", _start_of(by_path[_JAR_MANIFEST], MIB)):
        raise UserError(
            "The jar names no Main-Class. Make it again with `jar --main-class`, or put it in a "
            f"folder with a {MANIFEST} that has a `run` command."
        )
    return True


def _start_of(member: Member, size: int) -> bytes:
    file = member.open and member.open()
    if file is None:
        raise UserError(f"{member.name!r} is a link or a special file. Put a copy in its place.")
    with file:
        return file.read(size)


def _rules_in(member: Member) -> IgnoreRules:
    return IgnoreRules(_start_of(member, MAX_IGNORE_SIZE + 1))


def _rules_beside(folder: Path) -> IgnoreRules | None:
    file = folder / IGNORE_FILE
    return _rules_in(_file_member(IGNORE_FILE, file)) if file.is_file() else None


def _bots_own(members: list[Member], wrapping: list[str]) -> list[Member]:
    """What belongs to the bot. The names of the folders around it are added to `wrapping`."""
    everything = {member.name for member in members}
    rules_read = 0
    while True:
        by_path = {member.name: member for member in members}
        if IGNORE_FILE in by_path and rules_read < _MAX_IGNORE_FILES:
            rules, rules_read = _rules_in(by_path[IGNORE_FILE]), rules_read + 1
            members = [member for member in members if not rules.leaves_out(member.name)]
            for needed in {MANIFEST, SCRIPT} & by_path.keys():
                if rules.leaves_out(needed) and (needed == MANIFEST or MANIFEST not in by_path):
                    raise UserError(f"{IGNORE_FILE} leaves out {needed}. Add the line !{needed}")
        wrapper = _wrapper_of({member.name for member in members})
        if wrapper is None:
            break
        if len(wrapping) > MAX_DEPTH:
            raise too_deep("/".join(wrapping[1:]))
        wrapping.append(wrapper)
        start = len(wrapper) + 1
        members = [replace(m, name=m.name[start:]) for m in members if m.name != IGNORE_FILE]
        everything = {path[start:] for path in everything if path.startswith(f"{wrapper}/")}

    members = _without_builds(members, by_path.get(MANIFEST), everything)
    return without_links(members, everything - {member.name for member in members})


def _without_builds(
    members: list[Member], manifest: Member | None, paths: set[str]
) -> list[Member]:
    """Drops build folders if the bot compiles. One that does not may run a program from them."""
    if manifest and compiles(parse_manifest(_start_of(manifest, MAX_MANIFEST_SIZE + 1))):
        kept = without_build_folders(paths)
        return [member for member in members if member.name in kept]
    return members


def _wrapper_of(paths: set[str]) -> str | None:
    """The one folder that holds all the paths, or None if they are at the top of a bot."""
    if MANIFEST in paths or SCRIPT in paths:
        return None
    tops = {path.partition("/")[0] for path in paths - {IGNORE_FILE}}
    if len(tops) == 1 and not tops <= paths:
        return tops.pop()
    if scripts_in_packages(paths):
        return None
    top_names = ", ".join(sorted(tops)[:6]) or "nothing"
    raise UserError(f"It needs a {SCRIPT} or a {MANIFEST} at its top, but has {top_names}.")


def _restore_package(folder: Path, wrapping: list[str]) -> None:
    """Put the files back in src/NAME, if they are a package that imports itself by that name."""
    if wrapping[-2:-1] != [SOURCES] or (folder / MANIFEST).exists():
        return
    name = re.escape(wrapping[-1].encode())
    own_import = re.compile(rb"^[ \t]*(from|import)[ \t]+%b[.,\s]" % name, re.MULTILINE)
    if (folder / wrapping[-1]).exists() or (folder / f"{wrapping[-1]}.py").exists():
        return  # The name means that module.
    modules = (path for path in folder.rglob("*.py") if path.is_file())
    if (folder / SCRIPT).is_file() and any(own_import.search(m.read_bytes()) for m in modules):
        package = move(folder, folder.with_name(f"{folder.name}.package"))
        (folder / SOURCES).mkdir(parents=True)
        move(package, folder / SOURCES / wrapping[-1])
        for new_folder in (folder, folder / SOURCES):
            new_folder.chmod(0o755)


def _mend_script(path: Path) -> None:
    """Undo what Windows editors do to a script, where its interpreter would choke on it.

    The result is hashed, so it follows the fixed rules of docs/formats.md, and never a guess.
    """
    with path.open("rb") as file:
        start = file.read(5)
    utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    shell = path.suffix == ".sh" or start.removeprefix(codecs.BOM_UTF8).startswith(b"#!")
    if (shell or (utf16 and path.suffix == ".py")) and path.stat().st_size <= MIB:
        content = path.read_bytes()
        if utf16:
            path.write_bytes(decode(content, "utf-16").encode())
        elif b"\0" not in content:
            # A file that was converted twice has CR CR LF.
            lines = content.removeprefix(codecs.BOM_UTF8).split(b"\n")
            path.write_bytes(b"\n".join(line.rstrip(b"\r") for line in lines))
