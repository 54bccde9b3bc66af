"""Moving and removing new files. On Windows, a virus scanner locks them while it reads them."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_LOCKED = (5, 32, 33)  # Windows's codes: access denied, in use, and a part is locked.
_PAUSES = [0.02 * 2**n for n in range(9)]  # Ten seconds in all.


def move(source: Path, target: Path) -> Path:
    """Renames a file or a folder. A file replaces the target."""
    for pause in _PAUSES:
        try:
            return source.replace(target)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _LOCKED:
                raise
        time.sleep(pause)
    return source.replace(target)


@contextmanager
def temporary_folder(
    parent: Path | None = None, may_stay: bool = sys.platform == "win32"
) -> Iterator[Path]:
    """A new folder. If it `may_stay`, what cannot be removed at the end fails nothing."""
    with TemporaryDirectory(prefix="dos-", dir=parent, ignore_cleanup_errors=may_stay) as folder:
        yield Path(folder)
