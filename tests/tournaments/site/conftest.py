import shutil

import pytest
from playwright.sync_api import sync_playwright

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
