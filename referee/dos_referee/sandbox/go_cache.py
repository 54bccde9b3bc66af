"""Go's standard library, compiled once. Since Go 1.20, a build with no cache compiles it again.

A build of our own fills the cache. A bot's build sees it read-only, through links in a cache of its
own, so it can add to that and cannot change what another build gets.
"""

import hashlib
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

from dos_referee.errors import BuildFailed
from dos_referee.fresh_files import temporary_folder
from dos_referee.limits import Limits

INSIDE = Path("/opt/dos/go-cache")
# With no note of a recent trim, Go would drop the links to all that is over five days old.
LINK_TO_IT = (
    f"mkdir /tmp/.cache && cp -Rs --no-preserve=mode {INSIDE} /tmp/.cache/go-build && "
    "date +%s >/tmp/.cache/go-build/trim.txt"
)
# What bots mostly import. The whole library would keep the first build waiting longer.
_PACKAGES = "bufio container/heap encoding/json flag log math/rand sort strconv strings sync time"
_FILL = f"GOCACHE=$PWD go build {_PACKAGES} && rm -f trim.txt"

Build = Callable[[Sequence[str], Path, Limits], Awaitable[None]]


async def cache_for(go: Path, build: Build) -> Path | None:
    """The cache of this Go, which `build` fills if it is new. None if there can be none."""
    with suppress(OSError, RuntimeError, BuildFailed):  # Builds then only take longer.
        cache = _place_for(go)
        if not cache.is_dir():
            with temporary_folder(cache.parent) as scratch:
                (filling := scratch / "cache").mkdir()
                filling.chmod(0o755)
                await build(["sh", "-c", _FILL], filling, Limits())
                with suppress(OSError):  # Another worker was quicker.
                    filling.rename(cache)
        return cache if cache.is_dir() else None
    return None


def _place_for(go: Path) -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "dos-arena")
    caches.mkdir(parents=True, exist_ok=True)
    version = f"{go.resolve()} {go.stat().st_mtime_ns} {_FILL}"
    return caches / f"go-{hashlib.sha256(os.fsencode(version)).hexdigest()[:16]}"
