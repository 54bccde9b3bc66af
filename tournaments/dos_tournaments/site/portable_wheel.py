"""A wheel of the version that is running, without its compiled files, so that it runs anywhere.

No registry has this project, so installing it by name would run a stranger's code.
"""

import base64
import csv
import hashlib
import io
from collections.abc import Iterator
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

MANUAL_IN_A_WHEEL = "dos_tournaments/manual"  # hatch_build.py puts docs/ there.
_IN_A_WHEEL = Path(__file__).parents[2] / MANUAL_IN_A_WHEEL
MANUAL = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else Path(__file__).parents[3] / "docs"

_INSTALLED = distribution("dos-arena")
VERSION = _INSTALLED.version
WHEEL = f"dos_arena-{VERSION}-py3-none-any.whl"
_METADATA = f"dos_arena-{VERSION}.dist-info"
_PACKAGES = ("dos_proto", "dos_referee", "dos_sdk", "dos_tournaments")
_LEFT_OUT = (".so", ".pyd", ".pyc", ".png")  # What is compiled, and the manual's pictures.
_ABOUT = "Wheel-Version: 1.0\nGenerator: dos-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def source_files() -> dict[str, Path]:
    """The files of the source and the manual, by their names in the wheel."""
    folders = {name: _folder_of(name) for name in _PACKAGES} | {MANUAL_IN_A_WHEEL: MANUAL}
    return {
        f"{name}/{path.relative_to(folder).as_posix()}": path
        for name, folder in folders.items()
        for path in sorted(folder.rglob("[!.]*"))
        if path.suffix not in _LEFT_OUT and path.is_file()
    }


def wheel() -> bytes:
    """Packs the source. It gives the same bytes each time, since a ZipInfo has a fixed date."""
    record, file = io.StringIO(), io.BytesIO()
    with ZipFile(file, "w") as packed:
        for name, content in _contents():
            packed.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            csv.writer(record).writerow([name, f"sha256={digest.decode()}", len(content)])
        packed.writestr(
            ZipInfo(f"{_METADATA}/RECORD"), f"{record.getvalue()}{_METADATA}/RECORD,,\n"
        )
    return file.getvalue()


def _contents() -> Iterator[tuple[str, bytes]]:
    for name, path in source_files().items():
        yield name, path.read_bytes()
    # The installed metadata's other files say where this copy came from, which is private.
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        yield f"{_METADATA}/{name}", (_INSTALLED.read_text(name) or "").encode()
    yield f"{_METADATA}/WHEEL", _ABOUT.encode()


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec is not None
    return Path(str(spec.origin)).parent
