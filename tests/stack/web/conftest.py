import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.stack.web.browsing import assert_accessible, shoot, sign_in, watched_page

__all__ = ["assert_accessible", "shoot"]

expect.set_options(timeout=30_000)


# Playwright keeps an event loop running in this thread, so it must end before any async test begins.
@pytest.fixture(scope="package")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "Chromium is not on PATH. Run `make setup`."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
def signed_out_page(browser, stack):
    with watched_page(browser, stack.site.settings.server_url) as page:
        yield page


@pytest.fixture
def page(signed_out_page, stack):
    """Signed in, and still blank. Addresses may be relative: `page.goto("/ui/")`."""
    sign_in(signed_out_page, stack)
    return signed_out_page
