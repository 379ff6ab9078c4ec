"""Real Chromium, for the pages that Grayling ships."""

import shutil
from contextlib import contextmanager

import pytest

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@contextmanager
def offline_page(path, width=1200, scripts=True):
    """Yield the page at `path`. Leaving fails if it logged an error, opened a dialog or reached outside its folder."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not installed")
    faults = []
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_OFFLINE)
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, java_script_enabled=scripts)
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda each: each.url.startswith(("data:", f"{path.parent.as_uri()}/")) or faults.append(each.url),
        )
        page.goto(path.as_uri())
        yield page
        browser.close()
    assert not faults
