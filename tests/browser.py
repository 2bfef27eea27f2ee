"""Pages in a real browser: the Chromium, Chrome or Edge that is installed. Without one a test skips, except in CI."""

import io
import os
import shutil
import unicodedata
from functools import cache
from pathlib import Path

import pytest

DESK, PHONE = 1280, 360


# Playwright keeps an event loop running, which other modules' tests must not meet, so it lasts for one module.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import Error, sync_playwright

    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    choices = [*({"executable_path": path} for path in on_path), {"channel": "chrome"}, {"channel": "msedge"}]
    with sync_playwright() as playwright:
        for choice in choices:
            try:
                launched = playwright.chromium.launch(**choice)
            except Error as error:
                if "executable_path" in choice or "is not found" not in error.message:
                    raise
            else:
                with launched:
                    yield launched
                return
    (pytest.fail if os.environ.get("CI") else pytest.skip)("none of Chromium, Chrome and Edge is installed")


@pytest.fixture(scope="module")
def open_page(browser, tmp_path_factory):
    """Opens a file, or a text of HTML. The module fails if a page fetches anything, or logs an error."""
    complaints = []
    # A context is slow to start, so pages share one.
    context_for = cache(lambda scripts: browser.new_context(java_script_enabled=scripts, offline=True))

    def note_request(request):
        if not (
            request.url.startswith("data:") or (request.is_navigation_request() and request.url.startswith("file:"))
        ):
            complaints.append(f"fetched {request.url}")

    def opened(source, width=DESK, anchor="", scripts=True):
        if not isinstance(source, Path):
            text, source = source, tmp_path_factory.mktemp("page") / "index.html"
            source.write_text(text, encoding="utf-8")
        page = context_for(scripts).new_page()
        page.set_viewport_size({"width": width, "height": 720})
        page.on("request", note_request)
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.goto(source.as_uri() + anchor)
        return page

    yield opened
    assert complaints == []


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    return page


def printed_text(page):
    """The text of the page when printed on A4, squeezed."""
    from pypdf import PdfReader

    sheets = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    return squeezed("".join(sheet.extract_text() for sheet in sheets))


def squeezed(text):
    """Without spaces or ligatures, which a PDF does not keep as they were."""
    return "".join(unicodedata.normalize("NFKC", text).split())
