"""What every page must be in a real browser."""

from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe


def follow(link):
    """A click alone returns before the next page has been read, and its scripts have run."""
    with link.page.expect_event("load"):
        link.click()


def assert_accessible(page):
    # Preloading would fetch the style sheets, which a page from file:// may not do.
    found = (
        Axe()
        .run(page, options={"preload": False, "resultTypes": ["violations"]})
        .response["violations"]
    )
    serious = {
        violation["id"]: [node["html"] for node in violation["nodes"][:3]]
        for violation in found
        if violation["impact"] in ("serious", "critical")
    }
    assert not serious, serious


def assert_fits(page, width):
    """Leaves the window at that width."""
    page.set_viewport_size({"width": width, "height": 800})
    needed = page.evaluate("document.documentElement.scrollWidth")
    assert needed <= width, f"{page.url} needs {needed} px"


@contextmanager
def under_a_strict_policy(browser, folder, path):
    """Opens a page that may load only the folder's own files. It must complain of nothing."""
    policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:"

    def answer(route):
        file = folder / route.request.url.removeprefix("http://site.test/")
        route.fulfill(path=file, headers={"Content-Security-Policy": policy})

    with browser.new_context() as context:
        context.route("**/*", answer)
        page, complaints = context.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(f"http://site.test/{path}")
        yield page
    assert not complaints
