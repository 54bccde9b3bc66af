"""A wheel of the version that is running, without its compiled files, so that it runs anywhere.

No registry has this project, so installing it by name would run a stranger's code.
"""

import base64
import csv
import hashlib
import io
import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from dos_proto.v1.referee_pb2 import Kit
from dos_tournaments.site.addresses import GUIDES

MANUAL_IN_A_WHEEL = "dos_tournaments/manual"  # hatch_build.py puts docs/ there.
_IN_A_WHEEL = Path(__file__).parents[2] / MANUAL_IN_A_WHEEL
MANUAL = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else Path(__file__).parents[3] / "docs"

_INSTALLED = distribution("dos-arena")
RELEASE = _INSTALLED.version.partition(".post")[0]  # This copy may have come from a site.
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
# For the process that writes a server's site, this names the wheel that the server packed as it
# started. The server gives out that hash, even if the source on the disk has since changed.
SERVED_WHEEL = "DOS_SERVED_WHEEL"
_PACKAGES = ("dos_proto", "dos_referee", "dos_sdk", "dos_tournaments")
_LEFT_OUT = (".so", ".pyd", ".pyc", ".png")  # What is compiled, and the manual's pictures.
_ABOUT = "Wheel-Version: 1.0\nGenerator: dos-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def source_files() -> dict[str, Path]:
    """The files of the source and the manual, by their names in the wheel."""
    folders = {name: _folder_of(name) for name in _PACKAGES} | {MANUAL_IN_A_WHEEL: MANUAL}
    files = {
        f"{name}/{path.relative_to(folder).as_posix()}": path
        for name, folder in folders.items()
        for path in folder.rglob("[!.]*")
        if path.suffix not in _LEFT_OUT and path.is_file()
    }
    return dict(sorted(files.items()))


@cache
def version() -> str:
    """The release and a mark of the source. Installers pass over a version that they have."""
    if served := os.environ.get(SERVED_WHEEL):
        with ZipFile(served) as packed:
            return packed.namelist()[-1].removeprefix("dos_arena-").partition(".dist-info")[0]
    whole = hashlib.sha256()
    for name, content in _contents(RELEASE):
        whole.update(f"{name} {len(content)}\n".encode() + content)
    # Not after a plus sign, as is usual, which some web hosts read as a space.
    return f"{RELEASE}.post{int(whole.hexdigest()[:10], 16)}"


def wheel_name() -> str:
    return f"dos_arena-{version()}-py3-none-any.whl"


def describe(site: str) -> Kit:
    """The wheel, for a client. `site` is the address of the site, or empty."""
    digest = hashlib.sha256(wheel()).hexdigest()
    path = f"{GUIDES}/{wheel_name()}"
    return Kit(version=version(), path=path, sha256=digest, site=site, python=PYTHON)


@cache
def wheel() -> bytes:
    """Packs the source. It gives the same bytes each time, since a ZipInfo has a fixed date."""
    if served := os.environ.get(SERVED_WHEEL):
        return Path(served).read_bytes()
    record, file = io.StringIO(), io.BytesIO()
    with ZipFile(file, "w") as packed:
        for name, content in _contents(version()):
            packed.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            csv.writer(record).writerow([name, f"sha256={digest.decode()}", len(content)])
        name = f"dos_arena-{version()}.dist-info/RECORD"
        packed.writestr(ZipInfo(name), f"{record.getvalue()}{name},,\n")
    return file.getvalue()


def _contents(as_version: str) -> Iterator[tuple[str, bytes]]:
    for name, path in source_files().items():
        yield name, path.read_bytes()
    metadata = f"dos_arena-{as_version}.dist-info"
    # The installed metadata's other files say where this copy came from, which is private.
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        text = _INSTALLED.read_text(name) or ""
        text = re.sub("(?m)^Version: .*", f"Version: {as_version}", text, count=1)
        yield f"{metadata}/{name}", text.encode()
    yield f"{metadata}/WHEEL", _ABOUT.encode()


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec is not None
    return Path(str(spec.origin)).parent
