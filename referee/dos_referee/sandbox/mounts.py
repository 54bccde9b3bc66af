"""The files that a sandboxed program sees, as arguments for bubblewrap."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dos_referee.sandbox.python import PythonEnvironment, package_folders
from dos_referee.sandbox.toolchains import SYSTEM_PATH, Toolchain

_SDK = Path("/opt/dos/sdk")
MAVEN_CONFIGURATION = _SDK / "dos_referee/sandbox/maven"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Not the rest of /etc/maven, whose settings may hold passwords.
_CONFIGURATION = ("alternatives", "ld.so.cache", "java-*", "fonts", "maven/m2.conf")


@dataclass(frozen=True)
class Mount:
    source: Path
    inside: Path


def _site_packages(python: PythonEnvironment) -> list[Mount]:
    return [
        Mount(folder, Path(f"/opt/dos/packages-{number}"))
        for number, folder in enumerate(python.site_packages)
    ]


def python_path(python: PythonEnvironment) -> str:
    return ":".join([str(_SDK), *(str(mount.inside) for mount in _site_packages(python))])


def _place(toolchain: Toolchain) -> Path:
    """The toolchain's root in the sandbox. One under /usr is there already."""
    if toolchain.root.is_relative_to("/usr"):
        return toolchain.root
    return Path("/opt/dos/toolchains", toolchain.name)


def program_path(python: PythonEnvironment, toolchains: Sequence[Toolchain]) -> str:
    # Toolchains first, since Python's folder may be /usr/bin, with older ones in it.
    folders = [*(_place(toolchain) / "bin" for toolchain in toolchains), python.executable.parent]
    return ":".join([*map(str, folders), *SYSTEM_PATH])


def _shared(python: PythonEnvironment, toolchains: Sequence[Toolchain]) -> list[Mount]:
    """The mounts that every bot may read."""
    in_place = [Path(folder) for folder in _SYSTEM if not Path(folder).is_symlink()]
    in_place += [path for pattern in _CONFIGURATION for path in Path("/etc").glob(pattern)]
    for path in (python.executable.parent, python.prefix / "lib", python.prefix / "lib64"):
        if not any(path.is_relative_to(mounted) for mounted in in_place):
            in_place.append(path)
    return [
        *(Mount(path.resolve(), path) for path in in_place if path.exists()),
        *_site_packages(python),
        *(Mount(folder, _SDK / folder.name) for folder in package_folders()),
        *(
            Mount((toolchain.root / part).resolve(), _place(toolchain) / part)
            for toolchain in toolchains
            if _place(toolchain) != toolchain.root
            for part in toolchain.parts
            if (toolchain.root / part).exists()  # An update may remove it while a server runs.
        ),
    ]


def _toolchain_links(toolchains: Sequence[Toolchain]) -> dict[Path, Path]:
    """The links between a toolchain's parts. npm finds its files from where it really is."""
    links = {}
    for toolchain in toolchains:
        if (place := _place(toolchain)) == toolchain.root:
            continue
        for part in toolchain.parts:
            target = (toolchain.root / part).resolve()
            others = [toolchain.root / other for other in toolchain.parts if other != part]
            if any(target.is_relative_to(other) for other in others):
                links[place / part] = place / target.relative_to(toolchain.root)
    return links


def read_only_tree(
    python: PythonEnvironment, toolchains: Sequence[Toolchain], own: Mount, hidden: Iterable[Path]
) -> list[str]:
    shared = _shared(python, toolchains)
    steps = {m.inside: ["--ro-bind", str(m.source), str(m.inside)] for m in [*shared, own]}
    covers: list[Path] = []
    for secret in sorted(path.resolve() for path in hidden if path.exists()):
        for mount in shared:
            if secret == mount.source or not secret.is_relative_to(mount.source):
                continue
            inside = mount.inside / secret.relative_to(mount.source)
            if inside in steps or any(
                inside.is_relative_to(cover) and cover.is_relative_to(mount.inside)
                for cover in covers
            ):
                continue
            if secret.is_dir():
                steps[inside] = ["--perms", "0755", "--tmpfs", str(inside)]
                covers.append(inside)
            else:
                steps[inside] = ["--ro-bind", "/dev/null", str(inside)]

    links = {link: link.readlink() for link in map(Path, _SYSTEM) if link.is_symlink()}
    links |= _toolchain_links(toolchains)
    steps |= {link: ["--symlink", str(target), str(link)] for link, target in links.items()}

    # bubblewrap makes missing folders with mode 0700, which a bot under another uid cannot pass.
    for inside in [mount.inside for mount in [*shared, own]]:
        for parent in inside.parents[:-1]:
            steps.setdefault(parent, ["--perms", "0755", "--dir", str(parent)])

    arguments = [word for _, step in sorted(steps.items()) for word in step]
    return arguments + [word for cover in covers for word in ("--remount-ro", str(cover))]


def devices_and_proc() -> list[str]:
    arguments = ["--perms", "0755", "--dir", "/dev"]
    # /dev/full reads as zeros too, but cannot be mapped, which would give uncounted memory.
    for name in ("null", "random", "urandom", "zero"):
        device = "full" if name == "zero" else name
        arguments += ["--dev-bind", f"/dev/{device}", f"/dev/{name}"]
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        arguments += ["--symlink", f"/proc/self/fd/{number}", f"/dev/{name}"]
    arguments += ["--symlink", "/proc/self/fd", "/dev/fd", "--symlink", "/tmp", "/dev/shm"]
    # Read-only, or a bot could take over bubblewrap's first process through /proc/1/mem.
    return [*arguments, "--proc", "/proc", "--remount-ro", "/proc"]


def writable(inside: str, size: int) -> list[str]:
    return ["--perms", "1777", "--size", str(size), "--tmpfs", inside]
