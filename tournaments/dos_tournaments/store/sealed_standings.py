"""Standings in a cache file, with a hash of what they were made from."""

import hashlib
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from dos_proto.v1.standings_pb2 import DESCRIPTOR, Standings

_SEAL_BYTES = 32


def read_sealed(file: Path, made_from: object) -> Standings | None:
    """None if the file is missing or damaged, or is of other data or another release."""
    try:
        kept = file.read_bytes()
    except OSError:
        return None
    seal, content = kept[:_SEAL_BYTES], kept[_SEAL_BYTES:]
    return Standings.FromString(content) if seal == _seal(made_from, content) else None


def write_sealed(file: Path, made_from: object, standings: Standings) -> None:
    content = standings.SerializeToString()
    with suppress(OSError):  # A reader that cannot write still gets its answer.
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(_seal(made_from, content) + content)


def _seal(made_from: object, content: bytes) -> bytes:
    source = repr((version("dos-arena"), DESCRIPTOR.serialized_pb, made_from))
    return hashlib.sha256(source.encode() + content).digest()
