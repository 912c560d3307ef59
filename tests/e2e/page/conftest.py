"""The sidebar page, in Chromium and in Firefox."""

import shutil

from playwright.sync_api import expect, sync_playwright
import pytest

from scripts.devtools.project import DOMAIN

from .steps import DESKTOP

# A new Firefox is slow to load the frontend on a busy machine.
PATIENCE_MS = 60_000


@pytest.fixture(scope="package", params=["chromium", "firefox"])
def browser_context(request, ha):
    """Return a logged-in browser, whose cache of the frontend all tests share."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        if request.param == "chromium":
            path = shutil.which("chromium")
            browser = playwright.chromium.launch(executable_path=path)
        else:  # This channel drives a stock Firefox, through WebDriver BiDi.
            path = shutil.which("firefox-esr") or shutil.which("firefox")
            browser = playwright.firefox.launch(
                channel="moz-firefox", executable_path=path
            )
        context = browser.new_context(viewport=DESKTOP, service_workers="block")
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(ha.browser_login_script())
        yield context
        browser.close()


@pytest.fixture
def page(ha, workspace, browser_context):
    """Return a tab, which must not fail or load anything from outside."""
    faults, own = [], (ha.url, "data:")
    page = browser_context.new_page()
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("pageerror", lambda e: DOMAIN in (e.stack or "") and faults.append(e.stack))
    page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def workspace(ha, entry_id, tmp_path):
    """Return the workspace, which is empty for the length of a test."""
    workspace = ha.config_dir / DOMAIN

    def move_all(source, target):
        target.mkdir(exist_ok=True)
        for one in list(source.iterdir()):
            shutil.move(one, target)

    move_all(workspace, tmp_path / "before")
    yield workspace
    move_all(workspace, tmp_path / "after")
    move_all(tmp_path / "before", workspace)
