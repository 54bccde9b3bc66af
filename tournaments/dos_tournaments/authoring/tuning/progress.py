"""What a search has tried. It is kept in a file, so that the search can be stopped and resumed."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from dos_referee.bundles.params import Value
from dos_referee.bundles.source import TUNING_MARK
from dos_referee.errors import UserError
from dos_tournaments.whole_files import whole_file


@dataclass(frozen=True)
class Sample:
    """One set of values, and how it did compared with the bot's present ones."""

    values: dict[str, Value]
    lead: float  # In wins or in points, for each deal.
    variance: float  # Of `lead`.
    forfeits: int = 0


@dataclass
class Progress:
    seed: str
    samples: list[Sample]


@dataclass(frozen=True)
class ProgressFile:
    path: Path
    progress: Progress

    def save(self) -> None:
        with whole_file(self.path) as file:
            file.write(json.dumps(asdict(self.progress)).encode())


@contextmanager
def open_progress(folder: Path, search: object, seed: str | None) -> Iterator[ProgressFile]:
    """Opens a search's file. `search` is all that its results depend on, and names the file."""
    name = hashlib.sha256(json.dumps([search, seed], sort_keys=True).encode()).hexdigest()[:16]
    path = folder / f"{name}.json"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / TUNING_MARK).touch()  # The folder may be inside the bot's.
    try:
        lock = FileLock(path.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise UserError("The same search is running already. Wait for it, or stop it.") from None
    with lock:
        try:
            saved = json.loads(path.read_bytes())
            progress = Progress(saved["seed"], [Sample(**each) for each in saved["samples"]])
        except FileNotFoundError:
            progress = Progress(secrets.token_hex(4) if seed is None else seed, [])
        except (ValueError, TypeError, KeyError):
            raise UserError(f"{path} is damaged. Delete it to start the search again.") from None
        yield ProgressFile(path, progress)
