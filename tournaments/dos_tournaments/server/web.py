"""Serving the site over HTTP."""

from pathlib import Path
from typing import Any

import hypercorn.trio
import trio
from hypercorn.config import Config
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from dos_referee.errors import UserError, ungrouped


async def serve_site(folder: Path, listen: str, *, task_status: trio.TaskStatus[Any]) -> None:
    """Starts with the addresses that it listens on."""
    site: Any = Starlette(
        routes=[Mount("/", StaticFiles(directory=folder, html=True, check_dir=False))]
    )
    config = Config.from_mapping(
        bind=[listen], loglevel="WARNING", read_timeout=30, graceful_timeout=0
    )
    try:
        with ungrouped(OSError):
            await hypercorn.trio.serve(site, config, task_status=task_status)
    except OSError as error:
        raise UserError(f"Cannot serve the site on {listen}. Choose another --http.") from error
