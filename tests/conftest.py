import shutil

import pytest
from playwright.sync_api import sync_playwright

BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]


@pytest.fixture(scope="module")
def browser():
    found = [path for name in BROWSERS if (path := shutil.which(name))]
    if not found:
        pytest.skip(f"none of {BROWSERS} is on PATH")
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        # Playwright hides scrollbars by default, and a reader's browser may not.
        launched = playwright.chromium.launch(
            executable_path=found[0], args=[*offline, "--disable-gpu"], ignore_default_args=["--hide-scrollbars"]
        )
        yield launched
        launched.close()
