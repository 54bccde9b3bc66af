"""Serving the site, over HTTPS if the host has a certificate."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import trio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.middleware.httpsredirect import HTTPSRedirectMiddleware
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send

from dos_referee.errors import UserError
from dos_tournaments.server.web_connections import WebConnections

if TYPE_CHECKING:
    from dos_tournaments.server.tls import Certificate

# A browser may keep a page, but must ask whether it has changed before showing it again.
_ASK_AGAIN = {"Cache-Control": "no-cache"}
# Names come from strangers. Were one ever taken for markup, it could still run and load nothing.
_POLICY = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline'; "
        "object-src 'none'; base-uri 'none'; form-action 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
}
_PACKED = (".gz", ".whl")
_COMPRESSION = 4  # Higher levels take far longer, and save little more.
_NOT_YET = "The site is being written. This page will load again in a few seconds."
_NOT_HERE = (
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
    "<title>No such page</title><h1>There is no such page</h1>"
    "<p>It may have expired, or the host may have withdrawn it. "
    '<a href="{root}index.html">Go to the front page</a>.</p></html>'
)


class _SiteFiles(StaticFiles):
    def __init__(self, folder: Path) -> None:
        super().__init__(directory=folder, html=True, check_dir=False)
        self._front_page = folder / "index.html"
        self._compressing = GZipMiddleware(super().__call__, compresslevel=_COMPRESSION)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serves a request, and hides the disconnect that Hypercorn reports as an answer ends.

        Starlette would cancel the finishing if it heard that, and the connection would stay open.
        """
        finishing = False

        async def send_and_note(message: Message) -> None:
            nonlocal finishing
            finishing = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        async def receive_until_finishing() -> Message:
            message = await receive()
            if finishing:
                await trio.sleep_forever()
            return message

        serve = super().__call__ if scope["path"].endswith(_PACKED) else self._compressing
        await serve(scope, receive_until_finishing, send_and_note)

    async def check_config(self) -> None:
        """Skips Starlette's check, which fails while the folder is still to be written."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        try:
            if any(part.startswith(".") for part in Path(path).parts):  # The writer's own files.
                raise HTTPException(404)
            response = await super().get_response(path, scope)
        except HTTPException as error:
            response = PlainTextResponse(error.detail, error.status_code, error.headers)
        if response.status_code == 404:
            response = self._missing_page(scope["path"].count("/") - 1)
        response.headers.update(_ASK_AGAIN | _POLICY)
        return response

    def _missing_page(self, depth: int) -> Response:
        if not self._front_page.exists():
            return PlainTextResponse(_NOT_YET, 503, {"Retry-After": "3", "Refresh": "3"})
        return HTMLResponse(_NOT_HERE.format(root="../" * depth), 404)


async def serve_site(
    folder: Path,
    listen: str,
    most_connections: int,
    stall_seconds: float,
    certificate: "Certificate | None" = None,
    *,
    task_status: trio.TaskStatus[Any],
) -> None:
    """Serves the folder until cancelled. `nursery.start` returns the site's address."""
    host, _, port = listen.rpartition(":")
    # "localhost" can stand for two addresses, which would get two ports when the kernel picks.
    bound = "127.0.0.1" if host == "localhost" else host.strip("[]")
    try:
        listeners = await trio.open_tcp_listeners(int(port), host=bound)
    except OSError as error:
        raise UserError(f"Cannot serve the site on {listen}. Choose another --http.") from error
    site = Starlette(routes=[Mount("/", _SiteFiles(folder))])
    tls = None
    if certificate:
        from dos_tournaments.server.tls import site_contexts

        tls = site_contexts(certificate)
        site.add_middleware(HTTPSRedirectMiddleware)
    connections = WebConnections(site, most_connections, stall_seconds, tls)
    scheme = "https" if tls else "http"
    task_status.started(f"{scheme}://{host}:{listeners[0].socket.getsockname()[1]}")
    await trio.serve_listeners(connections.serve, listeners)
