"""The machine's own Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

NARROW, WIDE = {"width": 320, "height": 700}, {"width": 1280, "height": 900}


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("no browser: install Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


def assert_usable(page):
    """Accessible by axe's rules, and with no sideways scrolling in an EHR's side panel."""
    page.set_viewport_size(NARROW)
    assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
    page.set_viewport_size(WIDE)
