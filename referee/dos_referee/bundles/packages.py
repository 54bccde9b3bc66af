"""A Python environment of the bots' own: NumPy, what the SDK needs, and what the host chose."""

import errno
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import distribution
from math import inf
from pathlib import Path
from time import monotonic

import trio

from dos_referee.bundles import sealing
from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.sandbox.process import Launcher

# Taken from our own installation, so that a competition with no other packages needs no network.
_ALWAYS = {"numpy": ("numpy", "numpy.libs"), "protobuf": ("google/protobuf", "google/_upb")}
_PIP_SECONDS = 1800
# An environment has thousands of files, too many to look at before each of many short sittings.
_TRUSTED_SECONDS = 10
_whole_at: dict[Path, float] = {}


async def with_packages(
    launcher: Launcher, bundle_store: BundleStore, packages: Sequence[str] | None
) -> Launcher:
    if packages is None:
        return launcher
    return launcher.with_packages(
        await trio.to_thread.run_sync(environment, bundle_store, packages)
    )


def environment(
    bundle_store: BundleStore, packages: Sequence[str], pins: Sequence[str] = ()
) -> Path:
    """The folder with these packages. It is made once, so their versions stay as they were.

    `pins` are constraints for pip, with which another machine gets the same versions.
    A damaged folder is made again, with the versions that it had.
    """
    folder = place_of_environment(bundle_store, packages, pins)
    if not _is_whole(folder):
        pins = pins or _versions_in(folder)
        with bundle_store.scratch() as scratch:
            staging = scratch / "packages"
            staging.mkdir()
            if packages:
                (scratch / "pins.txt").write_text("\n".join(pins))
                _pip_install(packages, scratch / "pins.txt", staging)
            for name, parts in _ALWAYS.items():
                _add_our_own(name, parts, staging)
            for parent, _, _ in os.walk(staging):
                Path(parent).chmod(0o755)
            bundle_store.move_in(staging, folder)
    return folder


def _is_whole(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    if monotonic() - _whole_at.get(folder, -inf) >= _TRUSTED_SECONDS:
        if not sealing.matches_seal(folder):
            return False
        _whole_at[folder] = monotonic()
    return True


def _versions_in(folder: Path) -> list[str]:
    """The installed versions, from the names of pip's folders, whose content may be damaged."""
    tops = {path.partition("/")[0] for path in sealing.sealed_sizes(folder)}
    tops.update(path.name for path in folder.glob("*.dist-info"))
    named = (re.fullmatch(r"([^-]+)-([^-]+)\.dist-info", top) for top in sorted(tops))
    return [f"{match[1]}=={match[2]}" for match in named if match]


def place_of_environment(
    bundle_store: BundleStore, packages: Sequence[str], pins: Sequence[str] = ()
) -> Path:
    recipe = "\n".join([sys.implementation.cache_tag, *sorted(packages), *pins])
    return bundle_store.root / "environments" / hashlib.sha256(recipe.encode()).hexdigest()[:16]


def _pip_install(packages: Sequence[str], pins: Path, folder: Path) -> None:
    command = [sys.executable, "-P", "-m", "pip", "install", "--quiet", "--no-input"]
    command += ["--constraint", str(pins), "--target", str(folder), "--", *packages]
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=_PIP_SECONDS, umask=0o022)
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        said = (error.stderr or b"").decode(errors="replace").strip()[-800:]
        for code in (errno.ENOSPC, errno.EDQUOT):
            if f"[Errno {code}]" in said:  # The machine's fault, and not the packages'.
                raise OSError(code, os.strerror(code), str(folder)) from None
        raise UserError(f"pip could not install {', '.join(packages)}.\n{said}") from None


def _add_our_own(name: str, parts: Sequence[str], folder: Path) -> None:
    if (folder / parts[0]).exists():
        return
    installed = distribution(name)
    for part in (*parts, f"{name}-{installed.version}.dist-info"):
        _link_or_copy(Path(str(installed.locate_file(part))), folder / part)


def _link_or_copy(source: Path, target: Path) -> None:
    """Links or copies a folder, if any. `shutil.copytree` would hide a full disk as the cause."""
    if not source.is_dir():
        return
    target.mkdir(parents=True)
    for path in source.iterdir():
        if path.is_dir():
            _link_or_copy(path, target / path.name)
            continue
        try:
            os.link(path, target / path.name)
        except OSError:
            shutil.copy2(path, target / path.name)
