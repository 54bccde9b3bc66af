import shutil
import threading
from concurrent.futures import Future
from pathlib import Path

import pytest
import trio
from playwright.sync_api import sync_playwright

from dos_tournaments.server.web import serve_site
from tests.support.tools import unavailable


@pytest.fixture(scope="session")
def browser():
    # The shell is Chromium without its windows, and opens a page in half the time.
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not chromium:
        unavailable("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"], timeout=120_000
        )
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """Fails the test after an error in the console, or a request for anything but a file."""
    faults = []

    def on_console(message):
        if message.type == "error":
            faults.append(f"{message.text} ({message.location['url']})")

    def on_request(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(f"asked for {request.url}")

    page = browser.new_page()
    page.set_default_timeout(90_000)
    page.on("console", on_console)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", on_request)
    yield page
    page.close()
    assert not faults


@pytest.fixture
def served():
    """The address of the folder `site`, on the real web server."""
    site, started, scope = Path("site").resolve(), Future(), trio.CancelScope()

    async def serve():
        with scope:
            async with trio.open_nursery() as tasks:
                address = await tasks.start(serve_site, site, "127.0.0.1:0", 9, 90)
                started.set_result((address, trio.lowlevel.current_trio_token()))

    thread = threading.Thread(target=trio.run, args=[serve])
    thread.start()
    address, token = started.result(60)
    yield address
    token.run_sync_soon(scope.cancel)
    thread.join()


@pytest.fixture
def served_page(browser, served):
    """A page whose addresses start at `served`. Any error in it fails the test."""
    faults = []
    with browser.new_page(base_url=served) as page:
        page.set_default_timeout(90_000)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.clock.install()
        yield page
    assert not faults
