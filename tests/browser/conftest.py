"""Real Chromium against a live server. A CSP violation or a script error fails the test."""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.workbench.shop import drafted  # noqa: F401

DESKTOP = {"width": 1440, "height": 900}
PATIENCE_MS = 15_000
REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation", (event) =>
    console.error(`CSP: ${event.violatedDirective} blocked ${event.blockedURI}`))"""


@pytest.fixture(scope="package")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright's event loop makes Django take the test for asynchronous code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        # People have the back/forward cache, which Playwright turns off.
        as_people_have_it = ["--disable-back-forward-cache"]
        yield playwright.chromium.launch(
            executable_path=program, ignore_default_args=as_people_have_it
        )


@pytest.fixture
def visit(browser, live_server, transactional_db):
    """`visit(user, "/path/")` opens a page in a browser of that user's own. None is signed out."""
    contexts, faults = [], []

    def note(message):
        # Chromium also logs refusals that a test provokes on purpose, such as a 409.
        refusal = "status of 4" in message.text and "/static/" not in message.location["url"]
        if message.type == "error" and not refusal and not message.text.startswith("Response St"):
            faults.append(message.text)

    def open_page(user, path="/", **options):
        context = browser.new_context(base_url=live_server.url, **{"viewport": DESKTOP, **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(REPORT_VIOLATIONS)
        if user is not None:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
            context.add_cookies([cookie])
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def axe():
    """`axe(page)` fails on any serious or critical accessibility fault."""

    def check(page):
        page.evaluate("document.getAnimations().forEach((animation) => animation.cancel())")
        faults = [
            (violation["id"], node["html"][:200], node["failureSummary"])
            for violation in Axe().run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        assert faults == []

    return check
